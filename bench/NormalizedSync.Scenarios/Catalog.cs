using NormalizedSync.Scenarios.Programs;
using static NormalizedSync.Scenarios.Inclusion;

namespace NormalizedSync.Scenarios;

/// <summary>When a scenario runs without being named.</summary>
public enum Inclusion
{
    Always,
    UnlessQuick,

    /// <summary>It answers a specialist's question, or repeats what another scenario shows.</summary>
    Never,
}

/// <summary>A scenario's name, what it measures, and how to set it up.</summary>
public sealed class CatalogEntry(string id, string title, Inclusion inclusion, Func<string, Lineup, Settings, Scenario> create)
{
    public string Id => id;

    public string Title => title;

    public Inclusion Inclusion => inclusion;

    /// <summary>False where the cost of a pause cannot matter: nobody waits, or the wait is mostly sleep.</summary>
    public bool Spins { get; init; } = true;

    /// <summary>Null unless the scenario is one of the programs.</summary>
    public ProgramEntry? Program { get; init; }

    public Scenario Create(Lineup lineup, Settings settings) => create(id, lineup, settings);
}

/// <summary>
/// Every scenario, in the order of a run. The uncontended ones come first, while the JIT's profile has seen no contention.
/// Low priorities come last, because a helper thread that the runtime starts from such a thread inherits its priority.
/// </summary>
public static class Catalog
{
    public static IReadOnlyList<CatalogEntry> All { get; } =
    [
        new("lock", "Uncontended lock", Always,
            (id, lineup, settings) => Uncontended.Create(id, [.. lineup.Locks, .. lineup.Floors], settings)) { Spins = false },
        new("lock-portable", "Uncontended lock, portable mode", Never,
            (id, lineup, settings) => Uncontended.Create(id, lineup.Locks, settings) with { Switch = "NORMALIZEDSYNC_PORTABLE" }) { Spins = false },
        new("semaphore", "Uncontended semaphore", Always,
            (id, lineup, settings) => Uncontended.Create(id, [.. Semaphores(lineup), .. lineup.Floors], settings)) { Spins = false },
        new("reader-writer", "Uncontended read lock", Always,
            (id, lineup, settings) => Uncontended.Create(id, lineup.ReaderWriterLocks, settings)) { Spins = false },
        new("async-lock", "Uncontended async lock", Always,
            (id, lineup, settings) => Uncontended.Create(id, lineup.AsyncLocks, settings)) { Spins = false },
        new("ordinary-object", "Routed lock on a plain object", UnlessQuick,
            (id, lineup, settings) => Uncontended.Create(id, [.. lineup.OrdinaryObjects.Select(Lineup.AsGate)], settings)) { Spins = false },
        .. ProgramList.All.Select(program =>
            new CatalogEntry(program.Id, program.Title, Always, (_, lineup, settings) => ProgramRuns.Create(program, lineup, settings)) { Program = program }),
        new("lock-grid", "Contended lock, arithmetic", UnlessQuick, (id, lineup, settings) => Contended.Grid(id, lineup.Locks, settings)),
        new("semaphore-grid", "Contended semaphore, arithmetic", Never, (id, lineup, settings) => Contended.Grid(id, Semaphores(lineup), settings)),
        new("reader-writer-table", "Contended reader-writer lock", UnlessQuick, SharedTable.Create),
        new("lock-fairness", "A lock retaken at once", UnlessQuick, (id, lineup, settings) => Starvation.Create(id, lineup.Locks, settings, milliseconds: 400)),
        new("semaphore-fairness", "A semaphore retaken at once", Never, (id, lineup, settings) => Starvation.Create(id, Semaphores(lineup), settings, milliseconds: 100)),
        new("idle-consumer", "A mostly idle consumer", UnlessQuick, IdleConsumer.Create),
        new("wait-async", "WaitAsync on one permit", UnlessQuick,
            (id, lineup, settings) => AsyncQueueing.Create(id, lineup.AsyncSemaphores, settings)) { Spins = false },
        new("async-lock-queue", "Contended async lock", UnlessQuick,
            (id, lineup, settings) => AsyncQueueing.Create(id, lineup.AsyncLocks, settings)) { Spins = false },
        new("spin-until-lateness", "SpinUntil, equal waits", Never,
            (id, lineup, settings) => ConditionWaiting.Lateness(id, lineup, settings, isMixed: false)) { Spins = false },
        new("spin-until-cpu", "SpinUntil, equal long waits", Never, (id, lineup, settings) => ConditionWaiting.Cpu(id, lineup, settings, isMixed: false)),
        new("spin-until-mixed", "SpinUntil, in the worst order", Never, ConditionWaiting.Mixed) { Spins = false },
        new("spin-until-mixed-lateness", "SpinUntil, mixed waits", UnlessQuick,
            (id, lineup, settings) => ConditionWaiting.Lateness(id, lineup, settings, isMixed: true)) { Spins = false },
        new("spin-until-mixed-cpu", "SpinUntil, mixed long waits", Never, (id, lineup, settings) => ConditionWaiting.Cpu(id, lineup, settings, isMixed: true)),
        new("spin-until-calls", "SpinUntil, a wait of 1 s", Never, (id, lineup, _) => ConditionWaiting.Calls(id, lineup)) { Spins = false },
        new("pulse-all", "PulseAll to 48 threads", UnlessQuick, Broadcast.Create),
        new("spin-once-queue", "SpinOnce in a lock-free queue", Never, LockFreeRing.Create),
        new("event-ping-pong", "Two threads and two events", Never, PingPong.Create),
        new("pause", "The cost of a pause", Never, (id, _, _) => Pauses(id)),
        new("long-spin", "Spinning on a held lock", UnlessQuick, (id, lineup, _) => HeldLock.LongSpin(id, lineup)),
        new("late-wake", "Seeing a lock's release", Never, HeldLock.LateWake),
        new("producer-consumer", "A worker that holds 10 ms", Never,
            (id, lineup, settings) => ProducerConsumer.Create(id, [.. lineup.Monitors, lineup.Model], settings)),
        new("unconverted", "The same on a plain object, routed", Never,
            (id, lineup, settings) => ProducerConsumer.Create(id, [.. lineup.OrdinaryObjects], settings)),
        new("herd", "PulseAll, then a hold of 10 ms", Never, Broadcast.Herd),
        new("sleep-loop", "Spin locks and a Sleep(0) lock", Never, (id, lineup, settings) => Contended.SleepLoop(id, lineup.SpinLocks, settings)),
        new("lock-watched", "Our lock, watched against not", Never,
            (id, lineup, settings) => Contended.Grid(id, WatchedGate.Pair(lineup.Locks), settings)) { Spins = false },
        new("semaphore-watched", "Our semaphore, watched against not", Never,
            (id, lineup, settings) => Contended.Grid(id, WatchedGate.Pair(Semaphores(lineup)), settings)) { Spins = false },
        new("cold-start", "A new process's first lock", Always, ColdStart.Create) { Spins = false },
        new("pumping", "Threads that pump messages", UnlessQuick, PumpingThreads.Create),
        new("low-priority", "Low-priority waiters", UnlessQuick,
            (id, lineup, settings) => LowPriorityWaiters.Create(id, [.. lineup.Monitors.Select(Lineup.AsGate)], settings)),
        new("low-priority-semaphore", "Low-priority waiters, semaphore", Never, (id, lineup, settings) => LowPriorityWaiters.Create(id, Semaphores(lineup), settings)),
    ];

    public static IReadOnlyList<CatalogEntry> Programs { get; } = [.. All.Where(entry => entry.Program is not null)];

    public static CatalogEntry? Find(string id) => All.FirstOrDefault(entry => entry.Id == id);

    private static Entrant<Gate>[] Semaphores(Lineup lineup) => [.. lineup.Semaphores.Select(Lineup.AsGate)];

    private static Scenario Pauses(string id)
    {
        const int Count = 1_000_000;
        var pause = new Contender(
            Pause.IsIntrinsic ? "pause" : "Thread.SpinWait", Role.Reference, () => new Sample((Metric.Time, Clock.Time(() => Pause.Run(Count)) / Count)));
        return new Scenario(id, [new Trial("1,000,000 pauses", [pause])]);
    }
}
