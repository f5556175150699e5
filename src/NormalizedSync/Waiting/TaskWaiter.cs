namespace NormalizedSync.Waiting;

/// <summary>An asynchronous waiter that completes a task: with true if it is granted, and with false after its timeout.</summary>
internal sealed class TaskWaiter : AsyncWaiter
{
    private static Spares<TaskWaiter> s_spares;

    private TaskCompletionSource<bool>? _completion;
    private Action<IWaitable>? _granted;

    /// <summary><paramref name="granted"/> runs before the task completes with true, and must not throw.</summary>
    public static TaskWaiter Rent(Action<IWaitable> granted, CancellationToken token, out Task<bool> task)
    {
        TaskWaiter waiter = PerThread<TaskWaiter>.Value ?? s_spares.TryTake() ?? new();
        PerThread<TaskWaiter>.Value = null;
        waiter._completion = new TaskCompletionSource<bool>(TaskCreationOptions.RunContinuationsAsynchronously);
        waiter._granted = granted;
        waiter.Since = Untimed;
        task = Callbacks.TaskOf(waiter._completion, token);
        return waiter;
    }

    /// <summary>Ends the wait of a task that has waited alone, in no queue.</summary>
    public void Grant(IWaitable target)
    {
        Listing!.Show(null);
        Complete(target, WaiterStatus.Granted, isReusable: true, default);
    }

    protected override void Complete(IWaitable target, WaiterStatus status, bool isReusable, CancellationToken token)
    {
        TaskCompletionSource<bool> completion = _completion!;
        if (status == WaiterStatus.Granted)
        {
            _granted!(target);
        }

        Callbacks.Complete(completion, status == WaiterStatus.Canceled ? null : status == WaiterStatus.Granted, token);
        try
        {
            // The thread's own spare needs no atomic operation.
            _completion = null;
            _granted = null;
            if (isReusable && (PerThread<TaskWaiter>.Value ??= this) != this && !s_spares.TryKeep(this))
            {
                Listing?.Return();
            }
        }
        catch (OutOfMemoryException)
        {
            // A thread's first use of that place allocates, and a release that has happened must not throw.
        }
    }
}
