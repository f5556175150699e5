namespace NormalizedSync.Simulation;

/// <summary>What the library finds when it asks about the hardware, the operating system and the runtime.</summary>
public sealed record Machine
{
    public int Processors { get; init; } = 2;

    public bool HasAddressWait { get; init; } = true;

    public bool HasPreciseTimer { get; init; } = true;

    /// <summary>Sleeps and managed waits end on a 15.6 ms tick, and the precise timer steps by 0.5 ms.</summary>
    public bool IsWindows { get; init; }

    /// <summary>The paths for runtimes that abort threads are taken, and unregistering waits for a running callback.</summary>
    public bool IsFramework { get; init; }

    /// <summary>Whether a thread gets its record in its first call, as a real one does, instead of before it starts.</summary>
    public bool HasFreshThreads { get; init; }

    public double PauseCost { get; init; } = 43;

    /// <summary>What it costs to reach shared memory that another thread has written since. All of it is one cache line.</summary>
    public long FetchCost { get; init; }

    public long ClockReadCost { get; init; } = 25;

    public long ClockTick { get; init; } = 1;

    public override string ToString() => $"{(HasAddressWait ? "native" : "managed")}_{Processors}cpu";
}
