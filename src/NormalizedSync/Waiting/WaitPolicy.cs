using NormalizedSync.Platform;

namespace NormalizedSync.Waiting;

/// <summary>
/// The rules by which threads spin, stand aside and take turns on one primitive. Times are in nanoseconds. The fields are
/// hints that threads update without a guard: a lost update costs only time. docs/performance.md has what each rule is worth.
/// </summary>
/// <remarks>
/// A saturated lock is fastest with one thread, because the data stays in its cache. So <em>frequent</em> threads, which
/// mostly wait for it and could each keep it busy alone, make a <em>trial</em> of standing aside in line. The trial goes on
/// while the lock is entered as often as it was before.
/// </remarks>
internal struct WaitPolicy
{
    /// <summary>Only one spinner can win, and more only fight over the cache line.</summary>
    public const int MaxSpinners = 8;

    /// <summary>Most spins are over by then, and pay neither for being counted nor for a reservation, each a few contended writes.</summary>
    public const long ShortSpin = 2 * Nanoseconds.PerMicrosecond;

    /// <summary>Gaps between polls grow by a sixteenth of the wait. Gaps that doubled took a thread up to twice as long to get a hammered lock.</summary>
    public const int GapShift = 4;

    /// <summary>A waiter that has been passed over for this long reserves the next release, and spins for it. A turn costs a wake-up, 1 to 2% of this.</summary>
    public const long ReserveAfter = 500 * Nanoseconds.PerMicrosecond;

    /// <summary>
    /// After this many such spins in vain, or the time below, the reservation stands while the waiter is parked. With 2, or with
    /// spins of 200 µs, waiters of low priority slowed a normal thread by half again: they reserve and then get no processor.
    /// </summary>
    public const int SpinsBeforeReservationStands = 4;

    public const long ReservationStandsAfter = 50 * Nanoseconds.PerMillisecond;

    /// <summary>Under a reservation, a woken thread that may be in a callback keeps its turn for this long: many wake-ups, yet no visible stall.</summary>
    public const long AnswerTime = Nanoseconds.PerMillisecond;

    /// <summary>A reader-writer lock's waiter yields for up to a dozen time slices before it joins the line. With 2 ms, 16 threads on 2 processors took twice as long.</summary>
    public const long YieldTime = 50 * Nanoseconds.PerMillisecond;

    /// <summary>It stops after this many yields that ran no other thread, which together cost about one park.</summary>
    public const int MostIdleYields = 32;

    /// <summary>A thread that waits for a pulse wakes this many more from the line. Many will only wait again, and one by one they leave processors idle.</summary>
    public const int ExtraWakeUpsInWait = 3;

    /// <summary>Rates of entry are taken over this long, and the better of two counts: in the first, sleepers may not have come back.</summary>
    private const long Window = ReserveAfter;

    /// <summary>Standing aside frees processors, so it is kept at a small loss, which is also the noise of a rate.</summary>
    private const float Tolerance = 0.95f;

    /// <summary>A frequent thread waits for at least this share of its time. It is small because cache misses, the larger loss, do not show as waits.</summary>
    private const int WaitShareDivisor = 32;

    /// <summary>Of two equal threads that wait that much, each sees almost two entries for one of its own. A thread that sees more cannot keep the pace alone.</summary>
    private const float MostEntriesPerOwn = 2f * (WaitShareDivisor - 1) / WaitShareDivisor;

    /// <summary>A trial that keeps paying, and the rest after one that fails at once, double within these bounds. So the wrong mode takes about 1% of the time.</summary>
    private const long ShortestPeriod = 4 * Window, LongestPeriod = 256 * Window;

    public SpinLimit ForEntry;
    public SpinLimit ForPulse;
    public int Spinners;

    private int _entries;
    private float _lastRate;
    private float _rateToBeat;
    private long _windowStart;
    private long _trialStart;
    private long _trialEnd;
    private long _nextTrial;
    private long _length;
    private long _rest;
    private long _lead;
    private long _lastVisit;

    public readonly bool KeepsPace(in ThreadPace thread) => thread.TimePerEntry * _rateToBeat <= MostEntriesPerOwn;

    public readonly bool IsFrequent(in ThreadPace thread) => thread.MostlyWaits && KeepsPace(thread);

