namespace NormalizedSync.Benchmarks;

/// <summary>What the search prints.</summary>
internal static class SearchDocument
{
    private const int ShapesForVerdict = 100;
    private const double TolerableSteal = 0.1;

    public static IReadOnlyList<Section> Of(IReadOnlyList<ShapeResult> results, int shown, string method, double? steal) =>
    [
        Shapes(results.OrderByDescending(result => result.Latest.Excess).Where((result, i) => i < shown || result.Latest.Excess > 1)),
        Uses(results),
        Musts(results) with
        {
            Notes =
            [
                method,
                "A worst shape misses if the low end of its second pass does. The mean is of the first pass, without the spin lock and the spin wait.",
                .. Median(results),
                steal is { } share ? Invariant($"Steal: {share * 100:0.#}%.{(share < TolerableSteal ? "" : " That is too much to judge by.")}") : "Steal: unknown.",
            ],
        },
    ];

    public static bool HasMiss(IReadOnlyList<ShapeResult> results) => Verdicts(results).Any(verdict => verdict.Standing != Standing.Met);

    private static Section Shapes(IEnumerable<ShapeResult> results) => new("The worst shapes: ours over the runtime's")
    {
        Table = new Table(
            [new("Time", true), new("Spread", true), new("CPU", true), new("Ours", true), new("Runtime", true), new("Ours, CPU", true), new("Timeouts", true), new("Pass", true), new("Shape")],
            [.. results.Select(Row)]),
        Notes = ["Times are per useful operation; with load= they are the 99th percentile from arrival. A CPU ratio in brackets is of a nearly idle shape. Timeouts are ours/the runtime's, in a slice."],
    };

    private static Cell[] Row(ShapeResult first)
    {
        ShapeResult result = first.Latest;
        Comparison time = result.Of(Metric.Time) ?? result.Of(Metric.Percentile99)!;
        Comparison? cpu = result.Of(Metric.Cpu);
        return
        [
            RatioCells.Value(time.Ratio),
            RatioCells.Spread(time.Ratio),
            cpu is null ? "" : result.IsNearlyIdle ? new Cell($"({Units.Factor(cpu.Ratio.Value)})", Tone.Faint) : RatioCells.Value(cpu.Ratio),
            Units.Time(time.Ours.Samples.Median()),
            Units.Time(time.Peer.Samples.Median()),
            cpu is null ? "" : Units.Time(cpu.Ours.Samples.Median()),
            result.Shape.HasTimeout && result.Of(Metric.Timeouts) is { } timeouts ? Invariant($"{timeouts.Ours.Samples.Median():0}/{timeouts.Peer.Samples.Median():0}") : "",
            first.Confirmation is null ? "1" : "2",
            ShapeName.Of(result.Shape),
        ];
    }

    private static Section Uses(IReadOnlyList<ShapeResult> results) => new("Geometric means of the first pass")
    {
        Table = new Table(
            [new("Use"), new("Shapes", true), new("Time", true), new("CPU", true)],
            [.. results.GroupBy(result => result.Shape.LoadPercent > 0 ? SearchCommand.Arrivals : result.Shape.Use).Select(use => (Cell[])
                [use.Key, Invariant($"{use.Count()}"), Factor(Mean(use, Metric.Time) ?? Mean(use, Metric.Percentile99)), Factor(Mean(use, Metric.Cpu))])]),
    };

    private static Section Musts(IReadOnlyList<ShapeResult> results) => new("Targets: the search")
    {
        Table = new Table(
            [new("Target"), new("Ratio", true), new("Must", true), new("Aim", true), new("Must met")],
            [.. Verdicts(results).Select(verdict => (Cell[])
                [verdict.Must.Title, Factor(verdict.Ratio), Factor(verdict.Must.Must), Factor(verdict.Must.Aim), new Cell(verdict.Words, verdict.Standing == Standing.Met ? Tone.Good : Tone.Bad)])]),
    };

    private static IEnumerable<(SearchMust Must, double Ratio, Standing Standing, string Words)> Verdicts(IReadOnlyList<ShapeResult> results)
    {
        if (Mean(Blocking(results), Metric.Time) is { } mean)
        {
            bool isMet = mean <= SearchMust.Mean.Must;
            yield return results.Count(result => result.Shape.LoadPercent == 0) < ShapesForVerdict
                ? (SearchMust.Mean, mean, Standing.Met, Invariant($"not judged on fewer than {ShapesForVerdict} shapes"))
                : (SearchMust.Mean, mean, isMet ? Standing.Met : Standing.Missed, isMet ? "yes" : "no");
        }

        foreach (SearchMust must in SearchMust.Worst)
        {
            if (results.Max(result => must.RatioOf(result.Latest)?.Value) is { } worst)
            {
                ILookup<Standing, ShapeResult> shapes = results.ToLookup(must.StandingOf);
                Standing standing = shapes.Max(group => group.Key);
                yield return (must, worst, standing, standing switch
                {
                    Standing.Met => worst > must.Must ? "yes, within the spread" : "yes",
                    Standing.Unconfirmed => Invariant($"unknown: {shapes[standing].Count()} over it were not measured again"),
                    _ => Invariant($"no: {shapes[standing].Count()} confirmed, {shapes[Standing.Unconfirmed].Count()} more not measured again"),
                });
            }
        }
    }

    // The runtime has cliffs too, and one of them moves the mean of a hundred shapes by several percent.
    private static IEnumerable<string> Median(IReadOnlyList<ShapeResult> results) =>
        Blocking(results).Select(result => result.Of(Metric.Time)?.Ratio.Value).OfType<double>().ToArray() is { Length: > 0 } ratios
            ? [Invariant($"The median of the same shapes is {Units.Factor(ratios.Median())}, and {ratios.Count(ratio => ratio < 0.1)} of them are below 0.10.")]
            : [];

    // The runtime's spinning types sleep for a millisecond at a time, which would flatter the mean.
    private static IEnumerable<ShapeResult> Blocking(IEnumerable<ShapeResult> results) => results.Where(result => !ShapeName.KindOf(result.Shape.Use).Has(Dimensions.Spins));

    private static double? Mean(IEnumerable<ShapeResult> results, Metric metric) =>
        results.Select(result => result.Of(metric)).OfType<Comparison>().ToArray() is { Length: > 0 } cases ? Comparison.Mean(cases).Value : null;

    private static Cell Factor(double? value) => value is { } known ? Units.Factor(known) : "";
}
