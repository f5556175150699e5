namespace NormalizedSync.Tracing.Hangs;

/// <summary>Finds the cycles of a graph. Nothing here recurses, since a chain may be as long as there are tasks.</summary>
internal static class Deadlocks
{
    /// <summary>In each cycle a party waits for something that the next one holds, and the last for the first. A party is in one cycle only.</summary>
    public static List<List<Party>> In(WaitGraph graph)
    {
        HashSet<Resource> wantedForWriting = [.. graph.Resources.Where(resource => resource.Waiters.Exists(party => party.Wait!.Mode == LockMode.Write))];
        Dictionary<Party, List<Party>> stuck = graph.Parties.Where(party => party.IsInPlace).ToDictionary(party => party, party => Blockers(party, wantedForWriting));
        RemoveThoseWhoCanGoOn(stuck);

        // Whoever is left waits for another who is left, so each walk ends in a cycle or in an earlier walk.
        List<List<Party>> cycles = [];
        var seen = new HashSet<Party>();
        foreach (Party start in graph.Parties.Where(stuck.ContainsKey))
        {
            List<Party> path = [];
            Party next = start;
            for (; seen.Add(next); next = stuck[next].First(stuck.ContainsKey))
            {
                path.Add(next);
            }

            if (path.IndexOf(next) is >= 0 and int place)
            {
                cycles.Add(path[place..]);
            }
        }

        return cycles;
    }

    private static void RemoveThoseWhoCanGoOn(Dictionary<Party, List<Party>> stuck)
    {
        ILookup<Party, Party> waitersOn = (from entry in stuck from blocker in entry.Value select (blocker, entry.Key)).ToLookup(edge => edge.blocker, edge => edge.Key);
        Dictionary<Party, int> needed = stuck.ToDictionary(entry => entry.Key, entry => entry.Key.Wait?.Resource.NeedsOne == true ? Math.Min(1, entry.Value.Count) : entry.Value.Count);
        var free = new Queue<Party>(needed.Where(entry => entry.Value == 0).Select(entry => entry.Key).Concat(waitersOn.Select(group => group.Key).Where(party => !stuck.ContainsKey(party))));
        while (free.TryDequeue(out Party? party))
        {
            stuck.Remove(party);
            foreach (Party waiter in waitersOn[party].Where(waiter => --needed[waiter] == 0))
            {
                free.Enqueue(waiter);
            }
        }
    }

    /// <summary>The holders on whom this wait depends. None if it may end in another way.</summary>
    private static List<Party> Blockers(Party party, HashSet<Resource> wantedForWriting)
    {
        if (party.Wait is not { Resource: { IsOpen: false } resource, Mode: var mode } || resource.Holders.Count < resource.MostPermits)
        {
            return [];
        }

        // What is only inferred proves nothing of a party that comes and goes.
        IEnumerable<Hold> holds = resource.Holders.Exists(hold => hold.InferredFrom is not null) && !party.IsStill ? [] : resource.Kind.Type switch
        {
            // A thread that has just been given a lock may still be in the method that waited for it.
            WaitType.Lock => resource.Holders.Where(hold => hold.Party != party),

            // A waiting writer keeps new readers out, so they too wait for the present ones.
            WaitType.ReaderWriterLock => resource.Holders.Where(hold => hold.Party != party
                && (wantedForWriting.Contains(resource) || hold.Mode == LockMode.Write || (hold.Mode, mode) is (LockMode.Upgradeable, LockMode.Upgradeable))),
            _ => resource.Holders,
        };
        return [.. holds.Select(hold => hold.Party).Distinct()];
    }
}
