namespace NormalizedSync.Scenarios.Programs;

/// <summary>Threads do little but build a metric's name and count it.</summary>
internal sealed class Counters : SmallProgram
{
    private static readonly string[] Outcomes = [".ok", ".retried", ".failed"];

    private readonly LockObject _gate = new();
    private readonly Dictionary<string, long> _counts = [];

    public override long Run(Worker worker)
    {
        var random = new Random(worker.Index);
        long events = 0;
        for (; worker.Next(); events++)
        {
            string name = Text.Word(random) + Outcomes[events % Outcomes.Length];
            lock (_gate)
            {
                _counts.TryGetValue(name, out long count);
                _counts[name] = count + 1;
            }
        }

        return events;
    }

    public override void Check(long total) => Expect(total, _counts.Values.Sum(), "Events");
}
