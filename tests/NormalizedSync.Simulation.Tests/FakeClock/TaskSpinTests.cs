using NormalizedSync.Platform;

namespace NormalizedSync.Simulation.FakeClock;

/// <summary>What a task spends on a semaphore that is taken, before it queues.</summary>
public class TaskSpinTests : FakeClockFixture
{
    [Test]
    public void A_task_outlasts_a_short_hold_without_queueing() => SimulateCalibrated(() =>
    {
        NormalizedSemaphoreSlim semaphore = Held();
        Start("holder", () =>
        {
            Work(Microsecond);
            semaphore.Release();
        });
        Check(semaphore.WaitAsync().IsCompleted, "an entry within the call");
        return 0;
    });

    [Test]
    public void A_thread_whose_tasks_meet_long_holds_learns_not_to_spin([ValueSource(nameof(PauseCosts))] double pauseCost)
    {
        long[] spun = SimulateCalibrated(new Machine { PauseCost = pauseCost }, () => Enumerable.Range(0, 1_000).Select(_ => SpinOf(Held())).ToArray());
        Assert.That(spun[0], Is.InRange(Tuning.TaskSpinTime / 2, Tuning.TaskSpinTime + Microsecond));
        Assert.That(spun.Count(time => time != 0), Is.InRange(5, 20));
    }

    [Test]
    public void A_task_does_not_spin_behind_another() => Assert.That(
        SimulateCalibrated(() =>
        {
            NormalizedSemaphoreSlim semaphore = Held();
            MeterOfAnotherThread(() => semaphore.WaitAsync());
            return SpinOf(semaphore);
        }),
        Is.Zero);

    [Test]
    public void A_task_does_not_spin_for_a_signal_without_a_timeout_to_spend_or_where_threads_would_not()
    {
        Assert.That(SimulateCalibrated(() => SpinOf(new(0))), Is.Zero);
        Assert.That(SimulateCalibrated(() => SpinOf(Held(), timeout: 0)), Is.Zero);
        Assert.That(SimulateCalibrated(() => SpinOf(Held(SpinPolicy.NoSpin))), Is.Zero);
        Assert.That(SimulateCalibrated(new Machine { Processors = 1 }, () => SpinOf(Held())), Is.Zero);
    }

    private static NormalizedSemaphoreSlim Held(SpinPolicy? policy = null)
    {
        var semaphore = new NormalizedSemaphoreSlim(1, 1, policy ?? SpinPolicy.Default);
        semaphore.Wait();
        return semaphore;
    }

    private static long SpinOf(NormalizedSemaphoreSlim semaphore, int timeout = Timeout.Infinite) => MeterOf(() => semaphore.WaitAsync(timeout)).TimeSpun;
}
