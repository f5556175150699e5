namespace NormalizedSync.Scenarios;

/// <summary>A program as a scenario. Reading the clock changes how threads collide, so single operations are timed in slices of their own.</summary>
internal static class ProgramRuns
{
    public static Scenario Create(ProgramEntry entry, Lineup lineup, Settings settings)
    {
        Entrant<SmallProgram>[] builds = [.. lineup.Builds.Select(build => new Entrant<SmallProgram>(build.Name, build.Role, () => build.Create().Program(entry.Id)))];
        double duration = (settings.Quick ? 100 : 250) * settings.Length * Clock.Millisecond;
        string name = FormattableString.Invariant($"{entry.Threads} threads");
        Trial[] cases =
        [
            Trial.Of(name, builds, program => Throughput(program, entry.Threads, duration)) with { Threads = entry.Threads },
            Trial.Of(name, builds, program => Latency(program, entry.Threads, duration)) with { Threads = entry.Threads },
        ];
        return new Scenario(entry.Id, cases)
        {
            WarmUp = Trial.Of("warm-up", builds, program => Throughput(program, entry.Threads, Clock.Millisecond)),
            IsRehearsed = !settings.Quick,
            Rounds = settings.Quick ? 5 : 9,
        };
    }

    public static Sample Throughput(SmallProgram program, int threads, double duration)
    {
        var slice = new Slice();
        long operations = Run(program, threads, slice, duration, isTimed: false).Sum(worker => worker.Operations);
        return new Sample((Metric.Time, slice.Elapsed / operations), (Metric.Cpu, slice.Cpu / operations));
    }

    public static Sample Latency(SmallProgram program, int threads, double duration)
    {
        Histogram[] durations = [.. Run(program, threads, new Slice(), duration, isTimed: true).Select(worker => worker.Durations!)];
        return new Sample((Metric.Percentile999, Histogram.Percentile(durations, 99.9)), (Metric.LongestOperation, durations.Max(part => part.Longest)));
    }

    private static Worker[] Run(SmallProgram program, int threads, Slice slice, double duration, bool isTimed)
    {
        Worker[] workers = [.. Enumerable.Range(0, threads).Select(index => new Worker(index, slice, isTimed && program.IsMeasured(index) ? new Histogram() : null))];
        Worker[] measured = [.. workers.Where(worker => program.IsMeasured(worker.Index))];
        long[] tallies = new long[threads];
        slice.Run(threads, duration, index => tallies[index] = program.Run(workers[index]), () => measured.Any(worker => worker.Operations > 0));
        program.Check(tallies.Sum());
        Array.ForEach(measured, worker => worker.Finish());
        return measured;
    }
}
