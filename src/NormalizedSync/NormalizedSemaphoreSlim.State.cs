using System.Diagnostics;

namespace NormalizedSync;

// The semaphore's algorithm. Its state word is the count of free permits, in the 31 bits above the queue's Guarded bit.
[DebuggerDisplay("{DebuggerDisplay,nq}")]
public partial class NormalizedSemaphoreSlim : IPermitSource
{
    private const nint Permit = 2;

    private static Task<bool>? s_taken, s_timedOut;

    private nint _state;
    private WaitQueue? _queue;
    private int _disposed, _entries;

    // While permits are tracked there is a ledger, and the count below which a release is fast is 0 instead of the maximum.
    private PermitLedger? _ledger;
    private int _fastReleaseBelow;

    WaitKind IWaitable.Kind => WaitKind.Semaphore;
    nint IWaitable.Owner => 0;
    int IWaitable.Entries => _initialCount == 1 ? _entries : 0;
    bool IPermitSource.IsSignal => IsSignal;
    PermitLedger? IPermitSource.Ledger => _ledger;
    ref nint IWaitable.State => ref _state;
    WaitQueue IWaitable.Queue => Queue;

    private WaitQueue Queue => Atomic.Read(ref _queue) ?? CreateQueue();

    // Created with no permit: its waiters wait for work, not for each other.
    private bool IsSignal => _initialCount == 0;

    private bool HasWaiters => _queue is { IsEmpty: false };

    private string DebuggerDisplay => DebuggerText.Of(
        this, _maxCount == int.MaxValue ? $"{CurrentCount} free" : $"{CurrentCount} of {_maxCount} free", _disposed != 0, _queue?.Tasks ?? (_loneTask is null ? 0 : 1));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int CountOf(nint state) => (int)(state >>> 1);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool TryTakeFast()
    {
        ref int threadEntries = ref CurrentThread.Entries;
        nint state = Atomic.Read(ref _state);
        if (((state & WaitQueue.Guarded) | _disposed) != 0 || (nuint)state <= PermitLedger.FastTakeAbove || Atomic.CompareExchange(ref _state, state - Permit, state) != state)
        {
            return false;
        }

        _entries++;
        threadEntries++;
        return true;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool TryReleaseFast(out int before)
    {
        nint state = Atomic.Read(ref _state);
        before = CountOf(state);
        return ((state & WaitQueue.Guarded) | _disposed) == 0
            && before < _fastReleaseBelow
            && (before == 0 || !HasWaiters)
            && Atomic.CompareExchange(ref _state, state + Permit, state) == state;
    }

    /// <summary>Returns the state before. A woken thread leaves the word unguarded, but it takes only one permit: any more must wake others.</summary>
    private nint Add(int permits)
    {
        if (_queue is null && AddWithoutQueue(permits) is { } earlier)
        {
            return earlier;
        }

        if (HasWaiters)
        {
            return permits == 1 && Queue.Tasks > 1 && Queue.TryPassToTask(0, 0) ? 0 : Queue.UpdateUnderGuard(permits);
        }

        // Threads may have joined the queue, and the first been woken, since that test.
        nint before = WaitQueue.Update(this, permits);
        if (HasWaiters)
        {
            Queue.UpdateUnderGuard(0);
        }

        return before;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool Take(long timeout, CancellationToken token) => (!token.IsCancellationRequested && TryTakeFast()) || TakeSlowly(timeout, token);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private bool TakeSlowly(long timeout, CancellationToken token)
    {
        Throw.IfDisposed(this, _disposed);
        token.ThrowIfCancellationRequested();
        Action<IWaitable> record = PrepareRecord();
        bool taken = false;
        SpinPolicy.Take(_policy, this, WaitMode.Exclusive, 0, timeout, ref taken, hasMetAnother: _initialCount == 1 && !PermitLedger.IsOn && _queue is { Mirror: null }, token);
        return RecordIf(taken, record);
    }

    private bool RecordIf(bool taken, Action<IWaitable> record)
    {
        if (taken)
        {
            CurrentThread.CountEntry(ref _entries);
            record(this);
        }

        return taken;
    }

    private Task<bool> TakeAsync(long timeout, CancellationToken token)
    {
        Throw.IfDisposed(this, _disposed);
        if (token.IsCancellationRequested)
        {
            return Task.FromCanceled<bool>(token);
        }

        // Made first: a failure after the permit is taken would lose it.
        Task<bool> success = s_taken ??= Task.FromResult(true);
        if (TryTakeFast())
        {
            return success;
        }

        Action<IWaitable> record = PrepareRecord();
        bool taken = (!IsSignal || _state != 0) && TaskSpin.TryTake(this, _queue, timeout, timeout == 0 || IsSignal ? 0 : _policy.SpinNanoseconds);
        return RecordIf(taken, record) ? success : timeout == 0 ? s_timedOut ??= Task.FromResult(false) : WaitAsTask(timeout, record, token);
    }

    /// <summary>While permits are tracked, notes the caller and returns what enters it in the ledger once it has its permit.</summary>
    private Action<IWaitable> PrepareRecord()
    {
        if (!PermitLedger.IsOn || IsSignal)
        {
            return PermitLedger.CountUnrecorded;
        }

        _fastReleaseBelow = 0;
        return PermitLedger.Prepare(ref _ledger, outstanding: Math.Max(0, _initialCount - CurrentCount));
    }

    /// <summary>Comes before the release, which may grant the permit to a task and so record it anew.</summary>
    private void RecordRelease(int permits)
    {
        if (PermitLedger.IsOn)
        {
            _ledger?.Release(permits);
        }
        else
        {
            _ledger = null;
            _fastReleaseBelow = _maxCount;
        }
    }

    private bool HasRoomFor(int permits, nint state) => permits <= _maxCount - CountOf(state);

    bool IWaitable.TryTake(ref nint state, WaitMode mode, nint thread)
    {
        bool isFree = state != 0;
        state -= isFree ? Permit : 0;
        return isFree;
    }

    void IWaitable.Update(ref nint state, int argument)
    {
        state += HasRoomFor(argument, state) ? argument * Permit : 0;
        Invariant.Check(CountOf(state) <= _maxCount);
    }

    // If releases have filled the count meanwhile, the maximum wins over this permit.
    void IWaitable.GiveBack(ref nint state, WaitMode mode) => ((IWaitable)this).Update(ref state, 1);
}
