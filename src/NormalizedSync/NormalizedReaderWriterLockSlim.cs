using System.Diagnostics.CodeAnalysis;

namespace NormalizedSync;

/// <summary>
/// A lock for many readers or one writer, in place of <see cref="ReaderWriterLockSlim"/>. Where reads overlap and writes are rare,
/// readers count themselves in separate cache lines. Neither readers nor writers can keep the other side out for long.
/// </summary>
public partial class NormalizedReaderWriterLockSlim : IDisposable
{
    private readonly SpinPolicy _policy;
    private readonly bool _supportsRecursion;
    private volatile bool _disposed;

    /// <summary>Creates a lock that allows no recursion.</summary>
    public NormalizedReaderWriterLockSlim()
        : this(LockRecursionPolicy.NoRecursion)
    {
    }

    /// <summary>Creates a named lock that allows no recursion.</summary>
    /// <param name="name">The name that reports and debuggers show.</param>
    public NormalizedReaderWriterLockSlim(string? name)
        : this(LockRecursionPolicy.NoRecursion, name)
    {
    }

    /// <inheritdoc cref="NormalizedReaderWriterLockSlim(LockRecursionPolicy, string, SpinPolicy)"/>
    public NormalizedReaderWriterLockSlim(LockRecursionPolicy recursionPolicy)
        : this(recursionPolicy, null)
    {
    }

    /// <inheritdoc cref="NormalizedReaderWriterLockSlim(LockRecursionPolicy, string, SpinPolicy)"/>
    public NormalizedReaderWriterLockSlim(LockRecursionPolicy recursionPolicy, string? name)
        : this(recursionPolicy, name, SpinPolicy.Default)
    {
    }

    /// <summary>Creates a lock.</summary>
    /// <param name="recursionPolicy">Whether a thread may enter it again.</param>
    /// <param name="name">The name that reports and debuggers show.</param>
    /// <param name="policy">How long waiters spin.</param>
    public NormalizedReaderWriterLockSlim(LockRecursionPolicy recursionPolicy, string? name, SpinPolicy policy)
    {
        Throw.IfNull(policy);
        _supportsRecursion = recursionPolicy == LockRecursionPolicy.SupportsRecursion;
        _policy = policy;
        Name = name;
    }

    /// <summary>The name given at construction, or null.</summary>
    public string? Name { get; }

    /// <summary>Whether a thread may enter the lock again.</summary>
    public LockRecursionPolicy RecursionPolicy => _supportsRecursion ? LockRecursionPolicy.SupportsRecursion : LockRecursionPolicy.NoRecursion;

    /// <summary>The threads that hold the read mode. While threads come and go, it is an estimate.</summary>
    public int CurrentReadCount => (int)(Atomic.Read(ref _state) / Reader) + _slots.Readers + (_ownerReads ? 1 : 0);

    /// <summary>Whether the calling thread holds the read mode.</summary>
    public bool IsReadLockHeld => RecursiveReadCount != 0;

    /// <summary>Whether the calling thread holds the upgradeable mode.</summary>
    public bool IsUpgradeableReadLockHeld => RecursiveUpgradeCount != 0;

    /// <summary>Whether the calling thread holds the write mode.</summary>
    public bool IsWriteLockHeld => RecursiveWriteCount != 0;

    /// <summary>How often the calling thread has entered the read mode without exiting it.</summary>
    public int RecursiveReadCount => ReadDepth(ThreadRecord.Current);

    /// <summary>How often the calling thread has entered the upgradeable mode without exiting it.</summary>
    public int RecursiveUpgradeCount => OwnDepth(_upgrades);

    /// <summary>How often the calling thread has entered the write mode without exiting it.</summary>
    public int RecursiveWriteCount => OwnDepth(_writes);

    /// <summary>The threads that are queued for the read mode.</summary>
    public int WaitingReadCount => CountWaiting(WaitMode.Shared);

    /// <summary>The threads that are queued for the upgradeable mode.</summary>
    public int WaitingUpgradeCount => CountWaiting(WaitMode.Upgradeable);

    /// <summary>The threads that are queued for the write mode, also from the upgradeable one.</summary>
    public int WaitingWriteCount => CountWaiting(WaitMode.Exclusive) + CountWaiting(WaitMode.Upgrade);

    /// <inheritdoc cref="EnterReadLock(CancellationToken)"/>
    public void EnterReadLock() => TryRead(Nanoseconds.Infinite);

    /// <summary>Enters the read mode, waiting as long as it takes.</summary>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>. If it is already cancelled, even a free lock is not entered.</param>
    /// <exception cref="LockRecursionException">The policy allows no recursion, and the calling thread reads or writes already.</exception>
    public void EnterReadLock(CancellationToken cancellationToken) => TryRead(Nanoseconds.Infinite, cancellationToken);

