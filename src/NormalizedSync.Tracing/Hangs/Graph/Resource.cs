namespace NormalizedSync.Tracing.Hangs;

internal enum LockMode
{
    Exclusive,
    Read,
    Upgradeable,
    Write,
}

/// <param name="Resource">What is waited for.</param>
/// <param name="Mode">In which it is wanted.</param>
/// <param name="Since">In nanoseconds on the target's monotonic clock. Only this library's waiters record it.</param>
/// <param name="MayTimeOut">Also if that could not be read.</param>
internal sealed record Wait(Resource Resource, LockMode Mode = LockMode.Exclusive, long? Since = null, bool MayTimeOut = false);

/// <summary><paramref name="InferredFrom"/> is the method whose code suggests the hold, where nothing records it.</summary>
internal sealed record Hold(Party Party, LockMode Mode = LockMode.Exclusive, string? InferredFrom = null);

/// <summary>Something that is waited for. Its holders are those who must act to end the wait: they own it, must finish it, or would signal it.</summary>
internal sealed class Resource(WaitKind kind)
{
    public WaitKind Kind => kind;

    /// <summary>Null where there is no object, or where it would tell a reader nothing.</summary>
    public string? Name { get; set; }

    /// <summary>The same field of several objects is told apart by this.</summary>
    public ulong Address { get; init; }

    public List<Party> Waiters { get; } = [];

    public List<Hold> Holders { get; } = [];

    public long? FreePermits { get; set; }

    /// <summary>Null for a semaphore that was given no maximum.</summary>
    public long? MostPermits { get; set; }

    /// <summary>Whether nobody owns it, so that waiting for it may be how a thread idles.</summary>
    public bool IsSignal { get; set; } = !kind.HasOwner;

    /// <summary>Whether its holders only have to finish: it is a method's task, or the end of a thread.</summary>
    public bool IsWork { get; set; }

    /// <summary>Whether any one of its holders can end the wait.</summary>
    public bool NeedsOne { get; set; } = kind.Type is not (WaitType.Lock or WaitType.ReaderWriterLock);

    /// <summary>Whether others than its holders may end the wait.</summary>
    public bool IsOpen { get; set; }

    /// <summary>Whether a holder would have been found if there were one.</summary>
    public bool HoldersShow { get; set; }

    /// <summary>Whether the thread that owns it has left the code that took it.</summary>
    public bool IsAbandoned { get; set; }

    /// <summary>Whether it is an infinite sleep or delay.</summary>
    public bool IsDeliberate { get; set; }

    /// <summary>Whether no code that can still run has a reference to it, so that nothing can end the wait.</summary>
    public bool IsUnreachable { get; set; }

    /// <summary>Whether nobody has got past it since the look before. With one look it is assumed.</summary>
    public bool IsLasting { get; set; } = true;

    /// <summary>What else is known that may explain the wait, as clauses.</summary>
    public List<string> Clues { get; } = [];

    public void HeldBy(Hold hold)
    {
        // A pool of permits may have thousands of holders, but a party holds few things.
        if (!hold.Party.Holds.Contains(this) || kind == WaitKind.Semaphore)
        {
            Holders.Add(hold);
            hold.Party.Holds.Add(this);
        }
    }
}
