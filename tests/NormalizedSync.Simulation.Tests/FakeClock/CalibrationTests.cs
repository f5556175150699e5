namespace NormalizedSync.Simulation.FakeClock;

public class CalibrationTests : FakeClockFixture
{
    [Test]
    public void Calibration_finds_the_cost_in_under_a_millisecond([ValueSource(nameof(PauseCosts))] double pause, [Values(1, 100)] long tick)
    {
        double measured = 0;
        long elapsed = Simulate(new Machine { PauseCost = pause, ClockTick = tick }, () => TimeOf(() => measured = SpinCalibration.PauseNanoseconds));
        Assert.That(elapsed, Is.InRange(1, Millisecond));
        Assert.That(measured, Is.EqualTo(pause).Within(10).Percent);
    }

    [Test]
    public void Calibration_ends_on_a_clock_that_stands_still()
    {
        double measured = Simulate(new Machine { ClockTick = 1_000 * Millisecond }, () => SpinCalibration.PauseNanoseconds);
        Assert.That(measured, Is.Positive);
    }

    [Test]
    public void No_other_thread_waits_for_the_one_that_calibrates([Values] Primitive primitive, [ValueSource(nameof(PauseCosts))] double pause)
    {
        long lateness = Simulate(new Machine { PauseCost = pause }, () =>
        {
            Gate first = Gate.Closed(primitive), second = Gate.Closed(primitive);
            long passed = 0;
            Start("calibrator", () => first.Pass());
            Work(500);
            Start("bystander", () => passed = second.Pass() ? Now : 0);
            Work(500);
            long opened = Now;
            second.Open();
            first.Open();
            JoinAll();
            return passed - opened;
        });
        Assert.That(lateness, Is.InRange(0, 2 * Microsecond));
    }

    [Test]
    public void Only_the_first_wait_calibrates([Values] Primitive primitive)
    {
        (long first, long second) = Simulate(() =>
            (Gate.Closed(primitive).OpenAfter(Millisecond).Waiter.TimeSpun, Gate.Closed(primitive).OpenAfter(Millisecond).Waiter.TimeSpun));
        Assert.That(second, Is.LessThan(first).And.EqualTo(Budget).Within(25).Percent);
    }

    [Test]
    public void An_uncontended_call_neither_pauses_nor_reads_the_clock([Values] Primitive primitive, [Values(0, 5, Timeout.Infinite)] int timeout)
    {
        Meter meter = Simulate(() => MeterOf(() =>
        {
            Gate gate = Gate.Closed(primitive);
            gate.Open();
            Check(gate.Pass(timeout));
        }));
        Assert.That((meter.Pauses, meter.ClockReads), Is.EqualTo((0L, 0)));
    }
}
