namespace NormalizedSync.Waiting;

/// <summary>How a thread spins, yields and takes turns, and what it has learnt about that. Times are in nanoseconds.</summary>
/// <remarks>What is learnt belongs to the thread and not to a primitive, which may live for only one wait.</remarks>
internal struct WaitPolicy
{
    /// <summary>Only one spinner can win, and more only fight over the cache line.</summary>
    public const int MostSpinners = 8;

    /// <summary>How long a waiter may be passed over before it reserves the next release. A turn costs a wake-up, 1 to 2% of this.</summary>
    public const long Turn = 500 * Nanoseconds.PerMicrosecond;

    /// <summary>
    /// A waiter that has reserved spins for the release. After this many spins in vain, the reservation stands while it is parked.
    /// Sooner, waiters of low priority would reserve, get no processor, and stall everybody.
    /// </summary>
    public const int SpinsBeforeReservationStands = 4;

    /// <summary>With long holds it stands after this time: half of what the runtime's locks allow.</summary>
    public const long ReservationStandsAfter = 50 * Nanoseconds.PerMillisecond;

    /// <summary>A thread that waits for a pulse wakes this many more from the queue. Many will only wait again, and one by one they leave processors idle.</summary>
    public const int ExtraWakeUpsInWait = 3;

    /// <summary>What has stopped paying is tried again for one part in this many, to notice a change.</summary>
    public const int Rarely = 256;

    // The last reading of the process's processor time. These are hints without a guard.
    private static long s_readAt, s_processTime;
    private static int s_sharedWindows;

    public Allowance EntrySpin, SignalSpin, TaskSpin, BackOff, Yields;

    public long NextWhenPolling;

    /// <summary>Whether the last yield was long enough for another thread to have run.</summary>
    public bool HasMadeWay;

    private long _nextYield;

    public readonly bool MayYield(long now) => now >= _nextYield;

    /// <summary>
    /// Returns the time afterwards. A yield to a busy process gives a whole time slice away, where a wake-up would have preempted it. So a thread
    /// stops yielding for a while after two long yields in a row. Those that made way for our own threads do not count: parks would slow them all.
    /// </summary>
    public long Yield(long start)
    {
        Scheduler.Yield();
        long now = Clock.Now;
        HasMadeWay = now - start > Tuning.TaskSpinTime;
        if (now - start > Turn && SharesProcessors(now))
        {
            _nextYield = now + (start - _nextYield < Turn / 2 ? (now - start) * (Rarely / 8) : 0);
        }

        return now;
    }

    /// <summary>For threads that poll under a lock. They win every spin, and would keep the one whose work they poll for from a processor.</summary>
    /// <remarks>Only a thread that meets another yields, so one is always left to run. Yields of whole time slices take at most a fifth of its time,
    /// and far less where they go to other processes: those part it from its partner for nothing.</remarks>
    public long YieldWhenPolling(long start)
    {
        long now = Yield(start);
        NextWhenPolling = now + (now - start > 2 * Turn ? (s_sharedWindows == 0 ? 4 : Rarely / 8) * (now - start) : Tuning.SpinTime);
        return now;
    }

    /// <summary>Whether we have left half a processor or more in two windows, the last of them recent. Yields are long only while none is idle.</summary>
    private static bool SharesProcessors(long now)
    {
        using var error = LastError.Keep();

        // Several of the scheduler's ticks, at which it adds up the time.
        long elapsed = now - s_readAt, window = 8 * Scheduler.ShortestSleep;
        if (elapsed >= window && Clock.ProcessTime is { } time)
        {
            bool isShared = time - s_processTime < (elapsed * Cpu.Count) - (elapsed / 2);
            s_sharedWindows = !isShared ? 0 : Math.Min(s_sharedWindows + 1, elapsed < 2 * window ? 2 : 1);
            s_processTime = time;
            s_readAt = now;
        }

        return s_sharedWindows == 2;
    }

    /// <summary>How much of a budget to use. Each failure halves it, down to a sixteenth. The most is then tried ever more seldom.</summary>
    public struct Allowance
    {
        public const int MostHalvings = 4;

        // The halvings of the budget, and beyond the most, the failures. Below 0 they are doublings.
        private int _failures;

        public readonly long Of(long budget, int doublings = 0) => _failures > MostHalvings && (_failures & (_failures - 1)) == 0
            ? budget << doublings
            : budget << doublings >> Math.Max(0, Math.Min(_failures, MostHalvings) + doublings);

        /// <summary>Nothing is learnt without a budget.</summary>
        public void Record(bool won, long used, long budget, int doublings = 0)
        {
            _failures = budget == 0 ? _failures : won ? Math.Min(_failures, MostHalvings) : _failures == 2 * Rarely ? Rarely + 1 : Math.Max(_failures, -doublings) + 1;

            // A win restores twice what it needed, and no more: one quick win among preempted holders says little.
            while (won && budget != 0 && _failures > -doublings && Of(budget, doublings) < 2 * used)
            {
                _failures--;
            }
        }
    }
}
