namespace NormalizedSync.Simulation.FakeClock;

/// <summary>How long a waiter spins or sleeps, and how late that makes it.</summary>
[TestFixtureSource(typeof(Computer), nameof(Computer.All))]
public class SpinLengthTests(Computer computer) : FakeClockFixture
{
    /// <summary>Only the computer's clock and timers: the main thread takes part, and a wake-up is the usual few microseconds.</summary>
    private Machine Plain => computer.Machine with { TimeSlice = 0 };

    [Test]
    public void Two_threads_that_share_one_of_the_processors_stop_spinning()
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

        // One wait in 256 spins in full, and one more may fall into the measurement.
        Assert.That(parks, Is.GreaterThan(1_000));
        Assert.That(figures.Spinning * 40 * Millisecond, Is.LessThan(((parks / 256) + 2) * 4 * Budget));
    }

    [Test]
    public void The_spin_stretches_for_holds_of_tens_of_microseconds_under_Balanced([ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive)
    {
        Meter[] waits = Waits(primitive, SpinPolicy.Balanced, hold: 3 * Budget);
        Assert.That(waits[0].TimeSpun, Is.LessThan(Budget + Microsecond));
        Assert.That(waits[^10..].Select(meter => meter.Parks), Is.All.Zero);
    }

    [Test]
    public void The_spin_stretches_under_no_other_policy([ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive, [Values] bool lowLatency)
    {
        SpinPolicy policy = lowLatency ? SpinPolicy.LowLatency : new SpinPolicy(SpinPolicy.Balanced.SpinTime, SpinPolicy.Balanced.SleepAfter);
        Meter[] waits = Waits(primitive, policy, hold: 3 * policy.SpinNanoseconds);
        Assert.That(waits.Select(meter => meter.TimeSpun), Is.All.LessThan(policy.SpinNanoseconds + Microsecond));
    }

    [Test]
    public void A_lone_spinner_is_late_by_at_most_a_sixteenth_of_its_wait_plus_200_nanoseconds([ValueSource(typeof(Gate), nameof(Gate.Queued))] Primitive primitive)
    {
        for (long delay = 300; delay < 45 * Microsecond; delay += delay / 7)
        {
            long lateness = SimulateCalibrated(Plain, () => Gate.Closed(primitive, SpinPolicy.LowLatency).OpenAfter(delay).Lateness);
            Assert.That(lateness, Is.InRange(0, (delay / 16) + 200), $"after {delay} ns");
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

    private Meter[] Waits(Primitive primitive, SpinPolicy policy, long hold) => SimulateCalibrated(Plain, () =>
    {
        Gate gate = Gate.Closed(primitive, policy);
        return Enumerable.Range(0, 30).Select(_ =>
        {
            Meter meter = gate.OpenAfter(hold).Waiter;
            gate.Close();
            return meter;
        }).ToArray();
    });
}
