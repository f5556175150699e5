using System.Diagnostics;

namespace NormalizedSync;

// The lock's algorithm. Its state word is the owner's thread id, which is even, and the queue's Guarded bit:
//
//   owner  Guarded
//   0      0        free: an entry is one compare-exchange
//   id     0        held, and nobody needs a wake-up: an exit is one compare-exchange
//   id     1        held, and the exit must go through the queue
//   0      1        free, but the queue decides who may enter: it is reserved, or the queue is busy with it
//
// Both compare-exchanges are full fences, and the queue's are too. Only a thread itself ever puts its id into the word.
//
// The word comes first, as a monitor's does: the fields of the object that has just made the lock then often share its cache line.
[StructLayout(LayoutKind.Explicit)]
[DebuggerDisplay("{DebuggerDisplay,nq}")]
public sealed partial class NormalizedLock : IWaitable
{
    // As the recursion, it sends each exit straight to the slow path.
    private const int OnRuntimeMonitor = -1;

    [FieldOffset(0)] private nint _state;
    [FieldOffset(16)] private WaitQueue? _queue;

    // Only the owner changes these: its entries beyond the first, and a count of all owners so far for concurrency restriction.
    [FieldOffset(8)] private int _recursion;
    [FieldOffset(12)] private int _entries;

    WaitKind IWaitable.Kind => WaitKind.Lock;
    nint IWaitable.Owner => Owner;
    int IWaitable.Entries => _entries;
    ref nint IWaitable.State => ref _state;
    WaitQueue IWaitable.Queue => Atomic.Read(ref _queue) ?? Atomic.Publish(ref _queue, new WaitQueue(this, Recorder.Instance));

    private nint Owner => Atomic.Read(ref _state) & ~WaitQueue.Guarded;

    private bool IsOwner => Owner == CurrentThread.IdOrNone;

    private string DebuggerDisplay => DebuggerText.Of(
        this, Settings.Current.UseRuntimeMonitor ? "on the runtime's monitor" : Owner == 0 ? "free" : $"{DebuggerText.Holder(Owner)}, depth {_recursion + 1L}");

    /// <summary>The way in. <paramref name="taken"/> is false on the way in, and exact afterwards even if the thread is aborted.</summary>
    /// <remarks>It becomes part of every <c>lock</c> statement, so it reads no setting.</remarks>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal void Acquire(long timeout, ref bool taken, CancellationToken token = default)
    {
        nint me = CurrentThread.IdOrNone;
        if (me != CurrentThread.None && Atomic.ReplaceZero(ref _state, me, ref taken))
        {
            CurrentThread.CountEntry(ref _entries);
            return;
        }

        if (Runtime.AbortsThreads)
        {
            EnterSlowly(timeout, ref taken, token);
        }
        else
        {
            // Through a copy and a constant, so that the JIT can drop the flag of a lock statement and its test.
            bool entered = false;
            EnterSlowly(timeout, ref entered, token);
            taken = timeout == Nanoseconds.Infinite || entered;
        }
    }

    // The JIT copies a finally block into the normal path only if it has at most 15 statements after inlining. Then a lock
    // statement looks up the thread's id once instead of twice, which saves a third of its cost. CodeGenerationTests checks it.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static void Exit(NormalizedLock gate)
    {
        nint me = CurrentThread.IdOrNone;
        if (gate._recursion != 0 || (nint)Interlocked.CompareExchange(ref gate._state, default(nint), me) != me)
        {
            gate.ExitSlowly();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void EnterSlowly(long timeout, ref bool taken, CancellationToken token)
    {
        if (_recursion == OnRuntimeMonitor)
        {
            RuntimeMonitor.Enter(this, timeout, ref taken, token);
        }
        else
        {
            ReenterOrWait(timeout, ref taken, token);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void ReenterOrWait(long timeout, ref bool taken, CancellationToken token)
    {
        nint me = CurrentThread.IdOrNone;
        if (me == CurrentThread.None)
        {
            if (Settings.Current.UseRuntimeMonitor)
            {
                _recursion = OnRuntimeMonitor;
                RuntimeMonitor.Enter(this, timeout, ref taken, token);
                return;
            }

            // The thread's first entry: it had no id to try with.
            me = ThreadRecord.Current.Id;
            if (Atomic.ReplaceZero(ref _state, me, ref taken))
            {
                return;
            }
        }

        if (Owner == me)
        {
            Reenter(ref taken);
            return;
        }

        SpinPolicy.Take(_policy, this, WaitMode.Exclusive, me, timeout, ref taken, hasMetAnother: true, token);
        if (taken)
        {
            CurrentThread.CountEntry(ref _entries);
        }
    }

    private void Reenter(ref bool taken)
    {
        if (_recursion == int.MaxValue)
        {
            throw new LockRecursionException("The lock was entered too many times. Each entry needs an exit.");
        }

        try { }
        finally
        {
            _recursion++;
            taken = true;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void ExitSlowly()
    {
        if (_recursion == OnRuntimeMonitor || UsesRuntimeMonitor())
        {
            Monitor.Exit(this);
        }
        else if (_recursion != 0)
        {
            _recursion--;
        }
        else
        {
            WaitQueue.Update(this, 0);
        }
    }

    // Inlined into a loop that the JIT replaces while it runs, these would be compiled while the lock is held.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private bool AwaitPulse(long timeout, CancellationToken token)
    {
        bool usesRuntimeMonitor = UsesRuntimeMonitor();
        token.ThrowIfCancellationRequested();
        if (usesRuntimeMonitor)
        {
            return RuntimeMonitor.Wait(this, timeout, token);
        }

        int recursion = _recursion;
        try
        {
            _recursion = 0;
            SpinPolicy policy = _policy ?? SpinPolicy.Default;
            return new BlockingWait(this, WaitMode.Exclusive, policy.SpinNanoseconds, timeout, token).AwaitPulse(policy.Doublings);
        }
        finally
        {
            _recursion = recursion;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    internal void Pulse(bool all)
    {
        if (_recursion == OnRuntimeMonitor || UsesRuntimeMonitor())
        {
            RuntimeMonitor.Pulse(this, all);
        }
        else if (_queue is { HasPulseWaiters: true } queue)
        {
            queue.Pulse(all ? int.MaxValue : 1);
        }
    }

    /// <summary>Tells in which of the two ways the calling thread holds the lock, and throws if it does not.</summary>
    private bool UsesRuntimeMonitor()
    {
        if (!IsHeldByCurrentThread)
        {
            Throw.NotOwner();
        }

        return !IsOwner;
    }

    bool IWaitable.TryTake(ref nint state, WaitMode mode, nint thread)
    {
        bool isFree = state == 0;
        state = isFree ? thread : state;
        return isFree;
    }

    void IWaitable.Update(ref nint state, int argument)
    {
        Invariant.Check(state == CurrentThread.IdOrNone && _recursion == 0);
        state = 0;
    }

    void IWaitable.GiveBack(ref nint state, WaitMode mode) => state = 0;
}
