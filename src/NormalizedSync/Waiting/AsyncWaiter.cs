namespace NormalizedSync.Waiting;

/// <summary>A task's place in a queue. Whoever gives it a final status under the guard completes it afterwards.</summary>
internal abstract class AsyncWaiter() : Waiter(threadId: 0)
{
    /// <summary>Given to the last task that leaves a queue, which keeps it for its next wait or returns it outside the guard.</summary>
    public QueueListing? Listing;

    private WaitQueue? _queue;
    private CancellationToken _token;
    private CancellationTokenRegistration _registration;
    private Timer? _timer;
    private long _deadline;

    // Null unless the wait is observed. In a box, because a long queue has many waiters and is seldom observed.
    private StrongBox<Holder>? _observed;

    public sealed override bool Wake()
    {
        WaitQueue queue = _queue!;
        CancellationToken token = _token;
        bool granted = Status == WaiterStatus.Granted, isReusable = false;
        try
        {
            Listing?.Show(null);
            if (_observed is not null)
            {
                queue.Observer!.WaitEnded(queue.Target, null, new WaitOutcome(granted, 0, Clock.Now - Since, WasHandedOff: granted, IsTask: true) { Holder = _observed.Value });
            }

            isReusable = (_timer is null && !token.CanBeCanceled) || (StopCallbacks() && granted);
            _queue = isReusable ? null : queue;
            if (!isReusable)
            {
                Listing?.Return();
                Listing = null;
            }
        }
        finally
        {
            // Last, because the sooner this thread is back in the pool, the likelier it runs the continuation with a warm cache.
            Complete(queue.Target, Status, isReusable, token);
        }

        return true;
    }

    /// <summary>The slow path of a task. All that can allocate or throw comes before it joins the queue.</summary>
    public void Start(WaitQueue queue, long timeout, CancellationToken token)
    {
        QueueListing? listing = Listing;
        Listing = null;
        try { }
        finally
        {
            Status = WaiterStatus.Idle;
            _queue = queue;
            _observed = queue.Observer!.IsListening(Untimed) ? _observed ?? new() : null;
            _observed?.Value = Holder.Of(queue.Target);
            Since = _observed is null ? Untimed : Clock.Now;
            if (!ArmAndTryJoinOtherTasks(timeout, ref listing, token))
            {
                queue.Join(this, ref listing);
            }
        }

        listing?.Return();
    }

    /// <summary>For a task that has waited alone so far, with its listing and neither token nor timeout. It allocates nothing.</summary>
    public void MoveTo(WaitQueue queue)
    {
        Status = WaiterStatus.Idle;
        _observed = null;
        (_queue = queue).Join(this, ref Listing);
    }

    /// <summary>Tells the caller how the wait has ended. The waiter is reusable if no callback can reach it any more.</summary>
    protected abstract void Complete(IWaitable target, WaiterStatus status, bool isReusable, CancellationToken token);

    private static void Cancel(object? waiter) => ((AsyncWaiter)waiter!)._queue!.Leave((Waiter)waiter, WaiterStatus.Canceled);

    /// <summary>The runtime's timers follow a coarser clock and can fire early.</summary>
    private static void ExpireOrRestart(object? state)
    {
        var waiter = (AsyncWaiter)state!;
        long left = waiter._deadline - Clock.Now;
        if (left > 0)
        {
            Callbacks.Start(waiter._timer!, left);
        }
        else
        {
            waiter._queue!.Leave(waiter, WaiterStatus.TimedOut);
        }
    }

    /// <summary>Where it returns false, there is the listing that a first task needs.</summary>
    private bool ArmAndTryJoinOtherTasks(long timeout, ref QueueListing? listing, CancellationToken token)
    {
        try
        {
            _token = token;
            _registration = Callbacks.Register(Cancel, this, token);
            if (timeout != Nanoseconds.Infinite)
            {
                _deadline = Nanoseconds.Add(Clock.Now, timeout);
                _timer = Callbacks.CreateTimer(ExpireOrRestart, this);
                Callbacks.Start(_timer, timeout);
            }

            bool hasJoined = _queue!.Tasks != 0 && _queue.TryJoinOtherTasks(this);
            listing ??= hasJoined ? null : QueueListing.Take();
            return hasJoined;
        }
        catch
        {
            StopCallbacks();
            throw;
        }
    }

    /// <summary>True if no callback can reach this waiter any more.</summary>
    private bool StopCallbacks()
    {
        if (_timer is not null)
        {
            Callbacks.Dispose(_timer);
        }

        bool isUnregistered = Callbacks.Unregister(_registration);
        _token = default;
        _registration = default;
        return isUnregistered && _timer is null;
    }
}
