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

    /// <summary>Whether threads yield before they park in a search too. On the fake clock they always do.</summary>
    public bool Yields { get; init; }

    public double PauseCost { get; init; } = 43;

    /// <summary>What it costs to move one cache line between processors: of <see cref="ProtectedData"/>, or of an object that a scenario shares.</summary>
    public long FetchCost { get; init; }

    /// <summary>How long a thread runs while others wait for its processor. With 0, each thread has one of its own, however many there are.</summary>
    public long TimeSlice { get; init; }

    /// <summary>What a processor spends before a thread runs on it. It needs a <see cref="TimeSlice"/>.</summary>
    public long ContextSwitchCost { get; init; }

    /// <summary>How many processors the threads really get, if fewer than the library is told. It needs a <see cref="TimeSlice"/>.</summary>
    public int? UsableProcessors { get; init; }

    /// <summary>The part of the threads' processor time that does not count as this process's. It needs a <see cref="TimeSlice"/>.</summary>
    public double ShareOfOtherProcesses { get; init; }

    public long ClockReadCost { get; init; } = 25;

    public long ClockTick { get; init; } = 1;

    public override string ToString() => $"{(HasAddressWait ? "native" : "managed")}_{Processors}cpu";
}
