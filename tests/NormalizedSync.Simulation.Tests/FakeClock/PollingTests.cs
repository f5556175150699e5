using System.Runtime.CompilerServices;

namespace NormalizedSync.Simulation.FakeClock;

/// <summary>The waits that nobody ends: <c>SpinUntil</c>, <c>SpinOnce</c>, the spin lock and <c>Poll</c>.</summary>
public class PollingTests : FakeClockFixture
{
    private const long Overhead = 3 * Microsecond;

    [Test]
    public void A_polling_wait_is_late_by_at_most_an_eighth_plus_the_timers_slack(
        [Values(Primitive.SpinUntil, Primitive.SpinLock)] Primitive primitive, [Values] bool windows)
    {
        long slack = windows ? TimedWorld.WindowsTimerStep : TimedWorld.TimerSlack;
        long longestSleep = windows ? TimedWorld.WindowsTick : Millisecond;
        for (long delay = 15 * Microsecond; delay < 400 * Millisecond; delay += delay / 7)
        {
            long lateness = SimulateCalibrated(new Machine { IsWindows = windows }, () => Gate.Closed(primitive).OpenAfter(delay).Lateness);

            // A sleep that is asked to last 15 ms on Windows lasts until the tick.
            long allowed = windows && delay / 8 >= 15 * Millisecond ? longestSleep + Millisecond : Math.Min(delay / 8, longestSleep);
            Assert.That(lateness, Is.InRange(0, allowed + slack + Overhead), $"after {delay} ns");
        }
    }

    [TestCase(false, true, 1_000)]
    [TestCase(false, false, 1_000)]
    [TestCase(true, true, 64)]
    [TestCase(true, false, 64)]
    public void A_long_wait_sleeps_as_long_as_the_platforms_shortest_sleep(bool windows, bool preciseTimer, int sleepsPerSecond)
    {
        Meter meter = Simulate(new Machine { IsWindows = windows, HasPreciseTimer = preciseTimer }, () =>
            Gate.Closed(Primitive.SpinUntil).OpenAfter(2_000 * Millisecond).Waiter);
        Assert.That(meter.Sleeps.Max(), Is.LessThanOrEqualTo((windows ? 15 : 1) * Millisecond));
        Assert.That(meter.Sleeps, Has.Count.EqualTo(2 * sleepsPerSecond).Within(35).Percent);
    }

    [Test]
    public void SpinUntil_never_sleeps_under_LowLatency()
    {
        (Meter meter, long lateness) = Simulate(() => Gate.Closed(Primitive.SpinUntil, SpinPolicy.LowLatency).OpenAfter(20 * Millisecond));
        Assert.That(meter.Sleeps, Is.Empty);
        Assert.That(lateness, Is.LessThan(2 * Microsecond));
    }

    [TestCase(false, 20, true)]
    [TestCase(false, -1, false)]
    [TestCase(true, 20, false)]
    public void SpinOnce_sleeps_unless_the_policy_or_the_threshold_forbids_it(bool lowLatency, int threshold, bool sleeps)
    {
        Meter meter = Simulate(() => MeterOf(() =>
        {
            var spinner = new NormalizedSpinWait(lowLatency ? SpinPolicy.LowLatency : SpinPolicy.Balanced);
            for (long end = Now + (20 * Millisecond); Now < end;)
            {
                spinner.SpinOnce(threshold);
            }
        }));
        Assert.That(meter.Sleeps, sleeps ? Is.Not.Empty : Is.Empty);
    }

    [Test]
    public void The_count_of_SpinOnce_stops_at_the_largest_int()
    {
        int count = Simulate(() =>
        {
            var spinner = default(NormalizedSpinWait);
            spinner.SpinOnce();
            SetCount(ref spinner, int.MaxValue - 1);
            spinner.SpinOnce();
            spinner.SpinOnce();
            return spinner.Count;
        });
        Assert.That(count, Is.EqualTo(int.MaxValue));

        [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "set_Count")]
        static extern void SetCount(ref NormalizedSpinWait spinner, int count);
    }

    [Test]
    public void Poll_never_spins_and_its_interval_grows_from_1_to_50_milliseconds()
    {
        Meter meter = Simulate(() => MeterOf(() =>
        {
            long end = Now + (2_000 * Millisecond);
            Poll.Until(() => Now >= end);
        }));
        Assert.That((meter.Pauses, meter.Yields), Is.EqualTo((0L, 0)));
        Assert.That(meter.Sleeps, Is.Ordered);
        Assert.That((meter.Sleeps[0], meter.Sleeps[^1]), Is.EqualTo((Millisecond, 50 * Millisecond)));
    }
}
