using NormalizedSync.Platform;

namespace NormalizedSync.Diagnostics;

/// <summary>A sum of waits. It counts in ticks: in nanoseconds, 100,000 waiting tasks would overflow it in a day.</summary>
internal struct Tally
{
    public Tally(in FinishedWait wait)
    {
        Count = 1;
        Longest = wait.Outcome.Duration;
        TicksSpun = wait.Outcome.Spun / Nanoseconds.PerTick;
        TicksAsleep = (wait.Outcome.Duration / Nanoseconds.PerTick) - TicksSpun;
    }

    public long Count { get; private set; }

    /// <summary>In nanoseconds.</summary>
    public long Longest { get; private set; }

    public long TicksSpun { get; private set; }

    public long TicksAsleep { get; private set; }

    public void Add(Tally other)
    {
        Count += other.Count;
        Longest = Math.Max(Longest, other.Longest);
        TicksSpun += other.TicksSpun;
        TicksAsleep += other.TicksAsleep;
    }
}
