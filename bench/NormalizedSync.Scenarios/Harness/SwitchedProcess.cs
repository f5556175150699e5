using System.Diagnostics;

namespace NormalizedSync.Scenarios;

/// <summary>
/// The library reads its settings once per process, so the portable path is measured in a second copy of this program.
/// The child prints a line for each contender: its name and its samples, separated by tabs.
/// </summary>
public static class PortableProcess
{
    private const string Command = "measure-portable-path";

    /// <summary>Does the child's part if <paramref name="args"/> ask for it.</summary>
    public static bool TryServe(string[] args, Func<Settings, Lineup> lineup)
    {
        if (args is not [Command, string id, string rounds, string length])
        {
            return false;
        }

        var settings = new Settings { Rounds = (int)ChildProcess.Parse(rounds), Length = ChildProcess.Parse(length) };
        Scenario scenario = Catalog.Find(id)!.Create(lineup(settings), settings) with { IsPortable = false };
        foreach (Series series in Runner.Measure(scenario, settings, () => { }, CancellationToken.None).Single().Series)
        {
            Console.WriteLine(string.Join("\t", series.Samples.Select(ChildProcess.Print).Prepend(series.Contender)));
        }

        return true;
    }

    internal static IReadOnlyList<Measurement> Measure(Scenario scenario, Settings settings)
    {
        ProcessStartInfo start = ChildProcess.StartInfo(FormattableString.Invariant($"{Command} {scenario.Id} {settings.Rounds ?? scenario.Rounds} {settings.Length:R}"));
        start.Environment["NORMALIZEDSYNC_PORTABLE"] = "1";
        Dictionary<string, double[]> samples = ChildProcess.Output(start).Split(['\r', '\n'], StringSplitOptions.RemoveEmptyEntries)
            .Select(line => line.Split('\t'))
            .Where(fields => fields.Length > 1)
            .ToDictionary(fields => fields[0], fields => fields.Skip(1).Select(ChildProcess.Parse).ToArray());
        Trial trial = scenario.Cases.Single();
        Series[] series = [.. trial.Contenders.Select(contender => new Series(contender.Name, contender.Role, samples[contender.Name]))];
        return [new Measurement(scenario.Id, trial.Name, Metric.Time.Name, Metric.Time.Unit, series)];
    }
}
