namespace NormalizedSync.Scenarios;

/// <summary>Threads look up and count in one small dictionary under a reader-writer lock, and do nothing else.</summary>
public sealed class SharedTable
{
    public const string NoWrites = "no writes";
    public const string RareWrites = "1 write in 1,000";
    public const string FrequentWrites = "1 write in 20";
    public const string OnlyWrites = "only writes";

    // A power of two, so that a mask picks a key.
    private const int Keys = 64;

    private static readonly (string Name, double WriteShare)[] Mixes = [(NoWrites, 0), (RareWrites, 0.001), (FrequentWrites, 0.05), (OnlyWrites, 1)];

    private readonly Dictionary<int, long> _counts = Enumerable.Range(0, Keys).ToDictionary(key => key, _ => 0L);

    // Odd while a writer is inside.
    private PaddedLong _version;

    private SharedTable()
    {
    }

    internal static Scenario Create(string id, Lineup lineup, Settings settings)
    {
        IEnumerable<Trial> cases =
            from mix in Mixes
            from threads in settings.Threads ?? [2, 4, 16]
            let name = FormattableString.Invariant($"{threads} {(threads == 1 ? "thread" : "threads")}, {mix.Name}")
            select Trial.Of(name, lineup.ReaderWriterLocks, gate => Run(gate, threads, mix.WriteShare, 40 * settings.Length * Clock.Millisecond)) with { Threads = threads };

        // The profile that guides the JIT should have seen every mix, or it takes reading or writing for a cold path.
        int turn = 0;
        return new Scenario(id, [.. cases])
        {
            WarmUp = Trial.Of("warm-up", lineup.ReaderWriterLocks, gate => Run(gate, 2, Mixes[turn++ / lineup.ReaderWriterLocks.Count % Mixes.Length].WriteShare, Clock.Millisecond)),
            IsRehearsed = true,
        };
    }

    internal static Sample Run(ReaderWriterGate gate, int threads, double writeShare, double duration)
    {
        var table = new SharedTable();
        var slice = new Slice();
        var visitors = new Visitor[threads];
        slice.Run(threads, duration, index => visitors[index] = gate.Run(new Visitor(table, index, writeShare, slice)), hasProgressed: () => true);
        table.Check(visitors);
        long operations = visitors.Sum(visitor => visitor.Operations);
        return new Sample((Metric.Time, slice.Elapsed / operations), (Metric.Cpu, slice.Cpu / operations));
    }

    private void Check(Visitor[] visitors)
    {
        long writes = visitors.Sum(visitor => visitor.Writes);
        MeasurementException.ThrowIfDifferent(2 * writes, _version.Value, "Two writers were inside at once. Version");
        MeasurementException.ThrowIfDifferent(writes, _counts.Values.Sum(), "Two writers were inside at once. Sum of the table");
        MeasurementException.ThrowIfDifferent(0, visitors.Sum(visitor => visitor.SpoiledReads), "A reader was inside with a writer. Spoiled reads");
    }

    private struct Visitor(SharedTable table, int index, double writeShare, Slice slice) : IReadWriteWorkload
    {
        private readonly ulong _writesBelow = (ulong)(writeShare * (1L << 32));
        private ulong _random = (ulong)index;

        public long Operations { get; private set; }

        public long Writes { get; private set; }

        public long SpoiledReads { get; private set; }

        private readonly int Key => (int)(_random >> 24) & (Keys - 1);

        // Every thread does at least one operation, so that a figure per operation exists however short the slice.
        public Access NextAccess()
        {
            if (slice.HasEnded && Operations > 0)
            {
                return Access.None;
            }

            // Knuth's linear congruential generator: System.Random would cost as much as the lock.
            _random = (_random * 6364136223846793005) + 1442695040888963407;
            Operations++;
            return _random >> 32 < _writesBelow ? Access.Write : Access.Read;
        }

        public void Read()
        {
            long version = Volatile.Read(ref table._version.Value);
            if (!table._counts.TryGetValue(Key, out _) || (version & 1) != 0 || Volatile.Read(ref table._version.Value) != version)
            {
                SpoiledReads++;
            }
        }

        public void Write()
        {
            long version = table._version.Value;
            Volatile.Write(ref table._version.Value, version + 1);
            table._counts[Key]++;
            Volatile.Write(ref table._version.Value, version + 2);
            Writes++;
        }
    }
}
