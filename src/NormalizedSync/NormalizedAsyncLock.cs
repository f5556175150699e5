using System.Diagnostics.CodeAnalysis;

namespace NormalizedSync;

/// <summary>
/// A lock that can be held across an <c>await</c>, in place of a <c>SemaphoreSlim(1, 1)</c>:
/// <c>using (await gate.EnterScopeAsync(token)) { … }</c>. Tasks enter first in, first out. It is not re-entrant.
/// </summary>
[SuppressMessage("ApiDesign", "RS0026", Justification = "The caller's place needs optional parameters, and the overloads differ in the first.")]
public sealed partial class NormalizedAsyncLock
{
    /// <summary>Creates a lock.</summary>
    public NormalizedAsyncLock()
    {
    }

    /// <summary>Creates a named lock.</summary>
    /// <param name="name">The name that reports and debuggers show.</param>
    public NormalizedAsyncLock(string? name) => Name = name;

    /// <summary>The name given at construction, or null.</summary>
    public string? Name { get; }

    /// <summary>Whether anybody holds the lock.</summary>
    public bool IsHeld => (Atomic.Read(ref _state) & Step) != 0;

    /// <summary>Enters the lock without blocking the thread, waiting as long as it takes.</summary>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>. If it is already cancelled, even a free lock is not entered.</param>
    /// <param name="callerMemberName">Left to the compiler. Reports name the place where the holder took the lock.</param>
    /// <param name="callerFilePath">Left to the compiler.</param>
    /// <param name="callerLineNumber">Left to the compiler.</param>
    /// <returns>An entry to await once, for a scope that releases the lock. One that is never awaited still takes the lock.</returns>
    public Entry EnterScopeAsync(
        CancellationToken cancellationToken = default,
        [CallerMemberName] string callerMemberName = "",
        [CallerFilePath] string callerFilePath = "",
        [CallerLineNumber] int callerLineNumber = 0) =>
        AcquireAsync(Nanoseconds.Infinite, new SourceLine(callerMemberName, callerFilePath, callerLineNumber), cancellationToken);

    /// <inheritdoc cref="EnterScopeAsync(CancellationToken, string, string, int)"/>
    /// <summary>Enters the lock without blocking the thread, waiting for a limited time.</summary>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    /// <returns>An entry to await once, for a scope that releases the lock. One that is never awaited still takes the lock. After a timeout, the scope is not entered.</returns>
    public Entry TryEnterScopeAsync(
        int millisecondsTimeout,
        CancellationToken cancellationToken = default,
        [CallerMemberName] string callerMemberName = "",
        [CallerFilePath] string callerFilePath = "",
        [CallerLineNumber] int callerLineNumber = 0) =>
        AcquireAsync(Timeouts.Check(millisecondsTimeout), new SourceLine(callerMemberName, callerFilePath, callerLineNumber), cancellationToken);

    /// <inheritdoc cref="EnterScopeAsync(CancellationToken, string, string, int)"/>
    /// <summary>Enters the lock without blocking the thread, waiting for a limited time.</summary>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    /// <returns>An entry to await once, for a scope that releases the lock. One that is never awaited still takes the lock. After a timeout, the scope is not entered.</returns>
    public Entry TryEnterScopeAsync(
        TimeSpan timeout,
        CancellationToken cancellationToken = default,
        [CallerMemberName] string callerMemberName = "",
        [CallerFilePath] string callerFilePath = "",
        [CallerLineNumber] int callerLineNumber = 0) =>
        AcquireAsync(Timeouts.Check(timeout), new SourceLine(callerMemberName, callerFilePath, callerLineNumber), cancellationToken);

    /// <inheritdoc cref="EnterScopeAsync(CancellationToken, string, string, int)"/>
    /// <summary>Enters the lock on the calling thread, waiting as long as it takes.</summary>
    /// <returns>A scope that releases the lock, on any thread.</returns>
    public Scope EnterScope(
        CancellationToken cancellationToken = default,
        [CallerMemberName] string callerMemberName = "",
        [CallerFilePath] string callerFilePath = "",
        [CallerLineNumber] int callerLineNumber = 0) =>
        Acquire(Nanoseconds.Infinite, new SourceLine(callerMemberName, callerFilePath, callerLineNumber), cancellationToken);

    /// <inheritdoc cref="EnterScopeAsync(CancellationToken, string, string, int)"/>
    /// <summary>Enters the lock on the calling thread, waiting for a limited time.</summary>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    /// <returns>A scope that releases the lock, on any thread. After a timeout, the scope is not entered.</returns>
    public Scope TryEnterScope(
        int millisecondsTimeout,
        CancellationToken cancellationToken = default,
        [CallerMemberName] string callerMemberName = "",
        [CallerFilePath] string callerFilePath = "",
        [CallerLineNumber] int callerLineNumber = 0) =>
        Acquire(Timeouts.Check(millisecondsTimeout), new SourceLine(callerMemberName, callerFilePath, callerLineNumber), cancellationToken);

    /// <inheritdoc cref="EnterScopeAsync(CancellationToken, string, string, int)"/>
    /// <summary>Enters the lock on the calling thread, waiting for a limited time.</summary>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    /// <returns>A scope that releases the lock, on any thread. After a timeout, the scope is not entered.</returns>
    public Scope TryEnterScope(
        TimeSpan timeout,
        CancellationToken cancellationToken = default,
        [CallerMemberName] string callerMemberName = "",
        [CallerFilePath] string callerFilePath = "",
        [CallerLineNumber] int callerLineNumber = 0) =>
        Acquire(Timeouts.Check(timeout), new SourceLine(callerMemberName, callerFilePath, callerLineNumber), cancellationToken);

    /// <summary>One hold of a <see cref="NormalizedAsyncLock"/>, for a <c>using</c> statement.</summary>
    public readonly struct Scope : IDisposable
    {
        private readonly NormalizedAsyncLock? _lock;
        private readonly long _generation;

        internal Scope(NormalizedAsyncLock? entered, long generation)
        {
            _lock = entered;
            _generation = generation;
        }

        /// <summary>Whether the lock was entered: false after a timeout, and for a default scope. Disposing does not change it.</summary>
        public bool IsEntered => _lock is not null;

        /// <summary>Releases the lock, unless this scope or a copy of it has done so. No continuation runs inside this call.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Dispose() => _lock?.Release(_generation);
    }
}
