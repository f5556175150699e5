namespace NormalizedSync.Scenarios.Programs;

/// <summary>One thread records readings without a break. Only the other counts: it renders a page, then collects the readings.</summary>
internal sealed class Dashboard : SmallProgram
{
    private readonly LockObject _gate = new();
    private Dictionary<int, long> _readings = [];

    public override bool IsMeasured(int thread) => thread == 0;

    public override long Run(Worker worker) => IsMeasured(worker.Index) ? -Render(worker) : Record(worker);

    public override void Check(long total) => Expect(total, _readings.Values.Sum(), "Readings not yet collected");

    private long Record(Worker worker)
    {
        var random = new Random(worker.Index);
        long recorded = 0;
        for (; worker.Next(); recorded++)
        {
            int sensor = random.Next(16);
            lock (_gate)
            {
                _readings.TryGetValue(sensor, out long count);
                _readings[sensor] = count + 1;
            }
        }

        return recorded;
    }

    private long Render(Worker worker)
    {
        var random = new Random(worker.Index);
        long collected = 0;
        while (worker.Next())
        {
            Array.Sort(Text.Sentence(random, words: 200).Split(' '), StringComparer.Ordinal);
            Dictionary<int, long> readings;
            lock (_gate)
            {
                readings = _readings;
                _readings = [];
            }

            collected += readings.Values.Sum();
        }

        return collected;
    }
}
