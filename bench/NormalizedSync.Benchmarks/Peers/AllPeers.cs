using NormalizedSync.Scenarios.Routed;

namespace NormalizedSync.Benchmarks;

/// <summary>The tool's contenders, and every other way to do the same jobs that a user might choose instead.</summary>
internal static class AllPeers
{
    public static Lineup Create(Settings settings)
    {
        Lineup lineup = RoutedLineup.Create(settings);
        lineup.Floors.Add(new("Bare compare-exchange", Role.Reference, () => new FloorGate()));
        lineup.Locks.Add(new("SpinLock", Role.OtherPeer, () => new SpinLockGate()));
        lineup.AsyncSemaphores.AddRange(
        [
            new("DotNext", Role.OtherPeer, () => new DotNextGate()),
            new("AsyncKeyedLock", Role.OtherPeer, () => new AsyncKeyedLockGate()),
            new("Nito.AsyncEx", Role.OtherPeer, () => new NitoGate()),
            new("VS.Threading", Role.OtherPeer, () => new VisualStudioGate()),
        ]);
        lineup.AsyncLocks.AddRange(
        [
            new("DotNext", Role.OtherPeer, () => new DotNextGate()),
            new("AsyncKeyedLock", Role.OtherPeer, () => new AsyncKeyedLockGate()),
            new("Nito.AsyncEx", Role.OtherPeer, () => new NitoLockGate()),
            new("VS.Threading", Role.OtherPeer, () => new VisualStudioGate()),
        ]);
        lineup.ReaderWriterLocks.AddRange(
        [
            new(DotNextSpinReaderWriter.Name, Role.OtherPeer, () => ReaderWriterGate.Of(new DotNextSpinReaderWriter())),
            new(DotNextAsyncReaderWriter.Name, Role.OtherPeer, () => ReaderWriterGate.Of(new DotNextAsyncReaderWriter())),
        ]);
        lineup.ConditionWaits.AddRange(
        [
            new("Ours, LowLatency", Role.Reference, () => condition => NormalizedSpinWait.SpinUntil(condition, Timeout.InfiniteTimeSpan, SpinPolicy.LowLatency)),
            new(SleeplessSpinner.Name, Role.OtherPeer, () => SpinUntil<SleeplessSpinner>),
            new(DisruptorSpinner.Name, Role.OtherPeer, () => SpinUntil<DisruptorSpinner>),
        ]);
        lineup.Queues.AddRange(
        [
            new(SleeplessSpinner.Name, Role.OtherPeer, () => new LockFreeRing<SleeplessSpinner>()),
            new(DisruptorSpinner.Name, Role.OtherPeer, () => new LockFreeRing<DisruptorSpinner>()),
        ]);
        return lineup;
    }

    private static void SpinUntil<TSpinner>(Func<bool> condition)
        where TSpinner : struct, ISpinner
    {
        TSpinner spinner = default;
        while (!condition())
        {
            spinner.SpinOnce();
        }
    }
}
