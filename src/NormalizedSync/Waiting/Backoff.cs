namespace NormalizedSync.Waiting;

/// <summary>The wait of a thread that nobody will wake: it spins, then yields, then sleeps in proportion to the time already waited.</summary>
internal struct Backoff
{
    private readonly long _start, _deadline, _sleepAfter, _budget;
    private Spinner _spinner;
    private long _leaves;

    public Backoff(long spinTime, long sleepAfter, long timeout, int doublings = 0)
    {
        Scheduler.NotifyDebugger();
        _budget = Spinner.Budget(spinTime);
        _start = Spinner.Start(_budget);
        _deadline = Nanoseconds.Add(_start, timeout);

        // Beside busy processes, a wait that may spin longer does that instead of yielding. It covers the wake-up of a thread that sleeps in turn.
        ref WaitPolicy policy = ref ThreadRecord.Current.Policy;
        bool spinsLonger = doublings != 0 && !policy.MayYield(_start);
        _sleepAfter = spinsLonger ? 0 : sleepAfter;
        _spinner = new Spinner(_start, Math.Min(_deadline, Nanoseconds.Add(_start, spinsLonger ? _budget << doublings : policy.SignalSpin.Of(_budget))));
    }

    /// <summary>Tells the diagnostics of this wait. Null if nobody listens.</summary>
    public readonly PollingWait? Observe(IWaitObserver observer, Delegate? condition) =>
        observer.IsListening(_start) ? new PollingWait(observer, condition, _start, _budget != 0) : null;

    /// <summary>For a wait that has succeeded. With more threads than processors, few do so within their spin.</summary>
    public readonly void Learn()
    {
        ref WaitPolicy.Allowance spin = ref ThreadRecord.Current.Policy.SignalSpin;
        spin.Record(_spinner.Now - _start < spin.Of(_budget), _spinner.Now - _start, _budget);
    }

    /// <summary>Waits until the next poll is due. False, at once, if the timeout has passed.</summary>
    public bool TryWait(PollingWait? observed = null)
    {
        // The condition runs between two calls and may be slow, so the spinner's last reading is stale.
        long now = Clock.Now;
        if (now >= _deadline)
        {
            Scheduler.Sleep(0);
            return false;
        }

        _spinner.Now = now;
        if (!_spinner.TryPause())
        {
            // With more threads than processors, one yield outlasts the time for yielding, and a sleeper would preempt those that work.
            bool maySleep = _sleepAfter == 0 || _leaves++ >= Tuning.Yields >> Tuning.Doublings;
            if (LeaveProcessor(now, now - _start, maySleep ? _sleepAfter : Nanoseconds.Infinite, _deadline - now))
            {
                observed?.AddSleep(now);
            }
        }
        else if (now - _start > Tuning.InterruptLatency)
        {
            ThreadRecord.ThrowIfInterruptIsDue(now);
        }

        return true;
    }

    /// <summary>Yields before <paramref name="sleepAfter"/>, and from then on sleeps, for at most <paramref name="limit"/>. True if it slept.</summary>
    public static bool LeaveProcessor(long now, long waited, long sleepAfter, long limit)
    {
        long sleep = Math.Min(waited / Tuning.SleepDivisor, waited < Tuning.FineSleepTime ? Math.Min(limit, Tuning.FineSleep) : limit);
        if (waited >= sleepAfter && (sleep >= Scheduler.ShortestSleep || (!PreciseTimer.IsAvailable && waited >= Tuning.LongestYielding)))
        {
            Scheduler.Sleep(1);
            return true;
        }

        ThreadRecord.ThrowIfInterruptIsDue(now);
        if (waited >= sleepAfter && PreciseTimer.IsAvailable)
        {
            PreciseTimer.Sleep(Math.Max(sleep, 1));
            return true;
        }

        _ = ThreadRecord.Current.Policy.Yield(now);
        return false;
    }
}