    /// <inheritdoc cref="EnterReadScope(CancellationToken)"/>
    public Scope EnterReadScope() => EnterReadScope(CancellationToken.None);

    /// <inheritdoc cref="EnterReadLock(CancellationToken)"/>
    /// <returns>A scope that exits the mode when it is disposed.</returns>
    public Scope EnterReadScope(CancellationToken cancellationToken)
    {
        EnterReadLock(cancellationToken);
        return new Scope(this, WaitMode.Shared);
    }

    /// <inheritdoc cref="TryEnterReadLock(int, CancellationToken)"/>
    public bool TryEnterReadLock(int millisecondsTimeout) => TryRead(Timeouts.Check(millisecondsTimeout));

    /// <inheritdoc cref="TryEnterReadLock(TimeSpan, CancellationToken)"/>
    public bool TryEnterReadLock(TimeSpan timeout) => TryRead(Timeouts.Check(timeout));

    /// <summary>Enters the read mode, waiting for a limited time.</summary>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>.</param>
    /// <returns>Whether the mode was entered.</returns>
    public bool TryEnterReadLock(int millisecondsTimeout, CancellationToken cancellationToken) =>
        TryRead(Timeouts.Check(millisecondsTimeout), cancellationToken);

    /// <inheritdoc cref="TryEnterReadLock(int, CancellationToken)"/>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    public bool TryEnterReadLock(TimeSpan timeout, CancellationToken cancellationToken) =>
        TryRead(Timeouts.Check(timeout), cancellationToken);

    /// <inheritdoc cref="EnterUpgradeableReadLock(CancellationToken)"/>
    public void EnterUpgradeableReadLock() => TryOwn(WaitMode.Upgradeable, Nanoseconds.Infinite);

    /// <summary>Enters the upgradeable mode, which one thread at a time can hold beside readers, waiting as long as it takes.</summary>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>. If it is already cancelled, even a free lock is not entered.</param>
    /// <exception cref="LockRecursionException">The calling thread only reads, or holds any mode and the policy allows no recursion.</exception>
    public void EnterUpgradeableReadLock(CancellationToken cancellationToken) => TryOwn(WaitMode.Upgradeable, Nanoseconds.Infinite, cancellationToken);

    /// <inheritdoc cref="EnterUpgradeableReadScope(CancellationToken)"/>
    public Scope EnterUpgradeableReadScope() => EnterUpgradeableReadScope(CancellationToken.None);

    /// <inheritdoc cref="EnterUpgradeableReadLock(CancellationToken)"/>
    /// <returns>A scope that exits the mode when it is disposed.</returns>
    public Scope EnterUpgradeableReadScope(CancellationToken cancellationToken)
    {
        EnterUpgradeableReadLock(cancellationToken);
        return new Scope(this, WaitMode.Upgradeable);
    }

    /// <inheritdoc cref="TryEnterUpgradeableReadLock(int, CancellationToken)"/>
    public bool TryEnterUpgradeableReadLock(int millisecondsTimeout) => TryOwn(WaitMode.Upgradeable, Timeouts.Check(millisecondsTimeout));

    /// <inheritdoc cref="TryEnterUpgradeableReadLock(TimeSpan, CancellationToken)"/>
    public bool TryEnterUpgradeableReadLock(TimeSpan timeout) => TryOwn(WaitMode.Upgradeable, Timeouts.Check(timeout));

    /// <inheritdoc cref="TryEnterReadLock(int, CancellationToken)"/>
    /// <summary>Enters the upgradeable mode, which one thread at a time can hold beside readers, waiting for a limited time.</summary>
    public bool TryEnterUpgradeableReadLock(int millisecondsTimeout, CancellationToken cancellationToken) =>
        TryOwn(WaitMode.Upgradeable, Timeouts.Check(millisecondsTimeout), cancellationToken);

    /// <inheritdoc cref="TryEnterReadLock(int, CancellationToken)"/>
    /// <summary>Enters the upgradeable mode, which one thread at a time can hold beside readers, waiting for a limited time.</summary>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    public bool TryEnterUpgradeableReadLock(TimeSpan timeout, CancellationToken cancellationToken) =>
        TryOwn(WaitMode.Upgradeable, Timeouts.Check(timeout), cancellationToken);

    /// <summary>Undoes one entry of the upgradeable mode.</summary>
    /// <exception cref="SynchronizationLockException">The calling thread does not hold that mode.</exception>
    public void ExitUpgradeableReadLock() => ExitOwned(ref _upgrades, "upgradeable");

    /// <inheritdoc cref="EnterWriteLock(CancellationToken)"/>
    public void EnterWriteLock() => TryWrite(Nanoseconds.Infinite);

