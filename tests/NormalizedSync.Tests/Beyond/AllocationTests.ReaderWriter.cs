#if NET
namespace NormalizedSync.Tests;

internal sealed partial class AllocationTests
{
    [Test]
    public void A_reader_writer_lock_that_one_thread_uses_is_no_larger_than_an_unused_one_of_the_BCL([Values(null, "named")] string? name, [Values] LockRecursionPolicy policy)
    {
        object? kept = null;

        long ours = BytesPerCall(() =>
        {
            var gate = new NormalizedReaderWriterLockSlim(policy, name);
            kept = gate;
            using (gate.EnterUpgradeableReadScope())
            {
                gate.EnterWriteScope().Dispose();
            }

            for (int i = 0; i < 5_000; i++)
            {
                gate.EnterReadScope().Dispose();
            }
        }, calls: 5);

        Assert.That(ours, Is.InRange(1, BytesPerCall(() => kept = new ReaderWriterLockSlim(policy))));
    }

    [Test]
    public void An_uncontended_reader_writer_lock_allocates_nothing([Values(ReaderWriterKind.Ours, ReaderWriterKind.OursWarmed)] ReaderWriterKind kind, [Values] Mode mode)
    {
        var gate = kind.NewOurs(LockRecursionPolicy.SupportsRecursion);

        Assert.That(
            BytesPerCall(() =>
            {
                using (gate.EnterScope(mode))
                using (gate.EnterScope(mode, _token))
                {
                    gate.ExitIf(Mode.Read, gate.TryEnterReadLock(1000, _token));
                }
            }),
            Is.Zero);
    }

    [Test]
    public void A_warm_thread_holds_a_thousand_read_locks_without_allocating()
    {
        NormalizedReaderWriterLockSlim[] locks = [.. Enumerable.Range(0, 1000).Select(_ => new NormalizedReaderWriterLockSlim())];

        Assert.That(
            BytesPerCall(
                () =>
                {
                    Array.ForEach(locks, static gate => gate.EnterReadLock());
                    Array.ForEach(locks, static gate => gate.ExitReadLock());
                },
                calls: 5),
            Is.Zero);
    }

    [Test]
    public void Waiting_for_a_reader_writer_lock_and_passing_it_on_allocates_nothing([Values] Mode mode, [Values] bool cancellable)
    {
        if (cancellable)
        {
            RequireFreeRegistration();
        }

        const int Rounds = 10;
        var gate = ReaderWriterKind.Ours.NewOurs();
        int turn = 0;
        Func<bool> otherWaits = () => gate.WaitingReadCount + gate.WaitingUpgradeCount + gate.WaitingWriteCount > 0;
        Func<bool> otherHolds = () => Volatile.Read(ref turn) % 2 == 1;

        // Each of the two threads keeps the lock until the other waits for it.
        var other = Worker.Start(() =>
        {
            for (int i = 0; i < 2 * Rounds; i++)
            {
                using (gate.EnterWriteScope())
                {
                    Interlocked.Increment(ref turn);
                    Patience.Until(otherWaits);
                }

                Patience.Until(() => !otherHolds());
            }
        });
        long bytes = BytesPerCall(
            () =>
            {
                SpinWait.SpinUntil(otherHolds, Patience.Limit);
                using var scope = gate.EnterScope(mode, cancellable ? _token : default);
                if (Interlocked.Increment(ref turn) < 4 * Rounds)
                {
                    SpinWait.SpinUntil(otherWaits, Patience.Limit);
                }
            },
            Rounds);

        other.Join();
        Assert.That(bytes, Is.Zero);
    }
}
#endif
