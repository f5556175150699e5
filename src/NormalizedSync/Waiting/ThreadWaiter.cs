namespace NormalizedSync.Waiting;

/// <summary>A thread's place in a queue. A thread keeps one for each depth of waits that it has nested, by pumping or in a handler.</summary>
internal sealed class ThreadWaiter(nint threadId) : Waiter(threadId)
{
    private const long Never = long.MinValue;

    public readonly Parker Parker = new();

    /// <summary>What the thread waits in. Null while the waiter is free, so that it keeps no primitive alive.</summary>
    public WaitQueue? Queue;

    /// <summary>The waiter for a wait inside this one.</summary>
    public ThreadWaiter? Inner;

    /// <summary>How often the thread has gone to sleep in this wait.</summary>
    public int Parks;

    /// <summary>When the thread was first woken to take for itself, or <see cref="Waiter.Untimed"/>. From then on it is being passed over.</summary>
    public long FirstWoken;

    /// <summary>Left by a watch, which then unparks the thread. The fence that ends a park comes before the thread's next read of it.</summary>
    public StackRequest? StackRequest;

    private CancellationTokenRegistration _registration;
    private long _nativeUntil;
    private int _serial, _isReporting, _wakePending;

    /// <summary>Differs from one wait to the next, so that a reader without the guard can tell them apart.</summary>
    public int Serial => Atomic.Read(ref _serial);

    /// <summary>Does all that can allocate or throw before a wait. Once <paramref name="rented"/> is set, <see cref="Return"/> must follow.</summary>
    public static void Rent(ThreadRecord thread, WaitQueue queue, WaitMode mode, long now, ref ThreadWaiter? rented, CancellationToken token)
    {
        using var error = LastError.Keep();
        Scheduler.NotifyDebugger();
        ThreadWaiter waiter = thread.Waiter ?? Atomic.Publish(ref thread.Waiter, new ThreadWaiter(thread.Id));
        while (waiter.Queue is not null)
        {
            waiter = waiter.Inner ?? Atomic.Publish(ref waiter.Inner, new ThreadWaiter(thread.Id));
        }

        waiter._nativeUntil = waiter.Parker.Prepare() ? now + Tuning.InterruptLatency : Never;
        if (thread.IsInterruptCheckDue(now))
        {
            waiter.ThrowIfInterrupted();
        }

        try { }
        finally
        {
            // A fence. Pairs with the one of a snapshot: a reader that sees any of the stores below also sees the new serial.
            Atomic.Exchange(ref waiter._serial, waiter._serial + 1);
            waiter.Status = WaiterStatus.Idle;
            waiter.Mode = mode;
            waiter.Parks = 0;
            waiter.IsOrdered = waiter.IsRestricted = false;
            waiter.Since = now;
            waiter.FirstWoken = waiter.PassableUntil = Untimed;
            waiter.Queue = queue;
            rented = waiter;
            waiter._registration = Callbacks.Register(WakeForCancellation, waiter, token);
            if (waiter != thread.Waiter)
            {
                BypassOuterWaits(thread, waiter);
            }
        }
    }

    public void Return()
    {
        Invariant.Check(QueuedIn is null && Status != WaiterStatus.AwaitingPulse);
        CancellationTokenRegistration registration = _registration;
        _registration = default;
        Queue = null;
        StackRequest = null;

        // A callback that is already running may unpark a later wait, which is then merely spurious.
        _ = Callbacks.Unregister(registration);
    }

    /// <summary>Sleeps natively at first. Later it sleeps where the runtime can see it, which is slower to wake.</summary>
    public void Park(long now, long deadline)
    {
        // Behind tasks, a thread of the pool may be waiting for a continuation that needs a thread of the pool. It says so at once:
        // a pool that takes it for running retires the thread that has that continuation, which then goes behind all other work.
        bool tellThreadPool = (IsOrdered || (IsPassable && (Queue!.Tasks != 0 || now >= _nativeUntil))) && Scheduler.IsPoolThread;
        bool natively = now < _nativeUntil && !tellThreadPool;
        long end = natively ? Math.Min(deadline, _nativeUntil) : deadline;
        Parks++;
        Parker.Park(end == Nanoseconds.Infinite ? end : end - now, natively, tellThreadPool);
    }

    /// <summary>For a wait that may be native throughout, where an interrupt goes unnoticed. Never called while in a queue.</summary>
    public void ThrowIfInterrupted()
    {
        if (_nativeUntil != Never)
        {
            Parker.ThrowIfInterrupted();
        }
    }

    /// <summary>Writes a report from within the queue. The thread keeps its place, but is bypassed if its turn comes meanwhile.</summary>
    public void WriteReport(SelfReport report)
    {
        try
        {
            try { }
            finally
            {
                // Comes before the guard. So a wake-up that is decided after Bypass finds it set, and Bypass undoes an earlier one.
                _isReporting = 1;
                var wakes = default(WakeList);

                // Until its turn comes it stays in the way, so that a writer lets no readers by.
                Queue!.Bypass(this, ref wakes, unlessParked: true);
                wakes.WakeAll();
            }

            report.Write();
        }
        finally
        {
            _isReporting = 0;
        }
    }

    /// <summary>
    /// False if another list has the waiter still. That list has yet to call <see cref="Wake"/>, so its wake-up comes after the
    /// caller's change of status and serves for both. A failed claim releases nothing and need not: the woken thread reads its
    /// status under the guard that the caller holds.
    /// </summary>
    public bool TryClaimWake() => Atomic.CompareExchange(ref _wakePending, 1, 0) == 0;

    public override bool Wake()
    {
        // A fence: if the wake-up came first, a claim could fail after it and count on it in vain.
        Atomic.Exchange(ref _wakePending, 0);
        return Parker.Unpark() && Inner?.Queue is null && _isReporting == 0;
    }

    private static void WakeForCancellation(object? waiter) => ((ThreadWaiter)waiter!).Parker.Unpark();

    /// <summary>The inner wait may be for the very thing that an outer one was woken for, or has reserved.</summary>
    private static void BypassOuterWaits(ThreadRecord thread, ThreadWaiter inner)
    {
        var wakes = default(WakeList);
        for (ThreadWaiter outer = thread.Waiter!; outer != inner; outer = outer.Inner!)
        {
            outer.Queue!.Bypass(outer, ref wakes);
        }

        wakes.WakeAll();
    }
}
