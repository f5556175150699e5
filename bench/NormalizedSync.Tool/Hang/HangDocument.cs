using NormalizedSync.Tracing.Hangs;
using static NormalizedSync.Tracing.Hangs.HangWording;

namespace NormalizedSync.Tool;

/// <summary>A hang's report as sections. <paramref name="takenAt"/> is unknown for a dump file, where ages are only lower bounds.</summary>
internal sealed class HangDocument(HangReport report, long? takenAt, bool showAll)
{
    private const int MostFindings = 20;
    private const int MostSteps = 10;
    private const int MostGroups = 5;
    private const int MostFrames = 12;

    /// <summary>A holder's stack begins deep inside what it called, so more of it is needed to reach the program's own code.</summary>
    private const int MostHolderFrames = 30;

    public List<Section> Sections(string subject)
    {
        List<Section> sections = [Summary(subject), .. report.Findings.Take(showAll ? int.MaxValue : MostFindings).Select(Of)];
        if (report.Signals.Count > 0)
        {
            sections.Add(new("Waiting for a signal, so probably idle") { Table = Lines(Some(report.Signals, MostSteps, "signal", Signal)) });
        }

        return sections;
    }

    private static Table Lines(IEnumerable<Cell> lines) => new([new("")], [.. lines.Select(line => (IReadOnlyList<Cell>)[line])]);

    private static string Holding(Hold hold, Resource resource) => hold.InferredFrom is { } method
        ? $"probably holds {Name(resource)} (inferred from the code of {method})"
        : $"holds {Name(resource)}{Purpose(hold.Mode)}";

    // Every suspended method waits for some task, so that alone says nothing.
    private static bool HasKnownWait(Party party) =>
        party.Wait is { Resource: var awaited } && (party.Kind != PartyKind.Task || awaited is not { Kind: ResourceKind.Task, IsDelay: false, IsComplete: false, Holders: [] });

    private static string HeldBy(Hold hold) => hold.InferredFrom is { } method ? $", probably held by {method}" : $", held by {Name(hold.Party)}";

    private static IEnumerable<Cell> Signal(Resource signal) =>
        [$"{Name(signal)}: {Count(signal.Waiters)}" + (signal.Waiters[0].Stack.ElementAtOrDefault(signal.Waiters[0].Kind == PartyKind.Task ? 0 : 1) is { } frame ? $", in {Place(frame)}" : "")];

    /// <summary>Parties with the same stacks, the largest group first.</summary>
    private static List<List<T>> Alike<T>(IEnumerable<T> items, Func<T, Party> party) =>
        [.. items.GroupBy(item => string.Join('\n', Findings.Through(party(item)).SelectMany(next => next.Stack).Select(Place))).Select(group => group.ToList()).OrderByDescending(group => group.Count)];

    private Section Summary(string subject)
    {
        int deadlocks = report.Findings.Count(finding => finding is Deadlock), others = report.Findings.Count - deadlocks;
        List<string> notes = [];
        if (report.UnknownLayouts.Count > 0)
        {
            notes.Add($"This tool does not know the process's version of {string.Join(", ", report.UnknownLayouts)}, so holders, tasks and deadlocks may be missing. Use the tool of the same version as the package, or a newer one for a newer .NET.");
        }

        if (!showAll && report.Findings.Count > MostFindings)
        {
            notes.Add(Invariant($"These are the first {MostFindings}. --all shows the rest."));
        }

        if (report.Findings.Count == 0)
        {
            notes.Add("If the program is stuck all the same, it may be looping, or waiting for I/O or a signal. For waits that come and go, use trace.");
        }

        return new($"{subject}: {Count(report.Threads, "thread")}")
        {
            Headline = report.Findings.Count > 0 ? new Cell($"{Count(deadlocks, "deadlock")} and {Count(others, "other finding")}.", Tone.Bad)
                : report.UnknownLayouts.Count > 0 ? "Nothing that could be read is blocked."
                : new Cell("No deadlock, and nothing waits for a lock or a permit.", Tone.Good),
            Notes = notes,
        };
    }

    private Section Of(HangFinding finding)
    {
        (string title, IEnumerable<Cell> lines) = finding switch
        {
            Deadlock deadlock => Of(deadlock),
            Stall stall => Of(stall.Resource),
            _ => Of((BlockedOnTasks)finding),
        };
        return new(title) { Table = Lines(lines.Concat(Behind(finding.Behind))), Notes = [HangAdvice.For(finding)] };
    }

