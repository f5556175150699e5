using System.Runtime.ExceptionServices;

namespace NormalizedSync.Waiting;

// A lock's Wait. A pulse wakes nobody: it moves a waiter from the condition to the queue, where an exit wakes it in its turn.
internal partial struct BlockingWait
{
    /// <summary>Releases the lock until a pulse, and tells whether one came. However this ends, the lock is held again.</summary>
    public bool AwaitPulse(int doublings)
    {
        bool released = false, held = false, pulsed = false;
        CancellationToken token = _token;
        Exception? failure = null;
        try
        {
            ThreadWaiter.Rent(_thread, _queue, _mode, _start, ref _waiter, token);
            _queue.Restriction?.Suspend(_start);
            ReleaseNote? note;
            try { }
            finally
            {
                released = true;
                note = _queue.ReleaseAndAwaitPulse(_waiter!);
            }

            if (note is not null)
            {
                _waiter!.WriteReport(note);
            }

            // A thread that was woken several wake-ups' time ago and is still queued needs a processor, which two that spin for each other would keep.
            if (!_queue.IsFirstPassedOverSince(_start - (WaitPolicy.Turn / 4)))
            {
                SpinWithin(ref _thread.Policy.SignalSpin, doublings, ref held);
            }

            WaitInQueue(ref held);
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
                WaitInQueue(ref held);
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
}
