namespace NormalizedSync.Waiting;

/// <summary>
/// Concurrency restriction. A saturated lock is fastest with one thread, because the data stays in that thread's cache. So for a
/// period, the threads that could each keep it busy alone leave it to one of them, the runner, and take that part in turns.
/// </summary>
/// <remarks>
/// A period goes on while the lock is entered as often as it was before. But entries are no progress where threads poll for
/// each other's work, so the runner must also hold the lock for longer than a failed poll takes, and where entries were few, for most of their time. Periods that pay grow, and so do
/// the rests after those that do not. The fields are hints without a guard: a lost update costs only time.
/// </remarks>
internal sealed class Restriction
{
    /// <summary>Restriction frees processors, so it is kept at a small loss, which is also the noise of a rate.</summary>
    private const float Tolerance = 0.95f;

    /// <summary>In nanoseconds. A poll that fails holds the lock for a few loads and one atomic instruction: about half of this even in a debug build.</summary>
    private const int LeastHold = 24;

    /// <summary>Only a thread that waits for this share of its time begins a period. It is small because cache misses, the larger loss, do not show as waits.</summary>
    private const int WaitShareDivisor = 32;

    /// <summary>In nanoseconds: about the most that a warm cache saves an entry, some dozens of misses.</summary>
    private const int MostSaved = 4_000;

    private const long ShortestPeriod = 4 * WaitPolicy.Turn;

    private nint _runner;
    private int _entries;
    private long _windowStart, _nextWindow, _length, _rest;

    // In entries per nanosecond.
    private float _windowRate, _napRate, _rateToBeat;

    private int _credit, _looks;
    private float _holdTimes, _lead;

    /// <summary>Of the present period. It is 0 once that has been judged.</summary>
    public long End { get; private set; }

    /// <summary>After a period in which the holds were as short as polls: a time that outlasts the next trial.</summary>
    public long PolledUntil { get; private set; }

    /// <summary>Whether a thread that has found the primitive taken should queue without spinning.</summary>
    public static bool Excludes(WaitQueue queue, ThreadRecord thread, long now)
    {
        Restriction? restriction = queue.Restriction;
        if (now < restriction?.End)
        {
            return thread.Id != restriction._runner && restriction.KeepsPace(thread.Pace.TimePerEntry);
        }

        if (thread.Pace.MostlyWaits && !(now < restriction?._nextWindow) && queue.Target.Entries is not 0 and int entries)
        {
            (queue.Restriction ??= new()).EndWindow(thread, entries, now);
        }

        return false;
    }

    /// <summary>
    /// The first in the queue naps, so that the runner's releases need wake nobody, and then takes its place. True if the runner
    /// had its whole turn. A nap counts once however long it took, so a collection or a preemption seldom ends a period.
    /// </summary>
    public bool NapUntil(long turn, ThreadWaiter waiter, ref long now)
    {
        IWaitable target = waiter.Queue!.Target;
        bool keptPace = false;
        float rate = 0;
        while (now < Math.Min(turn, End) && waiter.RecentStatus == WaiterStatus.Awake && PreciseTimer.IsAvailable)
        {
            long start = now;
            int entries = target.Entries;
            waiter.Parks++;
            PreciseTimer.Sleep(WaitPolicy.Turn / 4);
            now = Clock.Now;
            float earlier = _napRate;
            _napRate = rate = (float)(target.Entries - entries) / (now - start);

            // Entries are whole, so where a nap sees only a few, a lead or lag of less than one is carried over.
            _lead = Math.Min(1, _lead + ((rate - _rateToBeat) * (now - start)));
            keptPace = _lead > -1 && rate > 0 && (earlier <= _rateToBeat || AreAlike(earlier, rate, now - start));
            _credit = keptPace ? Math.Min(_credit + 1, 8) : _credit - 2;
            if (!keptPace)
            {
                _lead = 0;
                break;
            }
        }

        // The share of looks that find the lock held, times the time per entry, is the length of a hold. The looks are too far
        // apart to slow the runner, and come at the end of its turn, when one that polls has long run out of work.
        for (long end = now + Tuning.SpinTime; keptPace && now < end && Cpu.Count > 1; now = Clock.Now)
        {
            int entries = target.Entries;
            new Spinner(now, end).Pause(Tuning.LongestGap);
            bool isHeld = !waiter.Queue.LooksAvailable(WaitMode.Exclusive, 0);
            _holdTimes += isHeld ? 1 / rate : 0;

            // This thread may have preempted the runner.
            _looks += isHeld || target.Entries != entries ? 1 : 0;
        }

        if ((_credit < 0 || _holdTimes < _looks * Math.Max(LeastHold, ((1 / _rateToBeat) - MostSaved) / 2)) && End != 0)
        {
            // Falling behind after periods that paid is most likely a pause of the program. Short holds are not: those periods passed by chance.
            _rest = _length > ShortestPeriod && _credit < 0 ? _rest : Double(2 * _rest);
            PolledUntil = _holdTimes < _looks * LeastHold ? now + (2 * _rest) : 0;
            Suspend(now, _rest);
        }

        _runner = waiter.ThreadId;
        return keptPace;
    }

