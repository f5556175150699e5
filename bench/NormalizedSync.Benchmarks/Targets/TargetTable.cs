namespace NormalizedSync.Benchmarks;

/// <summary>Where a run stands against the targets. A table without rows is left out.</summary>
internal static class TargetTable
{
    private static readonly Column[] Standing = [new("Ratio", true), new("Spread", true), new("Must", true), new("Aim", true), new("Must met")];

    public static IEnumerable<Section> Of(Report report) =>
        new[] { Programs(report), SinglePaths(report), OtherPeers(report) }.Where(section => section.Table!.Rows.Count > 0);

    private static Section Programs(Report report)
    {
        Row[] rows = Rows(Target.OfPrograms, report);
        return new Section("Targets: the programs")
        {
            Table = new Table(
                [new("Target"), new("Tuned", true), new("Held out", true), .. Standing],
                [.. rows.Select(row => (Cell[])[row.Target.Title, OfSet(row, isHeldOut: false), OfSet(row, isHeldOut: true), .. StandingOf(row)])]),
            Notes =
            [
                .. WorstCases(rows, measurement => measurement.Scenario),
                .. rows.Select(row => row.Cases.Length).Where(count => count < Catalog.Programs.Count).Distinct()
                    .Select(count => Invariant($"Only {count} of the {Catalog.Programs.Count} programs ran. The Musts are set for all of them.")),
            ],
        };

        static Cell OfSet(Row row, bool isHeldOut) =>
            row.Target.Counted(row.Cases.Where(comparison => comparison.Program!.IsHeldOut == isHeldOut)) is { Length: > 0 } counted ? RatioCells.Value(Comparison.Mean(counted)) : "";
    }

    private static Section SinglePaths(Report report)
    {
        Row[] rows = Rows(Target.OfSinglePaths, report);
        return new Section("Targets: the other scenarios")
        {
            Table = new Table(
                [new("Target"), new("Ours", true), new("Peer", true), .. Standing],
                [.. rows.Select(row => (Cell[])[row.Target.Title, .. Amounts(row.Counted), .. StandingOf(row)])]),
            Notes =
            [
                .. WorstCases(rows, measurement => $"{measurement.Scenario}, {measurement.Case}"),
                .. rows.Where(row => row.Target.IsMean && Charts.GridScenarios.Contains(row.Target.Scenarios[0]) && !IsStandardGrid(row.Cases)).Select(row => $"{row.Target.Title}: not the standard cells."),
            ],
        };
    }

    private static Section OtherPeers(Report report) => new("The same cases against the best of all peers")
    {
        Table = new Table(
            [new("Target"), new("Ours", true), new("Peer", true), new("Ratio", true), new("Best peer")],
            [..
                from row in Rows(Target.OfSinglePaths, report)
                where row.Counted.Any(comparison => comparison.Measurement.Series.Any(series => series.Role == Role.OtherPeer))
                let best = row.Counted.Select(comparison => Comparison.WithBestPeer(comparison.Measurement, includeOtherPeers: true)!).ToArray()
                let names = string.Join(", ", best.Select(comparison => comparison.Peer.Contender).Distinct())
                select (Cell[])[row.Target.Title, .. Amounts(best), RatioCells.Value(Comparison.Mean(best)), names]]),
    };

    private static Row[] Rows(IEnumerable<Target> targets, Report report) =>
        [.. targets.Select(target => new Row(target, target.Cases(report))).Where(row => row.Cases.Length > 0)];

    private static IEnumerable<string> WorstCases(Row[] rows, Func<Measurement, string> name) =>
        rows.Where(row => row.Counted.Length < row.Cases.Length).Select(row => $"{row.Target.Title}: {name(row.Counted[0].Measurement)}.");

    private static bool IsStandardGrid(Comparison[] cases) =>
        Contended.GridThreads.SelectMany(threads => Contended.GridWork.Select(work => ((int?)threads, (string?)work.ToString()))).ToHashSet()
            .SetEquals(cases.Select(comparison => (comparison.Measurement.Threads, comparison.Measurement.Work)));

    private static Cell[] Amounts(Comparison[] cases)
    {
        return [Amount(comparison => comparison.Ours), Amount(comparison => comparison.Peer)];

        Cell Amount(Func<Comparison, Series> side) => Units.Amount(cases.Select(comparison => side(comparison).Samples.Median()).GeometricMean(), cases[0].Measurement.Unit);
    }

    private static Cell[] StandingOf(Row row)
    {
        Ratio ratio = Comparison.Mean(row.Counted);
        return [RatioCells.Value(ratio), RatioCells.Spread(ratio), Invariant($"{row.Target.Must:0.00}"), Invariant($"{row.Target.Aim:0.00}"), Outcome(row.Target.Must, ratio)];
    }

    private static Cell Outcome(double must, Ratio ratio)
    {
        if (ratio.Finding == Finding.TooFewRounds)
        {
            return new Cell("too few rounds", Tone.Faint);
        }

        string margin = ratio.Low <= must && ratio.High > must ? ", close" : "";
        return ratio.Value <= must ? new Cell("yes" + margin, Tone.Good) : new Cell("no" + margin, Tone.Bad);
    }

    private sealed record Row(Target Target, Comparison[] Cases)
    {
        public Comparison[] Counted { get; } = Target.Counted(Cases);
    }
}
