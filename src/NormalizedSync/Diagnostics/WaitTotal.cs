namespace NormalizedSync;

/// <summary>The sum of the finished waits on one primitive or condition. Primitives of one kind and name share a total.</summary>
public sealed class WaitTotal
{
    private readonly WaitSubject _subject;
    private readonly Tally _tally;

    internal WaitTotal(WaitSubject subject, Tally tally)
    {
        _subject = subject;
        _tally = tally;
    }

    /// <summary>What kind of thing was waited for.</summary>
    public WaitKind Kind => _subject.Kind;

    /// <summary>As <see cref="ContentionReport.Name"/>, or <c>(others)</c> for what has no total of its own.</summary>
    public string Name => _subject.Label;

    /// <summary>How many calls had to wait.</summary>
    public long Count => _tally.Count;

    /// <summary>The length of all the waits together.</summary>
    public TimeSpan TotalWait => TimeSpan.FromTicks(_tally.TicksWaited);

    /// <summary>The length of the longest wait.</summary>
    public TimeSpan LongestWait => Nanoseconds.ToTimeSpan(_tally.Longest);

    /// <summary>The part of <see cref="TotalWait"/> spent pausing, yielding or running the condition.</summary>
    public TimeSpan TimeSpun => TimeSpan.FromTicks(_tally.TicksSpun);

    /// <summary>The part of <see cref="TotalWait"/> spent in a queue or a sleep.</summary>
    public TimeSpan TimeAsleep => TotalWait - TimeSpun;

    /// <summary>Returns the total as one line for a log.</summary>
    public override string ToString() =>
        $"{_subject}: {Wording.Count(Count, "wait")}, {Wording.Time(TotalWait)} in all, longest {Wording.Time(LongestWait)}, "
        + $"spun {Wording.Time(TimeSpun)}, asleep {Wording.Time(TimeAsleep)}";
}
