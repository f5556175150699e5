namespace NormalizedSync.Tool;

/// <summary>The answer of <c>compare</c>: a few rows for the programs together, and one for each other scenario.</summary>
internal static class SummaryTable
{
    /// <summary>No section if nothing was compared.</summary>
    public static IEnumerable<Section> Of(Report report)
    {
        Comparison[] all = [.. report.Measurements.Select(measurement => Comparison.WithBestPeer(measurement)).OfType<Comparison>()];
        Cell[][] rows =
        [
            .. all.Where(comparison => comparison.Program is not null).GroupBy(comparison => comparison.Measurement.Busy).SelectMany(programs => ProgramRows([.. programs])),
            .. all.Where(comparison => comparison.Program is null).GroupBy(comparison => comparison.Measurement.Scenario).Select(scenario =>
                Row(Title(scenario.First()), [.. scenario.Where(comparison => comparison.Measurement.Metric == scenario.First().Measurement.Metric)])),
        ];
        return rows.Length == 0 ? [] :
        [
            new Section("NormalizedSync against the runtime: a ratio below 1 is a gain")
            {
                Table = new Table([new(""), new("Measured"), new("Ratio", true), new("Spread", true), new("NormalizedSync is")], rows),
            },
        ];
    }

    private static IEnumerable<Cell[]> ProgramRows(Comparison[] programs)
    {
        Comparison[] times = [.. programs.Where(comparison => comparison.Measurement.Metric == Metric.Time.Name).OrderBy(comparison => comparison.Ratio.Value)];
        foreach (Comparison[] metric in programs.GroupBy(comparison => comparison.Measurement.Metric).Select(metric => metric.ToArray()))
        {
            yield return Row(metric.Length > 1 ? Invariant($"Mean of {metric.Length} programs") : Title(metric[0]), metric);
        }

        if (times.Length > 1)
        {
            yield return Row("Best: " + times[0].Measurement.Scenario, [times[0]]);
            yield return Row("Worst: " + times.Last().Measurement.Scenario, [times.Last()]);
        }
    }

    private static string Title(Comparison comparison) => Catalog.Find(comparison.Measurement.Scenario)?.Title ?? comparison.Measurement.Scenario;

    private static Cell[] Row(string title, Comparison[] cases)
    {
        Ratio ratio = Comparison.Mean(cases);
        Measurement first = cases[0].Measurement;
        return [first.Busy ? title + ", busy" : title, first.Metric == Metric.Cpu.Name ? "CPU time" : first.Metric, RatioCells.Value(ratio), RatioCells.Spread(ratio), RatioCells.Finding(ratio)];
    }
}
