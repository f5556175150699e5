namespace NormalizedSync.Platform;

/// <summary>The constants of spinning and sleeping, with their reasons. Times are in nanoseconds. None depends on the number of processors.</summary>
internal static class Tuning
{
    /// <summary>About what parking and waking cost in processor time, so a failed spin at most doubles the price of a wait.</summary>
    public const long SpinTime = 10 * Nanoseconds.PerMicrosecond;

    /// <summary>The most that a task spins: about what suspending it and resuming it on another thread cost.</summary>
    public const long TaskSpinTime = SpinTime / 4;

    /// <summary>The yields before a park. If nothing else runs, they take about as long as the spin. A thread that they fail keeps a quarter.</summary>
    public const int Yields = 32;

    /// <summary>Where that wins, the yields double this often, or under the default policy the spin for a lock or a pulse: to about the delay of a wake-up on an idle core.</summary>
    public const int Doublings = 2;

    /// <summary>Covers the wake-up of the thread being waited for, when its core has to leave an idle state.</summary>
    public const long LowLatencySpinTime = 50 * Nanoseconds.PerMicrosecond;

    /// <summary>The first gap between two polls: about one transfer of a cache line. A sooner poll only slows the holder.</summary>
    public const long ShortestGap = 50;

    /// <summary>With <see cref="PausesPerClockRead"/> of the dearest pause (150 ns) on top, a release is seen within 2 µs.</summary>
    public const long LongestGap = 1_300;

    /// <summary>Bounds how far a gap overruns when pauses suddenly cost more than was measured.</summary>
    public const int PausesPerClockRead = 4;

    /// <summary>
    /// How long a thread may stay out of the runtime's sight, in native waits or spinning, and so how late it can see an
    /// interrupt. Beyond it, the faster wake-up of a native wait is lost in the length of the wait.
    /// </summary>
    public const long InterruptLatency = 4 * Nanoseconds.PerMillisecond;

    /// <summary>Until then a polling wait yields. Timer slack makes any sleep last 50 µs, which is too late for so short a wait.</summary>
    public const long SleepAfter = 25 * Nanoseconds.PerMicrosecond;

    /// <summary>A polling wait sleeps for the time waited so far divided by this, which bounds its lateness.</summary>
    public const int SleepDivisor = 8;

    /// <summary>The waits that <c>Sleep(1)</c> hurts most end within a few of its steps. Until then, no sleep is over <see cref="FineSleep"/>.</summary>
    public const long FineSleepTime = 3 * Nanoseconds.PerMillisecond;

    /// <summary>Twice what timer slack adds to every sleep. A shorter one would gain little for its wake-up.</summary>
    public const long FineSleep = 100 * Nanoseconds.PerMicrosecond;

    /// <summary>No wait goes on yielding for longer. A yield never runs a thread of lower priority, and by then even <c>Sleep(1)</c> is no great delay.</summary>
    public const long LongestYielding = Nanoseconds.PerMillisecond;

    /// <summary>The longest interval of <c>Poll</c>: twenty calls a second are cheap even for I/O, and people notice no delay.</summary>
    public const long LongestPollInterval = 50 * Nanoseconds.PerMillisecond;

    /// <summary>The least length of a calibration sample: twenty ticks of the coarsest clock in use (100 ns).</summary>
    public const long CalibrationSampleTime = 2 * Nanoseconds.PerMicrosecond;

    /// <summary>The best of this many samples counts, so an interrupt or a preemption in some of them does not.</summary>
    public const int CalibrationSamples = 5;
}
