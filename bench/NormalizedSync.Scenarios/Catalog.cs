namespace NormalizedSync.Scenarios;

/// <summary>When a scenario runs without being named.</summary>
public enum Inclusion
{
    Always,

    /// <summary>It cannot be shortened, or has no target.</summary>
    UnlessQuick,

    /// <summary>It is no comparison with the runtime.</summary>
    Never,
}

/// <summary>A scenario's name, what it measures, and how to set it up.</summary>
public sealed class CatalogEntry(string id, string title, Func<string, Lineup, Settings, Scenario> create)
{
    public string Id => id;

    public string Title => title;

    public Inclusion Inclusion { get; init; }

    /// <summary>False where the cost of a pause cannot matter: nobody waits, or the wait is mostly sleep.</summary>
    public bool Spins { get; init; } = true;

    /// <summary>Null unless the scenario is one of the programs.</summary>
    public ProgramEntry? Program { get; init; }

    public Scenario Create(Lineup lineup, Settings settings) => create(id, lineup, settings);
}

/// <summary>Every scenario, in the order of a run. The uncontended ones come first, while the JIT's profile has seen no contention.</summary>
public static class Catalog
{
    public static IReadOnlyList<CatalogEntry> All { get; } =
    [
        new("lock", "Uncontended lock: time to enter and leave",
            (id, lineup, settings) => Uncontended.Create(id, [.. lineup.Locks, .. lineup.Floors], settings)) { Spins = false },
        new("lock-portable", "Uncontended lock with NORMALIZEDSYNC_PORTABLE=1",
            (id, lineup, settings) => Uncontended.Create(id, lineup.Locks, settings) with { IsPortable = true }) { Spins = false },
        new("semaphore", "Uncontended semaphore: time to wait and release",
            (id, lineup, settings) => Uncontended.Create(id, [.. lineup.Semaphores.Select(Lineup.AsGate), .. lineup.Floors], settings)) { Spins = false },
        new("ordinary-object", "lock on an ordinary object in a routed project",
            (id, lineup, settings) => Uncontended.Create(id, lineup.OrdinaryObjects, settings)) { Spins = false },
        .. Programs.ProgramList.All.Select(program =>
            new CatalogEntry(program.Id, program.Title, (_, lineup, settings) => ProgramRuns.Create(program, lineup, settings)) { Program = program }),
        new("lock-grid", "Contended lock: per operation, by threads and work inside/outside",
            (id, lineup, settings) => Contended.Grid(id, lineup.Locks, settings)),
        new("semaphore-grid", "Contended semaphore: per operation, by threads and work inside/outside",
            (id, lineup, settings) => Contended.Grid(id, [.. lineup.Semaphores.Select(Lineup.AsGate)], settings)),
        new("lock-fairness", "Longest wait for a lock that is held 100 µs and retaken at once",
            (id, lineup, settings) => Starvation.Create(id, lineup.Locks, settings, milliseconds: 400)),
        new("semaphore-fairness", "Longest wait for a semaphore that is held 100 µs and retaken at once",
            (id, lineup, settings) => Starvation.Create(id, [.. lineup.Semaphores.Select(Lineup.AsGate)], settings, milliseconds: 100)) { Inclusion = Inclusion.UnlessQuick },
        new("idle-consumer", "A semaphore's consumer, fed once a millisecond: per item", IdleConsumer.Create),
        new("wait-async", "WaitAsync(token) on one permit: per wait", AsyncQueueing.Create) { Spins = false },
        new("spin-until-lateness", "SpinUntil: median lateness, by when the condition turns true", ConditionWaiting.Lateness) { Spins = false },
        new("spin-until-cpu", "SpinUntil: CPU time of a long wait", ConditionWaiting.Cpu),
        new("spin-until-mixed", "SpinUntil: CPU time of the long waits and lateness of the short ones, when a thread has both",
            ConditionWaiting.Mixed) { Inclusion = Inclusion.UnlessQuick, Spins = false },
        new("spin-until-calls", "SpinUntil: calls of the condition in a long wait",
            (id, lineup, _) => ConditionWaiting.Calls(id, lineup)) { Inclusion = Inclusion.UnlessQuick, Spins = false },
        new("pulse-all", "PulseAll: until every waiter has run", Broadcast.Create),
        new("spin-once-queue", "SpinOnce in a contended lock-free queue: per item", LockFreeRing.Create) { Inclusion = Inclusion.UnlessQuick },
        new("event-ping-pong", "Two threads wake each other through events: per turn", PingPong.Create) { Inclusion = Inclusion.UnlessQuick },
        new("pause", "Published: the cost of a pause, over a million of them", (id, _, _) => Pauses(id)),
        new("long-spin", "Published: how long a waiter spins on a held lock", (id, lineup, _) => HeldLock.LongSpin(id, lineup)),
        new("late-wake", "Published: how late a waiter sees the release", HeldLock.LateWake),
        new("producer-consumer", "Published: a worker holds the lock 10 ms per item: time per item", ProducerConsumer.Create),
        new("herd", "Published: PulseAll, and the first to wake holds the lock 10 ms", Broadcast.Herd),
        new("sleep-loop", "Published: a Sleep(0) lock against locks that look between pauses: per operation",
            (id, lineup, settings) => Contended.SleepLoop(id, lineup.SpinLocks, settings)),
        new("lock-watched", "The lock's grid with a ContentionWatch on, against none",
            (id, lineup, settings) => Contended.Grid(id, WatchedGate.Pair(lineup.Locks), settings)) { Inclusion = Inclusion.Never, Spins = false },
        new("semaphore-watched", "The semaphore's grid with a ContentionWatch on, against none",
            (id, lineup, settings) => Contended.Grid(id, WatchedGate.Pair(lineup.Semaphores.Select(Lineup.AsGate)), settings)) { Inclusion = Inclusion.Never, Spins = false },
    ];

    public static CatalogEntry? Find(string id) => All.FirstOrDefault(entry => entry.Id == id);

    private static Scenario Pauses(string id)
    {
        const int Count = 1_000_000;
        var pause = new Contender(
            Pause.IsIntrinsic ? "pause" : "Thread.SpinWait", Role.Reference, () => new Sample((Metric.Time, Clock.Time(() => Pause.Run(Count)) / Count)));
        return new Scenario(id, [new Trial("1,000,000 pauses", [pause])]);
    }
}
