using System.Runtime.CompilerServices;
using NormalizedSync.Diagnostics;
using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync;

// The semaphore's algorithm.
//
// _state holds the count of free permits in its low half, and above it:
//
//   HasWaiters   the queue is not empty
//   LeaderAwake  the leader was signalled and has yet to look, so a release need not wake anybody
//   HasTasks     an asynchronous waiter is in line: nobody may barge, and each permit is granted in order
//   Serving      a release holds permits that it has yet to grant or add, so no other release may fill the count
//   Mirrored, Disposed: see HandleMirror
//
// The first four change only under _guard. Count and flags change together, so a release either sees a waiter's flags, or
// its permit is seen by the Serve that publishes them. Whenever the guard is free, a free permit beside a waiter means that
// the leader is awake, or that a release is stepping aside and will serve the queue next.
public partial class NormalizedSemaphoreSlim : IWaitable, AsyncWaiter.IOwner
{
    private const long CountMask = int.MaxValue;
    private const long HasWaiters = 1L << 32;
    private const long LeaderAwake = 1L << 33;
    private const long HasTasks = 1L << 34;
    private const long Serving = 1L << 35;
    private const long Mirrored = HandleMirror.Mirrored;
    private const long Disposed = HandleMirror.Disposed;

    private static readonly Task<bool> s_taken = Task.FromResult(true);
    private static readonly Task<bool> s_timedOut = Task.FromResult(false);

    private long _state;
    private SpinGuard _guard;
    private WaitQueue _queue;
    private int _queuedTasks;
    private SpinGauge _gauge;
    private AsyncWaiter? _spareWaiter;
    private HandleMirror? _mirror;

