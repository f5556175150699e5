using static System.Threading.LockRecursionPolicy;
using static NormalizedSync.Tests.ReaderWriterLocks;

namespace NormalizedSync.Tests;

internal sealed partial class ReaderWriterLockSlimTests
{
    [Test]
    public void Blocked_threads_are_counted_by_mode_and_prevent_disposal([Values("R", "U", "W", "RRRUUW")] string modes)
    {
        var gate = kind.NewLock();
        var writer = Holder.Inside(gate, "W");
        var waiters = Modes(modes).Select(mode => StartQueued(gate, () => Visit(gate, mode))).ToList();

        Assert.That((gate.Waiting(), gate.CurrentReadCount), Is.EqualTo((modes, 0)));
        Expect.Throws<SynchronizationLockException>(gate.Dispose);

        writer.Leave();
        Worker.JoinAll(waiters);
        AssertFree(gate);
    }

    [Test]
    public void A_blocked_upgrade_counts_as_a_waiting_writer_and_prevents_disposal()
    {
        Applies.ToBclFrom(10, Implementer);
        var gate = kind.NewLock();
        var reader = Holder.Inside(gate, "R");
        var upgrader = Holder.Queued(gate, "UW");

        Assert.That(gate.Waiting(), Is.EqualTo("W"));
        Expect.Throws<SynchronizationLockException>(gate.Dispose);

        reader.Leave();
        upgrader.Leave();
        AssertFree(gate);
    }

    [Test]
    public void A_blocked_writer_or_upgrade_stops_newcomers_and_waits_for_the_last_reader([Values("W", "UW", "URW")] string modes)
    {
        var gate = kind.NewLock(SupportsRecursion);
        Holder[] readers = [Holder.Inside(gate, "R"), Holder.Inside(gate, "R")];
        var writer = Holder.Queued(gate, modes);

        Assert.That((gate.Available(), gate.CurrentReadCount), Is.EqualTo(("", modes == "URW" ? 3 : 2)));
        readers[0].Leave();
        writer.AssertQueued();
        readers[1].Leave();

        writer.Leave();
        AssertFree(gate);
    }

    [Test]
    public void A_thread_that_waits_for_the_upgradeable_mode_stops_no_reader()
    {
        var gate = kind.NewLock();
        var first = Holder.Inside(gate, "U");
        var second = Holder.Queued(gate, "U");

        Assert.That(gate.Available(), Is.EqualTo("R"));

        first.Leave();
        second.Leave();
    }

    [TestCase(NoRecursion, "U", Mode.Read)]
    [TestCase(NoRecursion, "U", Mode.Write)]
    [TestCase(SupportsRecursion, "R", Mode.Read)]
    [TestCase(SupportsRecursion, "U", Mode.Upgradeable)]
    [TestCase(SupportsRecursion, "UR", Mode.Write)]
    [TestCase(SupportsRecursion, "W", Mode.Read)]
    [TestCase(SupportsRecursion, "W", Mode.Upgradeable)]
    [TestCase(SupportsRecursion, "W", Mode.Write)]
    public void A_holder_passes_a_blocked_writer(LockRecursionPolicy policy, string held, Mode mode)
    {
        var gate = kind.NewLock(policy);
        gate.Enter(held);
        var writer = Holder.Queued(gate, "W");

        Assert.That(gate.TryEnter(mode, 0));

        gate.Exit(held);
        writer.AssertQueued();
        gate.Exit(mode);
        writer.Leave();
    }

    [Test]
    public void An_upgrade_goes_before_a_writer_that_came_earlier([Values] LockRecursionPolicy policy)
    {
        var gate = kind.NewLock(policy);
        var reader = Holder.Inside(gate, "R");
        var (upgradeable, upgrade, upgrading) = (new Flag(), new Flag(), new Flag());
        var upgrader = Worker.Start(() =>
        {
            gate.EnterUpgradeableReadLock();
            upgradeable.Raise();
            upgrade.Await();
            upgrading.Raise();
            gate.EnterWriteLock();
            gate.Exit("WU");
        });
        upgradeable.Await();
        var writer = Holder.Queued(gate, "W");
        upgrade.Raise();
        upgrading.Await();
        upgrader.AwaitBlocked();

        reader.Leave();

        upgrader.Join();
        writer.Leave();
    }

    [Test]
    public void A_writer_goes_before_the_readers_that_came_later()
    {
        var gate = kind.NewLock();
        gate.EnterReadLock();
        var writer = Holder.Queued(gate, "W");
        Holder[] later = [Holder.Queued(gate, "R"), Holder.Queued(gate, "U")];

        gate.ExitReadLock();

        writer.AwaitInside();
        Array.ForEach(later, holder => holder.AssertQueued());
        writer.Leave();
        Array.ForEach(later, holder => holder.Leave());
    }

    [Test]
    public void Of_a_reader_and_a_later_writer_the_writer_goes_first_unless_ours_has_an_upgradeable_reader([Values("R", "U")] string mode)
    {
        var gate = kind.NewLock();
        gate.EnterWriteLock();
        var (reader, writer) = (Holder.Queued(gate, mode), Holder.Queued(gate, "W"));
        var (first, second) = kind == ReaderWriterKind.Bcl || mode == "R" ? (writer, reader) : (reader, writer);

        gate.ExitWriteLock();

        first.AwaitInside();
        second.AssertQueued();
        first.Leave();
        second.Leave();
    }

