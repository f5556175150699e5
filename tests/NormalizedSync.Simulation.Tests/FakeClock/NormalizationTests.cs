namespace NormalizedSync.Simulation.FakeClock;

/// <summary>The promise in the name: a spin lasts a time, whatever a pause costs and however many processors there are.</summary>
public class NormalizationTests : FakeClockFixture
{
    private static readonly int[] s_processorCounts = [2, 8, 64, 256];

    /// <summary>The clock of Linux, the 100 ns tick of Windows, and a virtual machine's slow clock.</summary>
    private static readonly (long Tick, long ReadCost)[] s_clocks = [(1, 25), (100, 25), (1, 100)];

    [Test]
    public void The_time_spun_is_within_a_quarter_of_the_budget([Values] Primitive primitive, [ValueSource(nameof(PauseCosts))] double pause)
    {
        foreach (Machine machine in Machines(pause).SelectMany(machine => s_processorCounts.Select(count => machine with { Processors = count })))
        {
            foreach (Change change in Changes())
            {
                Assert.That(Wait(machine, primitive, change, 4 * Budget).Waiter.TimeSpun, Is.EqualTo(Budget).Within(25).Percent, Describe(machine, change));
            }
        }
    }

    [Test]
    public void After_spins_that_won_the_time_spun_stays_within_a_quarter_of_the_budget(
        [ValueSource(typeof(Gate), nameof(Gate.Queued))] Primitive primitive, [ValueSource(nameof(PauseCosts))] double pause)
    {
        foreach (double later in PauseCosts)
        {
            long spun = SimulateCalibrated(new Machine { PauseCost = pause }, () =>
            {
                Gate gate = Gate.Calm(primitive);
                ChangePauseCost(later);
                return gate.OpenAfter(4 * Budget).Waiter.TimeSpun;
            });
            Assert.That(spun, Is.EqualTo(Budget).Within(25).Percent, $"changed to {later} ns");
        }
    }

    [Test]
    public void A_spinner_sees_a_release_within_2_microseconds([Values] Primitive primitive, [ValueSource(nameof(PauseCosts))] double pause)
    {
        int run = 0;
        foreach (Machine clock in Machines(pause))
        {
            foreach (Change change in Changes())
            {
                // The step divides no gap, so the releases fall all over the gaps.
                for (long release = 50; release < Budget * 3 / 4; release += 311)
                {
                    Machine machine = clock with { Processors = s_processorCounts[run++ % s_processorCounts.Length] };
                    Assert.That(
                        Wait(machine, primitive, change, release).Lateness,
                        Is.InRange(0, 2 * Microsecond),
                        $"{Describe(machine, change)}, released after {release} ns");
                }
            }
        }
    }

    [Test]
    public void A_policy_of_ones_own_sets_the_time_spun(
        [Values(Primitive.Lock, Primitive.Semaphore, Primitive.Event, Primitive.SpinUntil)] Primitive primitive, [Values(3, 200)] int microseconds)
    {
        var policy = new SpinPolicy(TimeSpan.FromMicroseconds(microseconds), TimeSpan.FromMilliseconds(1));
        long spun = SimulateCalibrated(() => Gate.Closed(primitive, policy).OpenAfter(Millisecond).Waiter.TimeSpun);
        Assert.That(spun, Is.EqualTo(microseconds * Microsecond).Within(25).Percent);
    }

    [Test]
    public void An_events_spin_count_is_in_units_of_37_nanoseconds([Values(100, 2047)] int count, [ValueSource(nameof(PauseCosts))] double pause)
    {
        Meter meter = SimulateCalibrated(new Machine { PauseCost = pause }, () => MeterOf(() => new NormalizedManualResetEventSlim(false, count).Wait(1)));
        Assert.That(meter.TimeSpun, Is.EqualTo(count * 37).Within(25).Percent);
    }

    [Test]
    public void SpinFor_lasts_its_duration([ValueSource(nameof(PauseCosts))] double pause, [Values(1, 64)] int processors)
    {
        long elapsed = SimulateCalibrated(new Machine { Processors = processors }, () =>
        {
            ChangePauseCost(pause);
            return TimeOf(() => NormalizedSpinWait.SpinFor(TimeSpan.FromMicroseconds(20)));
        });
        Assert.That(elapsed, Is.InRange(20 * Microsecond, 21 * Microsecond));
    }

    [Test]
    public void The_spinning_calls_of_SpinOnce_take_the_same_time_at_every_pause_cost()
    {
        long[] times = [.. PauseCosts.Select(pause => SimulateCalibrated(new Machine { PauseCost = pause }, () => TimeOf(() =>
        {
            var spinner = default(NormalizedSpinWait);
            while (!spinner.NextSpinWillYield)
            {
                spinner.SpinOnce();
            }
        })))];
        Assert.That(times, Is.All.EqualTo(times.Average()).Within(25).Percent.And.All.InRange(Budget / 4, 2 * Budget));
    }

    private static IEnumerable<Machine> Machines(double pause) =>
        s_clocks.Select(clock => new Machine { PauseCost = pause, ClockTick = clock.Tick, ClockReadCost = clock.ReadCost });

    /// <summary>To each cost, which for one of them is no change: before the wait, and in the middle of its spin.</summary>
    private static IEnumerable<Change> Changes() => PauseCosts.SelectMany(cost => new Change[] { new(cost, 0), new(cost, Budget / 3) });

    private static (Meter Waiter, long Lateness) Wait(Machine machine, Primitive primitive, Change change, long release) => SimulateCalibrated(machine, () =>
    {
        Gate gate = Gate.Closed(primitive);
        ChangePauseCost(change.Cost, change.After);
        return gate.OpenAfter(release);
    });

    private static string Describe(Machine machine, Change change) =>
        $"{machine.Processors} processors, a {machine.ClockReadCost} ns clock with a {machine.ClockTick} ns tick, {change.Cost} ns pauses from {change.After} ns on";

    private sealed record Change(double Cost, long After);
}
