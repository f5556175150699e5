namespace NormalizedSync.Waiting;

/// <summary>What a waiter asks for. The primitive's transitions give it its meaning.</summary>
internal enum WaitMode
{
    Exclusive,
    Shared,
}

/// <summary>
/// A primitive, as the engine sees it: a state word and its transitions. A transition works on a copy of the word without
/// <see cref="WaitQueue.Guarded"/>, may run under the queue's guard, and so neither blocks, allocates nor throws.
/// </summary>
internal interface IWaitable
{
    WaitKind Kind { get; }

    string? Name { get; }

    /// <summary>The id of the thread that holds the primitive, or 0 if none does or it has no owner.</summary>
    nint Owner { get; }

    /// <summary>Counts the entries, and may wrap round or miss some. Always 0 where one thread cannot do the work of several.</summary>
    int Entries { get; }

    /// <summary>The primitive may change it by itself, with a compare-exchange from a value without <see cref="WaitQueue.Guarded"/>.</summary>
    ref nint State { get; }

    /// <summary>Made on first use, so a primitive that nobody waits for has none.</summary>
    WaitQueue Queue { get; }

    /// <summary>The transition of an entry. False if it must wait. It changes nothing but the copy: the queue also asks "what if".</summary>
    bool TryTake(ref nint state, WaitMode mode, nint thread);

    /// <summary>Any other transition, such as a release. Only the primitive knows what the argument means.</summary>
    void Update(ref nint state, int argument);

    /// <summary>Releases what the calling thread got just as an exception ended its wait.</summary>
    void GiveBack(WaitMode mode);
}
