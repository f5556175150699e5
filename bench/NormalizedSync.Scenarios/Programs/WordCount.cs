namespace NormalizedSync.Scenarios.Programs;

/// <summary>Each thread counts the words of a page on its own, then merges its counts into the shared ones.</summary>
internal sealed class WordCount : SmallProgram
{
    private const int WordsPerPage = 200;

    private readonly LockObject _gate = new();
    private readonly Dictionary<string, long> _counts = [];

    public override long Run(Worker worker)
    {
        var random = new Random(worker.Index);
        long words = 0;
        for (; worker.Next(); words += WordsPerPage)
        {
            Dictionary<string, int> page = Text.CountWords(Text.Sentence(random, WordsPerPage));
            lock (_gate)
            {
                foreach (KeyValuePair<string, int> entry in page)
                {
                    _counts.TryGetValue(entry.Key, out long count);
                    _counts[entry.Key] = count + entry.Value;
                }
            }
        }

        return words;
    }

    public override void Check(long total) => Expect(total, _counts.Values.Sum(), "Words");
}
