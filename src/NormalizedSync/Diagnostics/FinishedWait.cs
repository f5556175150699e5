using NormalizedSync.Waiting;

namespace NormalizedSync.Diagnostics;

/// <summary>One wait that is over. <paramref name="ThreadId"/> is the managed one, or 0 for a task.</summary>
internal readonly record struct FinishedWait(WaitSubject Subject, int ThreadId, WaitOutcome Outcome);
