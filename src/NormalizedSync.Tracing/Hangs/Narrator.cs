using static NormalizedSync.Tracing.Hangs.HangWording;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>Turns a graph into a report: its faults, the main thread, and the rest of the user's waits, each merged by stack.</summary>
internal sealed class Narrator(WaitGraph graph)
{
    private readonly HashSet<Party> _shown = [];

    // A file does not say when it was taken, but it is no older than its youngest wait.
    private readonly long _now = Math.Max(graph.TakenAt ?? 0, graph.Parties.Max(party => party.Wait?.Since) ?? 0);

    private readonly HashSet<string> _namesakes = [.. graph.Resources.Where(resource => resource is { Name: not null, IsSignal: false, Address: not 0 })
        .GroupBy(resource => resource.Name!).Where(same => same.Count() > 1).Select(same => same.Key)];

    public HangReport Report(string process, int? pid)
    {
        // The same field of several objects.
        foreach (Resource resource in graph.Resources.Where(resource => !resource.IsSignal && _namesakes.Contains(resource.Name ?? "")))
        {
            resource.Name += Invariant($" at 0x{resource.Address:x}");
        }

        HangFinding[] findings = [.. Diagnosis.Of(graph).Select(Describe)];
        Step[] main = graph.HasMainReturned ? [Clue("Main has returned")] : [.. graph.Parties.Where(party => party.IsMain).SelectMany(party => Chain(StepRole.Waiter, [party]))];
        Step[] waits = [.. Alike(graph.Parties.Where(party => party.IsUsers && !_shown.Contains(party))).SelectMany(Idle)];
        return new(process, pid, graph.Runtime, graph.Parties.Count(party => !party.IsTask), graph.Gaps.Count == 0, findings, main, waits, [.. graph.Gaps, .. graph.Warnings]);
    }

    private static Step Clue(string text) => new(StepRole.Clue, text, null, null, 0, 0, []);

    /// <summary>Parties that wait in the same way with the same stacks, the largest group first.</summary>
    private static List<List<Party>> Alike(IEnumerable<Party> parties) => [.. parties
        .GroupBy(party => (party.IsTask, party.Wait?.Resource.Kind, party.Wait?.Resource.Name, party.Wait?.Mode, party.Stack.Aggregate(0, HashCode.Combine)))
        .Select(group => group.ToList()).OrderByDescending(group => group.Count)];

    private HangFinding Describe(Fault fault)
    {
        IReadOnlyList<Party> parties = fault.Parties;
        Resource resource = fault.Resource!;
        bool isInferred = fault.Cause == Cause.Deadlock && parties.Any(Diagnosis.IsInferred);
        string permits = resource.FreePermits is not { } free ? "" : resource.MostPermits is { } most ? Invariant($", {free} of {most} free") : Invariant($", {free} free");
        string title = fault.Cause switch
        {
            Cause.Deadlock => $"{(isInferred ? "Probable deadlock" : "Deadlock")} of {Count(parties)}",
            Cause.Exit when parties[0].Duty == Duty.Exit => "The process is exiting, and a ProcessExit handler does not return",
            Cause.Exit => $"Main has returned, and the process stays for {Count(parties.Count, "blocked foreground thread")}",
            Cause.Console => "A write to the console does not return",
            Cause.Stall when resource.Name is null => $"{Count(parties)} blocked at {Name(resource)}",
            Cause.Stall => $"{Count(parties)} blocked at {resource.Name}: {resource.Kind}{permits}",
            Cause.Endless => $"Nothing can end the wait of {Count(parties)} for {Name(resource)}",
            Cause.Spin => $"A spin goes on in {Count(parties)}",
            Cause.Finalizer => "The finalizer thread is blocked",
            _ => $"The thread pool is starved: {Count(parties)} blocked, and {Count(graph.QueuedWork, "work item")} queued",
        };
        IEnumerable<Step> steps = fault.Cause switch
        {
            Cause.Deadlock => Cycle(parties),
            Cause.Stall or Cause.Endless => [.. resource.Clues.Select(Clue), .. Holders(resource), .. Waiters(StepRole.Waiter, parties)],
            _ => Alike(parties).SelectMany(group => Chain(StepRole.Cause, group)),
        };
        int tasks = parties.Count(party => party.IsTask);
        Step[] all = [.. steps, .. Waiters(StepRole.Behind, fault.Behind.Where(party => party.IsUsers || party.Wait!.Resource is { IsSignal: false, Kind.Type: not WaitType.Semaphore }))];
        return new(resource.Kind.Type, resource.Name, parties.Count - tasks, tasks, fault.Cause, isInferred, title, all) { Advice = HangAdvice.For(fault) };
    }