    // The releases since one last found the leader asleep. It only paces a check, so a lost increment is harmless.
    private int _releases;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool TryTakeQuietly()
    {
        long state = Atomic.Read(ref _state);
        return (state & (HasTasks | Mirrored | Disposed)) == 0
            && (int)state != 0
            && Atomic.CompareExchange(ref _state, state - 1, state) == state;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool TryReleaseOneQuietly(out int before)
    {
        // Any flag makes the word larger than the largest count.
        long state = Atomic.Read(ref _state);
        before = (int)state;
        return state < _maxCount && Atomic.CompareExchange(ref _state, state + 1, state) == state;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool Take(long timeout, CancellationToken token) =>
        (!token.IsCancellationRequested && TryTakeQuietly()) || TakeSlowly(timeout, token);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private bool TakeSlowly(long timeout, CancellationToken token)
    {
        HandleMirror.ThrowIfDisposed(this, Atomic.Read(ref _state));
        token.ThrowIfCancellationRequested();
        bool taken = TryBarge();
        if (!taken && timeout != 0)
        {
            BlockingWait.Run(this, ref _gauge, _policy.SpinNanoseconds, timeout, ref taken, token);
        }

        return taken;
    }

    private Task<bool> TakeAsync(long timeout, CancellationToken token)
    {
        HandleMirror.ThrowIfDisposed(this, Atomic.Read(ref _state));
        if (token.IsCancellationRequested)
        {
            return Task.FromCanceled<bool>(token);
        }

        if (TryTakeQuietly() || TryBarge())
        {
            return s_taken;
        }

        return timeout == 0 ? s_timedOut : EnqueueTask(timeout, token);
    }

    private Task<bool> EnqueueTask(long timeout, CancellationToken token)
    {
        long since = Probe.BeginTask();
        Task<bool> task;
        try { }
        finally
        {
            AsyncWaiter waiter = Atomic.Exchange(ref _spareWaiter, null) ?? new AsyncWaiter(this);
            waiter.Since = since;
            task = waiter.Prepare(timeout, token);
            var wakes = default(WakeList);
            _guard.Enter();
            if (waiter.Status == WaiterStatus.Idle)
            {
                _queue.Append(waiter, WaiterStatus.Queued);
                _queuedTasks++;
            }
            else
            {
                wakes.Add(waiter);
            }

            ServeAndExitGuard(0, ref wakes);
            if (since != Waiter.Untimed)
            {
                ListForWatches();
            }
        }

        return task;
    }

    private bool TryBarge()
    {
        bool taken;
        try { }
        finally
        {
            taken = TryDecrement(unless: HasTasks);
            if (taken)
            {
                UpdateMirror();
            }
        }

        return taken;
    }

    private bool TryDecrement(long unless)
    {
        long state = Atomic.Read(ref _state);
        while ((int)state != 0 && (state & unless) == 0)
        {
            long seen = Atomic.CompareExchange(ref _state, state - 1, state);
            if (seen == state)
            {
                return true;
            }

            state = seen;
        }

        return false;
    }

    private bool CanAdd(long state, int permits) => (state & Disposed) == 0 && permits <= _maxCount - (int)state;

    /// <summary>Returns the state before. The permits were added if <see cref="CanAdd"/> holds for it.</summary>
    private long Add(int permits)
    {
        long before;
        try { }
        finally
        {
            if (!TryAddPastQueue(permits, out before))
            {
                before = AddThroughQueue(permits);
            }
        }

        return before;
    }

    private bool TryAddPastQueue(int permits, out long state)
    {
        state = Atomic.Read(ref _state);
        while (CanAdd(state, permits) && !QueueNeedsAttention(state, permits))
        {
            long seen = Atomic.CompareExchange(ref _state, state + permits, state);
            if (seen == state)
            {
                if ((state & Mirrored) != 0)
                {
                    UpdateMirror();
                }

                return true;
            }

            state = seen;
        }

        return false;
    }

    private bool QueueNeedsAttention(long state, int permits) => (state & (HasWaiters | LeaderAwake | HasTasks | Serving)) switch
    {
        0 => false,
        HasWaiters | LeaderAwake => permits > 1 || WaitQueue.IsFairnessCheckDue(++_releases),
        _ => true,
    };

    private long AddThroughQueue(int permits)
    {
        var wakes = default(WakeList);
        _guard.Enter();
        long before = Bits.Set(ref _state, Serving);
        if ((before & LeaderAwake) == 0)
        {
            _releases = 0;
        }

        // A batch is granted outright: waking its takers one after the other would only delay them.
        bool isBatch = permits > 1;
        int left = CanAdd(before, permits) ? permits : 0;
        while (left > 0 && (isBatch || _queuedTasks > 0 ? _queue.FindNext() : _queue.FindOverdue()) is { } next)
        {
            if (next.MayPump)
            {
                StepAside(next, left, ref wakes);
                left = 0;
            }
            else
            {
                Grant(next, ref wakes);
                left--;
            }
        }

        ServeAndExitGuard(left, ref wakes);
        return before;
    }

    /// <summary>Frees the permits and lets a waiter that pumps try first. The guard is released meanwhile.</summary>
    private void StepAside(Waiter waiter, int permits, ref WakeList wakes)
    {
        WaitQueue.SignalAhead(waiter, ref wakes);
        Publish(permits);
        _guard.Exit();
        UpdateMirror();
        wakes.WakeAll();
        WaitQueue.StepAsideFor(waiter);
        _guard.Enter();
    }

    private void Grant(Waiter waiter, ref WakeList wakes)
    {
        _queue.Grant(waiter, ref wakes);
        if (waiter is AsyncWaiter)
        {
            _queuedTasks--;
        }
    }

    /// <summary>Adds permits and brings the flags in step with the queue. The caller holds the guard.</summary>
    private long Publish(int permits)
    {
        long flags = _queue.IsEmpty ? 0 : HasWaiters | (_queue.IsLeaderAwake ? LeaderAwake : 0) | (_queuedTasks > 0 ? HasTasks : 0);
        return Bits.Update(ref _state, clear: HasWaiters | LeaderAwake | HasTasks | Serving, add: flags + permits);
    }

    /// <summary>Ends every change of the queue, by seeing to it that no waiter sleeps beside a free permit.</summary>
    private void ServeAndExitGuard(int permits, ref WakeList wakes)
    {
        long state = Publish(permits);
        while ((int)state != 0 && _queuedTasks > 0)
        {
            if (TryDecrement(unless: 0))
            {
                Grant(_queue.Leader!, ref wakes);
            }

            state = Publish(0);
        }

        if ((int)state != 0 && !_queue.IsEmpty)
        {
            _queue.Signal(ref wakes);
            Publish(0);
        }

        _guard.Exit();
        UpdateMirror();
        wakes.WakeAll();
    }

    private void UpdateMirror() => Atomic.Read(ref _mirror)?.Follow(ref _state, CountMask);

    bool IWaitable.TryTake(long threadId) => TryBarge();

    void IWaitable.Enqueue(ThreadWaiter waiter)
    {
        var wakes = default(WakeList);
        _guard.Enter();
        _queue.Append(waiter, WaiterStatus.Queued);
        ServeAndExitGuard(0, ref wakes);
    }

    bool IWaitable.TryClaim(ThreadWaiter waiter)
    {
        _guard.Enter();
        bool granted = waiter.Status == WaiterStatus.Granted;
        if (waiter.Status != WaiterStatus.Signaled)
        {
            _guard.Exit();
            return granted;
        }

        waiter.Status = WaiterStatus.Queued;
        granted = TryDecrement(unless: 0);
        if (granted)
        {
            _queue.Remove(waiter, WaiterStatus.Granted);
        }

        var wakes = default(WakeList);
        ServeAndExitGuard(0, ref wakes);
        return granted;
    }

    bool IWaitable.Leave(ThreadWaiter waiter)
    {
        var wakes = default(WakeList);
        _guard.Enter();
        bool granted = waiter.Status == WaiterStatus.Granted;
        if (!granted)
        {
            _queue.Remove(waiter, WaiterStatus.Idle);
        }

        ServeAndExitGuard(0, ref wakes);
        return granted;
    }

    // Only an abort gets here. If releases have filled the count meanwhile, the maximum wins over this permit.
    void IWaitable.GiveBack() => Add(1);

    void AsyncWaiter.IOwner.GiveUp(AsyncWaiter waiter, WaiterStatus status)
    {
        try { }
        finally
        {
            var wakes = default(WakeList);
            _guard.Enter();
            if (waiter.Status == WaiterStatus.Idle)
            {
                // EnqueueTask has yet to look at it, and will complete it.
                waiter.Status = status;
            }
            else if (waiter.Status == WaiterStatus.Queued)
            {
                _queue.Remove(waiter, status);
                _queuedTasks--;
                wakes.Add(waiter);
            }

            ServeAndExitGuard(0, ref wakes);
        }
    }

    void AsyncWaiter.IOwner.Recycle(AsyncWaiter waiter) => Atomic.Write(ref _spareWaiter, waiter);
}
