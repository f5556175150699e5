namespace NormalizedSync.Waiting;

/// <summary>What a task does before it queues.</summary>
/// <remarks>
/// A queued task gets the primitive by hand-off, and holds it while its continuation waits for a thread. Whoever comes meanwhile
/// queues too, and a convoy forms. So a task that would be the first to queue waits a moment for a holder that is running.
/// </remarks>
internal static class TaskSpin
{
    /// <summary>Behind other tasks there is nothing to be had, so only a caller that will not wait makes an attempt there.</summary>
    public static bool TryTake(IWaitable target, WaitQueue? queue, long timeout, long spinTime) =>
        (timeout == 0 || queue is not { Tasks: > 0 }) && TryTake(target, spinTime);

    /// <summary>One attempt, and more if <paramref name="spinTime"/> is not 0 and this thread's tasks have lately had success with them.</summary>
    private static bool TryTake(IWaitable target, long spinTime)
    {
        bool taken = false;
        WaitQueue.TryTake(target, WaitMode.Exclusive, 0, ref taken);
        if (taken || Spinner.Budget(spinTime) == 0 || IsAnotherAhead(target))
        {
            return taken;
        }

        // Most holders await something, and no spin outlasts that. So the least allowance is none.
        ThreadRecord thread = ThreadRecord.Current;
        long budget = Math.Min(spinTime, Tuning.TaskSpinTime), time = thread.Policy.TaskSpin.Of(budget);
        if (time > budget >> WaitPolicy.Allowance.MostHalvings)
        {
            long start = Spinner.Start(budget);
            var spinner = new Spinner(start, start + time);
            spinner.BackOffIfJustMet(target, thread);
            do
            {
                WaitQueue.TryTake(target, WaitMode.Exclusive, 0, ref taken);
            }
            while (!taken && !IsAnotherAhead(target) && spinner.TryPause());

            // The holder may have lost its processor. Any thread but the pool's may have work that no other can take over.
            long now = thread.Pace.LastWaitEnd = spinner.Now;
            int yields = time == budget && !taken && Scheduler.IsPoolThread ? Scheduler.YieldsBeforePark >> Tuning.Doublings : 0;
            while (yields-- > 0 && !taken && !IsAnotherAhead(target) && now - start < WaitPolicy.Turn && thread.Policy.MayYield(now))
            {
                now = thread.Policy.Yield(now);
                WaitQueue.TryTake(target, WaitMode.Exclusive, 0, ref taken);
            }
        }

        thread.Policy.TaskSpin.Record(taken, budget, budget);
        return taken;
    }

    private static bool IsAnotherAhead(IWaitable target) => (Atomic.Read(ref target.State) & WaitQueue.Guarded) != 0 && target.Queue.IsReserved;
}
