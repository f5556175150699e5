namespace NormalizedSync.Scenarios;

/// <summary>One thread takes and leaves a lock that nobody else wants.</summary>
public static class Uncontended
{
    /// <summary>The measured loop, for harnesses that do their own timing.</summary>
    public static void Repeat(Gate gate, int count) =>
        MeasurementException.ThrowIfDifferent(count, gate.Run(new Counting(count)).Entries, "Entries");

    internal static Scenario Create(string id, IReadOnlyList<Entrant<Gate>> gates, Settings settings) =>
        new(id, [Trial.Of("1 thread", gates, gate => Run(gate, settings.Scale(5)))])
        {
            WarmUp = Trial.Of("warm-up", gates, gate => Run(gate, 2)),
            Slices = 21,
        };

    private static Sample Run(Gate gate, int batches)
    {
        const int BatchSize = 10_000;
        double time = Clock.Time(() =>
        {
            for (int i = 0; i < batches; i++)
            {
                Repeat(gate, BatchSize);
            }
        });

        // A lock that was fast because it never let go fails here.
        ThreadGroup.Run(() => gate.Hold(() => { }));
        return new Sample((Metric.Time, time / batches / BatchSize));
    }

    private struct Counting(int count) : IWorkload
    {
        public int Entries { get; private set; }

        public readonly bool Outside() => Entries < count;

        public void Inside() => Entries++;
    }
}
