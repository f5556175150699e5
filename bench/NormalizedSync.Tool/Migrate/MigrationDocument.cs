using NormalizedSync.Migration;

namespace NormalizedSync.Tool;

internal static class MigrationDocument
{
    public static IReadOnlyList<Section> Of(Outcome outcome, bool isDryRun)
    {
        Section[] lists =
        [
            List("Likely bugs", outcome.Survey.Bugs) with { Headline = new Cell("These were there before. Mend them first: no conversion does.", Tone.Bad) },
            List(isDryRun ? "Would be converted" : "Converted", outcome.Converted),
            List("Left", outcome.Survey.Left),
            List("Offers", outcome.Survey.Offers) with
            {
                Headline = "These change how the code waits, so they are for you to apply in the editor. NSYNC006 has the fixes of NSYNC001 for a converted call.",
            },
            new("New warnings") { Notes = outcome.NewWarnings },
            new(isDryRun ? "Files that would change" : "Files changed") { Notes = [.. outcome.ChangedFiles.Select(Relative).Order(StringComparer.Ordinal)] },
        ];
        var result = new Section("Result") { Headline = Headline(outcome, isDryRun), Notes = outcome.Notes };
        Section[] feed = outcome.FeedProblem is { } problem ? [new("Before you commit") { Headline = new Cell(problem, Tone.Bad) }] : [];
        var next = new Section("Next")
        {
            Headline = isDryRun
                ? "Measure the conversion on your program with normalized-sync try PROJECT, or make it by running this again without --dry-run."
                : "Run your tests and commit. Then see what still waits, under the same load, with normalized-sync trace.",
        };
        return [.. lists.Where(list => list.Notes.Count > 0), result, .. feed, .. outcome.Converted.Count > 0 ? [next] : Array.Empty<Section>()];
    }

    public static string Count(Survey survey) => Invariant($"Lock statements on a NormalizedLock: {survey.NormalizedLocks} of {survey.Locks}.");

    private static Cell Headline(Outcome outcome, bool isDryRun)
    {
        Survey survey = outcome.Survey;
        string locks = Count(survey);
        return outcome.Converted.Count == 0 ? new Cell($"Nothing {(survey.Left.Count > 0 ? "could be converted" : "to convert")}, and no file was changed. {locks}")
            : isDryRun ? new Cell($"A dry run: no file was changed, and the result was not built. {locks}")
            : outcome.FeedProblem is not null ? new Cell($"Converted, but it builds only on this machine. {locks}", Tone.Bad)
            : new Cell($"Converted, and the build succeeds. {locks}", Tone.Good);
    }

    // Lines and not a table: a terminal makes a link of an unbroken FILE:LINE.
    public static Section List(string title, IEnumerable<Remark> remarks) => new(title)
    {
        Notes =
        [
            .. remarks.OrderBy(remark => remark.File, StringComparer.Ordinal).ThenBy(remark => remark.Line)
                .Select(remark => Invariant($"{Relative(remark.File)}:{remark.Line}: {remark.Text}")),
        ],
    };

    public static string Relative(string file) => Path.GetRelativePath(Environment.CurrentDirectory, file);
}
