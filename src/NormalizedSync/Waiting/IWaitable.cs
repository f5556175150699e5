namespace NormalizedSync.Waiting;

/// <summary>What a waiter asks for. The primitive's transitions say when it fits, and the queue whom it may pass. <c>hang</c> reads the numbers.</summary>
internal enum WaitMode
{
    /// <summary>A running thread may barge, unless a waiter has reserved.</summary>
    Exclusive = 0,

    /// <summary>Takes nothing from other shared waiters, so they are all served at once. A waiting writer stops new ones.</summary>
    Shared = 2,

    /// <summary>Held beside shared holders, but by one thread at a time, so it queues with the exclusive waiters.</summary>
    Upgradeable = 3,

    /// <summary>From upgradeable to exclusive. It joins at the front, because those in the queue may be waiting for its thread.</summary>
    Upgrade = 4,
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

    /// <summary>The transition that undoes an entry of which its caller never learnt.</summary>
    void GiveBack(ref nint state, WaitMode mode);

    /// <summary>Any other transition, such as a release. Only the primitive knows what the argument means.</summary>
    void Update(ref nint state, int argument);
}

/// <summary>A primitive with both readers and writers. Its word has <see cref="WaitQueue.WriterWaits"/>, and its readers may be counted outside it.</summary>
internal interface IReadWriteWaitable : IWaitable
{
    /// <summary>Brings those readers into the word, so that each exit comes to the queue. Called under the guard, as a writer joins.</summary>
    void Revoke(ref nint state);

    /// <summary>The same from outside the guard, before an attempt, if this mode needs it.</summary>
    void PrepareFor(WaitMode mode);
}

/// <summary>A primitive that knows where its holder took it.</summary>
internal interface ITracedWaitable : IWaitable
{
    /// <summary>Null while it is free. Read without order, so it may mix two places while the primitive changes hands.</summary>
    SourceLine? TakenAt { get; }
}

internal readonly record struct SourceLine(string Member, string File, int Line);
