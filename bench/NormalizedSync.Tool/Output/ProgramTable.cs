namespace NormalizedSync.Tool;

/// <summary>The programs' ratios side by side, and their means: one table for an idle machine and one for a busy one.</summary>
internal static class ProgramTable
{
    private static readonly Metric[] Metrics = [Metric.Time, Metric.Cpu, Metric.Percentile999, Metric.LongestOperation];

    public static IEnumerable<Section> Of(Report report) =>
        from measurement in report.Measurements
        let program = Catalog.Find(measurement.Scenario)?.Program
        let comparison = Comparison.WithBestPeer(measurement)
        where program is not null && comparison is not null
        group new Figure(program, comparison) by measurement.Busy into figures
        select new Section(figures.Key ? "The programs beside busy processes: ours over the runtime's" : "The programs: ours over the runtime's")
        {
            Table = new Table(
                [new("Program"), new("Set"), new("Runtime's time", true), new("Time", true), new("Spread", true), new("CPU", true), new("99.9%", true), new("Longest", true)],
                [
                    .. figures.GroupBy(figure => figure.Program).Select(own =>
                        Row(own.Key.Id, SetOf(own.Key), Units.Time(own.First().Comparison.Peer.Samples.Median()), own)),
                    .. figures.GroupBy(figure => SetOf(figure.Program)).Select(set => Row("Geometric mean", set.Key, "", set)),
                    .. figures.Select(figure => figure.Program.IsHeldOut).Distinct().Skip(1).Select(_ => Row("Geometric mean", "all", "", figures)),
                ]),
            Notes = report.Steal is { } steal ? [Invariant($"Steal: {steal * 100:0.#}%.")] : [],
        };

    private static string SetOf(ProgramEntry program) => program.IsHeldOut ? "held out" : "tuned";

    private static Cell[] Row(string name, string set, string time, IEnumerable<Figure> figures)
    {
        Ratio?[] ratios = [.. Metrics
            .Select(metric => figures.Select(figure => figure.Comparison).Where(comparison => comparison.Measurement.Metric == metric.Name).ToArray())
            .Select(comparisons => comparisons.Length == 0 ? null : Ratio.GeometricMean([.. comparisons.Select(comparison => comparison.Ratio)]))];
        Cell[] values = [.. ratios.Select(ratio => ratio is null ? "" : Units.Factor(ratio.Value))];
        return [name, set, time, values[0], new Cell(RatioCells.Spread(ratios[0]!), Tone.Faint), .. values.Skip(1)];
    }

    private sealed record Figure(ProgramEntry Program, Comparison Comparison);
}
