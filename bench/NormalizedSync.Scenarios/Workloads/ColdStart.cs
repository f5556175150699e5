namespace NormalizedSync.Scenarios;

public sealed record FirstUseTimes(double FirstLock, double Lateness);

/// <summary>Each sample comes from a new process, which prints the two times of <see cref="FirstUseTimes"/>.</summary>
public static class ColdStart
{
    private const string Command = "measure-cold-start";
    private const string Routed = "routed";

    /// <summary>Does the child's part if <paramref name="args"/> ask for it.</summary>
    public static bool TryServe(string[] args, Func<FirstUseTimes> routed)
    {
        if (args is not [Command, string build])
        {
            return false;
        }

        if (AppDomain.CurrentDomain.GetAssemblies().Any(assembly => assembly.GetName().Name == nameof(NormalizedSync)))
        {
            throw new MeasurementException("The library was loaded before its cold start was measured.");
        }

        // The clock's own first use is no part of either side.
        Clock.Burn(Clock.Microsecond);
        FirstUseTimes times = build == Routed ? routed() : Programs.FirstUse.Measure();
        Console.WriteLine($"{ChildProcess.Print(times.FirstLock)} {ChildProcess.Print(times.Lateness)}");
        return true;
    }

    internal static Scenario Create(string id, Lineup lineup, Settings settings) =>
        new(id, [Trial.Of("a new process", lineup.Builds, Run)]) { Slices = settings.Scale(3) };

    private static Sample Run(Build build)
    {
        string output = ChildProcess.Output($"{Command} {(build.IsRouted ? Routed : "plain")}");
        double[] times = [.. output.Trim().Split(' ').Select(ChildProcess.Parse)];
        return new Sample((Metric.Time, times.Sum()), (Metric.FirstLock, times[0]), (Metric.Lateness, times[1]));
    }
}
