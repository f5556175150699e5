namespace NormalizedSync.Benchmarks;

/// <summary>Shapes on which the library has been far slower than the runtime, each shrunk to the simplest that was.</summary>
internal static class KnownCliffs
{
    public static IReadOnlyList<(string Id, string Shape)> All { get; } =
    [
        ("rw-writer-starves", "readers-writers,threads=16,writes=2%,in=sleep1ms,timeout=40ms"),
        ("rw-blocked-readers", "readers-writers,threads=16,writes=1%,write=sleep30ms"),
        ("rw-small-batches", "readers-writers,threads=64,writes=25%,in=sleep1ms"),
        ("poll-under-lock", "polling,threads=2,capacity=16"),
        ("semaphore-workers", "semaphore-signal,threads=33,capacity=64,in=200ns"),
        ("event-pairs", "events,threads=24"),
        ("short-lived-semaphores", "one-shot,threads=1"),
        ("async-lock-threads", "async-lock,threads=8"),
    ];
}
