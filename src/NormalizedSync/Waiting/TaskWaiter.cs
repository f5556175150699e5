using NormalizedSync.Platform;

namespace NormalizedSync.Waiting;

/// <summary>An asynchronous waiter that completes a task: with true if it is granted, and with false after its timeout.</summary>
internal sealed class TaskWaiter(WaitQueue queue) : AsyncWaiter(queue)
{
    private TaskCompletionSource<bool>? _completion;

    public static Task<bool> Wait(WaitQueue queue, WaitMode mode, long timeout, CancellationToken token)
    {
        TaskWaiter waiter = Atomic.Exchange(ref queue.SpareWaiter, null) ?? new TaskWaiter(queue);
        waiter._completion = new TaskCompletionSource<bool>(TaskCreationOptions.RunContinuationsAsynchronously);
        Task<bool> task = waiter._completion.Task;
        waiter.Start(mode, timeout, token);
        return task;
    }

    protected override void Complete(WaiterStatus status, bool isReusable, CancellationToken token)
    {
        TaskCompletionSource<bool> completion = _completion!;
        if (isReusable)
        {
            _completion = null;
            Atomic.Write(ref Queue.SpareWaiter, this);
        }

        Callbacks.Complete(completion, status == WaiterStatus.Canceled ? null : status == WaiterStatus.Granted, token);
    }
}
