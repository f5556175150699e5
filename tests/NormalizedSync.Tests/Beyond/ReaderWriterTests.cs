using static System.Threading.LockRecursionPolicy;

namespace NormalizedSync.Tests;

/// <summary>What <see cref="NormalizedReaderWriterLockSlim"/> has and promises beyond the BCL's type.</summary>
[TestFixture(ReaderWriterKind.Ours)]
[TestFixture(ReaderWriterKind.OursWarmed)]
internal sealed class ReaderWriterTests(ReaderWriterKind kind)
{
    private readonly OurReaderWriterLock _gate = kind.NewOurs(SupportsRecursion);
    private readonly CancellationTokenSource _source = new();

    [Test]
    public void The_constructors_keep_the_name_and_the_policy()
    {
        NormalizedReaderWriterLockSlim[] locks =
        [
            new(), new(SupportsRecursion), new("a"), new(SupportsRecursion, "b"),
            new(SupportsRecursion, "c", SpinPolicy.NoSpin), new(NoRecursion, null, SpinPolicy.LowLatency),
        ];

        Assert.That(locks.Select(gate => gate.Name), Is.EqualTo(new[] { null, null, "a", "b", "c", null }));
        Assert.That(locks.Select(gate => gate.RecursionPolicy == SupportsRecursion), Is.EqualTo(new[] { false, true, false, true, true, false }));
        Expect.Null("policy", () => _ = new NormalizedReaderWriterLockSlim(NoRecursion, "d", null!));
    }

    [Test]
    public void A_scope_exits_one_level_of_its_mode_however_often_it_is_disposed([Values] Mode mode)
    {
        using (_gate.EnterScope(mode))
        {
            var inner = _gate.EnterScope(mode, _source.Token);
            Assert.That(_gate.Held(), Is.EqualTo(new string((char)mode, 2)));

            inner.Dispose();
            inner.Dispose();
            default(NormalizedReaderWriterLockSlim.Scope).Dispose();

            Assert.That(_gate.Held(), Is.EqualTo($"{(char)mode}"));
        }

        Assert.That(_gate.Available(), Is.EqualTo("RUW"));
    }

    [Test]
    public void A_scope_waits_for_the_lock_until_its_token_is_cancelled([Values] Mode mode)
    {
        _gate.EnterWriteLock();
        var cancelled = Worker.StartBlocked(() => _gate.EnterScope(mode, _source.Token).Dispose());
        var patient = Worker.StartBlocked(() => _gate.EnterScope(mode).Dispose());

        _source.Cancel();

        Expect.CancelledBy(cancelled.Failure(), _source.Token);
        _gate.ExitWriteLock();
        patient.Join();
        Expect.CancelledBy(Expect.Thrown(() => _gate.EnterScope(mode, _source.Token)), _source.Token);
        Assert.That(_gate.Available(), Is.EqualTo("RUW"));
    }

    [Test]
    public void A_cancelled_writer_or_upgrade_lets_the_readers_behind_it_in([Values("", "U")] string held)
    {
        _gate.EnterReadLock();
        var writer = Worker.StartBlocked(() =>
        {
            _gate.Enter(held);
            Expect.CancelledBy(Expect.Thrown(() => _gate.EnterWriteLock(_source.Token)), _source.Token);
            return _gate.Held();
        });
        var reader = Holder.Queued(_gate, "R");

        _source.Cancel();

        Assert.That(writer.Result(), Is.EqualTo(held));
        reader.Leave();
    }

    [Test]
    public void A_writer_that_gives_up_admits_no_reader_while_another_writer_waits()
    {
        _gate.EnterReadLock();
        var quitter = Worker.StartBlocked(() => _gate.EnterWriteLock(_source.Token));
        var (early, writer, late) = (Holder.Queued(_gate, "R"), Holder.Queued(_gate, "W"), Holder.Queued(_gate, "R"));

        _source.Cancel();

        Expect.CancelledBy(quitter.Failure(), _source.Token);
        early.AssertQueued();
        late.AssertQueued();
        _gate.ExitReadLock();
        writer.Leave();
        early.Leave();
        late.Leave();
    }

    [Test]
    public void The_waiting_writers_enter_in_order_of_arrival_and_then_all_readers_together()
    {
        _gate.EnterWriteLock();
        var queued = "RRWWRRWRW".Select(mode => (Mode: mode, Holder: Holder.Queued(_gate, $"{mode}"))).ToLookup(each => each.Mode, each => each.Holder);
        List<List<Holder>> turns = [.. queued['W'].Select(writer => new List<Holder> { writer }), [.. queued['R']]];

        _gate.ExitWriteLock();

        for (int i = 0; i < turns.Count; i++)
        {
            turns[i].ForEach(holder => holder.AwaitInside());
            turns.ElementAtOrDefault(i + 1)?.ForEach(holder => holder.AssertQueued());
            turns[i].ForEach(holder => holder.Leave());
        }
    }

