namespace NormalizedSync.Tracing.Hangs;

/// <summary>Why a process is stuck. The names are the <c>cause</c> values of the JSON format, and so are public.</summary>
internal enum Cause
{
    Deadlock,
    Exit,
    Console,

    /// <summary>A lasting wait for a lock, a permit, room in a queue or a synchronization context.</summary>
    Stall,

    /// <summary>A wait that nothing can end.</summary>
    Endless,
    Spin,
    Finalizer,
    Starvation,
}

/// <summary>One cause, the parties that show it, and in <paramref name="Behind"/> those who wait because of them, nearest first.</summary>
internal sealed record Fault(Cause Cause, IReadOnlyList<Party> Parties, IReadOnlyList<Party> Behind)
{
    public Resource? Resource => Parties[0].Wait?.Resource;
}

/// <summary>Sorts the waits of a graph by their causes, and puts a cause before its effects.</summary>
internal sealed class Diagnosis
{
    private readonly List<Fault> _faults = [];
    private readonly HashSet<Resource> _explained = [];

    private Diagnosis(WaitGraph graph)
    {
        List<List<Party>> cycles = [.. Deadlocks.In(graph).OrderBy(cycle => cycle.Exists(IsInferred))];
        _explained.UnionWith(cycles.SelectMany(cycle => cycle).Select(party => party.Wait!.Resource));
        cycles.ForEach(cycle => Add(Cause.Deadlock, cycle));

        List<Party> foreground = [.. graph.Parties.Where(party => party is { IsForeground: true, IsMain: false })];
        bool keepAlive = graph.HasMainReturned && foreground.TrueForAll(party => party is { IsStill: true, Wait: { MayTimeOut: false, Resource.IsDeliberate: false } });
        AddUnexplained(Cause.Exit, [.. Blocked(Duty.Exit), .. keepAlive ? foreground : []]);
        AddUnexplained(Cause.Console, Blocked(Duty.Console));

        // Heads of chains first.
        int firstStall = _faults.Count;
        AddEach(Cause.Stall, graph.Resources.Where(IsStalled)
            .OrderBy(resource => resource.Holders.Exists(hold => hold.Party.Through().Any(next => next.Wait is { } wait && IsStalled(wait.Resource)))));
        List<Fault> stalls = [.. _faults[firstStall..].OrderByDescending(stall => stall.Resource!.IsAbandoned).ThenByDescending(stall => stall.Parties.Count + stall.Behind.Count)];
        _faults.RemoveRange(firstStall, stalls.Count);
        _faults.AddRange(stalls);

        if (Blocked(Duty.Finalizer) is [_] finalizer)
        {
            Add(Cause.Finalizer, finalizer);
        }

        // Thousands of calls may each have lost their own reply in one place.
        foreach (var alike in graph.Resources.Where(resource => IsEndless(resource) && !_explained.Contains(resource)).GroupBy(resource => (resource.Kind, resource.Waiters[0].Stack is [var top, ..] ? top : null)))
        {
            AddUnexplained(Cause.Endless, [.. alike.SelectMany(resource => resource.Waiters)]);
        }

        AddEach(Cause.Spin, graph.Resources.Where(resource => resource is { Kind.Type: WaitType.Spin or WaitType.SpinUntil, IsLasting: true }
            && resource.Waiters.Exists(party => party is { IsUsers: true, Wait.MayTimeOut: false })));
        if (graph is { IsStarved: true, WasStarved: not false })
        {
            _faults.Add(new(Cause.Starvation, [.. graph.Parties.Where(party => party is { Kind: PartyKind.PoolThread, Wait: not null })], []));
        }

        List<Party> Blocked(Duty duty) => [.. graph.Parties.Where(party => party.Duty == duty && party is { IsStill: true, Wait: not null })];
    }

    public static IReadOnlyList<Fault> Of(WaitGraph graph) => new Diagnosis(graph)._faults;

    public static bool IsInferred(Party waiter) => waiter.Wait!.Resource.Holders.Exists(hold => hold.InferredFrom is not null);

    private static bool IsStalled(Resource resource) => resource.IsLasting && resource switch
    {
        { Kind.Type: WaitType.Lock, Waiters: [var waiter], Holders: [var hold] } when hold.Party == waiter => false,
        { IsSignal: false, Kind.Type: WaitType.Lock or WaitType.ReaderWriterLock } => true,

        // A test runner or a package may ration its own work for as long as it likes.
        { IsSignal: false } => ConcernsTheUser(resource),
        _ when resource.Kind == WaitKind.Context => ConcernsTheUser(resource),

        // A consumer that sleeps, computes or does input is slow, and not stuck.
        _ when resource.Kind == WaitKind.FullQueue => ConcernsTheUser(resource) && !resource.Holders.Exists(hold => hold.Party.Through().Any(IsAtWork)),
        _ => false,
    };

    private static bool IsAtWork(Party party) => party.Wait is null or { MayTimeOut: true, Resource.IsWork: false } || !party.IsStill;

    // A consumer that was dropped with its queue is garbage, and holds nobody up.
    private static bool IsEndless(Resource resource) => resource is { IsUnreachable: true, IsDeliberate: false, IsLasting: true } && ConcernsTheUser(resource)
        && (resource.Kind != WaitKind.EmptyQueue || resource.Waiters.Exists(party => !party.IsTask || party.Holds.Count > 0));

    private static bool ConcernsTheUser(Resource resource) => resource.Waiters.Exists(party => party.IsUsers) || Behind([resource], []).Exists(party => party.IsUsers);

    private static List<Party> Behind(IEnumerable<Resource> causes, HashSet<Resource> explained)
    {
        List<Party> behind = [];
        for (var queue = new Queue<Resource>(causes); queue.TryDequeue(out Resource? cause);)
        {
            foreach (Resource held in cause.Waiters.SelectMany(party => party.Holds).Where(held => !held.IsOpen && explained.Add(held)))
            {
                behind.AddRange(held.Waiters);
                queue.Enqueue(held);
            }
        }

        return behind;
    }

    private void AddEach(Cause cause, IEnumerable<Resource> resources)
    {
        foreach (Resource resource in resources)
        {
            AddUnexplained(cause, resource.Waiters.FindAll(party => resource.Kind.Type != WaitType.Lock || !party.Holds.Contains(resource)));
        }
    }

    private void AddUnexplained(Cause cause, List<Party> parties)
    {
        if (parties.Exists(party => !_explained.Contains(party.Wait!.Resource)))
        {
            Add(cause, parties);
        }
    }

    private void Add(Cause cause, List<Party> parties)
    {
        HashSet<Resource> resources = [.. parties.Select(party => party.Wait!.Resource)];
        _explained.UnionWith(resources);
        _faults.Add(new(cause, parties, Behind(resources, _explained)));

        // The finding shows what its holders wait for, so a signal or a spin there is no finding of its own.
        _explained.UnionWith(resources.SelectMany(resource => resource.Holders).SelectMany(hold => hold.Party.Through())
            .Select(party => party.Wait?.Resource).OfType<Resource>().Where(resource => !IsStalled(resource)));
    }
}
