namespace NormalizedSync.Simulation;

/// <summary>The cache lines that every holder of a lock writes. Each one leads to the next, so their fetches do not overlap.</summary>
internal sealed class ProtectedData(int lines)
{
    private int _processor = -1;

    /// <summary>Works on the data, after fetching it if another processor used it last.</summary>
    public void Use(long duration)
    {
        int processor = TimedWorld.Instance.Processor;
        long fetching = processor == _processor ? 0 : lines * World.Current.Machine.FetchCost;
        _processor = processor;
        Work(fetching + duration);
    }
}
