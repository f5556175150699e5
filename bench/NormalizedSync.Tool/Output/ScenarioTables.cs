namespace NormalizedSync.Tool;

/// <summary>
/// A table for each scenario, with a row for each case. The first metric is given for every contender, and the others
/// for ours and the peer that was best in the first.
/// </summary>
internal static class ScenarioTables
{
    public static IEnumerable<Section> Of(Report report) => report.Measurements.GroupBy(measurement => measurement.Scenario).Select(scenario =>
    {
        (Column Column, Cell Cell)[][] rows = [.. scenario.GroupBy(measurement => measurement.Case).Select(metrics => Row([.. metrics]).ToArray())];
        return new Section($"{Catalog.Find(scenario.Key)?.Title} [{scenario.Key}]".TrimStart())
        {
            Table = new Table([.. rows[0].Select(entry => entry.Column)], [.. rows.Select(row => row.Select(entry => entry.Cell).ToArray())]),
        };
    });

    private static IEnumerable<(Column, Cell)> Row(Measurement[] metrics)
    {
        Measurement first = metrics[0];
        yield return (new Column(Capitalize(first.Metric)), first.Case);
        if (first.Floor is { } floor)
        {
            yield return (Number("Floor"), new Cell(Units.Time(floor), Tone.Faint));
        }

        foreach (Series series in first.Series)
        {
            yield return (Number(series.Role == Role.Ours ? "Ours" : series.Contender), Median(first, series));
        }

        if (Comparison.WithBestPeer(first) is not { } best)
        {
            yield break;
        }

        yield return (Number("Ratio"), RatioCells.Value(best.Ratio));
        yield return (Number("Spread"), RatioCells.Spread(best.Ratio));
        yield return (new Column("Ours is"), RatioCells.Finding(best.Ratio));
        foreach (Comparison other in metrics.Skip(1).Select(metric => Comparison.With(metric, best.Peer.Contender)).OfType<Comparison>())
        {
            yield return (Number(Capitalize(other.Measurement.Metric)), Median(other.Measurement, other.Ours));
            yield return (Number("Peer's"), Median(other.Measurement, other.Peer));
        }
    }

    private static Column Number(string title) => new(title, IsNumber: true);

    private static string Median(Measurement measurement, Series series) => Units.Amount(series.Samples.Median(), measurement.Unit);

    private static string Capitalize(string metric) => metric == Metric.Cpu.Name ? "CPU" : char.ToUpperInvariant(metric[0]) + metric.Remove(0, 1);
}
