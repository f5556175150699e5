namespace NormalizedSync.Scenarios;

/// <summary>Four threads hold a lock for 100 µs and take it again at once. No wait can be longer than the run.</summary>
internal static class Starvation
{
    private const int Threads = 4;
    private const double Hold = 100 * Clock.Microsecond;

    public static Scenario Create(string id, IReadOnlyList<Entrant<Gate>> gates, Settings settings, int milliseconds) =>
        new(id, [Trial.Of("4 threads", gates, gate => Run(gate, Hold, settings.Scale(milliseconds) * Clock.Millisecond))])
        {
            WarmUp = Trial.Of("warm-up", gates, gate => Run(gate, Hold / 4, Clock.Millisecond)),
        };

    private static Sample Run(Gate gate, double hold, double duration)
    {
        var entries = new PaddedLong[1];
        var waits = new List<double>[Threads];
        ThreadGroup.Run(Threads, index =>
        {
            waits[index] = new List<double>((int)(duration / hold) + 2);
            gate.Run(new Retaking(entries, waits[index], hold, Clock.Now + duration));
        });

        double[] all = [.. waits.SelectMany(own => own)];
        MeasurementException.ThrowIfDifferent(all.Length, entries[0].Value, "Two threads were inside at once. Protected count");
        return new Sample((Metric.LongestWait, all.Max()), (Metric.Time, duration / all.Length)) { Waits = all };
    }

    private struct Retaking(PaddedLong[] entries, List<double> waits, double hold, double end) : IWorkload
    {
        private double _asked;

        public bool Outside() => (_asked = Clock.Now) < end || waits.Count == 0;

        public readonly void Inside()
        {
            double now = Clock.Now;
            long before = entries[0].Value;
            waits.Add(now - _asked);
            Clock.BurnUntil(now + hold);
            entries[0].Value = before + 1;
        }
    }
}
