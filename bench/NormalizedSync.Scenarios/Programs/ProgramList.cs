namespace NormalizedSync.Scenarios.Programs;

/// <summary>
/// This folder is compiled twice. Here <c>LockObject</c> is <c>object</c>. In the routed project it is <c>NormalizedLock</c>,
/// <c>SemaphoreSlim</c> is ours, and <c>lock</c> and <c>Monitor</c> are routed.
/// </summary>
/// <remarks>
/// A lambda, comparer or element type that an operation hands to the runtime's libraries belongs in ProgramParts/, which is
/// compiled once. The JIT specializes a sort or a query for the one callee that its profile saw most, and the other build's
/// copy would take the slow path for the rest of the process.
/// </remarks>
internal static class ProgramList
{
    // A program that is held out is not looked at while the library is tuned: it shows whether the tuning carries over.
    public static IReadOnlyList<ProgramEntry> All { get; } =
    [
        new("program-cache", "A cache with eviction", 8, IsHeldOut: false, () => new Cache()),
        new("program-counters", "A hot dictionary of counters", 2, IsHeldOut: false, () => new Counters()),
        new("program-logger", "A logger that writes under its lock", 4, IsHeldOut: false, () => new Logger()),
        new("program-transfers", "Transfers between two of six accounts", 8, IsHeldOut: false, () => new Transfers()),
        new("program-queue-2", "A bounded queue on Wait and PulseAll", 2, IsHeldOut: false, () => new Messaging()),
        new("program-queue-10", "A bounded queue on Wait and PulseAll", 10, IsHeldOut: false, () => new Messaging()),
        new("program-connections", "A pool behind a semaphore", 12, IsHeldOut: false, () => new Connections()),
        new("program-long-holds", "Holds of tens of microseconds", 4, IsHeldOut: false, () => new Leaderboard()),
        new("program-mostly-outside", "Nearly all work outside the lock", 4, IsHeldOut: false, () => new Imports()),
        new("program-rare-taker", "A rare taker of a hammered lock", 2, IsHeldOut: false, () => new Dashboard()),
        new("program-barriers", "Short bursts between barriers", 2, IsHeldOut: false, () => new Simulation(threads: 2)),
        new("program-orders", "Moderate work outside the lock", 6, IsHeldOut: true, () => new Orders()),
        new("program-object-pool", "An object pool", 16, IsHeldOut: true, () => new ObjectPool()),
        new("program-scheduler", "A priority scheduler on Wait and Pulse", 6, IsHeldOut: true, () => new Scheduler()),
        new("program-pipeline", "A pipeline through two locks", 3, IsHeldOut: true, () => new Pipeline()),
        new("program-word-count", "Local batches merged under a lock", 8, IsHeldOut: true, () => new WordCount()),
        new("program-sessions", "A semaphore used as a lock", 5, IsHeldOut: true, () => new Sessions()),
    ];

    public static SmallProgram Create(string id) => All.Single(entry => entry.Id == id).Create();
}
