using System.Runtime.Versioning;

namespace NormalizedSync;

/// <summary>
/// A counting semaphore for threads and tasks, in place of <see cref="SemaphoreSlim"/>. It spins for a time instead of a
/// count, serves its queue in order of arrival, and limits how long running threads can overtake a waiter.
/// </summary>
public partial class NormalizedSemaphoreSlim : IDisposable
{
    /// <summary>More than a queue of the thread pool holds before it must grow.</summary>
    private const int ManyTasks = 32;

    private readonly int _maxCount, _initialCount;
    private readonly SpinPolicy _policy;

    /// <inheritdoc cref="NormalizedSemaphoreSlim(int, int, string, SpinPolicy)"/>
    public NormalizedSemaphoreSlim(int initialCount)
        : this(initialCount, int.MaxValue)
    {
    }

    /// <inheritdoc cref="NormalizedSemaphoreSlim(int, int, string, SpinPolicy)"/>
    public NormalizedSemaphoreSlim(int initialCount, int maxCount)
        : this(initialCount, maxCount, null, SpinPolicy.Default)
    {
    }

    /// <inheritdoc cref="NormalizedSemaphoreSlim(int, int, string, SpinPolicy)"/>
    public NormalizedSemaphoreSlim(int initialCount, int maxCount, string? name)
        : this(initialCount, maxCount, name, SpinPolicy.Default)
    {
    }

    /// <inheritdoc cref="NormalizedSemaphoreSlim(int, int, string, SpinPolicy)"/>
    public NormalizedSemaphoreSlim(int initialCount, int maxCount, SpinPolicy policy)
        : this(initialCount, maxCount, null, policy)
    {
    }

    /// <summary>Creates a semaphore.</summary>
    /// <param name="initialCount">The permits that are free at first.</param>
    /// <param name="maxCount">The most permits that may be free at once.</param>
    /// <param name="name">The name that reports and debuggers show.</param>
    /// <param name="policy">How long waiting threads spin.</param>
    /// <exception cref="ArgumentOutOfRangeException">The initial count is negative or above the maximum, or the maximum is below 1.</exception>
    public NormalizedSemaphoreSlim(int initialCount, int maxCount, string? name, SpinPolicy policy)
    {
        Throw.IfOutOfRange(initialCount < 0 || initialCount > maxCount, initialCount, "The initial count must be between 0 and the maximum count.");
        Throw.IfOutOfRange(maxCount < 1, maxCount, "The maximum count must be at least 1.");
        Throw.IfNull(policy);
        _state = initialCount * Permit;
        _initialCount = initialCount;
        _maxCount = _fastReleaseBelow = maxCount;
        _policy = policy;
        Name = name;
    }

    /// <summary>The name given at construction, or null.</summary>
    public string? Name { get; }

    /// <summary>The permits that are free now.</summary>
    public int CurrentCount => CountOf(Atomic.Read(ref _state));

    /// <summary>A handle that is signalled while a permit is free. Waiting on it takes none.</summary>
    /// <exception cref="ObjectDisposedException">The semaphore is disposed.</exception>
    public WaitHandle AvailableWaitHandle => HandleMirror.Of(this, ref _disposed);

    /// <summary>Takes a permit, waiting as long as it takes.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    [UnsupportedOSPlatform("browser")]
    public void Wait() => Take(Nanoseconds.Infinite, default);

    /// <summary>Takes a permit, waiting until the token is cancelled.</summary>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>. If it is already cancelled, even a free permit is not taken.</param>
    [UnsupportedOSPlatform("browser")]
    public void Wait(CancellationToken cancellationToken) => Take(Nanoseconds.Infinite, cancellationToken);

    /// <inheritdoc cref="Wait(int, CancellationToken)"/>
    [UnsupportedOSPlatform("browser")]
    public bool Wait(int millisecondsTimeout) => Take(Timeouts.Check(millisecondsTimeout), default);

    /// <inheritdoc cref="Wait(TimeSpan, CancellationToken)"/>
    [UnsupportedOSPlatform("browser")]
    public bool Wait(TimeSpan timeout) => Take(Timeouts.CheckUnbounded(timeout), default);

