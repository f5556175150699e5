namespace NormalizedSync.Scenarios;

/// <summary>
/// The library reads its settings once per process, so a scenario with a <see cref="Scenario.Switch"/> runs in a second copy of this program.
/// The child prints a line for each series: its case, metric, unit and contender, then its samples, separated by tabs.
/// </summary>
public static class SwitchedProcess
{
    private const string Command = "measure-with-switch";

    /// <summary>Does the child's part if <paramref name="args"/> ask for it.</summary>
    public static bool TryServe(string[] args, Func<Settings, Lineup> lineup, Func<IReadOnlyList<CatalogEntry>> catalog)
    {
        if (args is not [Command, string id, string rounds, string length, string quick])
        {
            return false;
        }

        var settings = new Settings { Rounds = (int)ChildProcess.Parse(rounds), Length = ChildProcess.Parse(length), Quick = bool.Parse(quick) };
        Scenario scenario = catalog().Single(entry => entry.Id == id).Create(lineup(settings), settings) with { Switch = null };
        foreach (Measurement measurement in Runner.Measure(scenario, settings, () => { }, CancellationToken.None))
        {
            foreach (Series series in measurement.Series)
            {
                string[] fields = [measurement.Case, measurement.Metric, measurement.Unit, series.Contender, .. series.Samples.Select(ChildProcess.Print)];
                Console.WriteLine(string.Join("\t", fields));
            }
        }

        return true;
    }

    internal static IReadOnlyList<Measurement> Measure(Scenario scenario, Settings settings)
    {
        string arguments = FormattableString.Invariant($"{Command} {scenario.Id} {settings.Rounds ?? scenario.Rounds} {settings.Length:R} {settings.Quick}");
        return
        [..
            from line in ChildProcess.Output(arguments, scenario.Switch).Split('\r', '\n')
            let fields = line.Split('\t')
            where fields.Length > 4
            let role = scenario.Cases[0].Contenders.Single(contender => contender.Name == fields[3]).Role
            group new Series(fields[3], role, [.. fields.Skip(4).Select(ChildProcess.Parse)]) by new { Case = fields[0], Metric = fields[1], Unit = fields[2] } into series
            select new Measurement(scenario.Id, series.Key.Case, series.Key.Metric, series.Key.Unit, [.. series])
        ];
    }
}
