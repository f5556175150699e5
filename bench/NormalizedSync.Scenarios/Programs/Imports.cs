namespace NormalizedSync.Scenarios.Programs;

/// <summary>Threads parse and sort documents on their own, and take the lock only to file a summary. They must run in parallel.</summary>
internal sealed class Imports : SmallProgram
{
    private readonly LockObject _gate = new();
    private readonly Dictionary<string, long> _wordsByKeyword = [];

    public override long Run(Worker worker)
    {
        var random = new Random(worker.Index);
        long imported = 0;
        while (worker.Next())
        {
            string[] words = Text.Sentence(random, words: 40).Split(' ');
            Array.Sort(words, StringComparer.Ordinal);
            string keyword = words[words.Length / 2];
            lock (_gate)
            {
                _wordsByKeyword.TryGetValue(keyword, out long count);
                _wordsByKeyword[keyword] = count + words.Length;
            }

            imported += words.Length;
        }

        return imported;
    }

    public override void Check(long total) => Expect(total, _wordsByKeyword.Values.Sum(), "Words");
}
