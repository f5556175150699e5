using System.Diagnostics;
using System.Runtime.Versioning;

namespace NormalizedSync;

/// <summary>An event that stays set until it is reset, in place of <see cref="ManualResetEventSlim"/>. It spins for a time instead of a count.</summary>
[DebuggerDisplay("{DebuggerDisplay,nq}")]
public class NormalizedManualResetEventSlim : IDisposable, IWaitable
{
    // The state word is this bit or 0, beside the queue's Guarded bit.
    private const int Signaled = 2;

    // The runtime's range, default and unit for a spin count.
    private const int MaxSpinCount = 2047;
    private const int DefaultSpinCount = 35;
    private const long NanosecondsPerSpinCount = 37;

    private readonly long _spinTime;
    private nint _state;
    private WaitQueue? _queue;
    private int _disposed;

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
        Throw.IfOutOfRange(spinCount is < 0 or > MaxSpinCount, spinCount, "The spin count must be between 0 and 2047.");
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
    public WaitHandle WaitHandle => HandleMirror.Of(this, ref _disposed);

    WaitKind IWaitable.Kind => WaitKind.Event;
    nint IWaitable.Owner => 0;
    int IWaitable.Entries => 0;
    ref nint IWaitable.State => ref _state;
    WaitQueue IWaitable.Queue => Atomic.Read(ref _queue) ?? Atomic.Publish(ref _queue, new WaitQueue(this, Recorder.Instance));

    private string DebuggerDisplay => DebuggerText.Of(this, IsSet ? "set" : "not set", _disposed != 0);

    /// <summary>Sets the event and releases every blocked waiter, even if a <see cref="Reset"/> follows at once.</summary>
    public void Set() => Become(Signaled);

    /// <summary>Makes later waits block.</summary>
    /// <exception cref="ObjectDisposedException">The event is disposed.</exception>
    public void Reset()
    {
        Throw.IfDisposed(this, _disposed);
        Become(0);
    }

    /// <inheritdoc cref="Wait(CancellationToken)"/>
    [UnsupportedOSPlatform("browser")]
    public void Wait() => Await(Nanoseconds.Infinite, default);

    /// <summary>Waits until the event is set.</summary>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>. If it is already cancelled, it wins over a set event.</param>
    [UnsupportedOSPlatform("browser")]
    public void Wait(CancellationToken cancellationToken) => Await(Nanoseconds.Infinite, cancellationToken);

    /// <inheritdoc cref="Wait(int, CancellationToken)"/>
    [UnsupportedOSPlatform("browser")]
    public bool Wait(int millisecondsTimeout) => Wait(millisecondsTimeout, default);

    /// <inheritdoc cref="Wait(TimeSpan, CancellationToken)"/>
    [UnsupportedOSPlatform("browser")]
    public bool Wait(TimeSpan timeout) => Await(Timeouts.Check(timeout), default);

    /// <summary>Waits for a limited time until the event is set.</summary>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>.</param>
    /// <returns>Whether the event was set.</returns>
    [UnsupportedOSPlatform("browser")]
    public bool Wait(int millisecondsTimeout, CancellationToken cancellationToken)
    {
        // The runtime checks these before the range of an int, but after that of a TimeSpan.
        Throw.IfDisposed(this, _disposed);
        cancellationToken.ThrowIfCancellationRequested();
        return Await(Timeouts.Check(millisecondsTimeout), cancellationToken);
    }

    /// <inheritdoc cref="Wait(int, CancellationToken)"/>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    [UnsupportedOSPlatform("browser")]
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
            HandleMirror.Dispose(ref _queue, ref _disposed);
        }
        else
        {
            _disposed = 1;
        }
    }

    // Stores even if nothing changes, so that it is a full fence: a thread that resets the event sees the writes before each Set.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void Become(int state)
    {
        nint before = Atomic.Read(ref _state) & ~WaitQueue.Guarded;
        if (Atomic.CompareExchange(ref _state, state, before) != before)
        {
            WaitQueue.Update(this, state);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool Await(long timeout, CancellationToken token) => (IsSet && _disposed == 0 && !token.IsCancellationRequested) || AwaitSlowly(timeout, token);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private bool AwaitSlowly(long timeout, CancellationToken token)
    {
        Throw.IfDisposed(this, _disposed);
        token.ThrowIfCancellationRequested();
        bool isSet = IsSet;

        // A quick answer is over before a wait could begin. So the first sixteenth of the spin comes before that, and is not reported.
        long first = isSet ? 0 : Math.Min(Math.Min(Spinner.Budget(_spinTime), Tuning.SpinTime) / 16, timeout), start = first == 0 ? 0 : Spinner.Start(first);
        for (var spinner = new Spinner(start, start + first, isEager: true); !isSet && spinner.TryPause();)
        {
            isSet = IsSet;
        }

        if (!isSet && timeout != 0)
        {
            new BlockingWait(this, WaitMode.Shared, _spinTime - first, timeout, token).Take(ref isSet);
        }

        return isSet;
    }

    bool IWaitable.TryTake(ref nint state, WaitMode mode, nint thread) => state == Signaled;

    void IWaitable.Update(ref nint state, int argument) => state = argument;

    void IWaitable.GiveBack(ref nint state, WaitMode mode)
    {
        // A wait takes nothing from an event.
    }
}
