namespace NormalizedSync.Benchmarks;

/// <summary>
/// Jobs reach a pool of its usual size all at once, and each needs the one permit for a millisecond. Most block for it.
/// A few await it, and then need a thread of the pool that the others fill. A stall is rare, so a sample is the mean of several bursts.
/// </summary>
internal static class PoolBurst
{
    private const int MostJobs = 80;
    private const int JobsPerTask = 8;

    public static Scenario Create(string id, Lineup lineup, Settings settings) => new(id, [Of("async-semaphore", lineup, settings), Of("async-lock", lineup, settings)]);

    private static Trial Of(string use, Lineup lineup, Settings settings)
    {
        var shape = new Shape(use) { Inside = new Work((int)Clock.Millisecond) };
        int bursts = settings.Scale(4);
        int jobs = Math.Min(MostJobs, settings.Scale(4 * MostJobs));
        return Trial.Of(use, lineup.Builds, build =>
            new Sample((Metric.Time, Enumerable.Range(0, bursts).Average(_ => PoolSize.With(Environment.ProcessorCount, () => Burst(build.Start(shape), jobs))))));
    }

    private static double Burst(Use use, int jobs)
    {
        var endless = new Slice();
        long[] shared = new long[512];
        Caller[] callers = [.. Enumerable.Range(0, jobs).Select(index => new Caller(index, endless, shared))];
        double time = Clock.Time(() => ThreadGroup.Await(Task.WhenAll(callers.Select(caller =>
            Task.Run(() => caller.Index % JobsPerTask == 2 ? use.AttemptAsync(caller) : Task.FromResult(use.Attempt(caller)))))));
        use.Check(done: jobs, produced: 0);
        return time;
    }
}
