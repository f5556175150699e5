using NormalizedSync.Diagnostics;
using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync;

/// <summary>The waits on one primitive at one moment, and who is behind them. It refers to no primitive and no thread.</summary>
public sealed class ContentionReport
{
    internal ContentionReport(
        WaitSubject subject, ContentionCause cause, long waited, bool hasChangedHands, ReportedThread[] waiters, int tasks, ReportedThread[] chain)
    {
        Subject = subject;
        Cause = cause;
        WaitTime = Nanoseconds.ToTimeSpan(waited);
        HasChangedHands = hasChangedHands;
        WaitingThreads = Array.AsReadOnly(waiters);
        WaiterCount = waiters.Length + tasks;
        Chain = Array.AsReadOnly(chain);
    }

    /// <summary>What kind of thing is waited for.</summary>
    public WaitKind Kind => Subject.Kind;

    /// <summary>The primitive's name, or <c>#</c> and its hash code if it has none. For a condition, its method.</summary>
    public string Name => Subject.Label;

    /// <summary>Why they wait.</summary>
    public ContentionCause Cause { get; }

    /// <summary>How long the longest of the waits has lasted so far.</summary>
    public TimeSpan WaitTime { get; }

    /// <summary>How many threads and tasks wait.</summary>
    public int WaiterCount { get; }

    /// <summary>The threads that wait, the longest wait first.</summary>
    public IReadOnlyList<ReportedThread> WaitingThreads { get; }

    /// <summary>Whether the lock or reader-writer lock was released during the longest wait, even if the same thread took it again. False for other kinds.</summary>
    public bool HasChangedHands { get; }

    /// <summary>The thread that holds the lock, or a reader-writer lock to write or to upgrade. Null for other kinds, and for a lock caught between two owners.</summary>
    public ReportedThread? Owner => Chain.Count == 0 ? null : Chain[0];

    /// <summary>The owner, then the owner of the lock that it waits for, and so on. The last is the thread to look at.</summary>
    public IReadOnlyList<ReportedThread> Chain { get; }

    internal WaitSubject Subject { get; }

    internal SourceLine? TakenAt { get; init; }

    /// <summary>Returns the report as a few lines for a log.</summary>
    public override string ToString() => Wording.Report(this);
}