    private IEnumerable<Step> Cycle(IReadOnlyList<Party> cycle)
    {
        IEnumerable<Step> links = cycle.Select((party, index) =>
        {
            Resource held = cycle[(index + cycle.Count - 1) % cycle.Count].Wait!.Resource;
            return Show(StepRole.Cause, [party], held.IsWork && party.IsTask
                ? cycle.Count == 1 ? "a task waits for itself to finish" : $"that task {Waiting([party])}"
                : $"{Name(party)} {Holding(held.Holders.First(hold => hold.Party == party), held)}, and {Waiting([party])}");
        });
        return links.Concat(Waiters(StepRole.Waiter, cycle.Select(party => party.Wait!.Resource).Distinct().SelectMany(resource => resource.Waiters).Except(cycle), "also "));
    }

    private IEnumerable<Step> Holders(Resource resource) =>
        from alike in resource.Holders.GroupBy(hold => (hold.Mode, hold.InferredFrom))
        from same in Alike(alike.Select(hold => hold.Party).Distinct())
        let who = Name(same[0]) + (same.Count == 1 ? "" : Invariant($", like {same.Count - 1} more,"))
        let doing = same[0].Kind == PartyKind.EndedThread ? "" : resource.IsAbandoned ? ", and has moved on" : ", and " + Waiting([same[0]])
        from step in Chain(StepRole.Cause, same, $"{who} {Holding(alike.First(), resource)}{doing}")
        select step;

    private IEnumerable<Step> Waiters(StepRole role, IEnumerable<Party> parties, string also = "") => Alike(parties).Select(group => Show(role, group, $"{Name(group)} {also}{Waiting(group)}"
        + (role == StepRole.Behind && group[0].Wait!.Resource is { IsSignal: false, Holders: [var hold] } ? hold.InferredFrom is { } method ? $", probably held by {method}" : $", held by {Name(hold.Party)}" : "")));

    /// <summary>These parties, then what must finish for them, and what is known of the waits at the end.</summary>
    private List<Step> Chain(StepRole role, List<Party> group, string? text = null)
    {
        List<Party> chain = [.. group[0].Through()];
        List<Step> steps = [Show(role, group, text ?? $"{Name(group)} {Waiting(group)}")];
        _shown.UnionWith(group.SelectMany(party => party.Through()));
        foreach (List<Party> next in Alike(chain.Skip(1)))
        {
            steps.Add(Show(role, next, next is [{ IsTask: true }] && chain.Count == 2 ? "that task " + Waiting(next) : $"that is up to {Name(next)}, which {Waiting(next)}"));
        }

        return [.. steps, .. chain.SelectMany(party => party.Wait?.Resource.Clues ?? []).Distinct().Select(clue => Clue(clue) with { Role = role })];
    }

    private IEnumerable<Step> Idle(List<Party> group)
    {
        Resource? resource = group[0].Wait?.Resource;
        string remark = resource is { IsSignal: false, IsLasting: false } ? ", which changes hands: trace says what that costs" : "";
        return [Show(StepRole.Waiter, group, $"{Name(group)} {Waiting(group)}{remark}"), .. (resource?.Clues ?? []).Select(Clue)];
    }

    /// <summary>With the age of the oldest wait, if that is recorded.</summary>
    private string Waiting(List<Party> parties) => Doing(parties) + (_now - parties.Min(party => party.Wait?.Since) is > 0 and long age
        ? Invariant($" ({(graph.TakenAt is null ? "at least " : parties.Count > 1 ? "up to " : "")}{age / 1e9:0.###} s so far)")
        : "");

    private Step Show(StepRole role, List<Party> group, string text)
    {
        _shown.UnionWith(group);
        int tasks = group.Count(party => party.IsTask);
        return new(role, text, group[0].Wait?.Resource.Kind.Type, group[0].Wait?.Resource.Name, group.Count - tasks, tasks, group[0].Stack);
    }
}
