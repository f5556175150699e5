namespace NormalizedSync.Simulation.FakeClock;

/// <summary>Neither the threads that spin nor those that are woken grow with the number of processors or waiters.</summary>
public class WakeUpTests : FakeClockFixture
{
    private const int MostSpinners = 8;

    [Test]
    public void Only_a_few_of_many_waiters_spin(
        [ValueSource(typeof(Gate), nameof(Gate.Queued))] Primitive primitive, [Values(64, 256)] int processors, [Values] bool calm)
    {
        long[] spun = SimulateCalibrated(new Machine { Processors = processors }, () =>
        {
            Gate gate = calm ? Gate.Calm(primitive) : Gate.Closed(primitive);
            SimulatedThread[] waiters = StartMany(processors - 1, "waiter", _ => gate.Pass());
            Work(Millisecond);
            long[] times = [.. waiters.Select(waiter => waiter.Meter.TimeSpun)];
            gate.Open();
            return times;
        });
        Assert.That(spun.Count(time => time > Budget * 3 / 4), Is.InRange(1, MostSpinners));
        Assert.That(spun.Max(), Is.LessThan(2 * Budget));
    }

    [Test]
    public void Spinning_and_wake_ups_per_acquisition_stay_bounded_on_many_processors(
        [ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive, [Values(4, 64, 256)] int processors)
    {
        Contention contention = Contend(primitive, SpinPolicy.Default, processors, inside: 1_000, outside: 1_000);
        TestContext.Out.WriteLine(contention);
        Assert.That(contention.MeanSpinners, Is.LessThan(MostSpinners));
        Assert.That(contention.WakeUpsPerAcquisition, Is.LessThan(0.5));
    }

    [Test]
    public void Threads_that_never_spin_form_no_convoy([ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive) =>
        Assert.That(Contend(primitive, SpinPolicy.NoSpin, threads: 16, inside: 50, outside: 0).WakeUpsPerAcquisition, Is.LessThan(0.1));

    [Test]
    public void A_release_wakes_as_many_threads_as_it_has_permits([Values(1, 3)] int permits, [Values(16, 255)] int waiters)
    {
        int wakeUps = Simulate(new Machine { Processors = waiters + 1 }, () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0);
            SimulatedThread[] threads = StartInTurn(waiters, () => semaphore.Wait());
            Work(10 * Millisecond);
            semaphore.Release(permits);
            Work(10 * Millisecond);
            int woken = threads.Sum(thread => thread.Meter.WakeUps);
            semaphore.Release(waiters - permits);
            return woken;
        });
        Assert.That(wakeUps, Is.EqualTo(permits));
    }

    [Test]
    public void Nobody_else_is_woken_while_a_woken_thread_has_yet_to_run([ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive)
    {
        int wakeUps = Simulate(() =>
        {
            Gate gate = Gate.Closed(primitive);
            SimulatedThread[] waiters = StartMany(16, "waiter", _ => gate.Pass());
            Array.ForEach(waiters, waiter => waiter.WakeLatency = Millisecond);
            Work(10 * Millisecond);
            for (int round = 0; round < 100; round++)
            {
                gate.Open();
                gate.Close();
            }

            gate.Open();
            return waiters.Sum(waiter => waiter.Meter.WakeUps);
        });
        Assert.That(wakeUps, Is.EqualTo(1));
    }

    [Test]
    public void PulseAll_wakes_each_waiter_once_and_only_when_it_can_have_the_lock([Values(48, 255)] int waiters)
    {
        (int whileHeld, Meter[] meters) = Simulate(new Machine { Processors = waiters + 1 }, () =>
        {
            var gate = new NormalizedLock();
            SimulatedThread[] threads = StartInTurn(waiters, () =>
            {
                using (gate.EnterScope())
                {
                    gate.Wait();
                    Work(20 * Microsecond);
                }
            });
            Work(20 * Millisecond);
            Meter[] fresh = [.. threads.Select(thread => thread.Meter = new Meter())];
            using (gate.EnterScope())
            {
                gate.PulseAll();
                Work(Millisecond);
                return (fresh.Sum(meter => meter.WakeUps), fresh);
            }
        });
        Assert.That(whileHeld, Is.Zero);
        Assert.That(meters.Select(meter => (meter.WakeUps, meter.Parks, meter.Pauses)), Is.All.EqualTo((1, 0, 0L)));
    }

    /// <summary>Measures after a start in which the threads arrive and queue.</summary>
    private static Contention Contend(Primitive primitive, SpinPolicy policy, int threads, long inside, long outside) =>
        SimulateCalibrated(new Machine { Processors = threads }, () =>
        {
            const long Duration = 3 * Millisecond;
            Gate gate = Gate.Closed(primitive, policy);
            gate.Open();
            int acquisitions = 0;
            bool stop = false;
            SimulatedThread[] workers = StartInTurn(threads, () =>
            {
                while (!stop)
                {
                    gate.Close();
                    acquisitions++;
                    Work(inside);
                    gate.Open();
                    Work(outside);
                }
            });
            Work(Millisecond);
            Meter[] meters = [.. workers.Select(worker => worker.Meter = new Meter())];
            acquisitions = 0;
            Work(Duration);
            stop = true;
            return new Contention(
                Math.Round((double)meters.Sum(meter => meter.TimeSpun) / Duration, 2),
                Math.Round((double)meters.Sum(meter => meter.WakeUps) / acquisitions, 3));
        });

    private sealed record Contention(double MeanSpinners, double WakeUpsPerAcquisition);
}
