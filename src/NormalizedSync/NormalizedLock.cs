using System.Runtime.Versioning;

namespace NormalizedSync;

/// <summary>
/// A re-entrant lock with a condition, in place of a lock object or a <c>System.Threading.Lock</c>. It spins for a time
/// instead of a count, and limits how long running threads can overtake a waiter.
/// </summary>
/// <remarks>
/// In a C# project that references the package, <c>lock</c> and <see cref="Monitor"/> reach this lock. Keep it typed as
/// <see cref="NormalizedLock"/>: other code that locks it as an <see cref="object"/> takes the runtime's monitor, a different lock.
/// </remarks>
public sealed partial class NormalizedLock
{
    [FieldOffset(24)] private readonly SpinPolicy? _policy;

    /// <summary>Creates a lock with the default policy.</summary>
    public NormalizedLock()
    {
    }

    /// <summary>Creates a named lock with the default policy.</summary>
    /// <param name="name">The name that reports and debuggers show.</param>
    public NormalizedLock(string? name) => Name = name;

    /// <summary>Creates a lock with a policy of its own.</summary>
    /// <param name="policy">How long waiters spin.</param>
    public NormalizedLock(SpinPolicy policy)
        : this(null, policy)
    {
    }

    /// <summary>Creates a named lock with a policy of its own.</summary>
    /// <param name="name">The name that reports and debuggers show.</param>
    /// <param name="policy">How long waiters spin.</param>
    public NormalizedLock(string? name, SpinPolicy policy)
    {
        Throw.IfNull(policy);
        _policy = policy;
        Name = name;
    }

    /// <summary>The name given at construction, or null.</summary>
    [field: FieldOffset(32)]
    public string? Name { get; }

    /// <summary>Whether the calling thread holds the lock.</summary>
    public bool IsHeldByCurrentThread => IsOwner || (Settings.Current.UseRuntimeMonitor && Monitor.IsEntered(this));

    /// <summary>Enters the lock, waiting as long as it takes. Each entry needs its own <see cref="Exit()"/>.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Enter() => TryAcquire(Nanoseconds.Infinite);

    /// <summary>Enters the lock, waiting until the token is cancelled.</summary>
    /// <param name="cancellationToken">Ends the wait. If it is already cancelled, even a free lock is not entered.</param>
    /// <exception cref="OperationCanceledException">The token was cancelled, and the lock was not entered.</exception>
    public void Enter(CancellationToken cancellationToken) => TryAcquire(Nanoseconds.Infinite, cancellationToken);

    /// <summary>Enters the lock, waiting as long as it takes.</summary>
    /// <returns>A scope that exits the lock when it is disposed.</returns>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Scope EnterScope()
    {
        Enter();
        return new Scope(this);
    }

    /// <inheritdoc cref="Enter(CancellationToken)"/>
    /// <returns>A scope that exits the lock when it is disposed.</returns>
    public Scope EnterScope(CancellationToken cancellationToken)
    {
        Enter(cancellationToken);
        return new Scope(this);
    }

    /// <summary>Enters the lock if that needs no wait.</summary>
    /// <returns>Whether the lock was entered.</returns>
    public bool TryEnter() => TryAcquire(0);

    /// <inheritdoc cref="TryEnter(int, CancellationToken)"/>
    public bool TryEnter(int millisecondsTimeout) => TryAcquire(Timeouts.Check(millisecondsTimeout));

    /// <inheritdoc cref="TryEnter(TimeSpan, CancellationToken)"/>
    public bool TryEnter(TimeSpan timeout) => TryAcquire(Timeouts.Check(timeout));

    /// <summary>Enters the lock, waiting for a limited time.</summary>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>.</param>
    /// <returns>Whether the lock was entered.</returns>
    public bool TryEnter(int millisecondsTimeout, CancellationToken cancellationToken) =>
        TryAcquire(Timeouts.Check(millisecondsTimeout), cancellationToken);

