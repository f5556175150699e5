namespace NormalizedSync.Waiting;

// Tasks that keep queueing form a convoy, in which each entry is a release, a join and a trip through the pool. The longer a thread takes over
// the first two, the likelier another steals the continuation and must fetch the data. So both have a path that serves nobody else: while a task
// is queued, the word is guarded, and nothing is left over for those behind it. A task always counts as ordered and as having reserved.
internal sealed partial class WaitQueue
{
    /// <summary>Queues a task, or completes it if its token or timer has ended it. The first task gives the queue its listing.</summary>
    public void Join(AsyncWaiter waiter, ref QueueListing? listing)
    {
        var wakes = default(WakeList);
        Enter();
        if (!TryAppend(waiter))
        {
            wakes.Add(waiter);
        }
        else if (_tasks == 1)
        {
            (_listing = listing!).Show(Target);
            listing = null;
            LetsTasksPass = !isSignal;
        }

        Exit(wakes);
    }

    public bool TryJoinOtherTasks(AsyncWaiter waiter)
    {
        _guard.Enter();
        bool hasJoined = _tasks != 0 && TryAppend(waiter);
        _guard.Exit();
        return hasJoined;
    }

    /// <summary>A release and the first task's entry, which together turn the state <paramref name="held"/> into <paramref name="heldAgain"/>.</summary>
    public bool TryPassToTask(nint held, nint heldAgain)
    {
        Waiter? first;
        try { }
        finally
        {
            _guard.Enter();
            ref nint word = ref Target.State;
            first = _tasks > 1 && _flag is null && Atomic.Read(ref word) == (held | Guarded) && _line.First is not ThreadWaiter ? _line.First : null;
            if (first is not null)
            {
                Atomic.Write(ref word, heldAgain | Guarded);
                RemoveTask(first, WaiterStatus.Granted);
            }

            _guard.Exit();
            first?.Wake();
        }

        return first is not null;
    }

    private bool TryAppend(AsyncWaiter waiter)
    {
        if (waiter.Status != WaiterStatus.Idle)
        {
            return false;
        }

        _line.Insert(waiter, _turns.FirstPassable is null ? null : _turns.Join(waiter));
        waiter.QueuedIn = this;
        waiter.Status = WaiterStatus.Parked;
        _tasks++;
        return true;
    }

    private void RemoveTask(Waiter waiter, WaiterStatus status)
    {
        _turns.Leave(waiter, status);
        _line.Remove(waiter);
        waiter.Status = status;
        Atomic.Write(ref waiter.QueuedIn, null);
        if (--_tasks == 0)
        {
            ((AsyncWaiter)waiter).Listing = _listing;
            _listing = null;
        }
    }
}
