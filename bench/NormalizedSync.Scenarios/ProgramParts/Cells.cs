namespace NormalizedSync.Scenarios.Programs;

public static class Cells
{
    /// <summary>The cell of each particle. The higher cells are the more crowded.</summary>
    public static List<int> Scatter(Random random, int particles) => [.. Enumerable.Range(0, particles).Select(_ => (int)(64 * Math.Sqrt(random.NextDouble())))];
}
