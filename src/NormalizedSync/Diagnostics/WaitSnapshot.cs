using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync.Diagnostics;

/// <summary>One wait of one thread, seen from outside. Reading it takes no guard, so it also works in a stopped process.</summary>
internal sealed class WaitSnapshot
{
    private readonly ThreadWaiter? _waiter;
    private readonly int _serial;

    private WaitSnapshot(ThreadRecord thread, WaitSubject subject, long since, IWaitable? target = null, ThreadWaiter? waiter = null, int serial = 0)
    {
        Thread = thread;
        Subject = subject;
        Since = since;
        Target = target;
        _waiter = waiter;
        _serial = serial;
    }

    public ThreadRecord Thread { get; }

    public WaitSubject Subject { get; }

    public long Since { get; }

    /// <summary>Null for a condition.</summary>
    public IWaitable? Target { get; }

    /// <summary>Whether the thread has been in line without a break since it was seen.</summary>
    public bool IsStillInLine => _waiter is { RecentStatus: WaiterStatus.Parked or WaiterStatus.Awake or WaiterStatus.Away } && _waiter.Serial == _serial;

    public static List<WaitSnapshot> All()
    {
        var snapshots = new List<WaitSnapshot>();
        foreach (ThreadRecord thread in ThreadRecord.All)
        {
            for (ThreadWaiter? waiter = thread.Waiter; waiter is not null; waiter = waiter.Inner)
            {
                if (Of(thread, waiter) is { } snapshot)
                {
                    snapshots.Add(snapshot);
                }
            }

            for (PollingWait? polling = thread.PollingWait; polling is not null; polling = polling.Outer)
            {
                snapshots.Add(new WaitSnapshot(thread, WaitSubject.Of(polling.Condition), polling.Since));
            }
        }

        snapshots.Sort(OldestFirst);
        return snapshots;
    }

    public ReportedThread Describe(long now) => new(Thread.Id, Thread.Thread.Name, Subject, Math.Max(0, now - Since));

    private static int OldestFirst(WaitSnapshot a, WaitSnapshot b) => a.Since.CompareTo(b.Since);

    private static WaitSnapshot? Of(ThreadRecord thread, ThreadWaiter waiter)
    {
        int serial = waiter.Serial;
        WaiterStatus status = waiter.RecentStatus;
        if (status is not (WaiterStatus.Parked or WaiterStatus.Awake or WaiterStatus.Away or WaiterStatus.AwaitingPulse) || waiter.Queue?.Target is not { } target)
        {
            return null;
        }

        long since = waiter.SinceOrFromNow();

        // Pairs with the write of Serial in Rent: if it is unchanged, all that was read above belongs to one wait.
        Atomic.Fence();
        if (waiter.Serial != serial)
        {
            return null;
        }

        var subject = WaitSubject.Of(target);
        return new WaitSnapshot(thread, status == WaiterStatus.AwaitingPulse ? subject with { Kind = WaitKind.Pulse } : subject, since, target, waiter, serial);
    }
}
