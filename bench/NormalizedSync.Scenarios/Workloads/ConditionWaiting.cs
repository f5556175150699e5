namespace NormalizedSync.Scenarios;

/// <summary><c>SpinUntil</c> on a condition that turns true at a known time.</summary>
public static class ConditionWaiting
{
    public const string LongestCase = "2 ms";

    internal static Scenario Lateness(string id, Lineup lineup, Settings settings)
    {
        (string Name, double Microseconds)[] delays = [("20 µs", 20), ("100 µs", 100), ("500 µs", 500), (LongestCase, 2000)];
        return Create(id, lineup, delays.Select(delay => Trial.Of(delay.Name, lineup.ConditionWaits, wait =>
        {
            double[] lateness = [.. Around(delay.Microseconds * Clock.Microsecond, settings.Scale(21)).Select(time => Wait(wait, time).Lateness)];
            return new Sample((Metric.Lateness, lateness.Median())) { Waits = lateness };
        })));
    }

    internal static Scenario Cpu(string id, Lineup lineup, Settings settings) =>
        Create(id, lineup, [Trial.Of("20 ms", lineup.ConditionWaits, wait =>
            new Sample((Metric.Cpu, Enumerable.Range(0, settings.Scale(3)).Average(_ => LongWaitCpu(wait)))))]);

    /// <summary>The worst order for a policy that learns from a thread's last two waits: each length is the one that it does not expect.</summary>
    internal static Scenario Mixed(string id, Lineup lineup, Settings settings) =>
        Create(id, lineup, [Trial.Of("20, 20 and 2 ms in turn", lineup.ConditionWaits, wait =>
        {
            (double Cpu, double Lateness)[] turns = [.. Around(2 * Clock.Millisecond, settings.Scale(3)).Select(time =>
                ((LongWaitCpu(wait) + LongWaitCpu(wait)) / 2, Wait(wait, time).Lateness))];
            return new Sample((Metric.Cpu, turns.Average(turn => turn.Cpu)), (Metric.Lateness, turns.Select(turn => turn.Lateness).Median()));
        })]);

    internal static Scenario Calls(string id, Lineup lineup) =>
        Create(id, lineup, [Trial.Of("1 s", lineup.ConditionWaits, wait => new Sample((Metric.Calls, Wait(wait, Clock.Second).Calls)))]);

    private static Scenario Create(string id, Lineup lineup, IEnumerable<Trial> cases) => new(id, [.. cases])
    {
        WarmUp = Trial.Of("warm-up", lineup.ConditionWaits, wait => new Sample((Metric.Lateness, Wait(wait, Clock.Millisecond).Lateness))),
    };

    private static double LongWaitCpu(ConditionWait wait) => CpuClock.Time(() => Wait(wait, 20 * Clock.Millisecond));

    // Evenly from 10% below to 10% above, so that no schedule of sleeps can be lucky with one exact delay.
    private static IEnumerable<double> Around(double delay, int count) =>
        Enumerable.Range(0, count).Select(i => delay * (0.9 + (0.2 * (i + 0.5) / count)));

    private static (double Lateness, long Calls) Wait(ConditionWait wait, double delay)
    {
        long calls = 0;
        double due = 0;
        Func<bool> condition = () =>
        {
            calls++;
            return Clock.Now >= due;
        };

        due = Clock.Now + delay;
        wait(condition);
        double lateness = Clock.Now - due;
        return lateness >= 0 ? (lateness, calls) : throw new MeasurementException("The wait ended before its condition was true.");
    }
}
