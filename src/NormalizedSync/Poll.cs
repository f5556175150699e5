namespace NormalizedSync;

/// <summary>
/// Waits for a condition that is slow to run or to come true, such as a file, a process or a server. It never spins: the
/// interval is an eighth of the time already waited, from 1 to 50 ms.
/// </summary>
public static class Poll
{
    /// <inheritdoc cref="Until(Func{bool}, CancellationToken)"/>
    public static void Until(Func<bool> condition) =>
        Block(condition, Nanoseconds.Infinite, default);

    /// <summary>Blocks until the condition is true.</summary>
    /// <param name="condition">Runs on the calling thread, and never again after it returned true.</param>
    /// <param name="cancellationToken">Ends the wait with an <see cref="OperationCanceledException"/>, also within an interval.</param>
    public static void Until(Func<bool> condition, CancellationToken cancellationToken) =>
        Block(condition, Nanoseconds.Infinite, cancellationToken);

    /// <inheritdoc cref="Until(Func{bool}, int, CancellationToken)"/>
    public static bool Until(Func<bool> condition, int millisecondsTimeout) =>
        Block(condition, Timeouts.Check(millisecondsTimeout), default);

    /// <inheritdoc cref="Until(Func{bool}, CancellationToken)"/>
    /// <summary>Blocks until the condition is true or the timeout passes.</summary>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    /// <returns>Whether the condition returned true.</returns>
    public static bool Until(Func<bool> condition, int millisecondsTimeout, CancellationToken cancellationToken) =>
        Block(condition, Timeouts.Check(millisecondsTimeout), cancellationToken);

    /// <inheritdoc cref="Until(Func{bool}, TimeSpan, CancellationToken)"/>
    public static bool Until(Func<bool> condition, TimeSpan timeout) =>
        Block(condition, Timeouts.Check(timeout), default);

    /// <inheritdoc cref="Until(Func{bool}, CancellationToken)"/>
    /// <summary>Blocks until the condition is true or the timeout passes.</summary>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    /// <returns>Whether the condition returned true.</returns>
    public static bool Until(Func<bool> condition, TimeSpan timeout, CancellationToken cancellationToken) =>
        Block(condition, Timeouts.Check(timeout), cancellationToken);

    /// <inheritdoc cref="UntilAsync(Func{bool}, CancellationToken)"/>
    public static Task UntilAsync(Func<bool> condition) =>
        Start(condition, Nanoseconds.Infinite, default);

    /// <summary>Waits without blocking until the condition is true.</summary>
    /// <param name="condition">Runs at once, then in the caller's synchronization context if it has one, and never again after it returned true.</param>
    /// <param name="cancellationToken">Cancels the task, also within an interval.</param>
    /// <returns>A task that completes when the condition returned true.</returns>
    public static Task UntilAsync(Func<bool> condition, CancellationToken cancellationToken) =>
        Start(condition, Nanoseconds.Infinite, cancellationToken);

    /// <inheritdoc cref="UntilAsync(Func{bool}, int, CancellationToken)"/>
    public static Task<bool> UntilAsync(Func<bool> condition, int millisecondsTimeout) =>
        Start(condition, Timeouts.Check(millisecondsTimeout), default);

    /// <inheritdoc cref="UntilAsync(Func{bool}, CancellationToken)"/>
    /// <summary>Waits without blocking until the condition is true or the timeout passes.</summary>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    /// <returns>A task that tells whether the condition returned true.</returns>
    public static Task<bool> UntilAsync(Func<bool> condition, int millisecondsTimeout, CancellationToken cancellationToken) =>
        Start(condition, Timeouts.Check(millisecondsTimeout), cancellationToken);

    /// <inheritdoc cref="UntilAsync(Func{bool}, TimeSpan, CancellationToken)"/>
    public static Task<bool> UntilAsync(Func<bool> condition, TimeSpan timeout) =>
        Start(condition, Timeouts.Check(timeout), default);

    /// <inheritdoc cref="UntilAsync(Func{bool}, CancellationToken)"/>
    /// <summary>Waits without blocking until the condition is true or the timeout passes.</summary>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    /// <returns>A task that tells whether the condition returned true.</returns>
    public static Task<bool> UntilAsync(Func<bool> condition, TimeSpan timeout, CancellationToken cancellationToken) =>
        Start(condition, Timeouts.Check(timeout), cancellationToken);

    private static bool Block(Func<bool> condition, long timeout, CancellationToken token)
    {
        Throw.IfNull(condition);
        long start = Clock.Now;
        bool isMet;
        while (Check(condition, start, timeout, out isMet, token) is > 0 and int interval)
        {
            Sleep(interval, token);
        }

        return isMet;
    }

    private static Task<bool> Start(Func<bool> condition, long timeout, CancellationToken token) =>
        LoopAsync(condition ?? throw new ArgumentNullException(nameof(condition)), timeout, token);

    private static async Task<bool> LoopAsync(Func<bool> condition, long timeout, CancellationToken token)
    {
        long start = Clock.Now;
        bool isMet;
        while (Check(condition, start, timeout, out isMet, token) is > 0 and int interval)
        {
            // The condition is the caller's code and may belong to a UI thread.
            await Task.Delay(interval, token).ConfigureAwait(continueOnCapturedContext: true);
        }

        return isMet;
    }

    /// <summary>Runs the condition. Returns the milliseconds until its next run, or 0 if it is met or the timeout has passed.</summary>
    private static int Check(Func<bool> condition, long start, long timeout, out bool isMet, CancellationToken token)
    {
        token.ThrowIfCancellationRequested();
        isMet = condition();
        long waited = Clock.Now - start;
        long interval = Math.Min(Math.Max(waited / Tuning.SleepDivisor, 1), Tuning.LongestPollInterval);
        return isMet ? 0 : Nanoseconds.ToMillisecondsRoundedUp(Math.Min(interval, timeout - waited));
    }

    /// <summary>Sleeps in slices if it must watch the token. A wait on a handle would pump, which a sleep never does.</summary>
    private static void Sleep(int milliseconds, CancellationToken token)
    {
        int slice = token.CanBeCanceled ? Nanoseconds.ToMillisecondsRoundedUp(Math.Max(Tuning.InterruptLatency, Scheduler.ShortestSleep)) : milliseconds;
        for (; milliseconds > 0 && !token.IsCancellationRequested; milliseconds -= slice)
        {
            Scheduler.Sleep(Math.Min(milliseconds, slice));
        }
    }
}
