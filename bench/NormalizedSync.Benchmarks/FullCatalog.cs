namespace NormalizedSync.Benchmarks;

/// <summary>The tool's scenarios, and those that only the project's targets need.</summary>
internal static class FullCatalog
{
    public static IReadOnlyList<CatalogEntry> Own { get; } =
    [
        Entry("saturated", ProgramVariants.OverOneThread),
        Entry("runtime-monitor", ProgramVariants.OnRuntimeMonitor),
        OfShapes("job-store", "async-semaphore,tasks=32,in=2us,out=2us", "async-lock,tasks=32,in=2us,out=2us"),
        Entry("async-lock-calls", (id, lineup, settings) =>
            AsyncQueueing.Create(id, [.. lineup.AsyncLocks.Select(gate => gate with { Create = () => new CallPerEntry(gate.Create()) })], settings)),
        .. KnownCliffs.All.Select(cliff => OfShapes(KnownCliffs.Prefix + cliff.Id, cliff.Shape)),
        Entry("cliff-pool-burst", PoolBurst.Create),
        Entry("cliff-many-readers", ManyReaders.Create),
        Entry("cliff-recompiled-loop", (id, lineup, _) => RecompiledLoop.Create(id, lineup)),
        Entry("cliff-idle-watch", (id, _, settings) => IdleWatch.Create(id, settings)),
    ];

    /// <summary>The tool's order holds: the uncontended scenarios first, and low priorities last.</summary>
    public static IReadOnlyList<CatalogEntry> All { get; } = [.. Catalog.All.TakeWhile(IsBeforeOwn), .. Own, .. Catalog.All.SkipWhile(IsBeforeOwn)];

    private static bool IsBeforeOwn(CatalogEntry entry) => entry.Id != "low-priority";

    private static CatalogEntry Entry(string id, Func<string, Lineup, Settings, Scenario> create) => new(id, id, Inclusion.Never, create);

    private static CatalogEntry OfShapes(string id, params string[] names) => Entry(id, (_, lineup, settings) =>
        new Scenario(id, [.. names.Select(name => ShapeTrials.Of(name, ShapeName.Parse(name), lineup, 250 * settings.Length * Clock.Millisecond))])
        {
            WarmUp = ShapeTrials.WarmUp([.. names.Select(ShapeName.Parse)], lineup),
            Rounds = settings.Quick ? 5 : 9,
        });
}
