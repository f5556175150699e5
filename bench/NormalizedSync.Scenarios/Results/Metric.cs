namespace NormalizedSync.Scenarios;

/// <summary>A quantity that scenarios report. Lower is better for all but <see cref="SmallestShare"/>.</summary>
public sealed record Metric(string Name, string Unit)
{
    public static Metric Time { get; } = new("time", "ns");

    public static Metric Cpu { get; } = new("cpu", "ns");

    /// <summary>The operations of the thread that got fewest, over the mean of all threads.</summary>
    public static Metric SmallestShare { get; } = new("smallest share", "fraction");

    public static Metric LongestWait { get; } = new("longest wait", "ns");

    /// <summary>Of requests that arrive at a rate, timed from their arrival.</summary>
    public static Metric Percentile99 { get; } = new("99th percentile", "ns");

    public static Metric Timeouts { get; } = new("timeouts", "count");

    public static Metric Percentile999 { get; } = new("99.9th percentile", "ns");

    public static Metric LongestOperation { get; } = new("longest operation", "ns");

    public static Metric FirstLock { get; } = new("first lock", "ns");

    public static Metric Lateness { get; } = new("lateness", "ns");

    public static Metric Allocated { get; } = new("allocated", "bytes");

    public static Metric Calls { get; } = new("calls", "count");
}
