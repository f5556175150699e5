namespace NormalizedSync.Waiting;

/// <summary>A thread's or a task's place in a <see cref="WaitQueue"/>. While it is there, the guard of that queue protects it.</summary>
internal abstract class Waiter(nint threadId)
{
    /// <summary>A time that was not read from the clock.</summary>
    public const long Untimed = 0;

    /// <summary>The <see cref="ThreadRecord.Id"/>, or 0 for a task.</summary>
    public readonly nint ThreadId = threadId;

    public WaitMode Mode;

    /// <summary>The queue that the waiter has joined, or null. Only that queue's guard changes it, so any guard's holder may test it.</summary>
    public WaitQueue? QueuedIn;

    public Waiter? Next, Previous;

    /// <summary>The link of the one <see cref="WakeList"/> that has this waiter.</summary>
    public Waiter? NextToWake;

    /// <summary>Whether it is a task, or joined behind one or behind such a thread. These are served in order, by hand-off.</summary>
    public bool IsOrdered = threadId == 0;

    /// <summary>Until when tasks may pass this thread, or <see cref="Untimed"/> if it keeps its place among them.</summary>
    public long PassableUntil;

    /// <summary>Whether nobody may barge past this thread. Nobody ever may past a task.</summary>
    public bool HasReserved;

    /// <summary>Whether it counts for <see cref="WaitQueue.WriterWaits"/>.</summary>
    public bool StopsReaders;

    /// <summary>Whether it waits only because of a <see cref="Restriction"/>, and so stops no readers.</summary>
    public bool IsRestricted;

    /// <summary>When the wait began. Written plainly only before the waiter joins; the guard publishes it.</summary>
    public long Since;

    private int _status;

    public WaiterStatus Status
    {
        get => (WaiterStatus)_status;
        set
        {
            Invariant.Check(MayFollow(Status, value));
            _status = (int)value;
        }
    }

    public bool IsPassable => PassableUntil != Untimed;

    /// <summary>The status as seen without the guard, which may be out of date at once.</summary>
    public WaiterStatus RecentStatus => (WaiterStatus)Atomic.Read(ref _status);

    /// <summary>The start of the wait. One that is <see cref="Untimed"/> counts from the first call.</summary>
    public long SinceOrFromNow()
    {
        long now = Clock.Now, since = Atomic.CompareExchange(ref Since, now, Untimed);
        return since == Untimed ? now : since;
    }

    /// <summary>Tells the waiter that its status has changed. False if it may not answer. Never called under a guard.</summary>
    public abstract bool Wake();

    private static bool MayFollow(WaiterStatus before, WaiterStatus after) => before switch
    {
        WaiterStatus.Idle => after is not (WaiterStatus.Awake or WaiterStatus.Bypassed or WaiterStatus.Granted or WaiterStatus.HandedOff),
        WaiterStatus.AwaitingPulse => after is WaiterStatus.Parked,
        WaiterStatus.Parked => after is not WaiterStatus.AwaitingPulse,
        WaiterStatus.Awake or WaiterStatus.Bypassed => after is not (WaiterStatus.AwaitingPulse or WaiterStatus.TimedOut or WaiterStatus.Canceled or WaiterStatus.HandedOff),
        WaiterStatus.HandedOff => after is WaiterStatus.Granted or WaiterStatus.Parked,
        _ => after is WaiterStatus.Idle,
    };
}
