using System.Runtime.CompilerServices;
using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync;

// The lock's algorithm. NormalizedLock.Entry.cs leads into it.
//
// _owner is 0 or the holder's thread id, and alone decides who holds the lock. _state summarizes the queue for a
// thread that exits. It changes only under _guard.
//
//   HasWaiters  LeaderAwake  An exit must
//   0           0            only release
//   1           0            hand off if the first in line is overdue; otherwise release and wake the leader
//   1           1            release: the leader has yet to look. Now and then, check whether it is overdue
//
// No wake-up is lost because of one pairing. An exit writes _owner and then reads _state. A waiter writes _state and
// then tries _owner. With a fence inside each pair, at least one of the two sees the other.
//
// The waiter's fence is in Compete. An exit that finds _state at 0 has none: the waiter that ends the quiet
// supplies it, with a process-wide barrier. Fenced says that this was done and that _state has not been 0 since, so
// every exit takes the fenced path and later waiters need no barrier. The owner clears it when the lock is quiet again.
public sealed partial class NormalizedLock : IWaitable
{
    private const byte HasWaiters = 1;
    private const byte LeaderAwake = 2;
    private const byte Fenced = 4;

    private static long s_contentionCount;

    private long _owner;

    // Only the owner touches these two: the entries beyond the first, and the exits since one last found the leader asleep.
    private int _recursion;
    private ushort _exits;

    private byte _state;
    private WaitQueue _queue;

    // .NET lays out structs in this order, and Mono all fields. As it is they need no padding, which keeps the lock at 64 bytes.
    private SpinGuard _guard;
    private SpinGauge _gauge;

    /// <summary>How many entries of all locks had to wait in line.</summary>
    internal static long ContentionCount => Atomic.Read(ref s_contentionCount);

    private bool IsOwner => Atomic.Read(ref _owner) == CurrentThread.IdOrNone;

    // Acquires what the last owner wrote: pairs with the write of _owner in an exit, Release or TryHandOff.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool TryAcquire(long threadId) => Atomic.CompareExchange(ref _owner, threadId, 0) == 0;

    // The JIT copies a finally block into the normal path only if it has at most 15 statements after inlining. Then a lock
    // statement looks up the thread's identity once instead of twice, which saves a third of its cost. So this has one test
    // without short circuits or a method of its own, no local, and no call through Atomic: each would add statements. A stale
    // _state in that test is harmless, because it is read again after the release.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static void Exit(NormalizedLock gate)
    {
        if (Runtime.AbortsThreads)
        {
            gate.ExitDespiteAborts();
            return;
        }

        if (((CurrentThread.IdOrNone ^ gate._owner) | (uint)gate._recursion | gate._state) != 0)
        {
            gate.ExitSlowly();
            return;
        }

        // The read below may overtake this store. It pairs with the barrier in JoinQueue: if the barrier reaches this
        // processor after the store, the waiter sees the lock free; if before it, the read sees the waiter. The barrier
        // orders only the processor: the JIT itself must keep volatile accesses in order, which RyuJIT does.
        // Where there is no barrier, ExitFence sends every exit through the fence in WakeLateArrival.
        Volatile.Write(ref gate._owner, 0);
        if ((CurrentThread.ExitFence | Volatile.Read(ref gate._state)) != 0)
        {
            gate.WakeLateArrival();
        }
    }

