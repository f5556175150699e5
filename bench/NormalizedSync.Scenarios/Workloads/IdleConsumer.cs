namespace NormalizedSync.Scenarios;

/// <summary>A thread waits on a semaphore that gets a permit once a millisecond. The CPU time is that thread's.</summary>
internal static class IdleConsumer
{
    public static Scenario Create(string id, Lineup lineup, Settings settings) =>
        new(id, [Trial.Of("1 item a ms", lineup.Semaphores, semaphore => Run(semaphore, settings.Scale(80), Clock.Millisecond))])
        {
            WarmUp = Trial.Of("warm-up", lineup.Semaphores, semaphore => Run(semaphore, 4, Clock.Millisecond / 4)),
        };

    private static Sample Run(SemaphoreGate semaphore, int items, double interval)
    {
        double[] released = new double[items];
        double[] received = new double[items];
        double cpu = 0;
        semaphore.Wait();
        ThreadGroup.Run(Produce, () => cpu = CpuClock.Time(Consume));

        double[] lateness = [.. received.Zip(released, (end, start) => end - start)];
        MeasurementException.ThrowIfDifferent(0, lateness.Count(late => late < 0), "Items received before their release");
        return new Sample((Metric.Cpu, cpu / items), (Metric.Lateness, lateness.Median()));

        // The producer watches the clock because Sleep(1) takes up to 15.6 ms on Windows.
        void Produce()
        {
            for (int i = 0; i < items; i++)
            {
                Clock.Burn(interval);
                released[i] = Clock.Now;
                semaphore.Release();
            }
        }

        void Consume()
        {
            for (int i = 0; i < items; i++)
            {
                semaphore.Wait();
                received[i] = Clock.Now;
            }
        }
    }
}
