namespace NormalizedSync.Simulation.FakeClock;

/// <summary>How long a waiter spins or sleeps, and how late that makes it.</summary>
[TestFixtureSource(typeof(Computer), nameof(Computer.All))]
public class SpinLengthTests(Computer computer) : FakeClockFixture
{
    /// <summary>Only the computer's clock and timers: the main thread takes part, and a wake-up is the usual few microseconds.</summary>
    private Machine Plain => computer.Machine with { TimeSlice = 0 };

    [Test]
    public void Two_threads_that_share_one_of_the_processors_hardly_spin()
    {
        int turns = 0;
        (Figures figures, int parks) = Scenario.Run(computer.Machine with { UsableProcessors = 1 }, scenario =>
        {
            scenario.Repeat(2, index =>
            {
                using (scenario.Lock.EnterScope())
                {
                    while (turns % 2 != index && !scenario.IsOver)
                    {
                        scenario.Lock.Wait();
                    }

                    turns++;
                    scenario.Use(Microsecond, wait: 0);
                    scenario.Lock.PulseAll();
                }
            });
            return (scenario.Measure(20 * Millisecond, 40 * Millisecond), scenario.Meters.Sum(meter => meter.Parks));
        });

        // One wait in 256 spins in full, and the others for a sixteenth of that.
        Assert.That(parks, Is.GreaterThan(1_000));
        Assert.That(figures.Spinning * 40 * Millisecond, Is.LessThan(parks * Budget / 10));
    }

    [Test]
    public void A_semaphores_waiter_learns_to_yield_through_holds_of_tens_of_microseconds()
    {
        Meter[] waits = SimulateCalibrated(Plain, () => Gate.Closed(Primitive.Semaphore).WaitsOfOneThread(Enumerable.Repeat(5 * Budget, 30)));
        Assert.That(waits.Select(meter => meter.TimeSpun), Is.All.LessThan(Budget + Microsecond));
        Assert.That(waits[^10..].Select(meter => meter.Parks), Is.All.Zero);
    }

    [Test]
    public void A_locks_spin_stretches_for_holds_of_tens_of_microseconds_only_under_Balanced([Values] bool balanced)
    {
        SpinPolicy Policy() => balanced ? SpinPolicy.Balanced : new SpinPolicy(SpinPolicy.Balanced.SpinTime, SpinPolicy.Balanced.SleepAfter);
        Meter[] waits = SimulateCalibrated(Plain, () => Gate.Closed(Primitive.Lock, Policy()).WaitsOfOneThread(Enumerable.Repeat(3 * Budget, 30)));
        Assert.That(waits[0].TimeSpun, Is.LessThan(Budget + Microsecond));
        Assert.That(waits[^10..].Select(meter => meter.Parks), Is.All.EqualTo(balanced ? 0 : 1));
    }

    [TestCase(false, ExpectedResult = true)]
    [TestCase(true, ExpectedResult = false)]
    public bool A_locks_spin_stretches_only_while_nobody_is_queued(bool anotherWaits) => SimulateCalibrated(Plain, () =>
    {
        var gate = new NormalizedLock();
        long longest = 0;
        gate.Enter();
        StartMany(anotherWaits ? 1 : 0, "queued", _ => gate.EnterScope().Dispose());
        Work(Millisecond);
        Start("measured", () => longest = Enumerable.Range(0, 10).Max(_ => MeterOf(() => Check(!gate.TryEnter(1))).TimeSpun));
        Work(200 * Millisecond);
        gate.Exit();
        JoinAll();
        Check(longest > 0);
        return longest > Budget + Microsecond;
    });

    [Test]
    public void The_spin_for_a_pulse_stretches_to_tens_of_microseconds_only_under_Balanced([Values] bool balanced)
    {
        Meter[] waits = SimulateCalibrated(Plain, () =>
        {
            var gate = new NormalizedLock(balanced ? SpinPolicy.Balanced : new SpinPolicy(SpinPolicy.Balanced.SpinTime, SpinPolicy.Balanced.SleepAfter));
            gate.Enter();
            return Enumerable.Range(0, 30).Select(_ => MeterOf(() =>
            {
                Start("pulser", () =>
                {
                    Work(3 * Budget);
                    using (gate.EnterScope())
                    {
                        gate.Pulse();
                    }
                });
                gate.Wait();
            })).ToArray();
        });
        Assert.That(waits[0].TimeSpun, Is.LessThan(Budget + Microsecond));
        Assert.That(waits[^10..].Select(meter => meter.Parks), Is.All.EqualTo(balanced ? 0 : 1));
    }

    [Test]
    public void A_writer_yields_before_it_queues_unless_it_upgrades([Values] bool upgrades)
    {
        Meter meter = SimulateCalibrated(Plain, () =>
        {
            var gate = new NormalizedReaderWriterLockSlim();
            gate.EnterReadLock();
            return MeterOfAnotherThread(() =>
            {
                Check(!upgrades || gate.TryEnterUpgradeableReadLock(0));
                Check(!gate.TryEnterWriteLock(1));
            });
        });
        Assert.That(meter.Yields, upgrades ? Is.Zero : Is.Positive);
    }

    [Test]
    public void A_lone_spinner_is_late_by_at_most_half_of_its_wait_plus_200_nanoseconds([ValueSource(typeof(Gate), nameof(Gate.Queued))] Primitive primitive)
    {
        for (long delay = 300; delay < 45 * Microsecond; delay += delay / 7)
        {
            long lateness = SimulateCalibrated(Plain, () => Gate.Closed(primitive, SpinPolicy.LowLatency).OpenAfter(delay).Lateness);
            Assert.That(lateness, Is.InRange(0, (delay / 2) + 200), $"after {delay} ns");
        }
    }

    [Test]
    public void A_polling_wait_sleeps_for_at_most_100_microseconds_in_its_first_3_milliseconds([Values(Primitive.SpinUntil, Primitive.SpinLock)] Primitive primitive)
    {
        const long FineSleep = 100 * Microsecond;
        for (long delay = Millisecond; delay < 3 * Millisecond; delay += 130 * Microsecond)
        {
            (Meter meter, long lateness) = SimulateCalibrated(Plain, () => Gate.Closed(primitive).OpenAfter(delay));
            Assert.That(meter.Sleeps, Is.Not.Empty.And.All.LessThanOrEqualTo(FineSleep));
            Assert.That(lateness, Is.InRange(0, FineSleep + computer.TimerDelay + Microsecond), $"after {delay} ns");
        }

        Assert.That(SimulateCalibrated(Plain, () => Gate.Closed(primitive).OpenAfter(5 * Millisecond).Waiter.Sleeps[^1]), Is.GreaterThan(FineSleep));
    }
}