    /// <summary>Also for a thread that waits for a pulse, and so needs the others.</summary>
    public void Suspend(long now, long rest = ShortestPeriod)
    {
        End = _length = _windowStart = 0;
        _nextWindow = now + rest;
    }

    /// <summary>Pollers that yield or hold for long pass for workers, but their rate depends on whose turn it is. A third, two entries or a few cache misses are noise.</summary>
    private static bool AreAlike(float rate, float other, long time) =>
        (Math.Max(rate, other) - (Math.Min(rate, other) * 4 / 3)) * time <= 2 || Math.Abs((1 / rate) - (1 / other)) <= 4 * Tuning.ShortestGap;

    private static long Double(long period) => Math.Min(Math.Max(2 * period, ShortestPeriod), WaitPolicy.Rarely * WaitPolicy.Turn);

    /// <summary>Two equal threads each see two entries for one of their own. One that sees more, or stays away for longer, cannot keep the lock busy alone.</summary>
    private bool KeepsPace(float timePerEntry) => timePerEntry * _rateToBeat <= 1 + Math.Min(1, MostSaved * _rateToBeat);

    /// <summary>Rates are taken over a turn, or until one entry is within the tolerance. The better of two counts: in the first, the sleepers may not have come back.</summary>
    private void EndWindow(ThreadRecord thread, int entries, long now)
    {
        if (End != 0)
        {
            // The period has paid, unless nobody took a turn in it.
            _length = _looks == 0 ? 0 : _length;
            _rest = _looks == 0 ? _rest : _rest / 2;
            End = _windowStart = 0;
        }

        // A longer window, in which hardly anybody waited or entered, tells nothing.
        bool isRecent = now - _windowStart < ShortestPeriod;
        if (isRecent && (entries - _entries) * (1 - Tolerance) < 1)
        {
            return;
        }

        float earlier = _windowRate;
        _windowRate = isRecent ? (float)(entries - _entries) / (now - _windowStart) : 0;
        _rateToBeat = Tolerance * Math.Max(earlier, _windowRate);
        _entries = entries;
        _windowStart = now;
        _nextWindow = now + WaitPolicy.Turn;

        // A thread that is far faster than the lock was measured before the work changed.
        if (earlier > 0 && _windowRate > 0 && KeepsPace(thread.Pace.LatestTimePerEntry) && (thread.Pace.TimePerEntry + MostSaved) * _windowRate >= 1 && PreciseTimer.IsAvailable)
        {
            // After a period that paid, half of its looks still count.
            _holdTimes = _length == 0 ? 0 : _holdTimes / 2;
            _looks = _length == 0 ? 0 : _looks / 2;
            _runner = thread.Id;
            _credit = 2;
            _napRate = 0;
            _length = Double(_length);
            End = now + _length;
        }
    }

    /// <summary>How one thread has lately divided its time.</summary>
    public struct Pace
    {
        public bool MostlyWaits;
        public long LastWaitEnd;

        /// <summary>Not counting its waits. The first is the better of two measurements, since the thread may have been preempted in one.</summary>
        public float TimePerEntry, LatestTimePerEntry;

        private long _since, _waited;
        private int _entries;

        public void BeginWait(long now)
        {
            if (now - _since >= WaitPolicy.Turn / 2)
            {
                float earlier = LatestTimePerEntry;
                LatestTimePerEntry = (float)(now - _since - _waited) / Math.Max(1, CurrentThread.Entries - _entries);
                TimePerEntry = earlier == 0 ? LatestTimePerEntry : Math.Min(earlier, LatestTimePerEntry);
                MostlyWaits = _waited * WaitShareDivisor >= now - _since;
                _entries = CurrentThread.Entries;
                _since = now;
                _waited = 0;
            }
        }

        /// <summary>A wait that the first poll ended has read the clock only once, and counts as one gap.</summary>
        public void EndWait(long start, long now) => _waited += (LastWaitEnd = now) - start + Tuning.ShortestGap;
    }
}
