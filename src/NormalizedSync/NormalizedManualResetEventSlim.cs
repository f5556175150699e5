using System.Diagnostics;
using System.Runtime.CompilerServices;
using NormalizedSync.Diagnostics;
using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync;

/// <summary>An event that stays set until it is reset, in place of <see cref="ManualResetEventSlim"/>. It spins for a time instead of a count.</summary>
[DebuggerDisplay("{DebuggerDisplay,nq}")]
public class NormalizedManualResetEventSlim : IDisposable, IWaitable
{
    // Signaled and HasWaiters are never both set. HasWaiters changes only under the guard, and while it is set, so does Signaled.
    private const long Signaled = 1;
    private const long HasWaiters = 2;
    private const long Mirrored = HandleMirror.Mirrored;
    private const long Disposed = HandleMirror.Disposed;

    // The runtime's range, default and unit for a spin count.
    private const int MaxSpinCount = 2047;
    private const int DefaultSpinCount = 35;
    private const long NanosecondsPerSpinCount = 37;

    private readonly long _spinTime;
    private long _state;
    private SpinGuard _guard;
    private WaitQueue _queue;
    private SpinGauge _gauge;
    private HandleMirror? _mirror;

    /// <summary>Creates an event that is not set.</summary>
    public NormalizedManualResetEventSlim()
        : this(initialState: false)
    {
    }

    /// <inheritdoc cref="NormalizedManualResetEventSlim(bool, string, SpinPolicy)"/>
    public NormalizedManualResetEventSlim(bool initialState)
        : this(initialState, null, SpinPolicy.Default)
    {
    }

    /// <summary>Creates an event that spins for a given time.</summary>
    /// <param name="initialState">Whether it is set at first.</param>
    /// <param name="spinCount">How long waiters spin, in units of 37 ns: 0 to 2047.</param>
    /// <exception cref="ArgumentOutOfRangeException">The spin count is out of range.</exception>
    public NormalizedManualResetEventSlim(bool initialState, int spinCount)
        : this(initialState)
    {
        if (spinCount is < 0 or > MaxSpinCount)
        {
            throw new ArgumentOutOfRangeException(nameof(spinCount), spinCount, $"The spin count must be between 0 and {MaxSpinCount}.");
        }

        _spinTime = spinCount * NanosecondsPerSpinCount;
        SpinCount = Cpu.Count > 1 ? spinCount : 1;
    }

    /// <inheritdoc cref="NormalizedManualResetEventSlim(bool, string, SpinPolicy)"/>
    public NormalizedManualResetEventSlim(bool initialState, string? name)
        : this(initialState, name, SpinPolicy.Default)
    {
    }

    /// <inheritdoc cref="NormalizedManualResetEventSlim(bool, string, SpinPolicy)"/>
    public NormalizedManualResetEventSlim(bool initialState, SpinPolicy policy)
        : this(initialState, null, policy)
    {
    }

    /// <summary>Creates an event.</summary>
    /// <param name="initialState">Whether it is set at first.</param>
    /// <param name="name">The name that reports and debuggers show.</param>
    /// <param name="policy">How long waiters spin.</param>
    public NormalizedManualResetEventSlim(bool initialState, string? name, SpinPolicy policy)
    {
        Throw.IfNull(policy);
        _state = initialState ? Signaled : 0;
        _spinTime = policy.SpinNanoseconds;
        SpinCount = Cpu.Count > 1 ? DefaultSpinCount : 1;
        Name = name;
    }

    /// <summary>The name given at construction, or null.</summary>
    public string? Name { get; }

    /// <summary>Whether the event is set.</summary>
    public bool IsSet => (Atomic.Read(ref _state) & Signaled) != 0;

    /// <summary>What <see cref="ManualResetEventSlim.SpinCount"/> would be. Unless a count was given, the policy decides how long waiters spin.</summary>
    public int SpinCount { get; }

    /// <summary>A <see cref="ManualResetEvent"/> that follows this event. Changing it does not change this event.</summary>
    /// <exception cref="ObjectDisposedException">The event is disposed.</exception>
    public WaitHandle WaitHandle => HandleMirror.Attach(this, ref _mirror, ref _state, Signaled);

    private string DebuggerDisplay => DebuggerText.Of(this, (IsSet ? "set" : "not set") + DebuggerText.IfDisposed(_state));

    /// <summary>Sets the event and releases every blocked waiter, even if a <see cref="Reset"/> follows at once.</summary>
    public void Set()
    {
        // Stores even if the event is set. That pairs with Reset: a thread that resets it later sees this one's earlier writes.
        long state = Atomic.Read(ref _state);
        if ((state & ~Signaled) != 0 || Atomic.CompareExchange(ref _state, Signaled, state) != state)
        {
            SetAndWake();
        }
    }

    /// <summary>Makes later waits block.</summary>
    /// <exception cref="ObjectDisposedException">The event is disposed.</exception>
    public void Reset()
    {
        // Stores even if the event is not set, so that it is a full fence on every processor, as Set is.
        long state = Atomic.Read(ref _state);
        HandleMirror.ThrowIfDisposed(this, state);
        if ((state & Mirrored) != 0 || Atomic.CompareExchange(ref _state, state & ~Signaled, state) != state)
        {
            ResetSlowly();
        }
    }

