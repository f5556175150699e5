namespace NormalizedSync.Scenarios;

/// <summary>A method is recompiled only once, so each sample of <see cref="Programs.WaitLoop"/> comes from a new process.</summary>
public static class RecompiledLoop
{
    private const string Command = "measure-recompiled-loop";

    /// <summary>Does the child's part if <paramref name="args"/> ask for it.</summary>
    public static bool TryServe(string[] args, Func<double> routed)
    {
        if (args is not [Command, string isRouted])
        {
            return false;
        }

        Console.WriteLine(ChildProcess.Print(bool.Parse(isRouted) ? routed() : Programs.WaitLoop.LongestTurn()));
        return true;
    }

    internal static Scenario Create(string id, Lineup lineup) => new(id, [Trial.Of("a new process", lineup.Builds, build =>
        new Sample((Metric.LongestOperation, ChildProcess.Parse(ChildProcess.Output($"{Command} {build.IsRouted}")))))]);
}
