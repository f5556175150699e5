namespace NormalizedSync.Tracing.Hangs;

internal enum ResourceKind
{
    Lock,
    ReaderWriterLock,
    Semaphore,
    AsyncLock,
    Event,

    /// <summary>Its holder is whoever must finish it.</summary>
    Task,

    /// <summary>The end of a thread, which is its holder.</summary>
    Thread,
}

internal enum LockMode
{
    Exclusive,
    Read,
    Upgradeable,
    Write,
}

/// <summary><paramref name="Since"/> is in nanoseconds on the target's monotonic clock. Only this library's waiters record it.</summary>
internal sealed record Wait(Resource Resource, LockMode Mode = LockMode.Exclusive, long? Since = null);

/// <summary><paramref name="InferredFrom"/> is the method whose code suggests the hold, where nothing records it.</summary>
internal sealed record Hold(Party Party, LockMode Mode = LockMode.Exclusive, string? InferredFrom = null);

/// <summary>Something that is waited for.</summary>
internal sealed class Resource(ResourceKind kind, DumpValue target)
{
    public ResourceKind Kind => kind;

    public DumpValue Target => target;

    /// <summary>The objects whose fields may name it: the target itself, unless that is the hidden lock of a monitor.</summary>
    public IReadOnlyList<DumpValue> Objects { get; set; } = [target];

    public string? GivenName { get; set; }

    public string? Field { get; set; }

    public List<Party> Waiters { get; } = [];

    public List<Hold> Holders { get; } = [];

    public long? FreePermits { get; set; }

    /// <summary>Null for a semaphore that was given no maximum.</summary>
    public long? MostPermits { get; set; }

    /// <summary>Whether waiting for it is how a thread idles. Null for a semaphore of the runtime's, until its use has been seen.</summary>
    public bool? IsSignal { get; set; } = kind == ResourceKind.Event;

    /// <summary>For a task: it is over, and whoever awaits it has yet to be resumed.</summary>
    public bool IsComplete { get; set; }

    /// <summary>For an async lock: its own record of the entry that holds it.</summary>
    public CodeLocation? TakenAt { get; set; }

    public bool IsDelay => target.Is(RuntimeLayout.Task + "+DelayPromise");

    public bool IsPrimitive => kind is not (ResourceKind.Task or ResourceKind.Thread);

    public void HeldBy(Hold hold)
    {
        Holders.Add(hold);
        hold.Party.Holds.Add(this);
    }
}
