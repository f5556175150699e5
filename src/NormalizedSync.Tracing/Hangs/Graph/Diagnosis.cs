namespace NormalizedSync.Tracing.Hangs;

/// <summary>One cause, and in <see cref="Behind"/> the further things whose holders wait because of it, nearest first.</summary>
internal abstract record HangFinding
{
    public IReadOnlyList<Resource> Behind { get; init; } = [];
}

/// <summary>Each party waits for something that the next one holds, and the last for the first.</summary>
internal sealed record Deadlock(IReadOnlyList<Party> Cycle) : HangFinding;

/// <summary>A primitive with waiters, whose holders wait for no other.</summary>
internal sealed record Stall(Resource Resource) : HangFinding;

/// <summary>Threads that block on tasks, and are themselves what those tasks may need in order to go on.</summary>
internal sealed record BlockedOnTasks(IReadOnlyList<Party> Threads) : HangFinding;

/// <summary>Sorts the waits by their causes. Nothing here recurses, since a chain may be as long as there are threads.</summary>
internal static class Findings
{
    public static List<HangFinding> In(IReadOnlyCollection<Resource> resources)
    {
        var explained = new HashSet<Resource>();
        List<List<Party>> cycles = [.. Cycles(resources).OrderBy(cycle => cycle.Any(party => party.Wait!.Resource.Kind == ResourceKind.Semaphore))];
        explained.UnionWith(cycles.SelectMany(cycle => cycle).Select(party => party.Wait!.Resource));
        List<HangFinding> findings = [.. cycles.Select(cycle => new Deadlock(cycle) { Behind = Behind(cycle.Select(party => party.Wait!.Resource), explained) })];

        // Heads of chains first. What is left after them waits in a ring that one release of a permit may yet break.
        List<Stall> stalls = [];
        foreach (Resource resource in resources.Where(IsContended).OrderBy(resource => resource.Holders.Any(hold => Through(hold.Party).Last().Wait is { } wait && IsContended(wait.Resource))))
        {
            if (explained.Add(resource))
            {
                stalls.Add(new(resource) { Behind = Behind([resource], explained) });
            }
        }

        findings.AddRange(stalls
            .OrderByDescending(stall => stall.Resource.Holders.Any(hold => hold.Party.Kind == PartyKind.EndedThread))
            .ThenByDescending(stall => stall.Behind.Append(stall.Resource).Sum(resource => resource.Waiters.Count)));
        List<Party> blocked = [.. resources
            .Where(resource => resource.Kind == ResourceKind.Task && !explained.Contains(resource))
            .SelectMany(task => task.Waiters)
            .Where(party => party.Kind == PartyKind.PoolThread || (party.Kind == PartyKind.Thread && AwaitsResumption(party)))];
        return blocked.Count == 0 ? findings : [.. findings, new BlockedOnTasks(blocked)];
    }

    /// <summary>The party, and then whoever must finish the task or the thread that it waits for, and so on.</summary>
    public static IEnumerable<Party> Through(Party party)
    {
        var seen = new HashSet<Party>();
        for (Party? next = party; next is not null && seen.Add(next); next = next.Wait?.Resource is { IsPrimitive: false, Holders: [var hold] } ? hold.Party : null)
        {
            yield return next;
        }
    }

    /// <summary>Whether it waits for an async method whose own await is over.</summary>
    public static bool AwaitsResumption(Party party) => Through(party).Last() is { Kind: PartyKind.Task, Wait.Resource.IsComplete: true };

    // A thread that has just been given a lock may still be in the method that waited for it.
    private static bool IsContended(Resource resource) => resource is { IsPrimitive: true, IsSignal: false }
        && !(resource is { Kind: ResourceKind.Lock, Waiters: [var waiter], Holders: [var hold] } && hold.Party == waiter);

    /// <summary>The holders that must all let go before this wait can end.</summary>
    private static IEnumerable<Party> Blockers(Party party, HashSet<Resource> wantedForWriting)
    {
        if (party.Wait is not { Resource: var resource, Mode: var mode })
        {
            return [];
        }

        IEnumerable<Hold> holds = resource.Kind switch
        {
            // Any one of several permits would do, so a ring through one of their holders proves nothing.
            ResourceKind.Semaphore => resource is { MostPermits: null or 1, Holders.Count: 1 } ? resource.Holders : [],
            ResourceKind.Lock => resource.Holders.Where(hold => hold.Party != party),

            // A waiting writer keeps new readers out, so they too wait for the present ones.
            ResourceKind.ReaderWriterLock => resource.Holders.Where(hold => hold.Party != party
                && (wantedForWriting.Contains(resource) || hold.Mode == LockMode.Write || (hold.Mode, mode) is (LockMode.Upgradeable, LockMode.Upgradeable))),
            _ => resource.Holders,
        };
        return holds.Select(hold => hold.Party);
    }

    // A depth-first search. A party is reported in one cycle only.
    private static List<List<Party>> Cycles(IReadOnlyCollection<Resource> resources)
    {
        HashSet<Resource> wantedForWriting = [.. resources.Where(resource => resource.Waiters.Any(party => party.Wait!.Mode == LockMode.Write))];
        List<List<Party>> cycles = [];
        var seen = new HashSet<Party>();
        var places = new Dictionary<Party, int>();
        var path = new List<(Party Party, Queue<Party> Blockers)>();
        foreach (Party start in resources.SelectMany(resource => resource.Waiters))
        {
            Visit(start);
            while (path.Count > 0)
            {
                if (!path[^1].Blockers.TryDequeue(out Party? next))
                {
                    Leave(path.Count - 1);
                }
                else if (places.TryGetValue(next, out int place))
                {
                    cycles.Add([.. path.Skip(place).Select(step => step.Party)]);
                    Leave(place);
                }
                else
                {
                    Visit(next);
                }
            }
        }

        return cycles;

        void Visit(Party party)
        {
            if (seen.Add(party))
            {
                places[party] = path.Count;
                path.Add((party, new(Blockers(party, wantedForWriting))));
            }
        }

        void Leave(int place)
        {
            path[place..].ForEach(step => places.Remove(step.Party));
            path.RemoveRange(place, path.Count - place);
        }
    }

    private static List<Resource> Behind(IEnumerable<Resource> causes, HashSet<Resource> explained)
    {
        List<Resource> behind = [];
        for (var queue = new Queue<Resource>(causes); queue.TryDequeue(out Resource? cause);)
        {
            foreach (Resource held in cause.Waiters.SelectMany(party => party.Holds).Where(explained.Add))
            {
                behind.Add(held);
                queue.Enqueue(held);
            }
        }

        return behind;
    }
}