    // The wait is counted in the others' turns, which a stalled machine does not inflate as it would a time.
    [TestCase(Mode.Read, Mode.Write)]
    [TestCase(Mode.Upgradeable, Mode.Write)]
    [TestCase(Mode.Write, Mode.Read)]
    [TestCase(Mode.Write, Mode.Upgradeable)]
    [TestCase(Mode.Write, Mode.Write)]
    public void Threads_that_keep_retaking_one_mode_starve_nobody(Mode retaken, Mode wanted)
    {
        const int TooManyTurns = 600;
        var stop = new Flag();
        int turns = 0;
        var crowd = Worker.StartMany(3, () =>
        {
            while (!stop.IsRaised())
            {
                using var scope = _gate.EnterScope(retaken);
                Interlocked.Increment(ref turns);
                Thread.Sleep(5);
            }
        });

        try
        {
            for (int attempt = 0; attempt < 5; attempt++)
            {
                int before = Volatile.Read(ref turns);
                Patience.Until(() => Volatile.Read(ref turns) > before + crowd.Length);

                Assert.That(_gate.TryEnter(wanted, Patience.Limit));
                int waited = turns - before;
                _gate.Exit(wanted);

                Assert.That(waited, Is.LessThan(TooManyTurns));
            }
        }
        finally
        {
            stop.Raise();
        }

        Worker.JoinAll(crowd);
    }

    [Test]
    public void An_exit_that_races_a_cancellation_strands_nobody([Values] Mode mode)
    {
        var held = mode == Mode.Write ? Mode.Read : Mode.Write;
        foreach (int round in Race.Rounds())
        {
            var source = new CancellationTokenSource();
            _gate.Enter(held);
            var quitter = Worker.StartBlocked(() => _gate.EnterScope(mode, source.Token).Dispose());
            var next = Worker.Start(() => _gate.EnterWriteScope().Dispose());
            var cancelling = new Flag();
            var canceller = Worker.Start(() =>
            {
                cancelling.Raise();
                Thread.SpinWait(round * 4);
                source.Cancel();
            });

            SpinWait.SpinUntil(cancelling.IsRaised, Patience.Limit);
            _gate.Exit(held);

            Assert.That(quitter.Failure(), Is.Null.Or.InstanceOf<OperationCanceledException>());
            Worker.JoinAll([canceller, next]);
        }

        Assert.That((_gate.Waiting(), _gate.Available()), Is.EqualTo(("", "RUW")));
    }

    // Far more locks than a thread or a table of readers can have slots for.
    [Test]
    public void A_thread_holds_a_thousand_locks_and_exits_them_in_any_order([Values("R", "RUW")] string modes)
    {
        var random = new Random(1);
        var holds = Enumerable.Range(0, 1000)
            .Select(i => (Gate: (i % 25 == 0 ? kind : ReaderWriterKind.Ours).NewLock(SupportsRecursion), Mode: (Mode)modes[i % modes.Length])).ToList();
        holds.ForEach(hold => hold.Gate.Enter(hold.Mode));
        holds.ForEach(hold => hold.Gate.Enter(hold.Mode));
        var exits = holds.Concat(holds).OrderBy(_ => random.Next()).ToList();
        var depths = holds.ToDictionary(hold => hold.Gate, _ => 2);

        for (int i = 0; i < exits.Count; i++)
        {
            var (gate, mode) = exits[i];
            gate.Exit(mode);
            Assert.That(gate.Held(), Is.EqualTo(new string((char)mode, --depths[gate])));
            if (i % 500 == 0 || i == exits.Count - 1)
            {
                Assert.That(Worker.Run(() => holds.Count(hold => hold.Gate.ExitIf(Mode.Write, hold.Gate.TryEnterWriteLock(0)) != (depths[hold.Gate] == 0))), Is.Zero);
            }
        }
    }

    [Test]
    public void Hundreds_of_readers_are_all_counted_and_all_awaited()
    {
        const int Readers = 300;
        using var dismissed = new ManualResetEvent(false);
        int inside = 0;
        var readers = Worker.StartMany(Readers, () =>
        {
            using var scope = _gate.EnterReadScope();
            Interlocked.Increment(ref inside);

            // No limit of its own, which could pass while the other threads are still starting.
            dismissed.WaitOne();
            Interlocked.Decrement(ref inside);
        });
        Patience.Until(() => Volatile.Read(ref inside) == Readers);
        Assert.That(_gate.CurrentReadCount, Is.EqualTo(Readers));
        var writer = Worker.StartBlocked(() =>
        {
            using var scope = _gate.EnterWriteScope();
            return Volatile.Read(ref inside);
        });

        dismissed.Set();

        Assert.That(writer.Result(), Is.Zero);
        Worker.JoinAll(readers);
    }
}
