using NormalizedSync.Tracing;
using NormalizedSync.Tracing.Hangs;
using static NormalizedSync.Tracing.Hangs.HangWording;

namespace NormalizedSync.Tool;

/// <summary>A hang's report as people read it: the first findings, and the first lines and frames of each. The JSON has all of them.</summary>
internal sealed class HangDocument(bool showAll)
{
    private const int MostFindings = 20;
    private const int MostCauses = 12;
    private const int MostWaiters = 5;
    private const int MostFrames = 20;

    public IEnumerable<Section> Sections(HangReport report)
    {
        yield return Summary(report);
        foreach (HangFinding finding in report.Findings.Take(showAll ? int.MaxValue : MostFindings))
        {
            IEnumerable<Cell> lines = finding.Steps.GroupBy(step => step.Role).SelectMany(steps =>
                Some([.. steps], steps.Key == StepRole.Cause ? MostCauses : MostWaiters, "stack", Lines).Select(line => steps.Key == StepRole.Behind ? line with { Text = "  " + line.Text } : line)
                    .Prepend(steps.Key == StepRole.Behind ? new Cell("and behind these:") : null).OfType<Cell>());
            yield return new(finding.Title) { Table = Table(lines), Notes = [finding.Advice] };
        }

        if (report.Main.Count > 0)
        {
            yield return new("The main thread") { Table = Table(Some(report.Main, MostCauses, "stack", Lines)) };
        }

        if (report.Waits.Count > 0)
        {
            yield return new("Other threads and tasks in your code") { Table = Table(report.Waits.SelectMany(Lines)) };
        }
    }

    private static Table Table(IEnumerable<Cell> lines) => new([new("")], [.. lines.Select(line => (IReadOnlyList<Cell>)[line])]);

    /// <summary>A recursion is one line.</summary>
    private static List<(CodeLocation Frame, int Times)> Runs(IReadOnlyList<CodeLocation> stack)
    {
        List<(CodeLocation Frame, int Times)> runs = [];
        foreach (CodeLocation frame in stack)
        {
            if (runs is [.., var last] && last.Frame == frame)
            {
                runs[^1] = (frame, last.Times + 1);
            }
            else
            {
                runs.Add((frame, 1));
            }
        }

        return runs;
    }

    private static IEnumerable<Cell> Line((CodeLocation Frame, int Times) run) => [new(
        $"{run.Frame.Method}  {(run.Frame.Package is { } package ? $"[{package}]" : run.Frame.Place)}".TrimEnd() + (run.Times > 1 ? $"  ({Count(run.Times, "time")})" : ""),
        run.Frame.Line is null ? Tone.Faint : Tone.Plain)];

    private Section Summary(HangReport report)
    {
        List<string> notes = [.. report.Warnings];
        if (!showAll && report.Findings.Count > MostFindings)
        {
            notes.Add(Invariant($"These are the first {MostFindings}. --all shows the rest."));
        }

        if (report is { Findings: [], Complete: true })
        {
            notes.Add("If the program is stuck all the same, it is in one of the places below. For waits that come and go, use trace.");
        }

        return new($"{report.Subject}: {Count(report.Threads, "thread")}")
        {
            Headline = report.Findings switch
            {
                [var first, ..] => new Cell(first.Title + (report.Findings.Count > 1 ? $", and {Count(report.Findings.Count - 1, "more finding")}." : "."), Tone.Bad),
                _ => report.Complete ? "No fault was found: no cycle, no lasting wait for a lock, and no wait that is proved endless." : "This is no all-clear: a part of the process could not be read.",
            },
            Notes = notes,
        };
    }

    private IEnumerable<Cell> Lines(Step step) => Some(Runs(step.Stack), MostFrames, "frame", Line).Select(cell => cell with { Text = "    " + cell.Text }).Prepend(step.Text);

    private IEnumerable<Cell> Some<T>(IReadOnlyList<T> items, int most, string noun, Func<T, IEnumerable<Cell>> lines) => showAll || items.Count <= most
        ? items.SelectMany(lines)
        : items.Take(most).SelectMany(lines).Append(new($"and {Count(items.Count - most, "more " + noun)}, which --all shows", Tone.Faint));
}
