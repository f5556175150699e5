namespace NormalizedSync;

/// <summary>The waits on one primitive at one moment, and who is behind them. It refers to no primitive and no thread.</summary>
public sealed class ContentionReport
{
    private readonly int _chainLength;

    internal ContentionReport(WaitLine line, long now, bool isDetailed)
    {
        Subject = line.Subject;
        InstanceId = line.InstanceId;
        Cause = line.Cause;
        WaitTime = Nanoseconds.ToTimeSpan(Math.Max(0, now - line.Since));
        HasChangedHands = line.LastRelease > line.Since;
        WaitingThreads = line.Threads.ConvertAll(wait => wait.Describe(now)).AsReadOnly();
        WaiterCount = line.Threads.Count + line.Tasks;
        Owner = line.DescribeOwners(now);
        _chainLength = line.ChainLength;
        Holds = Array.AsReadOnly(line.DescribeHolds(now));
        IsDetailed = isDetailed;
    }

    /// <summary>What kind of thing is waited for.</summary>
    public WaitKind Kind => Subject.Kind;

    /// <summary>The primitive's name, or <c>#</c> and its hash code if it has none, after its type for an ordinary object. For a condition, its method.</summary>
    public string Name => Subject.Label;

    /// <summary>The primitive's hash code, which tells it from others of the same name. 0 for a condition.</summary>
    public int InstanceId { get; }

    /// <summary>Why they wait.</summary>
    public ContentionCause Cause { get; }

    /// <summary>How long the longest of the waits has lasted so far, or until <see cref="ReleasedBy"/> released.</summary>
    public TimeSpan WaitTime { get; private set; }

    /// <summary>How many threads and tasks wait.</summary>
    public int WaiterCount { get; }

    /// <summary>The threads that wait, the longest wait first.</summary>
    public IReadOnlyList<ReportedThread> WaitingThreads { get; }

    /// <summary>Whether the lock or reader-writer lock was released during the longest wait, even if the same thread took it again. False for other kinds.</summary>
    public bool HasChangedHands { get; }

    /// <summary>
    /// The thread that holds the lock, or a reader-writer lock to write or to upgrade. Null for other kinds, for a lock caught
    /// between two owners, and for an ordinary object unless its holder is waiting too.
    /// </summary>
    public ReportedThread? Owner { get; }

    /// <summary>The owner, then the owner of the lock that it waits for, and so on. The last is the thread to look at.</summary>
    public IReadOnlyList<ReportedThread> Chain => field ??= Array.AsReadOnly(Owners().ToArray());

    /// <summary>Where an async lock was taken, or a semaphore's outstanding permits if they are tracked, the oldest first.</summary>
    public IReadOnlyList<ReportedHold> Holds { get; }

    /// <summary>Null, except in the further report that follows when a slow holder releases: that thread, with its stack.</summary>
    public ReportedThread? ReleasedBy { get; private set; }

    internal WaitSubject Subject { get; }

    /// <summary>Whether the text has ids and stacks.</summary>
    internal bool IsDetailed { get; }

    /// <summary>Returns the report as a few lines for a log.</summary>
    public override string ToString() => Wording.Report(this);

    internal ContentionReport AfterRelease(ReportedThread releaser, long waited)
    {
        var report = (ContentionReport)MemberwiseClone();
        report.ReleasedBy = releaser;
        report.WaitTime = Nanoseconds.ToTimeSpan(waited);
        return report;
    }

    private IEnumerable<ReportedThread> Owners()
    {
        ReportedThread? owner = Owner;
        for (int i = 0; i < _chainLength; i++, owner = owner!.Next)
        {
            yield return owner!;
        }
    }
}
