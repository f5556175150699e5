namespace NormalizedSync.Diagnostics;

/// <summary>Finished waits on their way to the listeners. The counts are exact, even where single waits did not fit.</summary>
internal sealed class WaitBatch(int capacity)
{
    private readonly List<FinishedWait> _waits = new(capacity);
    private readonly WaitCounts[] _counts = new WaitCounts[WaitCounts.Kinds];

    public IReadOnlyList<FinishedWait> Waits => _waits;

    /// <summary>Indexed by <see cref="WaitKind"/>.</summary>
    public IReadOnlyList<WaitCounts> Counts => _counts;

    public long Dropped { get; private set; }

    /// <summary>Allocates nothing.</summary>
    public void Add(in FinishedWait wait)
    {
        _counts[(int)wait.Subject.Kind].Add(wait);

        // Half of the room is kept for the waits that slept: they are fewer, and they are the ones that people look for.
        if (_waits.Count < (wait.Outcome.Asleep == 0 ? _waits.Capacity / 2 : _waits.Capacity))
        {
            _waits.Add(wait);
        }
        else
        {
            Dropped++;
        }
    }

    public void Clear()
    {
        _waits.Clear();
        _waits.Capacity = Limits.DispatcherCapacity;
        Array.Clear(_counts, 0, _counts.Length);
        Dropped = 0;
    }
}
