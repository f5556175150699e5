using System.Runtime.ExceptionServices;
using NormalizedSync.Platform;

namespace NormalizedSync.Waiting;

/// <summary>The slow path of a thread: spin once, then wait in line. It lives on the thread's stack for one call.</summary>
internal struct BlockingWait
{
    private static long s_lockContentions;

    private readonly WaitQueue _queue;
    private readonly WaitMode _mode;
    private readonly long _budget;
    private readonly long _start;
    private long _deadline;
    private CancellationToken _token;
    private ThreadWaiter? _waiter;

    // The last reading of the clock.
    private long _now;

    public BlockingWait(WaitQueue queue, WaitMode mode, long spinTime, long timeout, CancellationToken token)
    {
        _queue = queue;
        _mode = mode;
        _budget = Spinner.Budget(spinTime);
        _now = _start = Spinner.Start(_budget);
        _deadline = Nanoseconds.Add(_start, timeout);
        _token = token;
    }

    /// <summary>How many entries of all locks had to wait in line.</summary>
    public static long LockContentions => Atomic.Read(ref s_lockContentions);

    private readonly bool IsOver => _now >= _deadline || _token.IsCancellationRequested;

    /// <summary>Sets <paramref name="taken"/> unless the timeout passes. After an exception the caller holds nothing and is in no line.</summary>
    public void Take(ref bool taken)
    {
        bool isObserved = _queue.Observer.IsListening(_start), completed = false;
        try
        {
            Spin(ref taken);
            long spun = _now - _start;
            if (!taken)
            {
                JoinAndWait(ref taken);
            }

            if (isObserved)
            {
                Report(taken, spun);
            }

            completed = true;
        }
        finally
        {
            if (taken && !completed)
            {
                taken = false;
                _queue.Target.GiveBack(_mode);
            }
        }

        if (!taken)
        {
            _token.ThrowIfCancellationRequested();
        }
    }

    /// <summary>Releases the lock until a pulse, and tells whether one came. However this ends, the lock is held again.</summary>
    public bool AwaitPulse()
    {
        bool released = false, held = false, pulsed = false;
        CancellationToken token = _token;
        Exception? failure = null;
        try
        {
            ThreadWaiter.Rent(_queue, _mode, _start, ref _waiter, token);
            try { }
            finally
            {
                released = true;
                _queue.ReleaseAndAwaitPulse(_waiter!);
            }

            WaitInLine(ref held);
        }
        catch (Exception e) when (released)
        {
            failure = e;
        }
        finally
        {
            if (released)
            {
                pulsed = held || !_queue.TryLeaveCondition(_waiter!);
                Reacquire(pulsed, ref held, ref failure);
            }

            _waiter?.Return();
            if (pulsed && failure is not null)
            {
                // This thread will not act on the pulse, so the next waiter gets it.
                _queue.Pulse(1);
            }
        }

        if (failure is not null)
        {
            ExceptionDispatchInfo.Capture(failure).Throw();
        }

        if (!pulsed)
        {
            token.ThrowIfCancellationRequested();
            _waiter!.ThrowIfInterrupted();
        }

        return pulsed;
    }

    private void Spin(ref bool taken)
    {
        long time = 0;
        try
        {
            try { }
            finally
            {
                time = _budget == 0 ? 0 : _queue.Policy.BeginSpin(_budget);
            }

            nint thread = ThreadRecord.CurrentId;
            var spinner = new Spinner(_start, Math.Min(_deadline, Nanoseconds.Add(_start, time)));
            while (!taken && !_token.IsCancellationRequested && spinner.TryPause())
            {
                _now = spinner.Now;
                if (!_queue.IsReserved)
                {
                    WaitQueue.TryTake(_queue.Target, _mode, thread, ref taken);
                }

                if (!taken && time > Tuning.InterruptLatency)
                {
                    ThreadRecord.ThrowIfInterruptIsDue(_now);
                }
            }
        }
        finally
        {
            if (time != 0)
            {
                _queue.Policy.EndSpin(taken);
            }
        }
    }

    private void JoinAndWait(ref bool taken)
    {
        try
        {
            ThreadWaiter.Rent(_queue, _mode, _start, ref _waiter, _token);
            if (_queue.Target.Kind == WaitKind.Lock)
            {
                Atomic.Add(ref s_lockContentions, 1);
            }

            WaitInLine(ref taken);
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

        if (!taken && !_token.IsCancellationRequested)
        {
            _waiter!.ThrowIfInterrupted();
        }
    }

    /// <summary>Claims and parks in turn. Unless <paramref name="taken"/> is set, the thread is still in the queue afterwards, also after an exception.</summary>
    private void WaitInLine(ref bool taken)
    {
        ThreadWaiter waiter = _waiter!;
        long passedOver = 0;
        while (true)
        {
            bool reservationStands = passedOver >= (_budget == 0 ? WaitPolicy.ReserveAfter : WaitPolicy.StandingReservationAfter);
            _queue.Claim(waiter, WaiterStatus.Parked, reservationStands, _now, ref taken);
            if (taken || IsOver)
            {
                return;
            }

            waiter.Park(_now, _deadline);
            _now = Clock.Now;
            long firstWoken = Atomic.Read(ref waiter.FirstWoken);
            passedOver = firstWoken == Waiter.Untimed ? 0 : _now - firstWoken;
            if (passedOver >= WaitPolicy.ReserveAfter && _budget != 0)
            {
                ReserveAndSpin(ref taken);
                if (taken)
                {
                    return;
                }
            }
        }
    }

    /// <summary>The hand-off: nobody may barge while this thread is running and waits for the next release.</summary>
    private void ReserveAndSpin(ref bool taken)
    {
        var spinner = new Spinner(_now, Math.Min(_deadline, _now + WaitPolicy.ReservationSpin));
        _queue.Claim(_waiter!, WaiterStatus.Awake, reserve: true, _now, ref taken);
        while (!taken && !_token.IsCancellationRequested && spinner.TryPause())
        {
            _now = spinner.Now;
            nint state = Atomic.Read(ref _queue.Target.State) & ~WaitQueue.Guarded;
            if (_queue.Target.TryTake(ref state, _mode, _waiter!.ThreadId))
            {
                _queue.Claim(_waiter, WaiterStatus.Awake, reserve: true, _now, ref taken);
            }
        }
    }

    /// <summary>Waits for the lock whatever is thrown meanwhile. A pulse wins over an interrupt, which then stays pending.</summary>
    private void Reacquire(bool pulsed, ref bool held, ref Exception? failure)
    {
        bool interrupted = pulsed && failure is ThreadInterruptedException;
        failure = interrupted ? null : failure;
        _deadline = Nanoseconds.Infinite;
        _token = default;
        while (!held)
        {
            try
            {
                _now = Clock.Now;
                WaitInLine(ref held);
            }
            catch (ThreadInterruptedException)
            {
                interrupted = true;
            }
            catch (Exception e)
            {
                // From a context that pumps, which may throw each time.
                failure ??= e;
                Scheduler.SleepUninterrupted();
            }
        }

        if (interrupted)
        {
            Scheduler.RestoreInterrupt();
        }
    }

    private readonly void Report(bool taken, long spun)
    {
        bool wasHandedOff = taken && _waiter is { FirstWoken: not Waiter.Untimed } && _now - _waiter.FirstWoken >= WaitPolicy.ReserveAfter;
        long asleep = _waiter is null ? 0 : Clock.Now - _start - spun;
        _queue.Observer.WaitEnded(_queue.Target, null, new WaitOutcome(taken, spun, asleep, _waiter?.Parks ?? 0, spun != 0, wasHandedOff));
    }
}
