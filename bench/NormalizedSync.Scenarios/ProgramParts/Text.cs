namespace NormalizedSync.Scenarios.Programs;

/// <summary>Made-up input for the programs, and what they compute from it.</summary>
public static class Text
{
    private static readonly string[] Words =
        [.. Enumerable.Range(0, 200).Select(i => new string([.. Enumerable.Range(1, 3 + (i % 7)).Select(place => (char)('a' + (((i * place) + (i / 26)) % 26)))]))];

    public static string Word(Random random) => Words[random.Next(Words.Length)];

    public static string Sentence(Random random, int words) => string.Join(" ", Enumerable.Range(0, words).Select(_ => Word(random)));

    public static int LengthOfDistinctWords(string sentence) => sentence.Split(' ').Distinct().Sum(word => word.Length);

    public static Dictionary<string, int> CountWords(string sentence) => sentence.Split(' ').GroupBy(word => word).ToDictionary(same => same.Key, same => same.Count());
}
