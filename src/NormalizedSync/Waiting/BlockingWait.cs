namespace NormalizedSync.Waiting;

/// <summary>The slow path of a thread, on every primitive: spin for a time, yield a few times, park. It lives on the thread's stack for one call.</summary>
internal partial struct BlockingWait
{
    private static long s_lockContentions;

    private readonly WaitQueue _queue;
    private readonly WaitMode _mode;
    private readonly ThreadRecord _thread;
    private readonly int _yields;
    private readonly bool _isPassable;
    private readonly long _budget, _start;
    private long _deadline;
    private CancellationToken _token;
    private ThreadWaiter? _waiter;
    private bool _hasReserved;

    // Not with a short timeout, which might pass on a primitive that was often free.
    private bool _mayBeRestricted;

    // The last reading of the clock.
    private long _now;

    public BlockingWait(IWaitable target, WaitMode mode, long spinTime, long timeout, CancellationToken token)
    {
        _queue = target.Queue;
        _mode = mode;
        _thread = ThreadRecord.Current;
        _budget = Spinner.Budget(spinTime);

        _now = _start = Spinner.Start(_budget);
        _thread.Pace.BeginWait(_start);
        _isPassable = _queue.LetsTasksPass && _thread.Pace is { MostlyWaits: true, TimePerEntry: < Turns.ShortWork };

        // A lock's waiter parks without yielding, as the runtime's does: beside busy processes, a yield would delay it by a time slice.
        // Passable threads that yielded would keep the holder's continuation from a processor. An upgrade stops new readers only once it queues.
        _yields = spinTime == 0 || _isPassable || mode == WaitMode.Upgrade || target.Kind == WaitKind.Lock ? 0 : Scheduler.YieldsBeforePark;
        _deadline = Nanoseconds.Add(_start, timeout);
        _token = token;
    }

    /// <summary>How many entries of any <see cref="NormalizedLock"/> had to queue.</summary>
    public static long LockContentions => Atomic.Read(ref s_lockContentions);

    /// <summary>Sets <paramref name="taken"/> unless the timeout passes. After an exception the caller holds nothing and is in no queue.</summary>
    public void Take(ref bool taken, int doublings = 0)
    {
        bool isObserved = _queue.Observer?.IsListening(_start) == true, completed = false;
        Holder holder = isObserved ? Holder.Of(_queue.Target) : default;
        _mayBeRestricted = _deadline - _start >= Nanoseconds.PerSecond && _mode == WaitMode.Exclusive;
        try
        {
            if (!IsRestricted())
            {
                ref WaitPolicy policy = ref _thread.Policy;
                WaitKind kind = _queue.Target.Kind;
                bool mayBePolling = _now < _queue.Restriction?.PolledUntil && _mayBeRestricted && _budget > 0 && kind == WaitKind.Lock;
                _now = mayBePolling && _now >= policy.NextWhenPolling ? policy.YieldWhenPolling(_now) : _now;

                // While others wait for this processor, the yields had better come soon. An event's partner is seldom one of them.
                bool isCrowded = policy.HasMadeWay && _yields != 0 && kind != WaitKind.Event && policy.MayYield(_now);
                SpinWithin(ref kind == WaitKind.Event ? ref policy.SignalSpin : ref policy.EntrySpin, kind == WaitKind.Lock && _queue.IsEmpty ? doublings : 0, ref taken, isCrowded ? _budget / 4 : Nanoseconds.Infinite);
                Yield(ref taken);
            }

            long spun = _now - _start;
            if (!taken)
            {
                JoinAndWait(ref taken);
            }

            _thread.Pace.EndWait(_start, _now);
            if (isObserved)
            {
                long asleep = _waiter is null ? 0 : Clock.Now - _start - spun;
                _queue.Observer!.WaitEnded(_queue.Target, null, new WaitOutcome(taken, spun, asleep, _waiter?.Parks ?? 0, spun != 0, taken && _hasReserved) { Holder = holder });
            }

            completed = true;
        }
        finally
        {
            if (taken && !completed)
            {
                taken = false;
                _queue.GiveBack(_mode);
            }
        }

        if (!taken)
        {
            _token.ThrowIfCancellationRequested();
            _waiter!.ThrowIfInterrupted();
        }
    }