    private void ExitDespiteAborts()
    {
        // The test of Exit.
        if (CurrentThread.IdOrNone != _owner || _recursion != 0 || _state != 0)
        {
            ExitSlowly();
            return;
        }

        try { }
        finally
        {
            // A fence, which pairs as the one in Release does.
            Interlocked.Exchange(ref _owner, 0);
            if (Volatile.Read(ref _state) != 0)
            {
                WakeLateArrival();
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void ExitSlowly()
    {
        if (Settings.UseRuntimeMonitor)
        {
            Monitor.Exit(this);
        }
        else if (!IsOwner)
        {
            Throw.NotOwner();
        }
        else if (_recursion != 0)
        {
            _recursion--;
        }
        else
        {
            try { }
            finally
            {
                Release();
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void WakeLateArrival()
    {
        // LeaderAwake may be trusted only when read after the release is visible: see Release.
        Atomic.Fence();
        WakeLeaderIfAsleep();
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void Release()
    {
        int state = Atomic.Read(ref _state);
        _exits = (state & (HasWaiters | LeaderAwake)) == HasWaiters ? default : (ushort)(_exits + 1);
        if ((state & HasWaiters) == 0)
        {
            if (state != 0 && _exits % Tuning.QuietExits == 0)
            {
                ReturnToPlainExits();
            }
        }
        else if (WaitQueue.IsFairnessCheckDue(_exits) && TryHandOff())
        {
            return;
        }

        // A fence. It pairs with the one in Compete: a waiter that finds the lock held has already published that it sleeps.
        Atomic.Exchange(ref _owner, 0);
        WakeLeaderIfAsleep();
    }

    private void ReturnToPlainExits()
    {
        _guard.Enter();
        if (_queue.IsEmpty)
        {
            Atomic.Write(ref _state, 0);
        }

        _guard.Exit();
    }

    /// <summary>Releases the lock to the first in line, if it is overdue.</summary>
    private bool TryHandOff()
    {
        var wakes = default(WakeList);
        _guard.Enter();
        Waiter? overdue = _queue.FindOverdue();
        bool stepAside = overdue is { MayPump: true };
        if (stepAside)
        {
            WaitQueue.SignalAhead(overdue!, ref wakes);
            Atomic.Exchange(ref _owner, 0);
        }
        else if (overdue is not null)
        {
            // The lock is never free in between. The new owner acquires this thread's writes through the guard.
            _queue.Grant(overdue, ref wakes);
            PublishQueue();
            Atomic.Write(ref _owner, ((ThreadWaiter)overdue).ThreadId);
        }

        _guard.Exit();
        wakes.WakeAll();
        if (stepAside)
        {
            WaitQueue.StepAsideFor(overdue!);
            WakeLeaderIfAsleep();
        }

        return overdue is not null;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void WakeLeaderIfAsleep()
    {
        if ((Atomic.Read(ref _state) & (HasWaiters | LeaderAwake)) == HasWaiters)
        {
            WakeLeader();
        }
    }

    private void WakeLeader()
    {
        var wakes = default(WakeList);
        _guard.Enter();
        _queue.Signal(ref wakes);
        PublishQueue();
        _guard.Exit();
        wakes.WakeAll();
    }

    /// <summary>Brings <see cref="_state"/> in step with the queue. The caller holds the guard.</summary>
    private void PublishQueue()
    {
        int summary = _queue.IsEmpty ? 0 : _queue.IsLeaderAwake ? HasWaiters | LeaderAwake : HasWaiters;
        Atomic.Write(ref _state, (byte)((_state & Fenced) | summary));
    }

    /// <summary>One attempt by a waiter that is in line and will sleep if it fails. The caller holds the guard.</summary>
    private void Compete(ThreadWaiter waiter)
    {
        waiter.Status = WaiterStatus.Queued;
        PublishQueue();

        // Pairs with the exchange in Release. It is explicit because on arm64 a compare-exchange that fails stores
        // nothing, and so need not keep its read behind the write above.
        Atomic.Fence();
        if (TryAcquire(waiter.ThreadId))
        {
            _queue.Remove(waiter, WaiterStatus.Granted);
            PublishQueue();
        }
    }

    private void JoinQueue(ThreadWaiter waiter)
    {
        bool exitsMayBePlain = ProcessBarrier.IsAvailable;
        _guard.Enter();
        _queue.Append(waiter, WaiterStatus.Queued);
        if (exitsMayBePlain && (_state & Fenced) == 0)
        {
            PublishQueue();
            _guard.Exit();
            ProcessBarrier.Flush();
            _guard.Enter();

            // Either this waiter has kept _state above 0 all along, or it was handed the lock and no exit is under way.
            Atomic.Write(ref _state, (byte)(_state | Fenced));
        }

        if (waiter.Status != WaiterStatus.Granted)
        {
            Compete(waiter);
        }

        _guard.Exit();
    }

    bool IWaitable.TryTake(long threadId) => Atomic.Read(ref _owner) == 0 && TryAcquire(threadId);

    void IWaitable.Enqueue(ThreadWaiter waiter)
    {
        Atomic.Add(ref s_contentionCount, 1);
        JoinQueue(waiter);
    }

    bool IWaitable.TryClaim(ThreadWaiter waiter)
    {
        _guard.Enter();
        if (waiter.Status == WaiterStatus.Signaled)
        {
            Compete(waiter);
        }

        bool granted = waiter.Status == WaiterStatus.Granted;
        _guard.Exit();
        return granted;
    }

    bool IWaitable.Leave(ThreadWaiter waiter)
    {
        _guard.Enter();
        WaiterStatus status = waiter.Status;
        if (status != WaiterStatus.Granted)
        {
            _queue.Remove(waiter, WaiterStatus.Idle);
            PublishQueue();
        }

        _guard.Exit();
        if (status == WaiterStatus.Signaled)
        {
            // Exits have counted on this waiter to look, so the next in line must look instead.
            WakeLeaderIfAsleep();
        }

        return status == WaiterStatus.Granted;
    }

    void IWaitable.GiveBack() => Release();
}
