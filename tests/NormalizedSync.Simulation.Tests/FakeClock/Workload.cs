namespace NormalizedSync.Simulation.FakeClock;

/// <summary>Threads that all do the same: hold the lock, and then work outside it.</summary>
internal sealed record Workload(int Threads, long Inside, long Outside, long Duration = 12 * Millisecond)
{
    private static readonly Dictionary<(Workload, Computer, bool), Figures> s_results = [];

    /// <summary>One thread could keep the lock busy. It runs for long enough that each of 64 threads has a turn.</summary>
    public static Workload Saturated(int threads) => new(threads, Inside: 800, Outside: 100, Duration: 60 * Millisecond);

    /// <summary>The lock is held for a tenth of the time.</summary>
    public static Workload MostlyOutside(int threads) => new(threads, Inside: 400, Outside: threads * 8 * Microsecond);

    /// <summary>The lock is held for about half of the time.</summary>
    public static Workload Moderate(int threads) => new(threads, Inside: 2_000, Outside: threads * 4 * Microsecond);

    /// <summary>It takes five threads to keep the lock busy.</summary>
    public static Workload Crowded(int threads) => new(threads, Inside: 4_000, Outside: 16 * Microsecond);

    /// <summary>The time per entry if the lock and moving the data cost nothing.</summary>
    public double Floor(Computer computer) => Math.Max(Inside, (double)(Inside + Outside) / Math.Min(Threads, computer.Processors));

    /// <summary>Each result is simulated once, for all tests.</summary>
    public Figures On(Computer computer, bool timed = false)
    {
        if (!s_results.TryGetValue((this, computer, timed), out Figures? figures))
        {
            s_results[(this, computer, timed)] = figures = Scenario.Run(computer.Machine, Measure, timed);
        }

        return figures;
    }

    public void StartIn(Scenario scenario) => scenario.Repeat(Threads, _ =>
    {
        scenario.WorkAbout(Outside);
        scenario.Pass(Inside);
    });

    private Figures Measure(Scenario scenario)
    {
        StartIn(scenario);
        return scenario.Measure(warmUp: 5 * Millisecond, Duration);
    }
}
