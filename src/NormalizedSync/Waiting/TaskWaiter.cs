namespace NormalizedSync.Waiting;

/// <summary>An asynchronous waiter that completes a task: with true if it is granted, and with false after its timeout.</summary>
internal sealed class TaskWaiter : AsyncWaiter
{
    private static Spares<TaskWaiter> s_spares;

    private TaskCompletionSource<bool>? _completion;
    private Action<IWaitable>? _granted;

    /// <summary><paramref name="granted"/> runs before the task completes with true, and must not throw.</summary>
    public static Task<bool> Wait(WaitQueue queue, long timeout, Action<IWaitable> granted, CancellationToken token)
    {
        TaskWaiter waiter = PerThread<TaskWaiter>.Value ?? s_spares.TryTake() ?? new();
        PerThread<TaskWaiter>.Value = null;
        waiter._completion = new TaskCompletionSource<bool>(TaskCreationOptions.RunContinuationsAsynchronously);
        Task<bool> task = Callbacks.TaskOf(waiter._completion, token);
        waiter._granted = granted;

        // A task that has failed already, for lack of memory, would take a permit for nobody.
        if (!task.IsCompleted)
        {
            waiter.Start(queue, timeout, token);
        }

        return task;
    }

    protected override void Complete(IWaitable target, WaiterStatus status, bool isReusable, CancellationToken token)
    {
        TaskCompletionSource<bool> completion = _completion!;
        if (status == WaiterStatus.Granted)
        {
            _granted!(target);
        }

        Callbacks.Complete(completion, status == WaiterStatus.Canceled ? null : status == WaiterStatus.Granted, token);
        if (isReusable)
        {
            // The thread's own spare needs no atomic operation.
            _completion = null;
            _granted = null;
            if ((PerThread<TaskWaiter>.Value ??= this) != this && !s_spares.TryKeep(this))
            {
                Listing?.Return();
            }
        }
    }
}
