using static NormalizedSync.Scenarios.Shapes.Dimensions;

namespace NormalizedSync.Scenarios.Uses;

/// <summary>Like Programs/, this folder is compiled twice: here with the runtime's types, and in the routed project with ours.</summary>
internal static class UseList
{
    private const Dimensions Shared = Dimensions.Timeout | Life;

    public static IReadOnlyList<UseKind> All { get; } =
    [
        new("lock", Shared | Load, shape => new Locking(shape)),
        new("wait-pulse", Dimensions.Timeout | Queue, shape => new WaitingQueue(shape)),
        new("polling", Queue | Yields, shape => new PolledQueue(shape)),
        new("semaphore-limit", Shared | Load | Permits, shape => new Limiting(shape)),
        new("semaphore-signal", Dimensions.Timeout | Queue, shape => new Signalling(shape)),
        new("events", Shared | Pairs, shape => new EventTurns(shape)),
        new("readers-writers", Shared | Load | Writes, shape => new ReadingAndWriting(shape)),
        new("async-semaphore", Shared | Permits | Tasks | Yields, shape => new Limiting(shape)),
        new("async-lock", Shared | Tasks | Yields, shape => new AsyncLocking(shape)),
        new("one-shot", Tasks, shape => new OneShot(shape)),
        new("spin-lock", Shared | Spins, shape => new SpinLocking(shape)),
        new("spin-wait", Dimensions.Timeout | Pairs | Spins, shape => new SpinTurns(shape)),
    ];
}