    /// <summary>Enters the write mode, waiting as long as it takes.</summary>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>. If it is already cancelled, even a free lock is not entered.</param>
    /// <exception cref="LockRecursionException">The calling thread only reads, or reads or writes and the policy allows no recursion.</exception>
    public void EnterWriteLock(CancellationToken cancellationToken) => TryWrite(Nanoseconds.Infinite, cancellationToken);

    /// <inheritdoc cref="EnterWriteScope(CancellationToken)"/>
    public Scope EnterWriteScope() => EnterWriteScope(CancellationToken.None);

    /// <inheritdoc cref="EnterWriteLock(CancellationToken)"/>
    /// <returns>A scope that exits the mode when it is disposed.</returns>
    public Scope EnterWriteScope(CancellationToken cancellationToken)
    {
        EnterWriteLock(cancellationToken);
        return new Scope(this, WaitMode.Exclusive);
    }

    /// <inheritdoc cref="TryEnterWriteLock(int, CancellationToken)"/>
    public bool TryEnterWriteLock(int millisecondsTimeout) => TryWrite(Timeouts.Check(millisecondsTimeout));

    /// <inheritdoc cref="TryEnterWriteLock(TimeSpan, CancellationToken)"/>
    public bool TryEnterWriteLock(TimeSpan timeout) => TryWrite(Timeouts.Check(timeout));

    /// <inheritdoc cref="TryEnterReadLock(int, CancellationToken)"/>
    /// <summary>Enters the write mode, waiting for a limited time.</summary>
    public bool TryEnterWriteLock(int millisecondsTimeout, CancellationToken cancellationToken) =>
        TryWrite(Timeouts.Check(millisecondsTimeout), cancellationToken);

    /// <inheritdoc cref="TryEnterReadLock(int, CancellationToken)"/>
    /// <summary>Enters the write mode, waiting for a limited time.</summary>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    public bool TryEnterWriteLock(TimeSpan timeout, CancellationToken cancellationToken) =>
        TryWrite(Timeouts.Check(timeout), cancellationToken);

    /// <summary>Refuses further entries. Other threads can still exit what they hold.</summary>
    /// <exception cref="SynchronizationLockException">A thread waits for the lock, or the calling thread holds it.</exception>
    [SuppressMessage("Usage", "CA1816", Justification = "As the runtime's type, this has no Dispose(bool), so a derived finalizer must still run.")]
    public void Dispose()
    {
        if (!_disposed && (Atomic.Read(ref _queue) is { IsEmpty: false } || _owner == ThreadRecord.CurrentId || IsReadLockHeld))
        {
            throw new SynchronizationLockException("The lock is still in use. Exit it, and let its waiters finish, before you dispose it.");
        }

        _disposed = true;
    }

    [DoesNotReturn]
    private static void ThrowNotHeld(string mode) => throw new SynchronizationLockException(
        $"The calling thread does not hold the {mode} mode. Enter it on this thread first; after an await, the thread may be another.");

    private int CountWaiting(WaitMode mode) => Atomic.Read(ref _queue)?.Count(mode) ?? 0;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private ThreadRecord BeginEntry(CancellationToken token)
    {
        Throw.IfDisposed(this, _disposed ? 1 : 0);
        token.ThrowIfCancellationRequested();
        return ThreadRecord.Current;
    }

    private void CheckRecursion(bool isRecursive, int depth)
    {
        if (isRecursive && (!_supportsRecursion || depth == int.MaxValue))
        {
            throw new LockRecursionException(_supportsRecursion
                ? "The lock was entered too many times. Each entry needs an exit."
                : "The calling thread holds this lock already. Exit it first, or create it with LockRecursionPolicy.SupportsRecursion.");
        }
    }

    /// <summary>One entry of a <see cref="NormalizedReaderWriterLockSlim"/>, for a <c>using</c> statement.</summary>
    public ref struct Scope
    {
        private readonly WaitMode _mode;
        private NormalizedReaderWriterLockSlim? _lock;

        internal Scope(NormalizedReaderWriterLockSlim entered, WaitMode mode)
        {
            _lock = entered;
            _mode = mode;
        }

        /// <summary>Exits the mode. Does nothing on a default scope, or a second time.</summary>
        /// <exception cref="SynchronizationLockException">The calling thread no longer holds the mode.</exception>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Dispose()
        {
            NormalizedReaderWriterLockSlim? entered = _lock;
            _lock = null;
            if (_mode == WaitMode.Shared)
            {
                entered?.ExitReadLock();
            }
            else if (_mode == WaitMode.Upgradeable)
            {
                entered?.ExitUpgradeableReadLock();
            }
            else
            {
                entered?.ExitWriteLock();
            }
        }
    }
}
