namespace NormalizedSync;

// Many semaphores live for one wait, and making a queue would double their cost. So until there is a queue, one task with
// neither token nor timeout may wait without it. The word is then Guarded with no permit, and whoever needs the queue moves the task there.
public partial class NormalizedSemaphoreSlim
{
    // Guards the lone task and the making of the queue.
    private SpinGuard _loneGuard;
    private TaskWaiter? _loneTask;

    private Task<bool> WaitAsTask(long timeout, Action<IWaitable> record, CancellationToken token)
    {
        var waiter = TaskWaiter.Rent(record, token, out Task<bool> task);
        bool mayWaitAlone = _queue is null && timeout == Nanoseconds.Infinite && !token.CanBeCanceled && !Recorder.Instance.IsListening(Waiter.Untimed);

        // A task that has failed already, for lack of memory, would take a permit for nobody.
        if (!task.IsCompleted && !(mayWaitAlone && TryWaitAlone(waiter)))
        {
            waiter.Start(Queue, timeout, token);
        }

        return task;
    }

    private bool TryWaitAlone(TaskWaiter waiter)
    {
        QueueListing listing = waiter.Listing ??= QueueListing.Take();
        bool waits;
        try { }
        finally
        {
            _loneGuard.Enter();
            waits = _queue is null && Atomic.CompareExchange(ref _state, WaitQueue.Guarded, 0) == 0;
            if (waits)
            {
                _loneTask = waiter;
                listing.Show(this);
            }

            _loneGuard.Exit();
        }

        return waits;
    }

    /// <summary>Returns the state before, or null if there is a queue by now. Making one here could fail, and lose the permits.</summary>
    private nint? AddWithoutQueue(int permits)
    {
        nint? before;
        try { }
        finally
        {
            _loneGuard.Enter();
            TaskWaiter? granted = HasRoomFor(permits, 0) ? _loneTask : null;
            before = _queue is not null ? null : _loneTask is null ? WaitQueue.Update(this, permits) : 0;
            if (granted is not null)
            {
                _loneTask = null;
                Atomic.Write(ref _state, (permits - 1) * Permit);
            }

            _loneGuard.Exit();
            granted?.Grant(this);
        }

        return before;
    }

    private WaitQueue CreateQueue()
    {
        // Threads that arrive together do not take the guard one after another.
        for (var queue = new WaitQueue(this, Recorder.Instance, IsSignal); Atomic.Read(ref _queue) is null; _loneGuard.AwaitExit())
        {
            try { }
            finally
            {
                if (_loneGuard.TryEnter())
                {
                    _loneTask?.MoveTo(queue);
                    _loneTask = null;
                    Atomic.Write(ref _queue, _queue ?? queue);
                    _loneGuard.Exit();
                }
            }
        }

        return _queue!;
    }
}
