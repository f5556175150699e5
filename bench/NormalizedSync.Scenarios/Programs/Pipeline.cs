namespace NormalizedSync.Scenarios.Programs;

/// <summary>One thread reads lines, one splits them and one counts the words, with a bounded queue between each two.</summary>
internal sealed class Pipeline : SmallProgram
{
    private const int WordsPerLine = 10;

    private readonly BoundedQueue<string> _lines = new(capacity: 128);
    private readonly BoundedQueue<string[]> _records = new(capacity: 128);
    private readonly Dictionary<string, long> _counts = [];

    public override long Run(Worker worker)
    {
        long words = 0;
        switch (worker.Index)
        {
            case 0:
                words = Read(worker);
                break;
            case 1:
                Split(worker);
                break;
            default:
                Count(worker);
                break;
        }

        _lines.Close();
        _records.Close();
        return words;
    }

    public override void Check(long total) =>
        Expect(total, _counts.Values.Sum() + (WordsPerLine * (_lines.Remaining.Count() + _records.Remaining.Count())), "Words counted or queued");

    private long Read(Worker worker)
    {
        var random = new Random(worker.Index);
        long words = 0;
        for (; worker.Next(); words += WordsPerLine)
        {
            _lines.Add(Text.Sentence(random, WordsPerLine));
        }

        return words;
    }

    private void Split(Worker worker)
    {
        while (worker.Next() && _lines.Take() is { } line)
        {
            _records.Add(line.ToUpperInvariant().Split(' '));
        }
    }

    private void Count(Worker worker)
    {
        while (worker.Next() && _records.Take() is { } record)
        {
            foreach (string word in record)
            {
                _counts.TryGetValue(word, out long count);
                _counts[word] = count + 1;
            }
        }
    }
}
