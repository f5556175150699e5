namespace NormalizedSync.Scenarios;

/// <summary>Eight tasks share one permit or lock, and wait for it with a token that could be cancelled.</summary>
internal static class AsyncQueueing
{
    private const int Tasks = 8;

    public static Scenario Create(string id, IReadOnlyList<Entrant<AsyncGate>> gates, Settings settings) =>
        new(id, [Trial.Of("8 tasks", gates, gate => Run(gate, settings.Scale(400)))])
        {
            WarmUp = Trial.Of("warm-up", gates, gate => Run(gate, 50)),
            Slices = 7,
        };

    private static async Task RepeatAsync(AsyncGate gate, int countPerTask, AsyncSection section)
    {
        using var source = new CancellationTokenSource();
        await Task.WhenAll(Enumerable.Range(0, Tasks).Select(_ => Task.Run(() => gate.RunAsync(countPerTask, section, source.Token))));
        MeasurementException.ThrowIfDifferent((long)Tasks * countPerTask, section.Visits, "Two tasks were inside at once. Protected count");
    }

    private static Sample Run(AsyncGate gate, int countPerTask)
    {
        long count = (long)Tasks * countPerTask;
        double cpuBefore = CpuClock.Process;
        double time = Clock.Time(() => ThreadGroup.Await(RepeatAsync(gate, countPerTask, new AsyncSection())));
        (Metric, double)[] values = [(Metric.Time, time / count), (Metric.Cpu, (CpuClock.Process - cpuBefore) / count)];

        // Counting bytes stops every thread, so it has a run of its own. Its middle half leaves out what is allocated
        // only once: the tasks, the token's registrations, and whatever the lock keeps for reuse.
        var metered = new AsyncSection(meterFrom: count / 4, meterTo: count * 3 / 4);
        ThreadGroup.Await(RepeatAsync(gate, countPerTask, metered));
        return new Sample(metered.BytesPerVisit is { } bytes ? [.. values, (Metric.Allocated, bytes)] : values);
    }
}
