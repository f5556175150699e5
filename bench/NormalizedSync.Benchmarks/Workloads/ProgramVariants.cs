namespace NormalizedSync.Benchmarks;

/// <summary>The programs under other conditions, each as one case of a scenario.</summary>
internal static class ProgramVariants
{
    // Those that do most of their work under one lock.
    private static readonly (string Id, int Threads)[] Saturating =
        [("program-cache", 2), ("program-cache", 8), ("program-counters", 2), ("program-logger", 4), ("program-long-holds", 4)];

    /// <summary>The peer is our own build on one thread, which never waits and keeps the data in its cache.</summary>
    public static Scenario OverOneThread(string id, Lineup lineup, Settings settings)
    {
        Entrant<Build> ours = lineup.Builds.Single(build => build.Role == Role.Ours);
        return Create(id, settings, duration => [.. Saturating.Select(program => new Trial(
            Invariant($"{program.Id}, {program.Threads} threads"),
            [Run(ours, program.Id, program.Threads, duration), Run(ours with { Name = "One thread", Role = Role.Peer }, program.Id, threads: 1, duration)]))]);
    }

    public static Scenario OnRuntimeMonitor(string id, Lineup lineup, Settings settings)
    {
        return Create(id, settings, Cases) with { Switch = "NORMALIZEDSYNC_USE_RUNTIME_MONITOR" };

        Trial[] Cases(double duration) => [.. Catalog.Programs.Select(entry => new Trial(entry.Id, [.. lineup.Builds.Select(build => Run(build, entry.Id, entry.Program!.Threads, duration))]))];
    }

    private static Scenario Create(string id, Settings settings, Func<double, Trial[]> cases) => new(id, cases(250 * settings.Length * Clock.Millisecond))
    {
        WarmUp = new Trial("warm-up", [.. cases(Clock.Millisecond).SelectMany(trial => trial.Contenders)]),
        Rounds = settings.Quick ? 5 : 9,
    };

    private static Contender Run(Entrant<Build> build, string program, int threads, double duration) =>
        Trial.Of(program, [new Entrant<SmallProgram>(build.Name, build.Role, () => build.Create().Program(program))], subject => ProgramRuns.Throughput(subject, threads, duration))
            .Contenders.Single();
}
