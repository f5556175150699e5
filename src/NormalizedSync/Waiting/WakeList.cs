namespace NormalizedSync.Waiting;

/// <summary>Waiters chosen under a guard, to be woken once it is released. It allocates nothing.</summary>
internal struct WakeList
{
    private Waiter? _first, _last;

    public void Add(Waiter waiter)
    {
        // A task is woken only once.
        if (waiter is ThreadWaiter thread && !thread.TryClaimWake())
        {
            return;
        }

        if (_first is null)
        {
            _first = _last = waiter;
        }
        else if (waiter is ThreadWaiter)
        {
            // Threads go first: completing a task calls its scheduler, which is the application's code and may take long.
            waiter.NextToWake = _first;
            _first = waiter;
        }
        else
        {
            _last = _last!.NextToWake = waiter;
        }
    }

    /// <summary>Wakes them all, and those who replace one that may not answer. Only then does it throw, if completing a task has failed.</summary>
    public void WakeAll()
    {
        Exception? failure = null;
        while (_first is { } waiter)
        {
            _first = waiter.NextToWake;
            waiter.NextToWake = null;
            try
            {
                if (!waiter.Wake() && !AnswersInTime(waiter))
                {
                    Atomic.Read(ref waiter.QueuedIn)?.Bypass(waiter, ref this);
                }
            }
            catch (Exception e)
            {
                failure ??= e;
            }
        }

        if (failure is not null)
        {
            System.Runtime.ExceptionServices.ExceptionDispatchInfo.Capture(failure).Throw();
        }
    }

    /// <summary>Most such threads were only on their way into the park. Where the order is promised, that is worth finding out.</summary>
    private static bool AnswersInTime(Waiter waiter)
    {
        bool isOrderPromised = Atomic.Read(ref waiter.QueuedIn) is { IsReserved: true } || waiter.RecentStatus == WaiterStatus.HandedOff;
        for (long end = Clock.Now + Tuning.LongestYielding; isOrderPromised && HasYetToAnswer(waiter) && Clock.Now < end;)
        {
            Scheduler.Yield();
        }

        return isOrderPromised && !HasYetToAnswer(waiter);
    }

    private static bool HasYetToAnswer(Waiter waiter) => waiter.RecentStatus is WaiterStatus.Awake or WaiterStatus.HandedOff;
}
