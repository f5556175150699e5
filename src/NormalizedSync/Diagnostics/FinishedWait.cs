namespace NormalizedSync.Diagnostics;

/// <summary>One wait that is over. <paramref name="ThreadId"/> is the managed one, or 0 for a task.</summary>
internal readonly record struct FinishedWait(WaitSubject Subject, int ThreadId, WaitOutcome Outcome)
{
    /// <summary>The primitive's hash code, or 0 for a polling wait.</summary>
    public int Instance { get; init; }

    public long OSThreadId { get; init; }

    public long Ended { get; init; }
}
