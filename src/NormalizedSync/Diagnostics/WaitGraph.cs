using System.Runtime.CompilerServices;
using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync.Diagnostics;

/// <summary>Turns the current waits of the process into one finding for each thing that is waited for.</summary>
internal static class WaitGraph
{
    public static List<Finding> Read()
    {
        // Read first: a wait may end just after it is seen, and must not be reported as longer than it was.
        long now = Clock.Now;
        List<WaitSnapshot> snapshots = WaitSnapshot.All();
        var innermost = new Dictionary<nint, WaitSnapshot>();
        var lines = new Dictionary<LineKey, Line>();
        foreach (WaitSnapshot snapshot in snapshots)
        {
            innermost[snapshot.Thread.Id] = snapshot;

            // Spin locks are structs, so the waiters of one cannot be told from those of another.
            if (snapshot.Subject.Kind != WaitKind.SpinLock)
            {
                LineOf(snapshot.Target, snapshot.Subject, snapshot.Since).Threads.Add(snapshot);
            }
        }

        foreach (WaitQueue queue in WaitQueue.WithTasks)
        {
            if (queue.Tasks is > 0 and int tasks && queue.FirstTaskSince() is { } since)
            {
                LineOf(queue.Target, WaitSubject.Of(queue.Target), since).Tasks = tasks;
            }
        }

        return [.. lines.Select(line => Diagnose(line.Key, line.Value, innermost, now))];

        Line LineOf(IWaitable? target, WaitSubject subject, long since)
        {
            var key = new LineKey(target, subject);
            if (!lines.TryGetValue(key, out Line? line))
            {
                lines[key] = line = new Line();
            }

            line.Since = Math.Min(line.Since, since);
            return line;
        }
    }

    private static Finding Diagnose(LineKey key, Line line, Dictionary<nint, WaitSnapshot> innermost, long now)
    {
        bool isLock = key.Subject.IsOwnable;
        var chain = new OwnerChain(isLock ? key.Target : null, innermost, now);

        // Read after the owner, so that a thread that has only just got the lock is not blamed for the time before.
        long lastRelease = isLock ? key.Target!.Queue.LastRelease : 0;
        long waited = Math.Max(0, now - line.Since);
        ContentionCause cause = chain.DeadEnd ?? (
            key.Subject.Kind != WaitKind.Lock && chain.Threads.Count == 0 ? ContentionCause.NoOwner
            : chain.Threads.Count != 0 && lastRelease - line.Since <= waited / 2 ? ContentionCause.LongHolder
            : ContentionCause.Convoy);

        var report = new ContentionReport(
            key.Subject, cause, waited, lastRelease > line.Since, [.. line.Threads.Select(waiter => waiter.Describe(now))], line.Tasks, [.. chain.Threads])
        {
            TakenAt = (key.Target as ITracedWaitable)?.TakenAt,
        };
        return new Finding(report, line.Since, isLock ? [.. chain.Locks.Select(KeyOf)] : [key]);
    }

    private static LineKey KeyOf(IWaitable gate) => new(gate, WaitSubject.Of(gate));

    /// <summary>A report, with when its longest wait began and the things along its chain, its own first.</summary>
    public sealed record Finding(ContentionReport Report, long Since, LineKey[] Path);

    /// <summary>Compares primitives by reference: a class derived from one may have its own idea of equality.</summary>
    public readonly record struct LineKey(IWaitable? Target, WaitSubject Subject)
    {
        public bool Equals(LineKey other) => Target == other.Target && Subject.Equals(other.Subject);

        public override int GetHashCode() => Target is null ? Subject.GetHashCode() : RuntimeHelpers.GetHashCode(Target);
    }

    private sealed class Line
    {
        public List<WaitSnapshot> Threads { get; } = [];

        public int Tasks { get; set; }

        public long Since { get; set; } = long.MaxValue;
    }
}
