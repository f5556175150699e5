namespace NormalizedSync.Simulation.FakeClock;

public class TimeoutTests : FakeClockFixture
{
    [Test]
    public void A_timeout_is_never_early_and_late_only_by_the_timer([Values] Primitive primitive, [Values(1, 3, 200)] int timeout, [Values] bool native)
    {
        long elapsed = 0;
        SimulateCalibrated(new Machine { HasAddressWait = native, HasPreciseTimer = native }, () =>
        {
            Gate gate = Gate.Closed(primitive);
            return MeterOfAnotherThread(() => elapsed = TimeOf(() => Check(!gate.Pass(timeout))));
        });
        Assert.That(elapsed - (timeout * Millisecond), Is.InRange(0, Millisecond + (2 * TimedWorld.TimerSlack)));
    }

    /// <summary>The timeout is shorter than the time after which the waiter could no longer be passed over.</summary>
    [Test]
    public void A_wait_that_is_woken_again_and_again_without_winning_ends_on_time([ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive)
    {
        long elapsed = 0;
        Meter meter = Simulate(() =>
        {
            Gate gate = Gate.Closed(primitive);
            SimulatedThread waiter = Start("waiter", () => elapsed = TimeOf(() => Check(!gate.Pass(25))));
            while (waiter.Activity != Activity.Done)
            {
                Work(7 * Millisecond);
                gate.Open();
                gate.Close();
            }

            return waiter.Meter;
        });
        Assert.That(meter.WakeUps, Is.EqualTo(3));
        Assert.That(elapsed, Is.InRange(25 * Millisecond, 27 * Millisecond));
    }

    [Test]
    public void Spurious_wakes_do_not_restart_a_timeout([ValueSource(typeof(Gate), nameof(Gate.Queued))] Primitive primitive)
    {
        long elapsed = 0;
        Meter meter = Simulate(() =>
        {
            Gate gate = Gate.Closed(primitive);
            SimulatedThread waiter = Start("waiter", () => elapsed = TimeOf(() => Check(!gate.Pass(200))));
            while (waiter.Activity != Activity.Done)
            {
                Work(3 * Millisecond);
                if (waiter.Activity is Activity.NativeWait or Activity.ManagedWait)
                {
                    World.Current.Wake(waiter);
                }
            }

            return waiter.Meter;
        });
        Assert.That(meter.WakeUps, Is.GreaterThan(60));
        Assert.That(elapsed, Is.InRange(200 * Millisecond, 202 * Millisecond));
    }

    [Test]
    public void An_interrupt_ends_a_wait_within_a_few_milliseconds([Values] Primitive primitive, [Values(5, 500, 20_000)] long afterMicroseconds)
    {
        long latency = Simulate(() =>
        {
            Gate gate = Gate.Closed(primitive);
            SimulatedThread waiter = Start("waiter", () => Assert.Throws<ThreadInterruptedException>(() => gate.Pass()));
            Work(afterMicroseconds * Microsecond);
            return TimeOf(() =>
            {
                waiter.Interrupt();
                JoinAll();
            });
        });
        Assert.That(latency, Is.LessThan(6 * Millisecond));
    }

    [Test]
    public void Cancelling_a_task_takes_the_same_steps_however_many_are_queued()
    {
        Assert.That(StepsToCancelTheMiddleOf(10_000), Is.EqualTo(StepsToCancelTheMiddleOf(10)).And.Positive);

        static int StepsToCancelTheMiddleOf(int count) => Simulate(() =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0);
            using var source = new CancellationTokenSource();
            Task[] tasks = [.. Enumerable.Range(0, count).Select(index => semaphore.WaitAsync(index == count / 2 ? source.Token : default))];
            int steps = MeterOf(() => Cancel(source)).Steps;
            Check(tasks[count / 2].IsCanceled);
            return steps;
        });
    }

    [Test]
    public void Timing_out_takes_the_same_steps_however_many_are_queued([ValueSource(typeof(Gate), nameof(Gate.Queued))] Primitive primitive)
    {
        Assert.That(StepsToTimeOutBehind(200), Is.EqualTo(StepsToTimeOutBehind(10)).And.Positive);

        int StepsToTimeOutBehind(int count) => Simulate(() =>
        {
            Gate gate = Gate.Closed(primitive, SpinPolicy.NoSpin);
            StartInTurn(count, () => gate.Pass());
            Work(20 * Millisecond);
            SimulatedThread late = Start("late", () => Check(!gate.Pass(1)));
            Work(20 * Millisecond);
            gate.Open();
            return late.Meter.Steps;
        });
    }
}
