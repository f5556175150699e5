namespace NormalizedSync.Scenarios.Routed;

public static class ChildCommands
{
    /// <summary>
    /// Does a child process's part if <paramref name="args"/> ask for it. Every program that runs scenarios calls this first,
    /// before it touches the library.
    /// </summary>
    public static bool TryServe(string[] args, Func<Settings, Lineup> lineup) =>
        ColdStart.TryServe(args, Programs.FirstUse.Measure) || BusyProcesses.TryServe(args) || PortableProcess.TryServe(args, lineup);
}
