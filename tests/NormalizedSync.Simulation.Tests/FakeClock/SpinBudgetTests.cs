namespace NormalizedSync.Simulation.FakeClock;

/// <summary>When a wait spins at all, and how much of its budget it uses.</summary>
public class SpinBudgetTests : FakeClockFixture
{
    [Test]
    public void Nothing_spins_on_one_processor([Values] Primitive primitive)
    {
        Meter meter = Simulate(new Machine { Processors = 1 }, () => Gate.Closed(primitive).OpenAfter(10 * Millisecond).Waiter);
        Assert.That(meter.Pauses, Is.Zero);
    }

    [Test]
    public void Nothing_spins_under_NoSpin([Values(Primitive.Lock, Primitive.Semaphore, Primitive.Event, Primitive.SpinUntil)] Primitive primitive)
    {
        Meter meter = Simulate(() => Gate.Closed(primitive, SpinPolicy.NoSpin).OpenAfter(10 * Millisecond).Waiter);
        Assert.That(meter.Pauses, Is.Zero);
    }

    [TestCase(1, false)]
    [TestCase(2, true)]
    public void Neither_SpinOnce_nor_a_wait_for_a_pulse_spins_on_one_processor_or_under_NoSpin(int processors, bool noSpin)
    {
        SpinPolicy policy = noSpin ? SpinPolicy.NoSpin : SpinPolicy.Balanced;
        Meter meter = Simulate(new Machine { Processors = processors }, () => MeterOf(() =>
        {
            var spinner = new NormalizedSpinWait(policy);
            while (spinner.Count < 50)
            {
                spinner.SpinOnce();
            }

            var gate = new NormalizedLock(policy);
            gate.Enter();
            gate.Wait(1);
        }));
        Assert.That(meter.Pauses, Is.Zero);
    }

    [Test]
    public void A_timeout_of_zero_neither_spins_nor_leaves_the_processor([Values] Primitive primitive)
    {
        Meter meter = Simulate(() =>
        {
            Gate gate = Gate.Closed(primitive);
            return MeterOfAnotherThread(() => Check(!gate.Pass(0)));
        });
        Assert.That((meter.Pauses, meter.ClockReads, meter.Parks, meter.Yields), Is.EqualTo((0L, 0, 0, 0)));
    }

    [Test]
    public void A_timeout_shorter_than_the_budget_ends_the_spin()
    {
        long elapsed = SimulateCalibrated(() => TimeOf(() => new NormalizedSemaphoreSlim(0).Wait(TimeSpan.FromMicroseconds(2))));
        Assert.That(elapsed, Is.InRange(2 * Microsecond, 3 * Microsecond));
    }