    private (string, IEnumerable<Cell>) Of(Deadlock deadlock)
    {
        IReadOnlyList<Party> cycle = deadlock.Cycle;
        List<(Party Party, Resource Resource, Hold Hold)> steps = [.. cycle.Select((party, index) =>
        {
            Resource held = cycle[(index + cycle.Count - 1) % cycle.Count].Wait!.Resource;
            return (party, held, held.Holders.First(hold => hold.Party == party));
        })];
        IEnumerable<Cell> lines = Some(steps, MostSteps, "step", step => WithStack(
            $"{Name(step.Party)} {(step.Resource.IsPrimitive ? Holding(step.Hold, step.Resource) : step.Resource.Kind == ResourceKind.Task ? "must finish that task" : "is that thread")}, and waits {For([step.Party])}",
            step.Party,
            MostHolderFrames));
        IEnumerable<Party> others = steps.Select(step => step.Resource).Distinct().SelectMany(resource => resource.Waiters).Except(cycle);
        return ($"{(steps.Any(step => step.Hold.InferredFrom is not null) ? "Probable deadlock" : "Deadlock")} of {Count(cycle)}", lines.Concat(Waiters(others, "also wait")));
    }

    private (string, IEnumerable<Cell>) Of(Resource resource)
    {
        List<Party> waiters = [.. resource.Waiters.Where(party => resource.Kind != ResourceKind.Lock || resource.Holders.All(hold => hold.Party != party))];
        string permits = resource.FreePermits is not { } free ? "" : resource.MostPermits is { } most ? Invariant($", {free} of {most} free") : Invariant($", {free} free");
        IEnumerable<Cell> taken = resource.TakenAt is { } site ? [$"it was taken in {Place(site)}"] : [];
        IEnumerable<Cell> holders = Some(Alike(resource.Holders, hold => hold.Party), MostGroups, "holder", group =>
        {
            Party party = group[0].Party;
            string who = Name(party) + (group.Count == 1 ? "" : Invariant($", like {group.Count - 1} more,"));
            return WithTasks($"{who} {Holding(group[0], resource)}" + (HasKnownWait(party) ? $", and waits {For([party])}" : ""), party);
        });
        return ($"{Count(waiters)} blocked at {Name(resource)}: {Kind(resource)}{permits}", [.. taken, .. holders, .. Waiters(waiters, "wait")]);
    }

    private (string, IEnumerable<Cell>) Of(BlockedOnTasks blocked) =>
        ($"{Count(blocked.Threads)} blocked on tasks", Some(Alike(blocked.Threads, party => party), MostGroups, "stack", group => WithTasks($"{Do(group, "wait")} {For(group)}", group[0])));

    private IEnumerable<Cell> Behind(IReadOnlyList<Resource> behind)
    {
        List<Party> parties = [.. behind.SelectMany(resource => resource.Waiters)];
        return parties.Count == 0 ? [] : [
            $"behind these, and for what they hold: {Count(parties)}",
            .. Waiters(parties, "wait", namesHolder: true).Select(line => line with { Text = "  " + line.Text })];
    }

    private IEnumerable<Cell> Waiters(IEnumerable<Party> parties, string verb, bool namesHolder = false) => Some(
        [.. parties.GroupBy(party => party.Wait!.Resource).SelectMany(group => Alike(group, party => party))],
        MostGroups,
        "stack",
        group => WithStack(
            $"{Do(group, verb)} {For(group)}" + (namesHolder && group[0].Wait!.Resource is { IsPrimitive: true, Holders: [var hold] } ? HeldBy(hold) : ""),
            group[0],
            MostFrames));

    /// <summary>What parties with one stack wait for, and the age of the oldest wait if that is recorded.</summary>
    private string For(List<Party> parties)
    {
        Wait wait = parties[0].Wait!;
        if (wait.Resource.IsComplete && parties[0].Kind == PartyKind.Task)
        {
            return "to be resumed";
        }

        // A recorded start may be younger than the request for the dump, and a file does not say when it was taken.
        long? age = Math.Max(takenAt ?? 0, report.LatestWait) - parties.Min(party => party.Wait!.Since);
        string since = age is not > 0 ? "" : $" ({(takenAt is null ? "at least " : parties.Count > 1 ? "up to " : "")}{Units.Time(age.Value)} so far)";
        return $"for {Name(wait.Resource)}{Purpose(wait.Mode)}{since}";
    }

    private IEnumerable<Cell> WithTasks(string line, Party party) =>
        WithStack(line, party, MostHolderFrames).Concat(Some([.. Findings.Through(party).Skip(1)], MostGroups, "step", next => WithStack(
            (next.Kind == PartyKind.Task ? "that task" : $"that is up to {Name(next)}, which") + (HasKnownWait(next) ? $" waits {For([next])}" : " is here"), next, MostHolderFrames)));

    private IEnumerable<Cell> WithStack(string line, Party party, int mostFrames) =>
        [line, .. Some(party.Stack, mostFrames, "frame", frame => [new Cell(Place(frame), frame.Line is null ? Tone.Faint : Tone.Plain)]).Select(cell => cell with { Text = "    " + cell.Text })];

    private IEnumerable<Cell> Some<T>(IReadOnlyList<T> items, int most, string noun, Func<T, IEnumerable<Cell>> lines) => showAll || items.Count <= most
        ? items.SelectMany(lines)
        : items.Take(most).SelectMany(lines).Append(new($"and {Count(items.Count - most, "more " + noun)}, which --all shows", Tone.Faint));
}