    /// <inheritdoc cref="TryEnter(int, CancellationToken)"/>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    public bool TryEnter(TimeSpan timeout, CancellationToken cancellationToken) => TryAcquire(Timeouts.Check(timeout), cancellationToken);

    /// <summary>Undoes one entry.</summary>
    /// <exception cref="SynchronizationLockException">The calling thread does not hold the lock.</exception>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Exit() => Exit(this);

    /// <inheritdoc cref="Wait(CancellationToken)"/>
    [UnsupportedOSPlatform("browser")]
    public bool Wait() => AwaitPulse(Nanoseconds.Infinite, default);

    /// <inheritdoc cref="Wait(int, CancellationToken)"/>
    [UnsupportedOSPlatform("browser")]
    public bool Wait(int millisecondsTimeout) => AwaitPulse(Timeouts.Check(millisecondsTimeout), default);

    /// <inheritdoc cref="Wait(TimeSpan, CancellationToken)"/>
    [UnsupportedOSPlatform("browser")]
    public bool Wait(TimeSpan timeout) => AwaitPulse(Timeouts.Check(timeout), default);

    /// <summary>Gives up the lock until a pulse. However the call ends, the lock is held again, as deeply as before.</summary>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>, unless a pulse came first.</param>
    /// <returns>True.</returns>
    /// <exception cref="SynchronizationLockException">The calling thread does not hold the lock.</exception>
    [UnsupportedOSPlatform("browser")]
    public bool Wait(CancellationToken cancellationToken) => AwaitPulse(Nanoseconds.Infinite, cancellationToken);

    /// <inheritdoc cref="Wait(CancellationToken)"/>
    /// <summary>Gives up the lock until a pulse or the timeout. However the call ends, the lock is held again, as deeply as before.</summary>
    /// <param name="millisecondsTimeout">How long to wait for a pulse, or -1 for no limit.</param>
    /// <returns>Whether a pulse came before the timeout.</returns>
    [UnsupportedOSPlatform("browser")]
    public bool Wait(int millisecondsTimeout, CancellationToken cancellationToken) =>
        AwaitPulse(Timeouts.Check(millisecondsTimeout), cancellationToken);

    /// <inheritdoc cref="Wait(CancellationToken)"/>
    /// <summary>Gives up the lock until a pulse or the timeout. However the call ends, the lock is held again, as deeply as before.</summary>
    /// <param name="timeout">How long to wait for a pulse, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    /// <returns>Whether a pulse came before the timeout.</returns>
    [UnsupportedOSPlatform("browser")]
    public bool Wait(TimeSpan timeout, CancellationToken cancellationToken) => AwaitPulse(Timeouts.Check(timeout), cancellationToken);

    /// <summary>Puts the thread that has been longest in <see cref="Wait()"/> in line for the lock. Does nothing if none waits.</summary>
    /// <exception cref="SynchronizationLockException">The calling thread does not hold the lock.</exception>
    public void Pulse() => Pulse(all: false);

    /// <summary>Puts every thread that is in <see cref="Wait()"/> in line for the lock.</summary>
    /// <exception cref="SynchronizationLockException">The calling thread does not hold the lock.</exception>
    public void PulseAll() => Pulse(all: true);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool TryAcquire(long timeout, CancellationToken token = default)
    {
        token.ThrowIfCancellationRequested();
        bool taken = false;
        Acquire(timeout, ref taken, token);
        return taken;
    }

    /// <summary>One entry of a <see cref="NormalizedLock"/>, for a <c>using</c> statement.</summary>
    public ref struct Scope
    {
        private NormalizedLock? _lock;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal Scope(NormalizedLock entered) => _lock = entered;

        /// <summary>Exits the lock. Does nothing on a default scope, or a second time.</summary>
        /// <exception cref="SynchronizationLockException">The calling thread no longer holds the lock.</exception>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Dispose()
        {
            if (_lock is { } entered)
            {
                _lock = null;
                entered.Exit();
            }
        }
    }
}
