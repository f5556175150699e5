namespace NormalizedSync.Tool;

/// <summary>The programs' ratios side by side, and their means: one table for an idle machine and one for a busy one.</summary>
internal static class ProgramTable
{
    private static readonly Metric[] Metrics = [Metric.Time, Metric.Cpu, Metric.Percentile999, Metric.LongestOperation];

    public static IEnumerable<Section> Of(Report report) =>
        from measurement in report.Measurements
        let comparison = Comparison.WithBestPeer(measurement)
        where comparison?.Program is not null
        group comparison by measurement.Busy into all
        select new Section(all.Key ? "Each program beside busy processes: ours over the runtime's" : "Each program: ours over the runtime's")
        {
            Table = new Table(
                [new("Program"), new("Set"), new("Runtime", true), new("Time", true), new("Spread", true), new("CPU", true), new("99.9%", true), new("Longest", true)],
                [
                    .. all.GroupBy(comparison => comparison.Measurement.Scenario).Select(own => Row(own.Key, SetOf(own.First()), Units.Time(own.First().Peer.Samples.Median()), own)),
                    .. all.GroupBy(SetOf).Select(set => Row("Geometric mean", set.Key, "", set)),
                    .. all.Select(SetOf).Distinct().Count() > 1 ? [Row("Geometric mean", "all", "", all)] : Array.Empty<Cell[]>(),
                ]),
        };

    private static string SetOf(Comparison comparison) => comparison.Program!.IsHeldOut ? "held out" : "tuned";

    // An interrupted run can lack the later metrics, but never the time.
    private static Cell[] Row(string name, string set, string time, IEnumerable<Comparison> comparisons)
    {
        ILookup<string, Comparison> byMetric = comparisons.ToLookup(comparison => comparison.Measurement.Metric);
        Cell[] values = [.. Metrics.Select(metric => byMetric.Contains(metric.Name) ? RatioCells.Value(Comparison.Mean(byMetric[metric.Name])) : "")];
        return [name, set, time, values[0], RatioCells.Spread(Comparison.Mean(byMetric[Metric.Time.Name])), .. values.Skip(1)];
    }
}