    [Test]
    public void The_budget_is_spent_once_however_often_the_waiter_is_woken([ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive)
    {
        Meter meter = SimulateCalibrated(() =>
        {
            Gate gate = Gate.Closed(primitive);
            SimulatedThread waiter = Start("waiter", () => gate.Pass());
            for (int round = 0; round < 8; round++)
            {
                Work(5 * Budget);
                gate.Open();
                gate.Close();
            }

            gate.Open();
            JoinAll();
            return waiter.Meter;
        });
        Assert.That(meter.WakeUps, Is.GreaterThan(3));
        Assert.That(meter.TimeSpun, Is.LessThan(Budget * 5 / 4));
    }

    [Test]
    public void An_idle_loop_of_short_waits_hardly_spins([ValueSource(typeof(Gate), nameof(Gate.Queued))] Primitive primitive)
    {
        const int Waits = 200;
        Meter meter = SimulateCalibrated(() =>
        {
            Gate gate = Gate.Closed(primitive);
            return MeterOfAnotherThread(() =>
            {
                for (int wait = 0; wait < Waits; wait++)
                {
                    Check(!gate.Pass(1));
                }
            });
        });
        Assert.That(meter.TimeSpun / Waits, Is.LessThan(Budget / 5));
    }

    [Test]
    public void The_budget_shrinks_where_spinning_fails_and_recovers_where_it_pays([ValueSource(typeof(Gate), nameof(Gate.Queued))] Primitive primitive)
    {
        Meter[] waits = SimulateCalibrated(() => Gate.Closed(primitive).WaitsOfOneThread([.. Enumerable.Repeat(20 * Budget, 60), .. Enumerable.Repeat(Budget / 2, 80)]));
        Assert.That(waits[10..60].Average(meter => meter.TimeSpun), Is.LessThan(Budget / 4));
        Assert.That(waits[10..60].Average(meter => meter.Yields), Is.LessThan(Tuning.Yields));
        Assert.That(waits[^10..].Select(meter => meter.Parks + meter.Yields), Is.All.Zero);
    }

    [Test]
    public void A_debugger_is_told_before_a_thread_sleeps([Values] Primitive primitive) =>
        Assert.That(Simulate(() => Gate.Closed(primitive).OpenAfter(Millisecond).Waiter.DebuggerNotices), Is.EqualTo(1));

    [Test]
    public void Threads_that_poll_for_each_others_work_are_left_to_run([Values] Timers timers) => Assert.That(
        Programs.PolledQueue(new Computer(2, timers), timed: false), Is.LessThan(Programs.PolledQueue(new Computer(2, timers), timed: true) * 1.25));

    [TestCase(true, ExpectedResult = true)]
    [TestCase(false, ExpectedResult = false)]
    public bool Only_threads_that_may_be_polling_yield_at_a_lock_and_about_once_in_a_spin_time(bool findNoWorkAlone)
    {
        const long Duration = 6 * Millisecond;
        int yields = Scenario.Run(new Computer(2, Timers.Linux).Machine, scenario =>
        {
            Waiting.WaitQueue queue = ((Waiting.IWaitable)scenario.Lock).Queue;
            long[] entered = new long[2];
            scenario.Repeat(2, index =>
            {
                scenario.WorkAbout(100);
                using (scenario.Lock.EnterScope())
                {
                    entered[index] = Now;
                    Work(findNoWorkAlone && queue.Restriction?.End > 0 && Now - entered[1 - index] > 10 * Microsecond ? 0 : 800);
                }
            });
            scenario.Measure(0, Duration);
            return scenario.Meters.Max(meter => meter.Yields);
        });

        Assert.That(yields, Is.AtMost(findNoWorkAlone ? Duration / Budget : 0));
        return yields > Duration / (10 * Budget);
    }

    [TestCase(Primitive.Semaphore, true, ExpectedResult = true)]
    [TestCase(Primitive.Semaphore, false, ExpectedResult = false)]
    [TestCase(Primitive.Event, true, ExpectedResult = false)]
    public bool The_spin_for_an_entry_is_cut_short_after_a_yield_that_let_another_thread_run(Primitive primitive, bool isCrowded)
    {
        Meter meter = SimulateCalibrated(new Computer(2, Timers.Linux).Machine, () =>
        {
            Gate gate = Gate.Closed(primitive);
            bool isOver = false;
            Meter measured = null!;
            StartMany(isCrowded ? 2 : 0, "other", _ =>
            {
                for (; !isOver; Platform.Scheduler.Yield())
                {
                    Work(2 * Budget);
                }
            });
            Start("waiter", () =>
            {
                Waiting.ThreadRecord.Current.Policy.Yield(Now);
                measured = MeterOf(() => Check(!gate.Pass(1)));
                isOver = true;
            });
            JoinAll();
            return measured;
        });
        return meter.TimeSpun < Budget / 2;
    }

    [TestCase(0.5, ExpectedResult = true)]
    [TestCase(0, ExpectedResult = false)]
    public bool A_polling_thread_seldom_gives_a_time_slice_to_another_process(double shareOfOthers) =>
        Scenario.Run(new Computer(2, Timers.Linux).Machine with { ShareOfOtherProcesses = shareOfOthers }, scenario =>
        {
            scenario.Repeat(2, _ => Work(Millisecond));
            double restPerYield = 0;
            scenario.Repeat(1, _ =>
            {
                ref Waiting.WaitPolicy policy = ref Waiting.ThreadRecord.Current.Policy;
                long start = Now, end = policy.YieldWhenPolling(start);
                restPerYield = end - start > Millisecond ? (double)(policy.NextWhenPolling - end) / (end - start) : restPerYield;
                Work(100 * Microsecond);
            });
            Work(60 * Millisecond);
            Check(restPerYield > 0, "a long yield");
            return restPerYield > 16;
        });

    [TestCase(true, ExpectedResult = true)]
    [TestCase(false, ExpectedResult = false)]
    public bool Beside_a_busy_process_a_writer_goes_on_yielding_because_in_the_queue_it_would_stop_the_readers(bool writes) =>
        Scenario.Run(new Computer(2, Timers.Linux).Machine with { ShareOfOtherProcesses = 0.5 }, scenario =>
        {
            var held = new NormalizedReaderWriterLockSlim();
            held.EnterWriteLock();
            scenario.Repeat(2, _ => Work(Millisecond));
            scenario.Repeat(1, _ => Check(!(writes ? held.TryEnterWriteLock(1) : held.TryEnterReadLock(1))));
            scenario.Measure(warmUp: 40 * Millisecond, duration: 20 * Millisecond);
            return scenario.Meters.Any(meter => meter.Yields != 0);
        });

    [TestCase(0.5, true)]
    [TestCase(0, false)]
    public void A_thread_stops_yielding_to_busy_threads_only_in_another_process(double shareOfOthers, bool stops)
    {
        int yields = Scenario.Run(new Computer(2, Timers.Linux).Machine with { ShareOfOtherProcesses = shareOfOthers }, scenario =>
        {
            var closed = new NormalizedSemaphoreSlim(0);
            scenario.Repeat(2, _ => Work(Millisecond));
            scenario.Repeat(1, _ => closed.Wait(1));
            scenario.Measure(warmUp: 40 * Millisecond, duration: 20 * Millisecond);
            return scenario.Meters.Sum(meter => meter.Yields);
        });
        Assert.That(yields == 0, Is.EqualTo(stops), $"{yields} yields");
    }
}
