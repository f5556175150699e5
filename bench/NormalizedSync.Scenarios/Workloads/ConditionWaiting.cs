namespace NormalizedSync.Scenarios;

/// <summary><c>SpinUntil</c> on a condition that turns true at a known time.</summary>
public static class ConditionWaiting
{
    public const string LongestCase = "2 ms";
    public const string LongestCpuCase = "30 ms";

    private const double LongWait = 20 * Clock.Millisecond;

    private static readonly (string Name, double Time)[] Delays =
        [("20 µs", 20 * Clock.Microsecond), ("100 µs", 100 * Clock.Microsecond), ("500 µs", 500 * Clock.Microsecond), (LongestCase, 2 * Clock.Millisecond)];

    private static readonly (string Name, double Time)[] LongDelays = [("20 ms", LongWait), (LongestCpuCase, 30 * Clock.Millisecond)];

    internal static Scenario Lateness(string id, Lineup lineup, Settings settings, bool isMixed) =>
        Create(id, lineup, Delays.Select(delay => Trial.Of(delay.Name, lineup.ConditionWaits, wait =>
        {
            double[] lateness = Measure(wait, Around(delay.Time, settings.Scale(isMixed ? 11 : 21)), isMixed, time => Wait(wait, time).Lateness);
            return new Sample((Metric.Lateness, lateness.Median())) { Waits = lateness };
        })));

    internal static Scenario Cpu(string id, Lineup lineup, Settings settings, bool isMixed) =>
        Create(id, lineup, LongDelays.Select(delay => Trial.Of(delay.Name, lineup.ConditionWaits, wait =>
            new Sample((Metric.Cpu, Measure(wait, Enumerable.Repeat(delay.Time, settings.Scale(isMixed ? 11 : 3)), isMixed, time => CpuOf(wait, time)).Average())))));

    /// <summary>The worst order for a policy that learns from a thread's last two waits: each length is the one that it does not expect.</summary>
    internal static Scenario Mixed(string id, Lineup lineup, Settings settings) =>
        Create(id, lineup, [Trial.Of("20, 20 and 2 ms in turn", lineup.ConditionWaits, wait =>
        {
            (double Cpu, double Lateness)[] turns = [.. Around(2 * Clock.Millisecond, settings.Scale(3)).Select(time =>
                ((CpuOf(wait, LongWait) + CpuOf(wait, LongWait)) / 2, Wait(wait, time).Lateness))];
            return new Sample((Metric.Cpu, turns.Average(turn => turn.Cpu)), (Metric.Lateness, turns.Select(turn => turn.Lateness).Median()));
        })]);

    internal static Scenario Calls(string id, Lineup lineup) =>
        Create(id, lineup, [Trial.Of("1 s", lineup.ConditionWaits, wait => new Sample((Metric.Calls, Wait(wait, Clock.Second).Calls)))]);

    private static Scenario Create(string id, Lineup lineup, IEnumerable<Trial> cases) => new(id, [.. cases])
    {
        WarmUp = Trial.Of("warm-up", lineup.ConditionWaits, wait => new Sample((Metric.Lateness, Wait(wait, Clock.Millisecond).Lateness))),
    };

    // Mixed, each measured wait follows two of any length, so that a policy cannot learn what comes next. All contenders get the same order.
    private static double[] Measure(ConditionWait wait, IEnumerable<double> delays, bool isMixed, Func<double, double> measure)
    {
        double[] lengths = [.. Delays.Select(delay => delay.Time), LongWait];
        var random = new Random(1);
        return [.. delays.Select(delay =>
        {
            for (int i = 0; isMixed && i < 2; i++)
            {
                Wait(wait, lengths[random.Next(lengths.Length)]);
            }

            return measure(delay);
        })];
    }

    private static double CpuOf(ConditionWait wait, double delay) => CpuClock.Time(() => Wait(wait, delay));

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
