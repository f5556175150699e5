namespace NormalizedSync.Scenarios;

/// <summary>Eight tasks share one permit, and wait for it with a token that could be cancelled.</summary>
public static class AsyncQueueing
{
    public const int Tasks = 8;

    /// <summary>The measured work, for harnesses that do their own timing.</summary>
    public static async Task RepeatAsync(AsyncGate gate, int countPerTask)
    {
        using var source = new CancellationTokenSource();
        var section = new AsyncSection();
        await Task.WhenAll(Enumerable.Range(0, Tasks).Select(_ => Task.Run(() => gate.RunAsync(countPerTask, section, source.Token))));
        MeasurementException.ThrowIfDifferent((long)Tasks * countPerTask, section.Visits, "Two tasks were inside at once. Protected count");
    }

    internal static Scenario Create(string id, Lineup lineup, Settings settings) =>
        new(id, [Trial.Of("8 tasks", lineup.AsyncSemaphores, gate => Run(gate, settings.Scale(400)))])
        {
            WarmUp = Trial.Of("warm-up", lineup.AsyncSemaphores, gate => Run(gate, 50)),
            Slices = 7,
        };

    private static Sample Run(AsyncGate gate, int countPerTask)
    {
        double count = Tasks * countPerTask;
        long? bytesBefore = AllocatedBytes();
        double cpuBefore = CpuClock.Process;
        double time = Clock.Time(() =>
        {
            Task run = RepeatAsync(gate, countPerTask);
            ThreadGroup.Await(((IAsyncResult)run).AsyncWaitHandle);
            run.GetAwaiter().GetResult();
        });

        (Metric, double)[] values = [(Metric.Time, time / count), (Metric.Cpu, (CpuClock.Process - cpuBefore) / count)];
        return new Sample(AllocatedBytes() - bytesBefore is { } bytes ? [.. values, (Metric.Allocated, bytes / count)] : values);
    }

    private static long? AllocatedBytes() =>
#if NET
        GC.GetTotalAllocatedBytes(precise: true);
#else
        null;
#endif
}
