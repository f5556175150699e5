namespace NormalizedSync.Benchmarks;

internal enum Standing
{
    Met,

    /// <summary>Over the Must in the first pass, and not measured again.</summary>
    Unconfirmed,

    Missed,
}

/// <summary>A limit on the ratios of the search.</summary>
internal sealed record SearchMust(string Title, double Must, double Aim, Metric Metric)
{
    public static SearchMust Mean { get; } = new("Time, geometric mean", 0.88, 0.75, Metric.Time);

    /// <summary>Those that every single shape has to meet.</summary>
    public static IReadOnlyList<SearchMust> Worst { get; } =
    [
        new("Time, worst shape", 1.3, 1.05, Metric.Time),
        new("CPU, worst shape that is not nearly idle", 2.0, 1.25, Metric.Cpu),
        new("99th percentile from arrival, worst shape", 1.5, 0.8, Metric.Percentile99),
    ];

    public Ratio? RatioOf(ShapeResult result) => Metric == Metric.Cpu && result.IsNearlyIdle ? null : result.Of(Metric)?.Ratio;

    /// <summary>A shape misses only if the low end of its interval does, in the second pass.</summary>
    public Standing StandingOf(ShapeResult result) => result.Confirmation is { } second
        ? RatioOf(second)?.Low > Must ? Standing.Missed : Standing.Met
        : RatioOf(result)?.Value > Must ? Standing.Unconfirmed : Standing.Met;
}
