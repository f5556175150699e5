namespace NormalizedSync.Waiting;

/// <summary>Pauses for a time, in gaps that grow by half. The caller polls after each. Where that slows no holder, it is eager: they grow by an eighth.</summary>
internal struct Spinner(long now, long end, bool isEager = false)
{
    /// <summary>As many entries of a lock as two threads can make in a turn, the least that concurrency restriction needs to begin.</summary>
    private const long FirstEntries = WaitPolicy.Turn / Tuning.ShortestGap;

    /// <summary>The last reading of the clock. A caller that lets time pass between two pauses sets it.</summary>
    public long Now = now;

    private readonly long _start = now;

    /// <summary>The time to spin under a policy: none on one processor, where the awaited thread cannot run meanwhile.</summary>
    public static long Budget(long spinTime) => Cpu.Count > 1 ? spinTime : 0;

    /// <summary>Reads the clock for the start of a wait. The first wait of the process calibrates before that.</summary>
    public static long Start(long budget)
    {
        if (budget > 0)
        {
            Calibration.EnsureStarted();
        }

        return Clock.Now;
    }

    /// <summary>Pauses for the next gap. False, at once, if the time is spent.</summary>
    public bool TryPause()
    {
        if (Now >= end)
        {
            return false;
        }

        long gap = Math.Min(isEager ? (Now - _start) / 8 : Tuning.ShortestGap + ((Now - _start) / 2), Tuning.LongestGap);
        Pause(Math.Min(gap, end - Now));
        return true;
    }

    /// <summary>
    /// Two callers that keep meeting move the word between their caches with every call. So one leaves the other a while alone, as long as the other
    /// then enters faster than three such moves would allow. At a lock those entries may be polls for the work of the one that backs off, so there
    /// it is only for the first ones, and not in a wait for a pulse. A lock that lives no longer gets nothing from concurrency restriction.
    /// </summary>
    public void BackOffIfJustMet(IWaitable target, ThreadRecord thread)
    {
        if (Now < end && _start - thread.Pace.LastWaitEnd < 2 * Tuning.LongestGap && target.Entries is not 0 and int entries
            && (target.Kind != WaitKind.Lock || ((uint)entries < FirstEntries && thread.Waiter?.Queue is null && !(Now < target.Queue.Restriction?.PolledUntil))))
        {
            // Reads are not counted, so nothing is learnt at a reader-writer lock.
            long learnt = target.Kind == WaitKind.ReaderWriterLock ? 0 : Tuning.LongestGap;
            long gap = Math.Min(learnt == 0 ? Tuning.LongestGap : thread.Policy.BackOff.Of(learnt), end - Now);
            Pause(gap);
            thread.Policy.BackOff.Record(target.Entries - entries > Math.Max(1, gap / (3 * Tuning.ShortestGap)), learnt, learnt);
        }
    }

    /// <summary>Pauses until the calibrated count is done or the clock says that the gap is over, whichever is first.</summary>
    public void Pause(long gap)
    {
        long start = Now;
        int planned = Calibration.PausesIn(gap), paused = 0;
        do
        {
            int batch = Math.Min(planned - paused, Tuning.PausesPerClockRead);
            Cpu.Pause(batch);
            paused += batch;
            Now = Clock.Now;
        }
        while (paused < planned && Now - start < gap);
    }
}
