using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync;

// Wait and Pulse. A pulse wakes nobody: it moves a waiter from the condition queue to the lock's queue, where an exit wakes
// it in its turn. Both queues share the guard, so a waiter either is pulsed or gives up, never both.
public sealed partial class NormalizedLock
{
    private WaitQueue _condition;

    private bool AwaitPulse(long timeout, CancellationToken token)
    {
        if (!IsHeldByCurrentThread)
        {
            Throw.NotOwner();
        }

        token.ThrowIfCancellationRequested();
        if (Settings.UseRuntimeMonitor)
        {
            return RuntimeMonitor.Wait(this, timeout, token);
        }

        long budget = Spinner.Budget(SpinTime);
        long start = Spinner.Start(budget);
        long deadline = Nanoseconds.Add(start, timeout);
        int recursion = _recursion;
        ThreadWaiter? waiter = null;
        bool isFirst = false, held = false, pulsed = false, completed = false;
        try
        {
            try { }
            finally
            {
                waiter = ThreadWaiter.Rent(this, start);
                isFirst = JoinCondition(waiter);
                _recursion = 0;
                Release();
                waiter.WakeOnCancel(token);
            }

            // Only the waiter that the next pulse would reach spins.
            bool woken = false;
            BlockingWait.Spin(new WakeUp(waiter), ref waiter.PulseGauge, isFirst ? budget : 0, start, deadline, ref woken, token);
            waiter.ParkUntilClaimed(deadline, ref held, token);
            completed = true;
        }
        catch (ThreadInterruptedException) when (waiter is not null)
        {
            if (TryLeaveCondition(waiter))
            {
                throw;
            }

            // The pulse came first. It counts, and the interrupt waits for the next blocking call.
            Scheduler.RestoreInterrupt();
            completed = true;
        }
        finally
        {
            if (waiter is not null)
            {
                pulsed = held || !TryLeaveCondition(waiter);
                bool returnsNormally = false;
                try
                {
                    Reacquire(waiter, pulsed, held);
                    returnsNormally = completed;
                }
                finally
                {
                    _recursion = recursion;
                    waiter.Return();
                    if (pulsed && !returnsNormally)
                    {
                        // An abort, or an exception from a pumping context, keeps this thread from acting on the pulse.
                        Pulse();
                    }
                }
            }
        }

        if (!pulsed)
        {
            token.ThrowIfCancellationRequested();
        }

        return pulsed;
    }

    /// <summary>True if nobody else waits for a pulse.</summary>
    private bool JoinCondition(ThreadWaiter waiter)
    {
        _guard.Enter();
        bool isFirst = _condition.IsEmpty;
        _condition.Append(waiter, WaiterStatus.AwaitingPulse);
        _guard.Exit();
        return isFirst;
    }

    /// <summary>False if a pulse has moved the waiter on.</summary>
    private bool TryLeaveCondition(ThreadWaiter waiter)
    {
        bool left;
        try { }
        finally
        {
            _guard.Enter();
            if (waiter.Status == WaiterStatus.AwaitingPulse)
            {
                _condition.Remove(waiter, WaiterStatus.Idle);
            }

            left = waiter.Status == WaiterStatus.Idle;
            _guard.Exit();
        }

        return left;
    }

    /// <summary>Gets the lock back. Neither an interrupt nor an exception from a pumping context ends this without it.</summary>
    private void Reacquire(ThreadWaiter waiter, bool pulsed, bool held)
    {
        if (held)
        {
            return;
        }

        if (!pulsed)
        {
            if (TryAcquire(waiter.ThreadId))
            {
                return;
            }

            waiter.ForgetSince();
            JoinQueue(waiter);
        }

        try
        {
            _ = Interrupts.Defer(waiter, static self =>
            {
                bool claimed = false;
                self.ParkUntilClaimed(Nanoseconds.Infinite, ref claimed, default);
                return claimed;
            });
        }
        finally
        {
            while (!((IWaitable)this).TryClaim(waiter))
            {
                Interrupts.Nap();
            }
        }
    }

    private void MoveWaitersToQueue(int limit)
    {
        if (!IsOwner)
        {
            Throw.NotOwner();
        }

        // Waiters join only while they hold the lock, so its owner cannot see the queue empty by mistake.
        if (_condition.IsEmpty)
        {
            return;
        }

        try { }
        finally
        {
            _guard.Enter();
            for (; limit > 0 && _condition.First is { } waiter; limit--)
            {
                // The time spent idle must not look like a wait for the lock.
                waiter.ForgetSince();
                _condition.Remove(waiter, WaiterStatus.Queued);
                _queue.Append(waiter, WaiterStatus.Queued);
            }

            // No barrier is needed: this thread's own exit sees the waiters, and every later owner comes after that exit.
            PublishQueue();
            _guard.Exit();
        }
    }

    private readonly struct WakeUp(ThreadWaiter waiter) : BlockingWait.ILook
    {
        public long ThreadId => waiter.ThreadId;

        public bool Succeeds() => waiter.IsWoken;
    }
}
