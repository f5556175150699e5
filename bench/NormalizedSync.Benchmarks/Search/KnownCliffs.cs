namespace NormalizedSync.Benchmarks;

/// <summary>Shapes on which the library has been far slower than the runtime.</summary>
internal static class KnownCliffs
{
    /// <summary>Before an id, it names the scenario.</summary>
    public const string Prefix = "cliff-";

    /// <summary>Each with the metric that showed it.</summary>
    public static IReadOnlyList<(string Id, Metric Metric, string Shape)> All { get; } =
    [
        ("rw-writer-starves", Metric.Time, "readers-writers,threads=16,writes=2%,in=sleep1ms,timeout=40ms"),
        ("rw-blocked-readers", Metric.Cpu, "readers-writers,threads=16,writes=1%,write=sleep30ms,out=sleep1ms"),
        ("rw-small-batches", Metric.Time, "readers-writers,threads=64,writes=25%,in=sleep1ms"),
        ("poll-under-lock", Metric.Time, "polling,threads=2,capacity=16"),
        ("poll-when-busy", Metric.Time, "polling,threads=2,capacity=16,busy"),
        ("semaphore-workers", Metric.Time, "semaphore-signal,threads=33,capacity=64,in=200ns"),
        ("event-pairs", Metric.Time, "events,threads=24"),
        ("short-lived-semaphores", Metric.Cpu, "one-shot,threads=1"),
        ("async-lock-threads", Metric.Time, "async-lock,threads=8"),
        ("threads-behind-a-task", Metric.Time, "async-semaphore,threads=63,tasks=1,in=50ns,out=500ns"),
        ("rw-hand-off-when-busy", Metric.Time, "readers-writers,threads=24,writes=25%,in=2us,write=2us,out=500ns,busy"),
        ("rw-writers-when-busy", Metric.Time, "readers-writers,threads=16,writes=25%,in=200ns,write=50ns,timeout=1ms,busy"),
        ("pollers-that-yield", Metric.Time, "polling,threads=4,capacity=64,in=500ns,out=500ns,yields"),
        ("holds-past-the-spin", Metric.Time, "lock,threads=2,in=10us,out=10us,timeout=1ms"),
        ("short-lived-locks", Metric.Time, "lock,threads=4,life=100"),
        ("events-when-busy", Metric.Time, "events,threads=64,in=200ns,out=500ns,life=10,busy"),
        ("producers-beside-workers", Metric.Time, "semaphore-signal,threads=4,producers=2,capacity=1024,in=10us,out=200ns"),
    ];
}
