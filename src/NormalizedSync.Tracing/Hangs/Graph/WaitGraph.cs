namespace NormalizedSync.Tracing.Hangs;

/// <summary>One look at a process: who waits for what, and who holds that. It refers to nothing in the process.</summary>
internal sealed class WaitGraph(IReadOnlyList<Party> parties)
{
    /// <summary>A blocked thread may be woken this often by something other than the end of its wait.</summary>
    private const int StrayWakeups = 2;

    public IReadOnlyList<Party> Parties => parties;

    public IReadOnlyList<Resource> Resources { get; } = [.. parties.Select(party => party.Wait?.Resource).OfType<Resource>().Distinct()];

    public string? Runtime { get; init; }

    /// <summary>The work items that wait for a thread of the pool.</summary>
    public int QueuedWork { get; init; }

    public bool HasMainReturned { get; init; }

    /// <summary>Why a cause may have been missed. While there is such a gap, there is no all-clear.</summary>
    public List<string> Gaps { get; } = [];

    public List<string> Warnings { get; } = [];

    /// <summary>In nanoseconds on the monotonic clock, which all processes of a machine share. A dump file does not say.</summary>
    public long? TakenAt { get; set; }

    /// <summary>Null if there was no look before.</summary>
    public bool? WasStarved { get; private set; }

    /// <summary>Whether work is queued, and most of the pool's threads are blocked. A queue that is shorter than the pool must also have stood still.</summary>
    public bool IsStarved
    {
        get
        {
            List<Party> working = [.. parties.Where(party => party.Kind == PartyKind.PoolThread)], blocked = working.FindAll(party => party.Wait is not null);
            return QueuedWork > 0 && 2 * blocked.Count > working.Count && (QueuedWork >= working.Count || blocked.TrueForAll(party => party.IsStill));
        }
    }

    /// <summary>Tells lasting waits from a busy moment.</summary>
    public void CompareWith(WaitGraph before)
    {
        WasStarved = before.IsStarved;
        ILookup<ulong, Party> earlier = before.Parties.ToLookup(party => party.Key), later = parties.ToLookup(party => party.Key);
        foreach (Party party in parties)
        {
            Party? was = earlier[party.Key].FirstOrDefault();
            party.IsInPlace = was is not null && was.Place == party.Place && was.Wait?.Resource.Kind == party.Wait?.Resource.Kind;
            party.IsStill = party.IsInPlace && (party.Wakeups - was!.Wakeups <= StrayWakeups || party.Wait?.Resource.Kind.Polls == true);
        }

        ILookup<string?, Resource> named = before.Resources.Where(resource => resource.Name is not null).ToLookup(resource => resource.Name);
        foreach (Resource resource in Resources)
        {
            Resource? was = resource.Waiters.Find(party => party.IsInPlace) is { } stayed ? earlier[stayed.Key].First().Wait?.Resource : named[resource.Name].FirstOrDefault();
            resource.IsLasting = was is not null && (was.Waiters.TrueForAll(party => later[party.Key].Any(now => now.IsStill)) || IsHeldThroughout(was, resource));
        }
    }

    // Waiters that time out come and go, though nobody gets in.
    private static bool IsHeldThroughout(Resource was, Resource now) => now.Holders.Count == was.Holders.Count && (now.Holders.Count == 0
        ? now.HoldersShow && now.Waiters.Exists(party => party.IsStill)
        : was.Holders.Select(hold => hold.Party.Key).ToHashSet().SetEquals(now.Holders.Select(hold => hold.Party.Key))
            && now.Holders.TrueForAll(hold => hold.Party is { Kind: PartyKind.EndedThread } or { IsStill: true, Wait.Resource.Kind.Polls: false }));
}