    private void JoinAndWait(ref bool taken)
    {
        try
        {
            ThreadWaiter.Rent(_thread, _queue, _mode, _start, ref _waiter, _token);
            _waiter!.PassableUntil = _isPassable ? _start + (Math.Min(_deadline - _start, Nanoseconds.PerSecond) / 4) : Waiter.Untimed;
            if (_queue.Target.Kind == WaitKind.Lock && _queue.Observer is not null)
            {
                Atomic.Add(ref s_lockContentions, 1);
            }

            // Behind a task, nothing is to be had before joining. A thread that is still running at its hand-off leaves no gap.
            if (_queue.Tasks != 0)
            {
                _queue.Claim(_waiter, WaiterStatus.Parked, reserve: false, _now, ref taken);
                Yield(ref taken);
            }

            WaitInQueue(ref taken);
        }
        finally
        {
            try
            {
                if (_waiter is not null && !taken)
                {
                    _queue.Leave(_waiter, WaiterStatus.Idle);
                    taken = _waiter.Status == WaiterStatus.Granted;
                }
            }
            finally
            {
                _waiter?.Return();
            }
        }
    }

    /// <summary>Claims and parks in turn. Unless <paramref name="taken"/> is set, the thread is still in the queue afterwards, also after an exception.</summary>
    private void WaitInQueue(ref bool taken)
    {
        ThreadWaiter waiter = _waiter!;
        bool reservationStands = false;
        for (int spins = 0; !taken;)
        {
            waiter.IsRestricted = IsRestricted();
            _queue.Claim(waiter, WaiterStatus.Parked, reservationStands, _now, ref taken);
            if (taken || _now >= _deadline || _token.IsCancellationRequested)
            {
                return;
            }

            if (waiter.StackRequest is { IsOpen: true } request && request.Serial == waiter.Serial)
            {
                waiter.WriteReport(request);
                _now = Clock.Now;
                continue;
            }

            // A restricted writer stops no readers, so nothing else may ever wake it.
            waiter.Park(_now, waiter.IsRestricted && _queue.ReadWrite is not null ? Math.Min(Math.Max(_now, _queue.Restriction!.End), _deadline) : _deadline);
            _now = Clock.Now;
            bool wasWoken = waiter.RecentStatus is WaiterStatus.Awake or WaiterStatus.Bypassed;
            long firstWoken = Atomic.Read(ref waiter.FirstWoken), turn = firstWoken + WaitPolicy.Turn;
            if (!wasWoken || firstWoken == Waiter.Untimed)
            {
                continue;
            }

            // A period may have begun since it queued. But a writer must not nap while it stops readers.
            bool hasNapped = (waiter.IsRestricted || _queue.ReadWrite is null) && IsRestricted() && _queue.Restriction!.NapUntil(turn, waiter, ref _now);
            waiter.IsRestricted = false;
            if (hasNapped || _now >= turn)
            {
                // The hand-off: nobody may barge while this thread is running and waits for the next release.
                _hasReserved = true;
                _queue.Claim(waiter, WaiterStatus.Awake, reserve: true, _now, ref taken);
                Spin(_budget, reserve: true, ref taken);
                reservationStands = _budget == 0
                    || ++spins >= WaitPolicy.SpinsBeforeReservationStands
                    || _now - firstWoken >= WaitPolicy.ReservationStandsAfter;
            }
        }
    }

    private readonly bool IsRestricted() => _mayBeRestricted && !_hasReserved && Restriction.Excludes(_queue, _thread, _now);

