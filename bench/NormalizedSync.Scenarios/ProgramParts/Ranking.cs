namespace NormalizedSync.Scenarios.Programs;

public static class Ranking
{
    /// <summary>The players with their scores, the highest first.</summary>
    public static List<KeyValuePair<int, long>> Of(Dictionary<int, long> scores)
    {
        List<KeyValuePair<int, long>> ranking = [.. scores];
        ranking.Sort((first, second) => second.Value.CompareTo(first.Value));
        return ranking;
    }
}
