namespace NormalizedSync.Tracing.Traces;

/// <summary>All that is known of the waits at one call site. Times are in milliseconds.</summary>
internal sealed class SiteTotals(ThreadStack first)
{
    /// <summary>A wake-up takes tens of microseconds, so a wait that is much longer than this is spent on the holder's work.</summary>
    private const double ShortWait = 1;

    private SiteTotals? _joined;

    /// <summary>The first stack that waited here, for what all of them have in common.</summary>
    public ThreadStack First => first;

    public double Time { get; set; }

    public double TimeOnPool { get; set; }

    /// <summary>In awaits that had not ended when their slice did.</summary>
    public double TimeCutShort { get; set; }

    /// <summary>The waits that were timed one by one.</summary>
    public Durations Timed { get; private set; } = new();

    /// <summary>The times for which a thread was seen here without a break, by samples or by events that time only a part of a wait.</summary>
    public Durations Stretches { get; } = new();

    public double TimeInShortWaits { get; private set; }

    public Tally<int> Threads { get; } = new(limit: 10_000);

    public Tally<FramePath> Callers { get; } = new();

    /// <summary>The names that the program gave to our primitives.</summary>
    public Tally<string> Names { get; } = new();

    public Tally<Blame> Holders { get; } = new();

    /// <summary>Owners that the library reported after the wait. They confirm <see cref="Holders"/>, or stand in for them.</summary>
    public Tally<Blame> ReportedHolders { get; private set; } = new();

    /// <summary>The same for all sites that were seen to wait for one object.</summary>
    public SiteTotals Group => _joined is null ? this : _joined = _joined.Group;

    /// <summary>The wait stands for <paramref name="count"/> like it.</summary>
    public void CountWait(double from, double to, double count = 1)
    {
        Timed.Add(from, to, count);
        TimeInShortWaits += to - from < ShortWait ? (to - from) * count : 0;
    }

    /// <summary>Thread 0 stands for all tasks.</summary>
    public void Add(double time, ThreadStack stack, int thread = 0)
    {
        Time += time;
        TimeOnPool += stack.IsOnPool ? time : 0;
        Callers.Add(stack.Callers, time);
        if (thread != 0)
        {
            Threads.Add(thread, time);
        }
    }

    /// <summary>Adds or removes time, by what looks at the heap have <paramref name="seen"/>. They miss a holder that runs, so whichever explains more names the holders.</summary>
    public void Correct(double time, SiteTotals seen)
    {
        if (time == 0)
        {
            return;
        }

        SiteTotals called = time < 0 ? this : seen, held = time < 0 || Holders.Total * seen.Time > seen.Holders.Total * Time ? this : seen;
        Holders.AddAll(held.Holders, time / held.Time);
        Callers.AddAll(called.Callers, time / called.Time);
        Time += time;
    }

    /// <summary>Takes over what the library has reported.</summary>
    public void Absorb(SiteTotals reported)
    {
        (Timed, TimeInShortWaits) = (Durations.Sum([Timed, reported.Timed]), first.IsAwait ? TimeInShortWaits : TimeInShortWaits + reported.TimeInShortWaits);
        Names.AddAll(reported.Names);
        ReportedHolders.AddAll(reported.ReportedHolders);
        (reported.Timed, reported.TimeInShortWaits, reported.ReportedHolders) = (new(), 0, new());
    }

    public void Join(SiteTotals other)
    {
        if (Group != other.Group)
        {
            other.Group._joined = Group;
        }
    }
}

internal readonly record struct Blame(CodeLocation Taken, FramePath? Calls, bool IsBlocked, bool IsInferred)
{
    public Blame(Hold hold, bool isInferred)
        : this(hold.Taken, hold.Calls, hold.IsBlocked, isInferred)
    {
    }
}
