namespace NormalizedSync.Benchmarks;

/// <summary>One pass over a shape.</summary>
internal sealed record ShapeResult(Shape Shape, IReadOnlyList<Measurement> Measurements)
{
    // Below this share of one processor, a ratio of CPU times is of no consequence.
    private const double NearlyIdle = 0.2;

    /// <summary>The second and longer pass, which a suspect gets.</summary>
    public ShapeResult? Confirmation { get; init; }

    public ShapeResult Latest => Confirmation ?? this;

    public bool IsNearlyIdle => Of(Metric.Cpu) is { } cpu && cpu.Ours.Samples.Median() < NearlyIdle * Of(Metric.Time)!.Ours.Samples.Median();

    /// <summary>How far the worst of its figures is over its Must, as a factor.</summary>
    public double Excess => SearchMust.Worst.Max(must => (must.RatioOf(this)?.Value ?? 0) / must.Must);

    public Comparison? Of(Metric metric) => Measurements.FirstOrDefault(measurement => measurement.Metric == metric.Name) is { } found ? Comparison.WithBestPeer(found) : null;
}