    /// <summary>A lock's spin doubles in place of yields, but not once threads queue: where moving the data makes holds long, one that parks leaves the holder a warm cache.</summary>
    private void SpinWithin(ref WaitPolicy.Allowance allowance, int doublings, ref bool taken, long limit = Nanoseconds.Infinite)
    {
        long start = _now, allowed = allowance.Of(_budget, doublings);
        if (Spin(Math.Min(allowed, limit), reserve: false, ref taken) && (taken || allowed <= limit))
        {
            allowance.Record(taken, _now - start, _budget, doublings);
        }
    }

    /// <summary>Polls between pauses, from outside the queue or from within it. False if it stopped because too many others spin.</summary>
    private bool Spin(long time, bool reserve, ref bool taken)
    {
        // In the queue a thread cannot check for an interrupt: the exception would run handlers while others rely on it.
        long start = _now, end = Nanoseconds.Add(start, _waiter is null ? time : Math.Min(time, Tuning.InterruptLatency));
        var spinner = new Spinner(start, Math.Min(_deadline, end), isEager: _queue.Target.Kind == WaitKind.Event);
        int spinners = 0;
        try
        {
            spinner.BackOffIfJustMet(_queue.Target, _thread);

            // Reading the clock has taken about one gap already, so the first poll comes at once.
            for (bool isTimeLeft = !taken; isTimeLeft; isTimeLeft = !taken && spinners <= WaitPolicy.MostSpinners && !_token.IsCancellationRequested && spinner.TryPause())
            {
                _now = spinner.Now;
                Poll(reserve, ref taken);

                // Most spins are over sooner, and do not pay for being counted.
                if (!taken && !reserve && spinners == 0 && _now - start > Tuning.LongestGap)
                {
                    try { }
                    finally
                    {
                        spinners = Atomic.Add(ref _queue.Spinners, 1);
                    }
                }

                if (!taken && _waiter is null && _now - start > Tuning.InterruptLatency)
                {
                    ThreadRecord.ThrowIfInterruptIsDue(_now);
                }
            }

            return spinners <= WaitPolicy.MostSpinners;
        }
        finally
        {
            if (spinners != 0)
            {
                Atomic.Add(ref _queue.Spinners, -1);
            }
        }
    }

    /// <summary>With more threads than processors, the one that is waited for may need this one. A yield costs less than a park and its wake-up.</summary>
    private void Yield(ref bool taken)
    {
        ref WaitPolicy policy = ref _thread.Policy;
        int yields = 0;

        // Behind a task the queue is strictly in order, and a writer in it stops all readers. Threads that kept joining it would form a convoy.
        long most = Math.Max(policy.Yields.Of(_yields, Tuning.Doublings), _yields >> Tuning.Doublings), end = Math.Min(_deadline, _start + Tuning.InterruptLatency);
        for (; !taken && yields < most && _now < end && !_token.IsCancellationRequested && (policy.MayYield(_now) || _queue.Tasks != 0 || _queue.IsWriter(_mode)); yields++)
        {
            _now = policy.Yield(_now);
            Poll(reserve: false, ref taken);
        }

        policy.Yields.Record(taken, yields, yields == 0 ? 0 : _yields, Tuning.Doublings);
    }

    private readonly void Poll(bool reserve, ref bool taken)
    {
        if (_waiter is null)
        {
            // An upgrade passes reservations, whose makers are waiting for its thread. They do not concern a reader.
            if (_mode is WaitMode.Upgrade or WaitMode.Shared || !_queue.IsReserved)
            {
                _queue.ReadWrite?.PrepareFor(_mode);
                WaitQueue.TryTake(_queue.Target, _mode, _thread.Id, ref taken);
            }
        }
        else if (_waiter.RecentStatus is var status && (status == WaiterStatus.HandedOff || (status != WaiterStatus.AwaitingPulse && _queue.LooksAvailable(_mode, _thread.Id))))
        {
            _queue.Claim(_waiter, WaiterStatus.Awake, reserve, _now, ref taken);
        }
    }
}
