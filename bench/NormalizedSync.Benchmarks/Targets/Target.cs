namespace NormalizedSync.Benchmarks;

/// <summary>A ratio that the library must reach on .NET 10, and the one that it aims for.</summary>
internal sealed record Target(string Title, double Must, double Aim, Metric Metric, params string[] Scenarios)
{
    private static readonly string[] Programs = [.. Catalog.Programs.Select(entry => entry.Id)];

    public static IReadOnlyList<Target> OfPrograms { get; } =
    [
        new("Time, mean", 0.85, 0.65, Metric.Time, Programs) { IsMean = true },
        new("CPU, mean", 0.85, 0.50, Metric.Cpu, Programs) { IsMean = true },
        new("Time, worst", 1.10, 1.00, Metric.Time, Programs),
        new("Longest operation, mean", 0.80, 0.30, Metric.LongestOperation, Programs) { IsMean = true },
        new("Longest operation, worst", 2.0, 1.0, Metric.LongestOperation, Programs),
        new("Busy: time, mean", 0.92, 0.80, Metric.Time, Programs) { IsMean = true, IsBusy = true },
        new("Busy: time, worst", 1.25, 1.00, Metric.Time, Programs) { IsBusy = true },
    ];

    public static IReadOnlyList<Target> OfSinglePaths { get; } =
    [
        new("Saturated lock over one thread alone, mean", 1.30, 1.05, Metric.Time, "saturated") { IsMean = true },
        new("Job store behind an async semaphore", 1.00, 0.80, Metric.Time, "job-store"),
        new("Programs on the runtime's monitor, mean", 1.04, 1.00, Metric.Time, "runtime-monitor") { IsMean = true },
        new("Programs on the runtime's monitor, worst", 1.15, 1.05, Metric.Time, "runtime-monitor"),
        .. KnownCliffs.All.Select(cliff => new Target("Cliff: " + cliff.Id, 1.25, 1.00, cliff.Metric, KnownCliffs.Prefix + cliff.Id)),
        new("Cliff: a burst of pool jobs", 1.25, 1.00, Metric.Time, "cliff-pool-burst"),
        new("Cliff: many readers are let in", 1.25, 1.00, Metric.Time, "cliff-many-readers"),
        new("Cliff: a wait loop is recompiled", 1.25, 1.00, Metric.LongestOperation, "cliff-recompiled-loop"),
        new("Cliff: a watch on idle locks, share of a processor", 0.05, 0.01, Metric.Cpu, "cliff-idle-watch"),
        new("Low-priority waiters, lock", 2.0, 1.0, Metric.Time, "low-priority"),
        new("Low-priority waiters, semaphore", 2.0, 1.0, Metric.Time, "low-priority-semaphore"),
        new("Pumping threads", 2.0, 1.0, Metric.Time, "pumping"),
        new("Uncontended lock", 0.97, 0.80, Metric.Time, "lock"),
        new("Uncontended semaphore", 0.40, 0.25, Metric.Time, "semaphore"),
        new("Uncontended async lock", 0.75, 0.40, Metric.Time, "async-lock"),
        new("Ordinary object, routed lock", 1.08, 1.00, Metric.Time, "ordinary-object"),
        new("Lock grid, mean", 0.90, 0.65, Metric.Time, "lock-grid") { IsMean = true },
        new("Semaphore grid, mean", 0.75, 0.50, Metric.Time, "semaphore-grid") { IsMean = true },
        new("Grids, worst cell", 1.25, 1.00, Metric.Time, "lock-grid", "semaphore-grid"),
        new("Longest wait for the lock", 0.05, 0.01, Metric.LongestWait, "lock-fairness"),
        new("Idle consumer, CPU", 0.60, 0.15, Metric.Cpu, "idle-consumer"),
        new("WaitAsync, time", 0.95, 0.50, Metric.Time, "wait-async"),
        new("WaitAsync, bytes", 0.40, 0.25, Metric.Allocated, "wait-async"),
        new("Contended async lock, time", 0.85, 0.40, Metric.Time, "async-lock-calls"),
        new("Contended async lock, bytes over a pooled ValueTask's", 1.00, 1.00, Metric.Allocated, "async-lock-calls") { Peer = "DotNext" },
        new("SpinUntil lateness under 1 ms", 0.15, 0.05, Metric.Lateness, "spin-until-mixed-lateness") { Covers = name => name != ConditionWaiting.LongestCase },
        new("SpinUntil lateness at 2 ms", 0.50, 0.15, Metric.Lateness, "spin-until-mixed-lateness") { Covers = name => name == ConditionWaiting.LongestCase },
        new("SpinUntil CPU at 30 ms", 2.0, 1.0, Metric.Cpu, "spin-until-mixed-cpu") { Covers = name => name == ConditionWaiting.LongestCpuCase },
        new("Reader-writer lock, one thread reads", 0.85, 0.65, Metric.Time, "reader-writer"),
        OfSharedTable(SharedTable.NoWrites, 0.60, 0.20),
        OfSharedTable(SharedTable.RareWrites, 0.85, 0.25),
        OfSharedTable(SharedTable.FrequentWrites, 0.90, 0.50),
        OfSharedTable(SharedTable.OnlyWrites, 1.00, 0.70),
    ];

    /// <summary>Whether several cases count by their geometric mean. Otherwise the worst one counts.</summary>
    public bool IsMean { get; init; }

    /// <summary>The contender to compare with, in place of the best of the runtime's types.</summary>
    private string? Peer { get; init; }

    private bool IsBusy { get; init; }

    private Func<string, bool> Covers { get; init; } = _ => true;

    public static bool Concerns(string scenario) => OfPrograms.Concat(OfSinglePaths).Any(target => target.Scenarios.Contains(scenario));

    /// <summary>Each of this target's measurements in the report.</summary>
    public Comparison[] Cases(Report report) => [.. Scenarios
        .SelectMany(scenario => report.Find(scenario, Metric))
        .Where(measurement => measurement.Busy == IsBusy && Covers(measurement.Case))
        .Select(measurement => Peer is null ? Comparison.WithBestPeer(measurement) : Comparison.With(measurement, Peer))
        .OfType<Comparison>()];

    /// <summary>Those of <paramref name="cases"/> that decide the target. Every figure in its row comes from them.</summary>
    public Comparison[] Counted(IEnumerable<Comparison> cases) => [.. IsMean ? cases : cases.OrderByDescending(comparison => comparison.Ratio.Value).Take(1)];

    private static Target OfSharedTable(string mix, double must, double aim) =>
        new("Reader-writer lock, " + mix, must, aim, Metric.Time, "reader-writer-table") { Covers = name => name.EndsWith(mix, StringComparison.Ordinal) };
}
