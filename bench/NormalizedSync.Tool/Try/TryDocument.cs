using NormalizedSync.Migration;

namespace NormalizedSync.Tool;

internal static class TryDocument
{
    private const int MostListed = 10;

    public static IReadOnlyList<Section> Of(TrialBuilds trial, TrySettings settings, Rounds rounds)
    {
        Ratio verdict = rounds.Verdict;
        Section converted = MigrationDocument.List("Converted for the trial", trial.Outcome.Converted);
        int unlisted = converted.Notes.Count - MostListed;
        Cell finding = RatioCells.Finding(verdict);
        return
        [
            converted with
            {
                Headline = MigrationDocument.Count(trial.Outcome.Survey),
                Notes = unlisted > 0 ? [.. converted.Notes.Take(MostListed), Invariant($"and {unlisted} more")] : converted.Notes,
            },
            new(Invariant($"Medians of {rounds.Pairs.Count} round{(rounds.Pairs.Count == 1 ? "" : "s")}"))
            {
                Table = new Table([new("Measured"), new("As it is", true), new("Converted", true), new("Ratio", true), new("Spread", true)], [.. Rows(settings, rounds)]),
                Notes = [.. Notes(settings, rounds)],
            },
            new("Verdict") { Headline = finding with { Text = $"By {(settings.Figure is null ? "wall time" : "your figure")}, NormalizedSync is: {finding.Text}." } },
            new("Next")
            {
                Headline = verdict.Finding switch
                {
                    Finding.Better => "No source was changed. To convert it:",
                    Finding.Worse or Finding.Same => "Keep the code as it is, or try one lock at a time with --only. To convert it anyway:",
                    Finding.TooNoisy => "Try again with a larger --budget, or on a quieter machine. To convert it anyway:",
                    _ => Invariant($"A verdict takes at least {verdict.FewestRounds} rounds. Give the program less work, or a larger --budget. To convert it anyway:"),
                },
            },
        ];
    }

    public static IEnumerable<string> Commands(TrialBuilds trial) => trial.Migrations.Select(migration =>
        $"normalized-sync migrate {Quote(MigrationDocument.Relative(migration.Project))}{string.Concat(migration.Only.Select(name => " --only " + Quote(name)))}");

    private static IEnumerable<Cell[]> Rows(TrySettings settings, Rounds rounds)
    {
        Cell[] Row(string name, Func<RunResult, double> value, Func<double, string> show, bool isInverse = false) =>
        [
            name, show(rounds.Pairs.Select(pair => value(pair.Original)).Median()), show(rounds.Pairs.Select(pair => value(pair.Converted)).Median()),
            Units.Factor(rounds.RatioOf(value, isInverse).Value), RatioCells.Spread(rounds.RatioOf(value, isInverse)),
        ];

        if (settings.Figure is not null)
        {
            yield return Row("your figure", sample => sample.Figure!.Value, value => value >= 1000 ? Invariant($"{value:0}") : Invariant($"{value:G4}"), settings.HigherIsBetter);
        }

        yield return Row(settings.Load is null ? "wall time" : "wall time of the load", sample => sample.Wall, Units.Time);
        yield return Row(settings.Load is null ? "CPU time" : "CPU time of the server", sample => sample.Cpu, Units.Time);
    }

    private static IEnumerable<string> Notes(TrySettings settings, Rounds rounds)
    {
        yield return "A ratio below 1 favours NormalizedSync" + (settings.HigherIsBetter ? ", so that of your figure is inverted." : ".");
        if (settings is { Load: null, Figure: null } && rounds.Pairs.Select(pair => pair.Original.Wall).Median() < Clock.Second)
        {
            yield return "A run takes under a second, so starting it, with one more assembly to load, weighs heavily. Give it more work, or use --figure.";
        }
    }

    private static string Quote(string word) =>
        word.All(letter => char.IsLetterOrDigit(letter) || letter is '.' or '_' or '-' or '+' or ':' || letter == Path.DirectorySeparatorChar) ? word
        : OperatingSystem.IsWindows() ? $"\"{word}\""
        : $"'{word.Replace("'", @"'\''")}'";
}
