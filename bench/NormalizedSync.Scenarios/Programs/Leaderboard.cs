namespace NormalizedSync.Scenarios.Programs;

/// <summary>Every change of a score ranks all players again under the lock.</summary>
internal sealed class Leaderboard : SmallProgram
{
    private const int Players = 500;

    private readonly LockObject _gate = new();
    private readonly Dictionary<int, long> _scores = Enumerable.Range(0, Players).ToDictionary(player => player, _ => 0L);
    private List<KeyValuePair<int, long>> _ranking = [];

    public override long Run(Worker worker)
    {
        var random = new Random(worker.Index);
        long awarded = 0;
        while (worker.Next())
        {
            int player = random.Next(Players);
            int points = Text.LengthOfDistinctWords(Text.Sentence(random, words: 100));
            lock (_gate)
            {
                _scores[player] += points;
                _ranking = Ranking.Of(_scores);
            }

            awarded += points;
        }

        return awarded;
    }

    public override void Check(long total) => Expect(total, _ranking.Sum(entry => entry.Value), "Points in the ranking");
}
