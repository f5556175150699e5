namespace NormalizedSync.Diagnostics;

/// <summary>A sum of waits. It counts in ticks: in nanoseconds, 100,000 waiting tasks would overflow it in a day.</summary>
internal struct Tally(in FinishedWait wait)
{
    public long Count = 1, TicksSpun = wait.Outcome.Spun / Nanoseconds.PerTick;
    public long TicksWaited = wait.Outcome.Duration / Nanoseconds.PerTick;

    /// <summary>In nanoseconds.</summary>
    public long Longest = wait.Outcome.Duration;

    public void Add(Tally other)
    {
        Count += other.Count;
        Longest = Math.Max(Longest, other.Longest);
        TicksSpun += other.TicksSpun;
        TicksWaited += other.TicksWaited;
    }
}
