namespace NormalizedSync.Diagnostics;

/// <summary>Finished waits on their way to the listeners. The counts are exact, even where single waits did not fit.</summary>
internal sealed class WaitBatch(int capacity)
{
    public List<FinishedWait> Waits { get; } = new(capacity);

    /// <summary>Indexed by <see cref="WaitKind"/>.</summary>
    public WaitCounts[] Counts { get; } = new WaitCounts[WaitCounts.Kinds];

    public long Dropped { get; private set; }

    /// <summary>Allocates nothing.</summary>
    public void Add(in FinishedWait wait)
    {
        Counts[(int)wait.Subject.Kind].Add(wait);

        // Half of the room is kept for the waits that slept: they are fewer, and they are the ones that people look for.
        if (Waits.Count < (wait.Outcome.Asleep == 0 ? Waits.Capacity / 2 : Waits.Capacity))
        {
            Waits.Add(wait);
        }
        else
        {
            Dropped++;
        }
    }

    public void Clear()
    {
        Waits.Clear();
        Waits.Capacity = Limits.DispatcherCapacity;
        Array.Clear(Counts, 0, Counts.Length);
        Dropped = 0;
    }
}
