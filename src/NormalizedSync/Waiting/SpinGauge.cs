using NormalizedSync.Platform;

namespace NormalizedSync.Waiting;

/// <summary>One primitive's experience of spinning, which decides how the next thread spins on it.</summary>
/// <remarks>
/// Threads with almost no work outside a lock are in a <em>tug of war</em>: they are faster in turns than side by side, where
/// every entry moves cache lines. Its sign is a loser that is back in about the time that the winner needed to fetch the lock.
/// One such return says little, so each raises a score and each slower one lowers it. At 0 the primitive is calm: waiters
/// retry briefly and measure nothing. In a tug of war those retries soon fail, and the next spin starts the score again.
/// </remarks>
internal struct SpinGauge
{
    // Bits 0 to 3: the threads spinning now. 4 to 8: the spins in a row that failed. 9 to 15: a tag of the last thread
    // whose spin won, 0 if none has. 16 to 18: the score. 19 to 31: until when a return is quick, or 0 if the winner did
    // not measure. Times may collide, which costs one point. So may tags, and then those two threads never take turns.
    private const int SpinnersMask = 0xF;
    private const int FailuresShift = 4;
    private const int FailuresMask = 0x1F << FailuresShift;
    private const int WinnerShift = 9;
    private const int WinnerMask = 0x7F << WinnerShift;
    private const int ScoreShift = 16;
    private const int HighestScore = 7;
    private const int ScoreMask = HighestScore << ScoreShift;
    private const int TimeShift = 19;
    private const int NanosecondsPerTimeUnit = 16;

    /// <summary>One failure is no pattern, so halving starts with the second.</summary>
    private const int FailuresAtSmallestBudget = Tuning.MaxBudgetHalvings + 1;
    private const int FailuresAtFullSpin = FailuresAtSmallestBudget + Tuning.FullSpinInterval - 1;

    private int _word;

    /// <summary>Whether the last spin won, no tug of war is being measured, and there is room for another spinner.</summary>
    public bool IsCalm => Atomic.Read(ref _word) is int word && (word & WinnerMask) != 0 && (uint)(word & ~WinnerMask) < Tuning.MaxSpinners;

    /// <summary>Plans a spin. Unless its time is 0, <see cref="Leave"/> must follow.</summary>
    public Plan Join(long budget, long threadId, long now)
    {
        int word = Atomic.Read(ref _word);
        while ((word & SpinnersMask) < Tuning.MaxSpinners)
        {
            int scored = (word & ~ScoreMask) | (NextScore(word, threadId, now) << ScoreShift);
            int seen = Atomic.CompareExchange(ref _word, scored + 1, word);
            if (seen == word)
            {
                return PlanFor(scored, budget);
            }

            word = seen;
        }

        return default;
    }

    /// <summary>Ends a spin whose last look began at <paramref name="lookedAt"/>.</summary>
    public void Leave(bool won, long threadId, long lookedAt)
    {
        int quickUntil = won && Score(Atomic.Read(ref _word)) != 0 ? TimeBits(EndOfQuickReturn(lookedAt)) : 0;
        int word, next;
        do
        {
            word = Atomic.Read(ref _word);
            int failures = Failures(word) == FailuresAtFullSpin ? FailuresAtSmallestBudget : Failures(word) + 1;
            next = won
                ? quickUntil | Tag(threadId) | (word & (ScoreMask | SpinnersMask))
                : (word & ~FailuresMask) | (failures << FailuresShift);
        }
        while (Atomic.CompareExchange(ref _word, next - 1, word) != word);
    }

    private static Plan PlanFor(int word, long budget)
    {
        int failures = Failures(word);
        int halvings = failures is 0 or FailuresAtFullSpin ? 0 : Math.Min(failures - 1, Tuning.MaxBudgetHalvings);
        bool spinningPays = (word & WinnerMask) != 0 && failures <= 1;
        return new Plan(
            Math.Max(1, budget >> halvings),
            spinningPays && Score(word) >= Tuning.TugOfWarScore ? Tuning.LongestGap : Tuning.ShortestGap,
            (word & SpinnersMask) == 0 ? Tuning.LoneGapShift : 0,
            spinningPays ? Tuning.YieldsForPreemptedHolder : 0);
    }

    private static int NextScore(int word, long threadId, long now)
    {
        if (Score(word) == 0)
        {
            return Tuning.TugOfWarScore / 2;
        }

        // The time bits are the top ones, so their difference wraps as the clock's low bits do.
        long left = (long)((word - TimeBits(now)) >> TimeShift) * NanosecondsPerTimeUnit;
        bool isQuick = word >> TimeShift != 0 && (word & WinnerMask) != Tag(threadId) && left is > 0 and < 2 * Tuning.LongestQuickReturn;

        // Among more than two threads an arrival is often quick by chance, so a slow one counts double.
        int change = isQuick ? 1 : (word & SpinnersMask) == 0 ? -1 : -2;
        return Math.Min(Math.Max(Score(word) + change, 0), HighestScore);
    }

    /// <summary>The time to fetch a lock is measured, because it differs tenfold between sibling threads and distant cores.</summary>
    private static long EndOfQuickReturn(long lookedAt)
    {
        long now = Clock.Now;
        long fetch = now - lookedAt - Calibration.ClockCost - Tuning.LookWithoutFetch;
        return now + Math.Min(fetch * Tuning.QuickReturnPercent / 100, Tuning.LongestQuickReturn);
    }

    private static int Failures(int word) => (word & FailuresMask) >> FailuresShift;

    private static int Score(int word) => (word & ScoreMask) >> ScoreShift;

    private static int Tag(long threadId) => (((int)threadId & 0x3F) | 0x40) << WinnerShift;

    private static int TimeBits(long time) => (int)((ulong)time / NanosecondsPerTimeUnit) << TimeShift;

    /// <summary>How long to spin, the <see cref="Spinner"/>'s gaps, and how often to yield after the spin.</summary>
    public readonly struct Plan(long time, long firstGap, int gapShift, int yields)
    {
        public long Time => time;

        public long FirstGap => firstGap;

        public int GapShift => gapShift;

        public int Yields => yields;
    }
}
