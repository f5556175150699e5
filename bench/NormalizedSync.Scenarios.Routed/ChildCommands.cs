namespace NormalizedSync.Scenarios.Routed;

public static class ChildCommands
{
    /// <summary>
    /// Does a child process's part if <paramref name="args"/> ask for it. Every program that runs scenarios calls this first,
    /// before it touches the library.
    /// </summary>
    public static bool TryServe(string[] args, Func<Settings, Lineup> lineup, Func<IReadOnlyList<CatalogEntry>> catalog) =>
        ColdStart.TryServe(args, Programs.FirstUse.Measure)

        // With a method group, Mono would load the class, and so the library, before the cold start.
        || RecompiledLoop.TryServe(args, () => Programs.WaitLoop.LongestTurn())
        || BusyProcesses.TryServe(args)
        || SwitchedProcess.TryServe(args, lineup, catalog);
}
