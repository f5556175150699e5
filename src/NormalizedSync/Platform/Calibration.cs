namespace NormalizedSync.Platform;

/// <summary>
/// The cost of one pause. It sets how many pauses make a gap between two polls, and nothing else: the clock ends every
/// gap of more than a few pauses, and every spin, so a wrong figure can make polls too frequent but never a wait too long.
/// </summary>
internal static class Calibration
{
    // The cost of a pause until it is known.
    private const int Unmeasured = 0;
    private const int Measuring = -1;

    private const int PicosecondsPerNanosecond = 1_000;

    /// <summary>No processor loops faster, and the bound ends a measurement on a clock that stands still.</summary>
    private const int CheapestPausePicoseconds = 100;

    /// <summary>What other threads use while the first one measures: the runtime's own target for <c>Thread.SpinWait(1)</c>.</summary>
    private const int GuessedPausePicoseconds = 37_000;

    private static int s_pausePicoseconds;
    private static int s_clockPicoseconds;

    /// <summary>In nanoseconds. Never a guess: it measures if no thread has finished doing so.</summary>
    public static double PauseCost => (double)(Atomic.Read(ref s_pausePicoseconds) is > 0 and int known ? known : Measure()) / PicosecondsPerNanosecond;

    private static int PausePicoseconds => s_pausePicoseconds is > 0 and int known ? known : GuessedPausePicoseconds;

    /// <summary>How many pauses make a gap, together with the reading of the clock that ends it.</summary>
    public static int PausesIn(long gap) => (int)Math.Max(1, ((gap * PicosecondsPerNanosecond) - s_clockPicoseconds) / PausePicoseconds);

    /// <summary>Measures on the first call. Other threads do not wait for it.</summary>
    public static void EnsureStarted()
    {
        if (s_pausePicoseconds == Unmeasured && Atomic.CompareExchange(ref s_pausePicoseconds, Measuring, Unmeasured) == Unmeasured)
        {
            Measure();
        }
    }

    private static int Measure()
    {
        const int ClockReads = 16;
        const int MostPauses = (int)(Tuning.CalibrationSampleTime * PicosecondsPerNanosecond / CheapestPausePicoseconds);
        long clock = long.MaxValue;
        for (int sample = 0; sample < Tuning.CalibrationSamples; sample++)
        {
            long start = Clock.Now, end = start;
            for (int read = 0; read < ClockReads; read++)
            {
                end = Clock.Now;
            }

            clock = Math.Min(clock, (end - start) * PicosecondsPerNanosecond / ClockReads);
        }

        s_clockPicoseconds = (int)Math.Min(clock, int.MaxValue);

        int pauses = Tuning.PausesPerClockRead;
        long best = long.MaxValue;
        for (int sample = 0; sample < Tuning.CalibrationSamples; sample++)
        {
            long start = Clock.Now;
            Cpu.Pause(pauses);
            best = Math.Min(best, Clock.Now - start);
            if (best < Tuning.CalibrationSampleTime && pauses < MostPauses)
            {
                pauses *= 2;
                best = long.MaxValue;
                sample = -1;
            }
        }

        int cost = (int)Math.Min(Math.Max(((best * PicosecondsPerNanosecond) - s_clockPicoseconds) / pauses, CheapestPausePicoseconds), int.MaxValue);
        Atomic.Write(ref s_pausePicoseconds, cost);
        return cost;
    }
}