    [Test]
    public void A_writers_exit_admits_all_readers_and_one_upgrader()
    {
        var gate = kind.NewLock();
        gate.EnterWriteLock();
        Holder[] readers = [Holder.Queued(gate, "R"), Holder.Queued(gate, "R")];
        var dismissed = new Flag();
        var upgraders = Enumerable.Range(0, 2).Select(_ => StartQueued(gate, () => Visit(gate, Mode.Upgradeable, dismissed.Await))).ToList();
        var last = Holder.Queued(gate, "R");

        gate.ExitWriteLock();

        Array.ForEach([.. readers, last], reader => reader.AwaitInside());
        Patience.Until(() => gate.Waiting() == "U" && gate.CurrentReadCount == 3);
        dismissed.Raise();
        Worker.JoinAll(upgraders);
        Array.ForEach([.. readers, last], reader => reader.Leave());
    }

    [TestCase("UW", Mode.Write, "R", true)]
    [TestCase("UW", Mode.Write, "U", false)]
    [TestCase("UW", Mode.Upgradeable, "R", false)]
    [TestCase("UW", Mode.Upgradeable, "U", false)]
    [TestCase("UR", Mode.Upgradeable, "U", true)]
    [TestCase("UR", Mode.Upgradeable, "W", false)]
    [TestCase("UR", Mode.Read, "W", false)]
    [TestCase("WR", Mode.Write, "R", true)]
    [TestCase("WR", Mode.Write, "U", true)]
    [TestCase("WR", Mode.Write, "W", false)]
    [TestCase("WW", Mode.Write, "R", false)]
    public void Exiting_one_of_two_modes_admits_a_waiter_that_fits_the_other(string held, Mode exited, string wanted, bool admitted)
    {
        var gate = kind.NewLock(SupportsRecursion);
        gate.Enter(held);
        var waiter = Holder.Queued(gate, wanted);

        gate.Exit(exited);

        _ = admitted ? waiter.AwaitInside() : waiter.AssertQueued();
        gate.Exit(gate.Held());
        waiter.Leave();
        AssertFree(gate);
    }

    // On a stalled machine the timeout may pass before the reader has queued, which weakens the test but cannot fail it.
    [Test]
    public void A_writer_or_an_upgrade_that_gives_up_lets_the_readers_behind_it_in([Values("", "U")] string held, [Values] bool interrupted)
    {
        var gate = kind.NewLock();
        gate.EnterReadLock();
        var (gaveUp, readerInside) = (new Flag(), new Flag());
        var writer = Worker.Start(() =>
        {
            gate.Enter(held);
            Assert.That(
                Expect.Thrown(() => Assert.That(gate.TryEnterWriteLock(interrupted ? Timeout.Infinite : 100), Is.False)),
                interrupted ? Is.TypeOf<ThreadInterruptedException>() : Is.Null);
            gaveUp.Raise();
            readerInside.Await();
            Assert.That(gate.Held(), Is.EqualTo(held));
            gate.Exit(held);
        });
        Patience.Until(() => gaveUp.IsRaised() || gate.Available() == "");
        var reader = Worker.Start(() => Visit(gate, Mode.Read, readerInside.Raise));

        if (interrupted)
        {
            reader.AwaitBlocked();
            writer.Thread.Interrupt();
        }

        Worker.JoinAll([reader, writer]);
        gate.ExitReadLock();
        AssertFree(gate);
    }

    [Test]
    public void Those_behind_two_writers_wait_until_both_have_given_up()
    {
        var gate = kind.NewLock();
        gate.EnterReadLock();
        Worker[] writers = [StartQueued(gate, gate.EnterWriteLock), StartQueued(gate, gate.EnterWriteLock)];
        Holder[] behind = [Holder.Queued(gate, "R"), Holder.Queued(gate, "U"), Holder.Queued(gate, "R")];

        foreach (var writer in writers)
        {
            Array.ForEach(behind, holder => holder.AssertQueued());
            writer.Thread.Interrupt();
            Assert.That(writer.Failure(), Is.TypeOf<ThreadInterruptedException>());
        }

        Array.ForEach(behind, holder => holder.AwaitInside());
        Array.ForEach(behind, holder => holder.Leave());
    }

    [Test]
    public void Readers_never_see_half_a_write_and_no_write_is_lost([Values(3, 500)] int readsPerWrite)
    {
        const int Threads = 4, Steps = 6_000;
        var gate = kind.NewLock();
        int first = 0, second = 0, torn = 0;
        void Read() => Interlocked.Add(ref torn, Volatile.Read(ref first) == Volatile.Read(ref second) ? 0 : 1);
        void Write()
        {
            first++;
            Thread.SpinWait(20);
            second++;
        }

        Worker.JoinAll(Worker.StartMany(Threads, () =>
        {
            for (int step = 0; step < Steps; step++)
            {
                Visit(gate, Mode.Read, Read);
                if (step % readsPerWrite == 0)
                {
                    Visit(gate, Mode.Write, Write);
                    Visit(gate, Mode.Upgradeable, () => Visit(gate, Mode.Write, Write));
                }
            }
        }));

        Assert.That((torn, second), Is.EqualTo((0, 2 * Threads * Steps / readsPerWrite)));
        AssertFree(gate);
    }

    private static Worker StartQueued(IReaderWriterLock gate, Action enter)
    {
        int before = gate.Waiting().Length;
        var waiter = Worker.StartBlocked(enter);
        Patience.Until(() => gate.Waiting().Length > before);
        return waiter;
    }

    private static void Visit(IReaderWriterLock gate, Mode mode, Action? inside = null)
    {
        gate.Enter(mode);
        inside?.Invoke();
        gate.Exit(mode);
    }
}
