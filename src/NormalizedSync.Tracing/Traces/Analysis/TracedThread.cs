namespace NormalizedSync.Tracing.Traces;

/// <summary>What a thread is doing at the point that the analysis has reached.</summary>
internal sealed class TracedThread(int id)
{
    /// <summary>The library reports a wait about 10 ms after its end. This many changes of stack reach far enough back.</summary>
    private const int HistoryLength = 64;

    public int Id => id;

    /// <summary>The wait whose start event has come, and whose stop event has not.</summary>
    public OpenWait? Wait { get; set; }

    /// <summary>The lock that the thread last got after a wait, and where.</summary>
    public (ulong Lock, CodeLocation? Site) LastAcquired { get; set; }

    public ulong? FirstSite { get; set; }

    /// <summary>Whether it was ever seen anywhere but at <see cref="FirstSite"/>.</summary>
    public bool HasMoved { get; set; }

    /// <summary>Where the samples have shown it waiting without a break, outside any timed wait.</summary>
    public (SiteTotals Site, double From, double To)? Stretch { get; set; }

    public double LastSeen { get; set; }

    public List<(ThreadStack Stack, double From, double To)> History { get; } = [];

    /// <summary>In the timed waits that have ended.</summary>
    public double TimedMs { get; set; }

    public double TimedUntil(double time) => TimedMs + (Wait is { } wait ? (wait.Woke ?? time) - wait.Start : 0);

    public void EndStretch()
    {
        Stretch?.Site.Stretches.Add(Stretch.Value.From, Stretch.Value.To);
        Stretch = null;
    }

    public void Remember(ThreadStack stack, double from, double to)
    {
        if (History is [.., var last] && last.Stack == stack && last.To >= from)
        {
            History[^1] = (stack, last.From, to);
            return;
        }

        if (History.Count == HistoryLength)
        {
            History.RemoveAt(0);
        }

        History.Add((stack, from, to));
    }
}

/// <summary><paramref name="Lock"/> is null unless it is a contended Monitor or Lock.</summary>
internal sealed record OpenWait(ThreadStack Stack, double Start, ContendedLock? Lock)
{
    /// <summary>When the thread last woke, if it has not blocked again. A Lock wait that times out has no other end.</summary>
    public double? Woke { get; set; }
}

/// <summary>A lock for as long as it has waiters. A start event names its owner, and a stop event makes the waiter the owner.</summary>
internal sealed class ContendedLock(ulong id)
{
    public ulong Id => id;

    public int Owner { get; set; }

    public double Changed { get; set; }

    public List<TracedThread> Waiters { get; } = [];
}

/// <summary>A thread in one round of the sampler. <paramref name="Wait"/> is what the events said at that moment.</summary>
internal readonly record struct Sample(TracedThread Thread, ThreadStack Stack, OpenWait? Wait, int Owner, bool IsRunning)
{
    public ThreadStack? Waiting => Wait?.Stack ?? (Stack.IsGuess && Thread.HasMoved ? null : Stack);
}
