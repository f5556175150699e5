namespace NormalizedSync.Benchmarks;

/// <summary>
/// A watch on a process where nothing waits, but where a task has once waited in each of many semaphores.
/// The runtime has no watch, so the peer is the CPU time of one busy processor.
/// </summary>
internal static class IdleWatch
{
    public static Scenario Create(string id, Settings settings)
    {
        (int semaphores, int milliseconds) = (settings.Scale(100_000), settings.Scale(1000));
        return new Scenario(id, [new Trial(Invariant($"{semaphores} semaphores"),
        [
            new("Watched", Role.Ours, () => new Sample((Metric.Cpu, CpuOfWatch(semaphores, milliseconds)))),
            new("One processor", Role.Peer, () => new Sample((Metric.Cpu, milliseconds * Clock.Millisecond))),
        ])]);
    }

    private static double CpuOfWatch(int semaphores, int milliseconds)
    {
        NormalizedSemaphoreSlim[] idle = [.. Enumerable.Range(0, semaphores).Select(_ => new NormalizedSemaphoreSlim(0))];
        foreach (NormalizedSemaphoreSlim semaphore in idle)
        {
            Task wait = semaphore.WaitAsync();
            semaphore.Release();
            wait.Wait();
        }

        GC.Collect();
        GC.WaitForPendingFinalizers();
        using var watch = ContentionWatch.Start(TimeSpan.FromMilliseconds(100), _ => { });

        // Starting a watch may cost what keeping it on must not.
        Thread.Sleep(milliseconds / 2);
        double before = CpuClock.Process;
        Thread.Sleep(milliseconds);
        double cpu = CpuClock.Process - before;
        GC.KeepAlive(idle);
        return cpu;
    }
}
