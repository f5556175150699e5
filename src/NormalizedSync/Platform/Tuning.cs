namespace NormalizedSync.Platform;

/// <summary>Every tuning constant, with its reason. Times are in nanoseconds. None depends on the number of processors.</summary>
internal static class Tuning
{
    /// <summary>About what parking and waking cost, so a failed spin at most doubles the price of a wait.</summary>
    public const long SpinTime = 10 * Nanoseconds.PerMicrosecond;

    /// <summary>Covers the wake-up of the thread being waited for, when its core has to leave an idle state.</summary>
    public const long LowLatencySpinTime = 50 * Nanoseconds.PerMicrosecond;

    /// <summary>The first gap between two looks: about one transfer of a cache line. A sooner look only slows the holder.</summary>
    public const long ShortestGap = 50;

    /// <summary>
    /// A lone spinner's gaps grow by a sixteenth of its wait, so on average it is late by 3%. Its looks hit its own cache until
    /// the release. Further spinners double their gaps, or all would rush at each release.
    /// </summary>
    public const int LoneGapShift = 4;

    /// <summary>About what a timed spin and its measuring cost. On a calm primitive, a thread first retries this long without one.</summary>
    public const long BriefWait = 5 * ShortestGap;

    /// <summary>
    /// A loser's return is quick within this share of what the winner needed to fetch the lock. Its own failed attempts take one
    /// or two fetches. At 200 the contest of two empty loops can go unnoticed; above 300, threads with 150 ns of outside work
    /// take turns on neighbouring cores, and lose.
    /// </summary>
    public const int QuickReturnPercent = 250;

    /// <summary>What a winning look costs when the cache line is already there. Between sibling threads it costs hardly more.</summary>
    public const long LookWithoutFetch = 10;

    /// <summary>No cache line takes longer to arrive, so a slower look was preempted.</summary>
    public const long LongestQuickReturn = 400;

    /// <summary>From this score on, threads take turns. It starts at half of that: two quick returns say yes, and two slow ones no.</summary>
    public const int TugOfWarScore = 4;

    /// <summary>With <see cref="PausesPerClockRead"/> of the dearest pause (150 ns) on top, a release is seen within 2 µs.</summary>
    public const long LongestGap = 1_300;

    /// <summary>Bounds how far a gap overruns when pauses suddenly cost more than was measured.</summary>
    public const int PausesPerClockRead = 4;

    /// <summary>Only one spinner can win, and more only fight over the cache line. The rest is room for spinners that are yielding.</summary>
    public const int MaxSpinners = 8;

    /// <summary>
    /// A spin that fails where spins have been winning suggests a preempted holder. Yields let it run. Parking would too, but
    /// it drains whole cores, which a virtual machine takes milliseconds to refill. On an idle core these cost about one park.
    /// </summary>
    public const int YieldsForPreemptedHolder = 32;

    /// <summary>On a busy core one yield can last a time slice. A thread is not in line meanwhile, so it stops yielding after this long.</summary>
    public const long YieldTime = 2 * Nanoseconds.PerMillisecond;

    /// <summary>Where spinning keeps failing, the budget is halved this often. What is left is small beside a park.</summary>
    public const int MaxBudgetHalvings = 4;

    /// <summary>At the smallest budget, one wait in this many spins in full, to notice that spinning pays again.</summary>
    public const int FullSpinInterval = 16;

    /// <summary>
    /// How long the first in line may be passed over before it is handed the lock or permit. A hand-off idles the
    /// primitive for one wake-up, so this keeps the price of fairness at a few percent.
    /// </summary>
    public const long HandOffAfter = 500 * Nanoseconds.PerMicrosecond;

    /// <summary>While a woken waiter has yet to run, the clock is read at releases 1, 2, 4… and then once in this many.</summary>
    public const int ReleasesPerFairnessCheck = 256;

    /// <summary>How long a release holds back for an overdue waiter that pumps: many wake-ups, yet no visible stall.</summary>
    public const long StepAsideTime = Nanoseconds.PerMillisecond;

    /// <summary>Exits without a waiter before a lock returns to plain stores. They save more than the next barrier costs.</summary>
    public const int QuietExits = 4_096;

    /// <summary>
    /// How long a thread may stay out of the runtime's sight, in native waits or spinning, and so how late it can see an
    /// interrupt. Beyond it, the faster wake-up of a native wait is lost in the length of the wait.
    /// </summary>
    public const long InterruptLatency = 4 * Nanoseconds.PerMillisecond;

    /// <summary>Until then a polling wait yields. Timer slack makes any sleep last 50 µs, which is too late for so short a wait.</summary>
    public const long SleepAfter = 25 * Nanoseconds.PerMicrosecond;

    /// <summary>A polling wait sleeps for the time waited so far divided by this, which bounds its lateness.</summary>
    public const int SleepDivisor = 8;

    /// <summary>The waits that <c>Sleep(1)</c> hurts most end within a few of its steps. Fine sleeps are for these: see <see cref="PollingHistory"/>.</summary>
    public const long FineSleepTime = 3 * Nanoseconds.PerMillisecond;

    /// <summary>What timer slack adds to every sleep, so a shorter one would gain little.</summary>
    public const long FineSleep = 50 * Nanoseconds.PerMicrosecond;

    /// <summary>Without a precise timer, a polling wait yields this long before it accepts a whole <c>Thread.Sleep(1)</c>.</summary>
    public const long CoarseSleepAfter = Nanoseconds.PerMillisecond;

    /// <summary>The longest interval of <c>Poll</c>: twenty calls a second are cheap even for I/O, and people notice no delay.</summary>
    public const long LongestPollInterval = 50 * Nanoseconds.PerMillisecond;

    /// <summary>A guard is held for a few dozen instructions. A longer wait means that its holder is off the processor.</summary>
    public const long GuardSpinTime = 2 * Nanoseconds.PerMicrosecond;

    /// <summary>A yield never runs a holder of lower priority, so a wait for a guard or a spin lock sleeps after this long.</summary>
    public const long GuardYieldTime = 2 * Nanoseconds.PerMillisecond;

    /// <summary>The least length of a calibration sample: twenty ticks of the coarsest clock in use (100 ns).</summary>
    public const long CalibrationSampleTime = 2 * Nanoseconds.PerMicrosecond;

    /// <summary>The best of this many samples counts, so an interrupt or a preemption in some of them does not.</summary>
    public const int CalibrationSamples = 5;

    /// <summary>A spin replaces the calibrated cost when it finds it wrong by this factor. Less is within its own noise.</summary>
    public const double RecalibrationFactor = 1.5;
}
