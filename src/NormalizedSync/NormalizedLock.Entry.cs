using System.Runtime.CompilerServices;
using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync;

// The ways into the lock. Each makes the compare-exchange of TryAcquire once, and then re-enters or waits. What is inlined here
// becomes part of every lock statement, and must read no setting: see CurrentThread.
public sealed partial class NormalizedLock
{
    /// <summary>Enters with the flag of the <c>lock</c> statement, which must be exact even if the thread is aborted.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal void Acquire(long timeout, ref bool lockTaken)
    {
        if (Runtime.AbortsThreads)
        {
            AcquireDespiteAborts(timeout, ref lockTaken);
        }
        else if (timeout == Nanoseconds.Infinite)
        {
            // With a constant here, the JIT drops the test of the flag from the finally block of a lock statement.
            Acquire(timeout);
            lockTaken = true;
        }
        else
        {
            lockTaken = Acquire(timeout);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool Acquire(long timeout)
    {
        long me = CurrentThread.IdOrNone;
        long owner = me == CurrentThread.None ? me : Atomic.CompareExchange(ref _owner, me, 0);
        return owner == 0 || Acquire(timeout, isHeldByAnother: owner != me);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private bool Acquire(long timeout, bool isHeldByAnother)
    {
        if (!isHeldByAnother || timeout == 0)
        {
            return Acquire(timeout, CancellationToken.None);
        }

        // Another attempt at once would only take the cache line from the holder again.
        bool taken = false;
        BlockingWait.Run(this, ref _gauge, SpinTime, timeout, ref taken, default);
        return taken;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private bool Acquire(long timeout, CancellationToken token)
    {
        token.ThrowIfCancellationRequested();
        bool taken = false;
        AcquireSlowly(timeout, ref taken, token);
        return taken;
    }

    // This and ExitDespiteAborts are the quick paths where threads can be aborted. They stand apart and inline no helper for
    // the sake of Mono, which keeps the locals of a finally block in memory, those of inlined methods too.
    private void AcquireDespiteAborts(long timeout, ref bool taken)
    {
        long me = CurrentThread.IdOrNone;
        try { }
        finally
        {
            taken = me != CurrentThread.None && Interlocked.CompareExchange(ref _owner, me, 0) == 0;
        }

        if (!taken)
        {
            AcquireSlowly(timeout, ref taken, default);
        }
    }

    private void AcquireSlowly(long timeout, ref bool taken, CancellationToken token)
    {
        if (Settings.UseRuntimeMonitor)
        {
            RuntimeMonitor.Enter(this, timeout, ref taken, token);
            return;
        }

        long me = CurrentThread.Id;
        try { }
        finally
        {
            long owner = Atomic.Read(ref _owner);
            taken = owner == 0 ? TryAcquire(me) : owner == me && Reenter();
        }

        if (!taken && timeout != 0)
        {
            BlockingWait.Run(this, ref _gauge, SpinTime, timeout, ref taken, token);
        }
    }

    private bool Reenter()
    {
        if (_recursion == int.MaxValue)
        {
            throw new LockRecursionException("The lock was entered too many times. Each entry needs an exit.");
        }

        _recursion++;
        return true;
    }
}
