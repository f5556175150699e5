using System.Runtime.CompilerServices;
using NormalizedSync.Diagnostics;
using NormalizedSync.Platform;

namespace NormalizedSync.Waiting;

/// <summary>The slow path of the lock, the semaphore and the event: spin once, then wait in line.</summary>
internal static class BlockingWait
{
    /// <summary>
    /// Sets <paramref name="taken"/> unless the timeout passes. After an exception the caller holds nothing and is in no queue.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Run(IWaitable target, ref SpinGauge gauge, long spinTime, long timeout, ref bool taken, CancellationToken token)
    {
        // Many waits are shorter than reading the clock and joining the gauge.
        long budget = Spinner.Budget(spinTime);
        if (!Runtime.AbortsThreads && budget >= Tuning.BriefWait && gauge.IsCalm && RetryBriefly(target))
        {
            taken = true;
        }
        else
        {
            SpinThenQueue(target, ref gauge, budget, timeout, ref taken, token);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static bool RetryBriefly(IWaitable target)
    {
        // No clock ends these gaps, so they are for processors on which a few pauses make one.
        int pauses = Calibration.PausesIn(Tuning.ShortestGap);
        if (pauses > Tuning.PausesPerClockRead)
        {
            return false;
        }

        long me = CurrentThread.Id;
        for (long planned = 0; planned < Tuning.BriefWait; planned += Tuning.ShortestGap)
        {
            Cpu.Pause(pauses);
            if (target.TryTake(me))
            {
                return true;
            }
        }

        return false;
    }

    private static void SpinThenQueue(IWaitable target, ref SpinGauge gauge, long budget, long timeout, ref bool taken, CancellationToken token)
    {
        long start = Spinner.Start(budget);
        long deadline = Nanoseconds.Add(start, timeout);
        bool isObserved = Probe.IsOn(start);
        long spunUntil = start;
        ThreadWaiter? waiter = null;
        bool completed = false;
        try
        {
            spunUntil = Spin(new Attempt(target, CurrentThread.Id), ref gauge, budget, start, deadline, ref taken, token);
            if (!taken)
            {
                WaitInLine(target, start, deadline, ref waiter, ref taken, token);
            }

            if (isObserved)
            {
                Probe.EndWait(target, start, spunUntil, waiter, taken);
            }

            completed = true;
        }
        catch (ThreadInterruptedException)
        {
            // No filter: it would run before the waiter has left the line and learnt of a grant.
            if (!taken)
            {
                throw;
            }

            if (isObserved)
            {
                Probe.EndWait(target, start, spunUntil, waiter, taken);
            }

            // The grant came first. It counts, and the interrupt waits for the next blocking call.
            Scheduler.RestoreInterrupt();
            completed = true;
        }
        finally
        {
            if (taken && !completed)
            {
                taken = false;
                target.GiveBack();
            }
        }

        if (!taken)
        {
            token.ThrowIfCancellationRequested();
        }
    }

    /// <summary>Looks between pauses, and then perhaps between yields, as the gauge plans it. Returns its last reading of the clock.</summary>
    public static long Spin<TLook>(TLook look, ref SpinGauge gauge, long budget, long start, long deadline, ref bool won, CancellationToken token)
        where TLook : struct, ILook
    {
        var plan = default(SpinGauge.Plan);
        long now = start;
        try
        {
            try { }
            finally
            {
                plan = budget == 0 ? default : gauge.Join(budget, look.ThreadId, start);
            }

            var spinner = new Spinner(start, Math.Min(deadline, Nanoseconds.Add(start, plan.Time)), plan.FirstGap, plan.GapShift);
            for (int yields = 0; !won && !token.IsCancellationRequested;)
            {
                if (spinner.TryPause())
                {
                    now = spinner.Now;
                }
                else if (yields++ < plan.Yields && now < deadline && now - start < Tuning.YieldTime)
                {
                    Scheduler.Yield();
                    now = Clock.Now;
                }
                else
                {
                    break;
                }

                try { }
                finally
                {
                    won = look.Succeeds();
                }

                if (!won && plan.Time > Tuning.InterruptLatency)
                {
                    Interrupts.ThrowIfDue(now);
                }
            }

            return now;
        }
        finally
        {
            if (plan.Time != 0)
            {
                gauge.Leave(won, look.ThreadId, now);
            }
        }
    }

    private static void WaitInLine(IWaitable target, long start, long deadline, ref ThreadWaiter? waiter, ref bool taken, CancellationToken token)
    {
        try
        {
            try { }
            finally
            {
                waiter = ThreadWaiter.Rent(target, start);
                target.Enqueue(waiter);
                waiter.WakeOnCancel(token);
            }

            waiter.ParkUntilClaimed(deadline, ref taken, token);
        }
        finally
        {
            if (waiter is not null)
            {
                taken = taken || target.Leave(waiter);
                waiter.Return();
            }
        }
    }

    public interface ILook
    {
        long ThreadId { get; }

        bool Succeeds();
    }

    private readonly struct Attempt(IWaitable target, long threadId) : ILook
    {
        public long ThreadId => threadId;

        public bool Succeeds() => target.TryTake(threadId);
    }
}
