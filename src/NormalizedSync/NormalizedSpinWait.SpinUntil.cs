namespace NormalizedSync;

public partial struct NormalizedSpinWait
{
    /// <inheritdoc cref="SpinUntil(Func{bool}, CancellationToken)"/>
    public static void SpinUntil(Func<bool> condition) =>
        Until(condition, Nanoseconds.Infinite, SpinPolicy.Default, default);

    /// <summary>Waits until the condition is true.</summary>
    /// <param name="condition">Runs on the calling thread, and never again after it returned true. It should only read memory: use <see cref="Poll"/> for I/O.</param>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>. It is checked before each run of the condition.</param>
    public static void SpinUntil(Func<bool> condition, CancellationToken cancellationToken) =>
        Until(condition, Nanoseconds.Infinite, SpinPolicy.Default, cancellationToken);

    /// <inheritdoc cref="SpinUntil(Func{bool}, int, CancellationToken)"/>
    public static bool SpinUntil(Func<bool> condition, int millisecondsTimeout) =>
        Until(condition, Timeouts.Check(millisecondsTimeout), SpinPolicy.Default, default);

    /// <inheritdoc cref="SpinUntil(Func{bool}, CancellationToken)"/>
    /// <summary>Waits until the condition is true or the timeout passes.</summary>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    /// <returns>Whether the condition returned true.</returns>
    public static bool SpinUntil(Func<bool> condition, int millisecondsTimeout, CancellationToken cancellationToken) =>
        Until(condition, Timeouts.Check(millisecondsTimeout), SpinPolicy.Default, cancellationToken);

    /// <inheritdoc cref="SpinUntil(Func{bool}, TimeSpan, SpinPolicy, CancellationToken)"/>
    public static bool SpinUntil(Func<bool> condition, TimeSpan timeout) =>
        Until(condition, Timeouts.Check(timeout), SpinPolicy.Default, default);

    /// <inheritdoc cref="SpinUntil(Func{bool}, TimeSpan, SpinPolicy, CancellationToken)"/>
    public static bool SpinUntil(Func<bool> condition, TimeSpan timeout, CancellationToken cancellationToken) =>
        Until(condition, Timeouts.Check(timeout), SpinPolicy.Default, cancellationToken);

    /// <inheritdoc cref="SpinUntil(Func{bool}, TimeSpan, SpinPolicy, CancellationToken)"/>
    public static bool SpinUntil(Func<bool> condition, TimeSpan timeout, SpinPolicy policy) =>
        Until(condition, Timeouts.Check(timeout), policy, default);

    /// <inheritdoc cref="SpinUntil(Func{bool}, CancellationToken)"/>
    /// <summary>Waits until the condition is true or the timeout passes.</summary>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    /// <param name="policy">How long to spin, and when to start sleeping.</param>
    /// <returns>Whether the condition returned true.</returns>
    public static bool SpinUntil(Func<bool> condition, TimeSpan timeout, SpinPolicy policy, CancellationToken cancellationToken) =>
        Until(condition, Timeouts.Check(timeout), policy, cancellationToken);

    // The state comes first: behind the condition, SpinUntil(delegate { … }, 100) would no longer compile as it does on SpinWait.

    /// <summary>Waits until the condition is true.</summary>
    /// <typeparam name="TState">The type of the state.</typeparam>
    /// <param name="state">Passed to the condition, which then need not capture anything.</param>
    /// <param name="condition">Runs on the calling thread, and never again after it returned true. It should only read memory: use <see cref="Poll"/> for I/O.</param>
    public static void SpinUntil<TState>(TState state, Func<TState, bool> condition) =>
        Until(condition, condition, state, Nanoseconds.Infinite, SpinPolicy.Default, default);

    /// <inheritdoc cref="SpinUntil{TState}(TState, Func{TState, bool}, TimeSpan, SpinPolicy, CancellationToken)"/>
    public static bool SpinUntil<TState>(TState state, Func<TState, bool> condition, TimeSpan timeout) =>
        Until(condition, condition, state, Timeouts.Check(timeout), SpinPolicy.Default, default);

    /// <inheritdoc cref="SpinUntil{TState}(TState, Func{TState, bool}, TimeSpan, SpinPolicy, CancellationToken)"/>
    public static bool SpinUntil<TState>(TState state, Func<TState, bool> condition, TimeSpan timeout, CancellationToken cancellationToken) =>
        Until(condition, condition, state, Timeouts.Check(timeout), SpinPolicy.Default, cancellationToken);

    /// <inheritdoc cref="SpinUntil{TState}(TState, Func{TState, bool}, TimeSpan, SpinPolicy, CancellationToken)"/>
    public static bool SpinUntil<TState>(TState state, Func<TState, bool> condition, TimeSpan timeout, SpinPolicy policy) =>
        Until(condition, condition, state, Timeouts.Check(timeout), policy, default);

    /// <summary>Waits until the condition is true or the timeout passes.</summary>
    /// <typeparam name="TState">The type of the state.</typeparam>
    /// <param name="state">Passed to the condition, which then need not capture anything.</param>
    /// <param name="condition">Runs on the calling thread, and never again after it returned true. It should only read memory: use <see cref="Poll"/> for I/O.</param>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    /// <param name="policy">How long to spin, and when to start sleeping.</param>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>. It is checked before each run of the condition.</param>
    /// <returns>Whether the condition returned true.</returns>
    public static bool SpinUntil<TState>(TState state, Func<TState, bool> condition, TimeSpan timeout, SpinPolicy policy, CancellationToken cancellationToken) =>
        Until(condition, condition, state, Timeouts.Check(timeout), policy, cancellationToken);

    private static bool Until(Func<bool> condition, long timeout, SpinPolicy policy, CancellationToken token) =>
        Until(condition, Invoke, condition, timeout, policy, token);

    private static bool Invoke(Func<bool> condition) => condition();

    /// <summary>Polls <paramref name="test"/>, which is the caller's <paramref name="condition"/> or calls it.</summary>
    private static bool Until<TState>(
        Delegate condition, Func<TState, bool> test, TState state, long timeout, SpinPolicy policy, CancellationToken token)
    {
        Throw.IfNull(condition);
        Throw.IfNull(policy);
        token.ThrowIfCancellationRequested();
        bool isMet = test(state);
        if (isMet || timeout == 0)
        {
            return isMet;
        }

        var backoff = new Backoff(policy.SpinNanoseconds, policy.SleepAfterNanoseconds, timeout, policy.Doublings);
        using PollingWait? observed = backoff.Observe(Recorder.Instance, condition);
        observed?.Show();
        while (backoff.TryWait(observed))
        {
            token.ThrowIfCancellationRequested();
            if (test(state))
            {
                backoff.Learn();
                observed?.Succeeded = true;
                return true;
            }
        }

        return false;
    }
}
