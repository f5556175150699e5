using System.Diagnostics.CodeAnalysis;

namespace NormalizedSync.Platform;

/// <summary>The runtime's wait for a signal: interruptible, abortable and pumping. One thread waits, and it may wake for no reason.</summary>
[SuppressMessage("Design", "CA1001", Justification = "A late waker may still set it, so only the finalizer knows when to close it.")]
internal sealed class ManagedSignal
{
    /// <summary>An interrupt of the thread that completes a task can lose the wake-up, so a wait on one ends after this long.</summary>
    private const int LongestTaskWaitMilliseconds = 1_000;

    private readonly Semaphore _semaphore = new(0, int.MaxValue);
    private readonly bool _isMono = Native.IsMono;
    private TaskCompletionSource<bool>? _task;

    /// <summary>Whether the thread pumps. It sets this before it can be woken.</summary>
    public bool MayPump { get; set; }

    /// <summary>Throws for a pending interrupt, also with 0.</summary>
    /// <param name="milliseconds">The timeout.</param>
    /// <param name="tellThreadPool">Whether to block on a task, the one wait for which the pool adds a thread at once.</param>
    public void Wait(int milliseconds, bool tellThreadPool)
    {
        using var error = LastError.Keep();
        if (tellThreadPool)
        {
            WaitOnTask(milliseconds);
        }
        else
        {
            _semaphore.WaitOne(milliseconds);
        }
    }

    /// <summary>False if the thread was not blocked here just now. It may be pumping, or in a first-chance handler of its interrupt.</summary>
    public bool Set()
    {
        using var error = LastError.Keep();
        _semaphore.Release();
        if (Volatile.Read(ref _task) is { } task)
        {
            Callbacks.Complete(task, true);
            return !MayPump;
        }

        // A release goes straight to a blocked thread, so a second one finds the count at 0. It costs that thread one needless
        // return from its next wait. Mono leaves the count to the woken thread, and so cannot tell.
        return _isMono ? !MayPump : _semaphore.Release() == 0;
    }

    private void WaitOnTask(int milliseconds)
    {
        var task = new TaskCompletionSource<bool>();
        try
        {
            // Pairs with the release in Set: either that finds the task, or the count is found here.
            Interlocked.Exchange(ref _task, task);
            if (!_semaphore.WaitOne(0))
            {
                task.Task.Wait((int)Math.Min((uint)milliseconds, LongestTaskWaitMilliseconds));
            }
        }
        finally
        {
            _task = null;
        }
    }
}
