namespace NormalizedSync.Platform;

/// <summary>
/// The runtime's tokens, timers and tasks. Their callbacks capture no execution context. Each takes a lock of the runtime,
/// where an interrupt would throw: these methods leave it pending.
/// </summary>
internal static class Callbacks
{
    public static unsafe CancellationTokenRegistration Register(Action<object?> callback, object state, CancellationToken token) =>
        token.CanBeCanceled ? Interrupts.Defer(new Request(callback, state, token), &Add) : default;

    /// <summary>True if the callback is certain not to run after this returns. Older runtimes wait for a running callback, so never call this under a guard that the callback takes.</summary>
    public static unsafe bool Unregister(CancellationTokenRegistration registration) => registration == default || Interrupts.Defer(registration, &Remove);

    /// <summary>Creates a timer that is not running yet.</summary>
    public static Timer CreateTimer(TimerCallback callback, object state)
    {
        using (SuppressFlow())
        {
            return new Timer(callback, state, Timeout.Infinite, Timeout.Infinite);
        }
    }

    /// <summary>Does nothing if the timer is disposed. One period is at most 24 days.</summary>
    public static unsafe void Start(Timer timer, long duration) => Interrupts.Defer(new KeyValuePair<Timer, long>(timer, duration), &Change);

    public static unsafe void Dispose(Timer timer) => Interrupts.Defer(timer, &Close);

    /// <summary>The task for the caller. Cancelled, it throws an <see cref="OperationCanceledException"/> of exactly that type, as the runtime's semaphore does.</summary>
    public static Task<bool> TaskOf(TaskCompletionSource<bool> source, CancellationToken token) =>
#if NET9_0_OR_GREATER
        source.Task;
#else
        token.CanBeCanceled ? ThrowIfCanceledAsync(source.Task, token) : source.Task;
#endif

    /// <summary>Gives the task a result, or cancels it with the token if there is none.</summary>
    public static void Complete(TaskCompletionSource<bool> task, bool? result, CancellationToken token = default)
    {
        using var error = LastError.Keep();
        try
        {
#if NET9_0_OR_GREATER
            _ = result is { } value ? task.TrySetResult(value) : task.TrySetFromTask(Canceled(token));
#else
            _ = task.TrySetResult(result == true);
#endif
        }
        catch (ThreadInterruptedException)
        {
            // The task is complete by now. Continuations that it had yet to queue are lost, and no retry can reach them.
            Scheduler.RestoreInterrupt();
        }
    }

    public static AsyncFlowControl? SuppressFlow() =>
        ExecutionContext.IsFlowSuppressed() ? null : ExecutionContext.SuppressFlow();

    // Only the task of an async method keeps its exception when it is cancelled. Any other throws a TaskCanceledException.
#if NET9_0_OR_GREATER
    private static Task<bool> Canceled(CancellationToken token)
    {
        var method = AsyncTaskMethodBuilder<bool>.Create();
        method.SetException(new OperationCanceledException(token));
        return method.Task;
    }
#else
    private static async Task<bool> ThrowIfCanceledAsync(Task<bool> task, CancellationToken token) =>
        await task.ConfigureAwait(false) || (token.IsCancellationRequested ? throw new OperationCanceledException(token) : false);
#endif

    private static CancellationTokenRegistration Add(Request request)
    {
#if NET
        return request.Token.UnsafeRegister(request.Callback, request.State);
#else
        using (SuppressFlow())
        {
            try
            {
                return request.Token.Register(request.Callback, request.State);
            }
            catch (ObjectDisposedException)
            {
                // Some runtimes refuse a disposed source. One that was not cancelled by then never will be.
                if (request.Token.IsCancellationRequested)
                {
                    request.Callback(request.State);
                }

                return default;
            }
        }
#endif
    }

    private static bool Remove(CancellationTokenRegistration registration)
    {
#if NET
        return registration.Unregister();
#else
        registration.Dispose();
        return true;
#endif
    }

    private static bool Change(KeyValuePair<Timer, long> due)
    {
        try
        {
            return due.Key.Change(Nanoseconds.ToMillisecondsRoundedUp(due.Value), Timeout.Infinite);
        }
        catch (ObjectDisposedException)
        {
            return false;
        }
    }

    private static bool Close(Timer timer)
    {
        timer.Dispose();
        return true;
    }

    // Not generic in its state: Mono crashes in a call through a pointer to a generic method.
    private readonly record struct Request(Action<object?> Callback, object State, CancellationToken Token);
}
