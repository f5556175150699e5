using System.Diagnostics;

namespace NormalizedSync.Tests;

/// <summary>
/// The store-buffering litmus test. Each of two threads writes its counter, makes the call on a primitive of its own, and reads the
/// other's counter. If the call is a full fence, two steps never both miss the other's write. Run alone, to have two processors.
/// </summary>
[NonParallelizable]
[TestFixture(Side.Bcl)]
[TestFixture(Side.Ours)]
internal sealed class ExitFenceTests(Side side)
{
    private const int Steps = 100_000;

    /// <summary>Bounds the search, not a wait: a shorter run can only miss a fault.</summary>
    private const int SearchMilliseconds = 200;

    /// <summary>In array elements, so that the counters share no cache line.</summary>
    private const int Spacing = 64;

    [Test]
    public void Leaving_a_lock_is_a_full_fence() => AssertFence(() =>
    {
        var gate = (side == Side.Bcl ? Locks.All.First(kind => kind.Implementer() == Side.Bcl) : LockKind.OurLock).NewLock();
        return (gate.Enter, gate.Exit);
    });

    [Test]
    public void Leaving_a_lock_statement_is_a_full_fence() => AssertFence(() =>
    {
        var gate = (side == Side.Bcl ? LockKind.BclMonitor : LockKind.OurMonitor).NewLock();
        return (gate.Enter, gate.Exit);
    });

    [Test]
    public void Releasing_a_permit_is_a_full_fence() => AssertFence(() =>
    {
        var semaphore = side.NewSemaphore(1);
        return (semaphore.Wait, () => semaphore.Release());
    });

    [Test]
    public void Setting_an_event_is_a_full_fence([Values] bool wasSet) => AssertFence(() =>
    {
        var signal = side.NewEvent();
        return (wasSet ? signal.Set : signal.Reset, signal.Set);
    });

    [Test]
    public void Resetting_an_event_is_a_full_fence([Values] bool wasSet) => AssertFence(() =>
    {
        var signal = side.NewEvent();
        return (wasSet ? signal.Set : signal.Reset, signal.Reset);
    });

    [Test]
    public void Leaving_a_spin_lock_is_a_full_fence([Values] bool tracking) => AssertFence(() =>
    {
        var gate = side.NewSpinLock(tracking);
        return (Enter, gate.Exit);

        void Enter()
        {
            bool taken = false;
            gate.Enter(ref taken);
        }
    });

    /// <summary>The last of the modes is the one that is left, while the others stay held.</summary>
    [Test]
    public void Leaving_a_reader_writer_lock_is_a_full_fence([Values("R", "U", "W", "RR", "UU", "WW", "UR", "UW", "WR", "WU")] string modes) => AssertFence(() =>
    {
        var gate = (side == Side.Bcl ? ReaderWriterKind.Bcl : ReaderWriterKind.Ours).NewLock(LockRecursionPolicy.SupportsRecursion);
        gate.Enter(modes.Substring(0, modes.Length - 1));
        return EnterAndExit(gate, (Mode)modes[modes.Length - 1]);
    });

    [Test]
    public void Leaving_a_read_lock_that_has_seen_concurrent_readers_is_a_full_fence() => AssertFence(() =>
    {
        var gate = (side == Side.Bcl ? ReaderWriterKind.Bcl : ReaderWriterKind.Ours).NewLock();
        gate.Warm();
        return EnterAndExit(gate, Mode.Read);
    });

    [Test]
    public void Releasing_an_async_lock_is_a_full_fence()
    {
        Applies.Only(side == Side.Ours, "the BCL has no async lock");
        AssertFence(() =>
        {
            var gate = new NormalizedAsyncLock();
            NormalizedAsyncLock.Scope scope = default;
            return (() => scope = gate.EnterScopeAsync().GetResult(), () => scope.Dispose());
        });
    }

    private static (Action Before, Action Fence) EnterAndExit(IReaderWriterLock gate, Mode mode) => mode switch
    {
        Mode.Read => (gate.EnterReadLock, gate.ExitReadLock),
        Mode.Upgradeable => (gate.EnterUpgradeableReadLock, gate.ExitUpgradeableReadLock),
        _ => (gate.EnterWriteLock, gate.ExitWriteLock),
    };

    private static void AssertFence(Func<(Action Before, Action Fence)> create)
    {
        int[][] seen = [new int[Steps + 1], new int[Steps + 1]];
        var clock = Stopwatch.StartNew();
        for (int round = 0; clock.ElapsedMilliseconds < SearchMilliseconds; round++)
        {
            int[] counters = new int[3 * Spacing];
            Race.Run(
                round,
                () => Count(create(), ref counters[Spacing], ref counters[2 * Spacing], seen[0]),
                () => Count(create(), ref counters[2 * Spacing], ref counters[Spacing], seen[1]));

            // Of the other thread's steps that a step missed, the first has seen the least.
            int bothMissed = Enumerable.Range(1, Steps).Count(step => seen[0][step] < Steps && seen[1][seen[0][step] + 1] < step);
            Assert.That(bothMissed, Is.Zero, "pairs of steps that missed each other's write");
        }
    }

#if NET
    // Unoptimized code is slow enough to let the write drain before the read.
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.AggressiveOptimization)]
#endif
    private static void Count((Action Before, Action Fence) calls, ref int mine, ref int other, int[] seen)
    {
        for (int step = 1; step <= Steps; step++)
        {
            calls.Before();
            Volatile.Write(ref mine, step);
            calls.Fence();
            seen[step] = Volatile.Read(ref other);
        }
    }
}
