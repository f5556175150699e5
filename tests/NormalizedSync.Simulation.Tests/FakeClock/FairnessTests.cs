namespace NormalizedSync.Simulation.FakeClock;

/// <summary>Running threads may barge, but a waiter that has been passed over for half a millisecond reserves the next release.</summary>
public class FairnessTests : FakeClockFixture
{
    private const long HandOffAfter = 500 * Microsecond;
    private const long StandingAfter = 50 * Millisecond;

    [Test]
    public void A_thread_that_retakes_at_once_is_stopped_within_half_a_millisecond(
        [ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive, [Values(50, 1_000, 30_000)] long hold) =>
        Assert.That(TimeUntilStopped(primitive, hold, wakeLatency: 5 * Microsecond), Is.LessThan((HandOffAfter * 5 / 4) + (2 * hold)));

    [Test]
    public void Holds_that_outlast_the_waiters_spin_are_stopped_after_five_more_or_fifty_milliseconds(
        [ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive, [Values(100_000, 300_000, 5_000_000, 30_000_000)] long hold) =>
        Assert.That(TimeUntilStopped(primitive, hold, wakeLatency: 5 * Microsecond), Is.LessThan(Math.Min(HandOffAfter + (5 * hold), StandingAfter + (2 * hold))));

    [Test]
    public void A_woken_waiter_stops_nobody_until_it_runs_and_then_is_next(
        [ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive, [Values(1_000, 100_000, 5_000_000)] long hold) =>
        Assert.That(TimeUntilStopped(primitive, hold, wakeLatency: 20 * Millisecond), Is.InRange(20 * Millisecond, (21 * Millisecond) + hold));

    [Test]
    public void A_waiter_that_pumps_is_not_starved([ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive) =>
        Assert.That(TimeUntilStopped(primitive, 100 * Microsecond, wakeLatency: 5 * Microsecond, pumps: true), Is.LessThan(2 * HandOffAfter));

    [Test]
    public void A_waiter_that_pumps_is_not_starved_by_threads_that_spin_for_each_other(
        [ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive, [Values(5, 100)] long wakeMicroseconds)
    {
        long wait = 0;
        SimulateCalibrated(new Machine { Processors = 4 }, () =>
        {
            Gate gate = Gate.Closed(primitive);
            StartPumping("pumping", () => wait = TimeOf(() => gate.Pass())).WakeLatency = wakeMicroseconds * Microsecond;
            Work(100 * Microsecond);
            long end = Now + (20 * Millisecond);
            StartMany(2, "spinner", _ =>
            {
                while (wait == 0 && Now < end)
                {
                    gate.Close();
                    Work(4 * Microsecond);
                    gate.Open();
                }
            });
            gate.Open();
            return gate;
        });
        Assert.That(wait, Is.InRange(1, 4 * HandOffAfter));
    }

    [Test]
    public void The_longest_wait_among_greedy_threads_is_one_hand_off_for_each(
        [ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive, [Values(4, 16)] int threads)
    {
        const long Hold = 100 * Microsecond;
        long longest = 0;
        Simulate(new Machine { Processors = threads }, () =>
        {
            Gate gate = Gate.Closed(primitive);
            gate.Open();
            long end = Now + (100 * Millisecond);
            return StartMany(threads, "greedy", _ =>
            {
                while (Now < end)
                {
                    long wait = TimeOf(gate.Close);
                    longest = Math.Max(longest, wait);
                    Work(Hold);
                    gate.Open();
                }
            });
        });
        Assert.That(longest, Is.InRange(Hold, threads * (HandOffAfter + (5 * Hold))));
    }

    [Test]
    public void Queued_waiters_are_served_in_order_of_arrival([ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive)
    {
        var order = new List<int>();
        Simulate(() =>
        {
            Gate gate = Gate.Closed(primitive);
            StartMany(12, "waiter", index =>
            {
                Work(index * 100 * Microsecond);
                gate.Close();
                order.Add(index);
                gate.Open();
            });
            Work(10 * Millisecond);
            gate.Open();
            return order;
        });
        Assert.That(order, Is.EqualTo(Enumerable.Range(0, 12)));
    }

    /// <summary>The time from the first release that passes over a parked waiter until the holder can no longer retake.</summary>
    private static long TimeUntilStopped(Primitive primitive, long hold, long wakeLatency, bool pumps = false) => SimulateCalibrated(() =>
    {
        Gate gate = Gate.Closed(primitive);
        SimulatedThread waiter = World.Current.Start("waiter", gate.Close, pumps);
        waiter.WakeLatency = wakeLatency;
        Work(Millisecond);
        long start = Now;
        gate.Open();
        while (Now - start < 100 * Millisecond && gate.TryEnter(0))
        {
            Work(hold);
            gate.Open();
        }

        return Now - start;
    });
}