    /// <summary>Takes a permit, waiting for a limited time.</summary>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>.</param>
    /// <returns>Whether a permit was taken.</returns>
    [UnsupportedOSPlatform("browser")]
    public bool Wait(int millisecondsTimeout, CancellationToken cancellationToken) =>
        Take(Timeouts.Check(millisecondsTimeout), cancellationToken);

    /// <inheritdoc cref="Wait(int, CancellationToken)"/>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    [UnsupportedOSPlatform("browser")]
    public bool Wait(TimeSpan timeout, CancellationToken cancellationToken) => Take(Timeouts.CheckUnbounded(timeout), cancellationToken);

    /// <inheritdoc cref="WaitAsync(CancellationToken)"/>
    public Task WaitAsync() => TakeAsync(Nanoseconds.Infinite, default);

    /// <summary>Takes a permit without blocking the thread.</summary>
    /// <param name="cancellationToken">Cancels the task. If it is already cancelled, even a free permit is not taken.</param>
    /// <returns>A task that completes when the permit is taken.</returns>
    public Task WaitAsync(CancellationToken cancellationToken) => TakeAsync(Nanoseconds.Infinite, cancellationToken);

    /// <inheritdoc cref="WaitAsync(int, CancellationToken)"/>
    public Task<bool> WaitAsync(int millisecondsTimeout) => TakeAsync(Timeouts.Check(millisecondsTimeout), default);

    /// <inheritdoc cref="WaitAsync(TimeSpan, CancellationToken)"/>
    public Task<bool> WaitAsync(TimeSpan timeout) => TakeAsync(Timeouts.CheckUnbounded(timeout), default);

    /// <summary>Takes a permit without blocking the thread, waiting for a limited time.</summary>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    /// <param name="cancellationToken">Cancels the task.</param>
    /// <returns>A task that tells whether a permit was taken.</returns>
    public Task<bool> WaitAsync(int millisecondsTimeout, CancellationToken cancellationToken) =>
        TakeAsync(Timeouts.Check(millisecondsTimeout), cancellationToken);

    /// <inheritdoc cref="WaitAsync(int, CancellationToken)"/>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    public Task<bool> WaitAsync(TimeSpan timeout, CancellationToken cancellationToken) =>
        TakeAsync(Timeouts.CheckUnbounded(timeout), cancellationToken);

    /// <summary>Adds one permit.</summary>
    /// <returns>The count before the call.</returns>
    /// <exception cref="SemaphoreFullException">The count is at its maximum.</exception>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int Release() => TryReleaseFast(out int before) ? before : Release(1);

    /// <summary>Adds permits. No continuation runs inside this call.</summary>
    /// <param name="releaseCount">How many: at least 1.</param>
    /// <returns>The count before the call.</returns>
    /// <exception cref="SemaphoreFullException">The count would pass its maximum. Nothing was released.</exception>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public int Release(int releaseCount)
    {
        Throw.IfDisposed(this, _disposed);
        if (releaseCount < 1)
        {
            throw new ArgumentOutOfRangeException(nameof(releaseCount), releaseCount, "Release at least one permit.");
        }

        // Queueing many continuations on a full heap loses them one by one, and ends the process in the pool. Failing here loses nothing.
        if (releaseCount > ManyTasks && _queue?.Tasks is > ManyTasks and int tasks)
        {
            GC.KeepAlive(new long[Math.Min(releaseCount, tasks), 4]);
        }

        if (_fastReleaseBelow == 0 || _ledger is not null)
        {
            RecordRelease(releaseCount);
        }

        nint before = Add(releaseCount);
        return HasRoomFor(releaseCount, before) ? CountOf(before) : throw new SemaphoreFullException(
            $"Releasing {releaseCount} would take the count from {CountOf(before)} above its maximum of {_maxCount}. Release only what was taken.");
    }

    /// <summary>Closes <see cref="AvailableWaitHandle"/> and refuses further waits and releases. Waiters are not woken, but still time out and cancel.</summary>
    public void Dispose()
    {
        Dispose(disposing: true);
        GC.SuppressFinalize(this);
    }

    /// <summary>Does the work of <see cref="Dispose()"/>.</summary>
    /// <param name="disposing">False when called from a finalizer, where it does nothing.</param>
    protected virtual void Dispose(bool disposing)
    {
        if (disposing)
        {
            HandleMirror.Dispose(ref _queue, ref _disposed);
        }
    }
}
