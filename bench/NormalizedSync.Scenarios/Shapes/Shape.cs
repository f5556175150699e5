namespace NormalizedSync.Scenarios.Shapes;

/// <summary>One workload of the search for cliffs: a use of a primitive, and all that is varied about it.</summary>
/// <param name="Use">A name from <see cref="UseKind.All"/>.</param>
public sealed record Shape(string Use)
{
    /// <summary>Callers that block.</summary>
    public int Threads { get; init; }

    /// <summary>Callers that await.</summary>
    public int Tasks { get; init; }

    /// <summary>How many of the threads make items. The others take them.</summary>
    public int Producers { get; init; } = 1;

    /// <summary>The most items that wait to be taken.</summary>
    public int Capacity { get; init; } = 1;

    public int Permits { get; init; } = 1;

    /// <summary>The work of a caller that holds the primitive, or has its turn. Under a reader-writer lock, a reader's.</summary>
    public Work Inside { get; init; }

    /// <summary>The work of a writer.</summary>
    public Work Writing { get; init; }

    /// <summary>The work between two operations.</summary>
    public Work Outside { get; init; }

    public double WritePercent { get; init; }

    /// <summary>Whether a writer reads first, and then upgrades.</summary>
    public bool Upgrades { get; init; }

    /// <summary>Whether a failed poll gives up the processor, and a task its thread while it holds the primitive.</summary>
    public bool Yields { get; init; }

    /// <summary>In milliseconds. A caller that times out tries again.</summary>
    public int Timeout { get; init; } = System.Threading.Timeout.Infinite;

    /// <summary>About how many operations a primitive serves before a new one replaces it. With 0, one serves them all.</summary>
    public int Life { get; init; }

    /// <summary>Whether the blocking callers are work items of the thread pool.</summary>
    public bool OnPool { get; init; }

    public bool IsBusy { get; init; }

    /// <summary>Requests arrive at this share of the peer's capacity. With 0, each caller begins the next as soon as it can.</summary>
    public int LoadPercent { get; init; }

    public bool HasTimeout => Timeout >= 0;
}

/// <summary>Computing on memory for about <paramref name="Nanoseconds"/>, or blocking for <paramref name="SleepMilliseconds"/>.</summary>
public readonly record struct Work(int Nanoseconds, int SleepMilliseconds = 0)
{
    internal int Steps { get; } = MemoryWork.StepsFor(Nanoseconds);
}
