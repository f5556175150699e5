namespace NormalizedSync.Diagnostics;

/// <summary>One wait of one thread, seen from outside. Reading it takes no guard, so it also works in a stopped process.</summary>
internal sealed class WaitSnapshot(ThreadRecord thread, WaitSubject subject, long since, IWaitable? target = null)
{
    public ThreadRecord Thread => thread;
    public WaitSubject Subject => subject;
    public long Since => since;

    /// <summary>Null for a condition.</summary>
    public IWaitable? Target => target;

    /// <summary>What the thread has told about this wait. Null if it was never asked.</summary>
    public StackRequest? StackRequest { get; private set; }

    /// <summary>Whether the thread has waited without a break since it was seen.</summary>
    public bool IsStillWaiting => MonitorWait is { IsOver: false } || (Waiter is not null && IsWaiting(Waiter.RecentStatus) && Waiter.Serial == Serial);

    /// <summary>Whether it is still waiting, and for the owner: a reader enters beside an upgradeable one, unless a writer stops it.</summary>
    public bool IsStillBlocked =>
        (Waiter is null || (Waiter.RecentStatus != WaiterStatus.AwaitingPulse && !Target!.Queue.LooksAvailable(Waiter.Mode, Thread.Id))) && IsStillWaiting;

    private ThreadWaiter? Waiter { get; init; }
    private int Serial { get; init; }
    private MonitorWait? MonitorWait { get; init; }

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

            for (MonitorWait? wait = Atomic.Read(ref thread.MonitorWait); wait is not null; wait = wait.Outer)
            {
                snapshots.Add(new WaitSnapshot(thread, WaitSubject.Of(wait.Line), wait.Since, wait.Line) { MonitorWait = wait, StackRequest = wait.StackRequest });
            }
        }

        snapshots.Sort(OldestFirst);
        return snapshots;
    }

    public ReportedThread Describe(long now) => new(Thread.Id, Thread, StackRequest?.Stack, Subject, Math.Max(0, now - Since));

    /// <summary>Wakes a thread in one of our queues to answer. False if no answer is to be waited for.</summary>
    public bool TryAsk(bool forStack)
    {
        if (MonitorWait is not null)
        {
            // It cannot be woken, but captures its stack by itself at about the time that a watch wants it.
            bool answers = forStack && MonitorWait.NextAnswer - Clock.Now < Limits.AnswerTime;
            if (answers)
            {
                MonitorWait.StackRequest.Ask(forStack);
            }

            return answers;
        }

        if (Waiter is null)
        {
            return false;
        }

        // Another watch may be asking too. A request that arrives after the wait has ended is ignored for its serial.
        StackRequest? present = Atomic.Read(ref Waiter.StackRequest);
        if (present?.Serial != Serial && IsStillWaiting)
        {
            _ = Atomic.CompareExchange(ref Waiter.StackRequest, new StackRequest(Serial), present);
        }

        // One that is still open was not answered in time before: the thread is running a handler, or is suspended.
        StackRequest = RequestOf(Waiter, Serial);
        bool isResponsive = StackRequest is { IsOpen: false };
        StackRequest?.Ask(forStack);
        _ = Waiter.Parker.Unpark();
        return isResponsive || (forStack && StackRequest is not null);
    }

    private static int OldestFirst(WaitSnapshot a, WaitSnapshot b) => a.Since.CompareTo(b.Since);

    private static bool IsWaiting(WaiterStatus status) => status is WaiterStatus.Parked or WaiterStatus.Awake or WaiterStatus.Bypassed or WaiterStatus.AwaitingPulse;

    private static StackRequest? RequestOf(ThreadWaiter waiter, int serial) => Atomic.Read(ref waiter.StackRequest) is { } request && request.Serial == serial ? request : null;

    private static WaitSnapshot? Of(ThreadRecord thread, ThreadWaiter waiter)
    {
        int serial = waiter.Serial;
        WaiterStatus status = waiter.RecentStatus;
        if (!IsWaiting(status) || waiter.Queue is not { Observer: not null, Target: { } target })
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
        return new WaitSnapshot(thread, status == WaiterStatus.AwaitingPulse ? subject with { Kind = WaitKind.Pulse } : subject, since, target)
        {
            Waiter = waiter,
            Serial = serial,
            StackRequest = RequestOf(waiter, serial),
        };
    }
}