    /// <summary>Whether a thread that has found the primitive taken should join the line without spinning.</summary>
    public bool ShouldStandAside(in ThreadPace thread, WaitQueue queue, long now)
    {
        if (now >= _trialEnd)
        {
            return thread.MostlyWaits && now - _windowStart >= Window && TryBeginTrial(thread, queue.Target.Entries, now);
        }

        // Nobody makes way for a visitor, which leaves at once. A thread whose turn has just been taken does so however little
        // it has waited, or the others would get one entry for each turn.
        _lastVisit = KeepsPace(thread) ? _lastVisit : now;
        return now - _lastVisit >= Tuning.SpinTime && (thread.MostlyWaits || queue.IsReserved || now - queue.LastRelease < Window / 8);
    }

    /// <summary>How long the first in line naps, or 0 outside a trial. An eighth of the trial so far bounds the loss when a burst of entries ends.</summary>
    public readonly long NapTime(long now) => now < _trialEnd ? Math.Min(((now - _trialStart) / Tuning.SleepDivisor) + 1, ReserveAfter / 3) : 0;

    /// <summary>Judges the trial by a nap. True if the primitive has kept its pace meanwhile.</summary>
    public bool RecordNap(long now, long duration, int entries)
    {
        // A lead of a few naps carries the trial over a collection or a preemption.
        long gain = (long)(entries / _rateToBeat) - duration;
        _lead = Math.Min(_lead + gain, 2 * Window);
        if (_lead < 0 && now < _trialEnd)
        {
            _rest = now - _trialStart < ShortestPeriod ? Double(_rest) : 0;
            EndTrial(now, _rest);
        }

        return gain >= 0;
    }

    /// <summary>Also called by a thread that waits for a pulse, which needs the others.</summary>
    public void EndTrial(long now, long rest = ShortestPeriod)
    {
        _trialEnd = _length = _windowStart = 0;
        _nextTrial = now + rest;
    }

    private static long Double(long period) => Math.Min(Math.Max(2 * period, ShortestPeriod), LongestPeriod);

    private bool TryBeginTrial(in ThreadPace thread, int entries, long now)
    {
        // A window that held a trial, or in which hardly anybody waited, tells nothing.
        float earlier = _lastRate;
        _lastRate = now - _windowStart < 8 * Window ? (float)(entries - _entries) / (now - _windowStart) : 0;
        _rateToBeat = Tolerance * Math.Max(earlier, _lastRate);
        _windowStart = now;
        _entries = entries;
        if (earlier <= 0 || _lastRate <= 0 || now < _nextTrial || !IsFrequent(thread) || !PreciseTimer.IsAvailable)
        {
            return false;
        }

        _lead = _windowStart = 0;
        _length = Double(_length);
        _trialStart = now;
        _trialEnd = now + _length;
        return true;
    }

    /// <summary>How one thread has lately divided its time. It updates this itself, at the start of each wait.</summary>
    public struct ThreadPace
    {
        public long Waited;
        public bool MostlyWaits;

        /// <summary>Not counting its waits.</summary>
        public float TimePerEntry;

        private long _since;
        private int _entries;

        public void Update(long now)
        {
            if (now - _since >= Window / 2)
            {
                MostlyWaits = Waited * WaitShareDivisor >= now - _since;
                TimePerEntry = (float)(now - _since - Waited) / Math.Max(1, CurrentThread.Entries - _entries);
                _entries = CurrentThread.Entries;
                _since = now;
                Waited = 0;
            }
        }
    }

    /// <summary>Each spin that fails halves the next, down to a sixteenth of the longest. From then on a thread spins ever more seldom, but in full.</summary>
    public struct SpinLimit
    {
        private const int MostHalvings = 4;

        /// <summary>Where two threads share a processor no spin can win. This keeps the waste at a tenth of their context switch; with 8, a queue took six times as long.</summary>
        private const int MostWaitsPerSpin = 256;

        // The halvings of the longest spin, less those that a new primitive starts with. Beyond the most, it counts failures.
        private int _failures;

        public readonly long Of(long longest, int firstHalvings) =>
            _failures + firstHalvings is var failures && failures <= MostHalvings ? longest >> failures : (failures & (failures - 1)) == 0 ? longest : 0;

        public void Record(bool won, long spun, long longest, int firstHalvings)
        {
            int before = _failures + firstHalvings;
            int after = won ? Math.Min(before, MostHalvings) : before == 2 * MostWaitsPerSpin ? MostWaitsPerSpin + 1 : before + 1;

            // A win restores twice what it needed, and no more: one quick win among preempted holders says little.
            while (won && after > 0 && longest >> after < 2 * spun)
            {
                after--;
            }

            if (after != before)
            {
                _failures = after - firstHalvings;
            }
        }
    }
}
