namespace NormalizedSync.Waiting;

/// <summary>
/// A routed entry into an ordinary object's monitor that has to wait, under a watch or on a runtime with the old spin.
/// Every attempt is the runtime's own, so the object still excludes code that is not routed.
/// </summary>
internal sealed class MonitorWait
{
    /// <summary>
    /// How long a thread yields before its first park, and after a wake-up from a thread that is on its way into <c>Wait</c>.
    /// Nobody announces an unrouted release, and on Windows the timer that would find it takes a tick of 15.6 ms.
    /// </summary>
    private const long YieldTime = Tuning.LongestYielding;

    /// <summary>The timer of a park grows with the wait up to this, which is about that tick.</summary>
    private const long LongestPark = 15 * Nanoseconds.PerMillisecond;

    /// <summary>Then the thread joins the runtime's own line. The old spin, up to some 200 ms, is a small part of such a wait.</summary>
    private const long ParkTime = Nanoseconds.PerSecond;

    /// <summary>
    /// Under a watch, a wait joins the process-wide list only after this long, so brief ones share nothing. The slices double
    /// without limit: each begins at the back of the runtime's line, so one of them must be long enough to reach its front.
    /// </summary>
    private const long FirstSlice = 4 * Nanoseconds.PerMillisecond;

    private readonly ThreadRecord _thread = ThreadRecord.Current;
    private readonly object _gate;
    private readonly long _budget;
    private readonly long _deadline;
    private MonitorLine? _line;
    private long _nextAnswer;
    private int _isOver;

    public MonitorWait(object gate, long spinTime, long timeout)
    {
        _gate = gate;
        _budget = MonitorMode.AvoidsSpin ? Spinner.Budget(spinTime) : 0;
        Since = Spinner.Start(_budget);
        _deadline = Nanoseconds.Add(Since, timeout);
        Outer = _thread.MonitorWait;
    }

    public long Since { get; }

    /// <summary>Set before the wait shows in <see cref="ThreadRecord.MonitorWait"/>.</summary>
    public MonitorLine Line => _line!;

    public StackRequest StackRequest { get; } = new(0);

    /// <summary>The wait during which the thread pumped the message that began this one.</summary>
    public MonitorWait? Outer { get; }

    /// <summary>When the thread will next come by its <see cref="StackRequest"/>, or last did.</summary>
    public long NextAnswer => Atomic.Read(ref _nextAnswer);

    public bool IsOver => Atomic.Read(ref _isOver) != 0;

    /// <summary>After an exception: whether it is the runtime's own, which on a full heap can stand for an interrupt.</summary>
    public bool IsInRuntimeMonitor { get; private set; }

    /// <summary>Whether the calling thread's wait would park. One that pumps must do so at once, which only the runtime's wait does.</summary>
    public static bool Parks => MonitorMode.AvoidsSpin && !Scheduler.CurrentThreadMayPump;

    /// <summary>Sets <paramref name="taken"/> unless the timeout passes. It is exact also after an exception.</summary>
    public void Take(IWaitObserver observer, ref bool taken)
    {
        bool parks = Parks;
        if (parks)
        {
            Poll(YieldTime, ref taken);
        }
        else
        {
            EnterRuntimeMonitor(Math.Min(FirstSlice, _deadline - Since), ref taken);
        }

        if (!taken)
        {
            WaitInLine(parks, ref taken);
        }

        if (!taken && parks)
        {
            // A short timeout may have passed with no park, and a loop of such calls must see an interrupt.
            Scheduler.Sleep(0);
        }

        if (MonitorMode.IsWatched)
        {
            observer.WaitEnded(_line ?? new MonitorLine(_gate), null, new WaitOutcome(taken, 0, Clock.Now - Since));
        }
    }

    private void WaitInLine(bool parks, ref bool taken)
    {
        try
        {
            MonitorLine.Join(_gate, ref _line);
            Atomic.Write(ref _thread.MonitorWait, this);
            Monitor.TryEnter(_gate, ref taken);
            for (long now; !taken && (now = Clock.Now) < _deadline;)
            {
                long waited = now - Since, left = _deadline == Nanoseconds.Infinite ? _deadline : _deadline - now;
                bool isWatched = MonitorMode.IsWatched;
                if (isWatched)
                {
                    long untilStack = MonitorMode.StacksAfter - waited;
                    StackRequest.Ask(forStack: untilStack <= 0);
                    StackRequest.Write();
                    left = Math.Min(left, Math.Min(Math.Max(waited, FirstSlice), untilStack > 0 ? untilStack : left));
                }

                bool isParking = parks && waited < ParkTime;
                Atomic.Write(ref _nextAnswer, isParking ? now : Nanoseconds.Add(now, left));
                if (isParking)
                {
                    Park(Math.Min(left, Math.Min(Math.Max(waited / Tuning.SleepDivisor, YieldTime), LongestPark)), ref taken);
                }
                else
                {
                    EnterRuntimeMonitor(left, ref taken);
                }
            }
        }
        finally
        {
            // Pairs with the reads of a watch: one that finds the wait still on knows that the thread has exited nothing since.
            Atomic.Exchange(ref _isOver, 1);
            _thread.MonitorWait = Outer;
            _line?.Leave(taken);
        }
    }

    private void EnterRuntimeMonitor(long timeout, ref bool taken)
    {
        IsInRuntimeMonitor = true;
        RuntimeMonitor.Enter(_gate, timeout, ref taken, default);
        IsInRuntimeMonitor = false;
    }

    private void Park(long timeout, ref bool taken)
    {
        bool isWoken = false;
        new BlockingWait(Line, WaitMode.Exclusive, spinTime: 0, timeout, default).Take(ref isWoken);
        Poll(isWoken && Line.TakeImminentRelease() ? YieldTime : 0, ref taken);
        if (taken || !isWoken)
        {
            return;
        }

        // Another thread was faster. If it keeps coming back, each of its exits would end the next park at once.
        if (PreciseTimer.IsAvailable)
        {
            PreciseTimer.Sleep(Tuning.FineSleep);
        }
        else
        {
            Scheduler.Yield();
        }
    }

    private void Poll(long yieldTime, ref bool taken)
    {
        long start = Clock.Now;
        var spinner = new Spinner(start, Math.Min(_deadline, start + _budget));
        do
        {
            Monitor.TryEnter(_gate, ref taken);
        }
        while (!taken && spinner.TryPause());

        while (!taken && Clock.Now < Math.Min(_deadline, start + yieldTime))
        {
            Scheduler.Yield();
            Monitor.TryEnter(_gate, ref taken);
        }
    }
}
