namespace NormalizedSync.Scenarios;

/// <summary>One thread takes and leaves a lock that nobody else wants.</summary>
public static class Uncontended
{
    private const int BatchSize = 10_000;

    /// <summary>The measured loop, for harnesses that do their own timing.</summary>
    public static void Repeat(Gate gate, int count) =>
        MeasurementException.ThrowIfDifferent(count, gate.Run(new Counting(count)).Entries, "Entries");

    /// <inheritdoc cref="Repeat(Gate, int)"/>
    public static void Repeat(ReaderWriterGate gate, Access access, int count) =>
        MeasurementException.ThrowIfDifferent(count, gate.Run(new Counting(count, access)).Entries, "Entries");

    /// <inheritdoc cref="Repeat(Gate, int)"/>
    public static void Repeat(AsyncGate gate, int count, CancellationToken token)
    {
        Task run = gate.RunFreeAsync(count, token);
        if (!run.IsCompleted)
        {
            throw new MeasurementException("A task had to wait for a lock that was free.");
        }

        run.GetAwaiter().GetResult();
    }

    internal static Scenario Create(string id, IReadOnlyList<Entrant<Gate>> gates, Settings settings) =>
        Create(id, gates, settings, Repeat, takeOnce: gate => gate.Hold(() => { }));

    internal static Scenario Create(string id, IReadOnlyList<Entrant<ReaderWriterGate>> gates, Settings settings) =>
        Create(id, gates, settings, (gate, count) => Repeat(gate, Access.Read, count), takeOnce: gate => Repeat(gate, Access.Write, 1));

    internal static Scenario Create(string id, IReadOnlyList<Entrant<AsyncGate>> gates, Settings settings)
    {
        return Create(id, gates, settings, WithToken, takeOnce: gate => WithToken(gate, 1));

        static void WithToken(AsyncGate gate, int count)
        {
            using var source = new CancellationTokenSource();
            Repeat(gate, count, source.Token);
        }
    }

    private static Scenario Create<T>(string id, IReadOnlyList<Entrant<T>> gates, Settings settings, Action<T, int> repeat, Action<T> takeOnce)
    {
        return new(id, [Trial.Of("1 thread", gates, gate => Run(gate, settings.Scale(5)))])
        {
            WarmUp = Trial.Of("warm-up", gates, gate => Run(gate, 2)),
            Slices = 21,
        };

        Sample Run(T gate, int batches)
        {
            double time = Clock.Time(() =>
            {
                for (int i = 0; i < batches; i++)
                {
                    repeat(gate, BatchSize);
                }
            });

            // A lock that was fast because it never let go fails here.
            ThreadGroup.Run(() => takeOnce(gate));
            return new Sample((Metric.Time, time / batches / BatchSize));
        }
    }

    private struct Counting(int count, Access access = Access.None) : IWorkload, IReadWriteWorkload
    {
        public int Entries { get; private set; }

        public readonly bool Outside() => Entries < count;

        public void Inside() => Entries++;

        public readonly Access NextAccess() => Outside() ? access : Access.None;

        public void Read() => Entries++;

        public void Write() => Entries++;
    }
}
