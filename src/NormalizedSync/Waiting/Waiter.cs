using NormalizedSync.Platform;

namespace NormalizedSync.Waiting;

/// <summary>A thread's or a task's place in a <see cref="WaitQueue"/>. While it is there, the guard of that queue protects it.</summary>
internal abstract class Waiter(nint threadId)
{
    /// <summary>A time that was not read from the clock.</summary>
    public const long Untimed = 0;

    /// <summary>The <see cref="ThreadRecord.Id"/>, or 0 for a task.</summary>
    public readonly nint ThreadId = threadId;

    public WaitMode Mode;

    /// <summary>The queue in whose line the waiter stands, or null. Only that queue's guard changes it, so any guard's holder may test it.</summary>
    public WaitQueue? Line;

    public Waiter? Next;
    public Waiter? Previous;

    /// <summary>The link of the one <see cref="WakeList"/> that has claimed this waiter.</summary>
    public Waiter? NextToWake;

    /// <summary>Whether nobody may barge past this waiter.</summary>
    public bool HasReserved;

    /// <summary>When the wait began, for the diagnostics. Written plainly only before the waiter joins; the guard publishes it.</summary>
    public long Since;

    /// <summary>When this waiter was first woken or overtaken, or <see cref="Untimed"/>. From then on it is being passed over.</summary>
    public long FirstWoken;

    private int _status;
    private int _wakePending;

    public WaiterStatus Status
    {
        get => (WaiterStatus)_status;
        set
        {
            Invariant.Check(MayFollow(Status, value));
            _status = (int)value;
        }
    }

    /// <summary>The status as seen without the guard, which may be out of date at once.</summary>
    public WaiterStatus RecentStatus => (WaiterStatus)Atomic.Read(ref _status);

    /// <summary>
    /// False if another list holds the waiter still. That list has yet to call <see cref="ReleaseWakeClaim"/> and then
    /// <see cref="Wake"/>, so its wake-up comes after the caller's change of status and serves for both.
    /// A failed claim releases nothing and need not: the woken thread reads its status under the guard that the caller holds.
    /// </summary>
    public bool TryClaimWake() => Atomic.CompareExchange(ref _wakePending, 1, 0) == 0;

    // A fence: if the wake-up that follows came first, a claim could fail after it and count on it in vain.
    public void ReleaseWakeClaim() => Atomic.Exchange(ref _wakePending, 0);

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
        WaiterStatus.Idle => after is not (WaiterStatus.Awake or WaiterStatus.Away or WaiterStatus.Granted),
        WaiterStatus.AwaitingPulse => after is WaiterStatus.Parked,
        WaiterStatus.Parked => after is not WaiterStatus.AwaitingPulse,
        WaiterStatus.Awake or WaiterStatus.Away => after is not (WaiterStatus.AwaitingPulse or WaiterStatus.TimedOut or WaiterStatus.Canceled),
        _ => after is WaiterStatus.Idle,
    };
}