    /// <inheritdoc cref="Wait(CancellationToken)"/>
    public void Wait() => Await(Nanoseconds.Infinite, default);

    /// <summary>Waits until the event is set.</summary>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>. If it is already cancelled, it wins over a set event.</param>
    public void Wait(CancellationToken cancellationToken) => Await(Nanoseconds.Infinite, cancellationToken);

    /// <inheritdoc cref="Wait(int, CancellationToken)"/>
    public bool Wait(int millisecondsTimeout) => Wait(millisecondsTimeout, default);

    /// <inheritdoc cref="Wait(TimeSpan, CancellationToken)"/>
    public bool Wait(TimeSpan timeout) => Await(Timeouts.Check(timeout), default);

    /// <summary>Waits for a limited time until the event is set.</summary>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>.</param>
    /// <returns>Whether the event was set.</returns>
    public bool Wait(int millisecondsTimeout, CancellationToken cancellationToken)
    {
        // The runtime checks these before the range of an int, but after that of a TimeSpan.
        HandleMirror.ThrowIfDisposed(this, Atomic.Read(ref _state));
        cancellationToken.ThrowIfCancellationRequested();
        return Await(Timeouts.Check(millisecondsTimeout), cancellationToken);
    }

    /// <summary>Waits for a limited time until the event is set.</summary>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>.</param>
    /// <returns>Whether the event was set.</returns>
    public bool Wait(TimeSpan timeout, CancellationToken cancellationToken) => Await(Timeouts.Check(timeout), cancellationToken);

    /// <summary>Closes <see cref="WaitHandle"/> and refuses further waits and resets. <see cref="Set"/> still releases waiters.</summary>
    public void Dispose()
    {
        Dispose(disposing: true);
        GC.SuppressFinalize(this);
    }

    /// <summary>Does the work of <see cref="Dispose()"/>.</summary>
    /// <param name="disposing">False when called from a finalizer, where the handle is left to its own.</param>
    protected virtual void Dispose(bool disposing)
    {
        if (disposing)
        {
            HandleMirror.Dispose(ref _mirror, ref _state);
        }
        else
        {
            Bits.Set(ref _state, Disposed);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool Await(long timeout, CancellationToken token) =>
        ((Atomic.Read(ref _state) & (Signaled | Disposed)) == Signaled && !token.IsCancellationRequested) || AwaitSlowly(timeout, token);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private bool AwaitSlowly(long timeout, CancellationToken token)
    {
        long state = Atomic.Read(ref _state);
        HandleMirror.ThrowIfDisposed(this, state);
        token.ThrowIfCancellationRequested();
        bool isSet = (state & Signaled) != 0;
        if (!isSet && timeout != 0)
        {
            BlockingWait.Run(this, ref _gauge, _spinTime, timeout, ref isSet, token);
        }

        return isSet;
    }

    private void SetAndWake()
    {
        try { }
        finally
        {
            // Under the guard, or a thread that saw the event set, reset it and waited again would be released by this same call.
            var wakes = default(WakeList);
            _guard.Enter();
            Bits.Update(ref _state, clear: Signaled | HasWaiters, add: Signaled);
            while (_queue.First is { } waiter)
            {
                _queue.Grant(waiter, ref wakes);
            }

            _guard.Exit();
            UpdateMirror();
            wakes.WakeAll();
        }
    }

    // Apart from Reset, which a finally block would keep from being inlined.
    private void ResetSlowly()
    {
        try { }
        finally
        {
            Bits.Clear(ref _state, Signaled);
            UpdateMirror();
        }
    }

    private void UpdateMirror() => Atomic.Read(ref _mirror)?.Follow(ref _state, Signaled, always: true);

    bool IWaitable.TryTake(long threadId) => IsSet;

    void IWaitable.Enqueue(ThreadWaiter waiter)
    {
        _guard.Enter();
        long state;
        do
        {
            state = Atomic.Read(ref _state);
        }
        while ((state & Signaled) == 0 && Atomic.CompareExchange(ref _state, state | HasWaiters, state) != state);

        if ((state & Signaled) == 0)
        {
            _queue.Append(waiter, WaiterStatus.Queued);
        }
        else
        {
            waiter.Status = WaiterStatus.Granted;
        }

        _guard.Exit();
    }

    bool IWaitable.TryClaim(ThreadWaiter waiter)
    {
        _guard.Enter();
        bool granted = waiter.Status == WaiterStatus.Granted;
        _guard.Exit();
        return granted;
    }

    bool IWaitable.Leave(ThreadWaiter waiter)
    {
        _guard.Enter();
        bool granted = waiter.Status == WaiterStatus.Granted;
        if (!granted)
        {
            _queue.Remove(waiter, WaiterStatus.Idle);
            if (_queue.IsEmpty)
            {
                Bits.Clear(ref _state, HasWaiters);
            }
        }

        _guard.Exit();
        return granted;
    }

    void IWaitable.GiveBack()
    {
        // A wait takes nothing from an event.
    }
}
