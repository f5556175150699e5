using NormalizedSync.Platform;

namespace NormalizedSync.Waiting;

/// <summary>Pauses for a time, in gaps that grow. The caller polls its state after each gap.</summary>
internal struct Spinner
{
    /// <summary>A shorter gap is mostly clock reads and rounding, and says little about the cost of a pause.</summary>
    private const long ShortestTellingGap = 400;

    /// <summary>The last reading of the clock. A caller that lets time pass between two pauses sets it.</summary>
    public long Now;

    private readonly long _start;
    private readonly long _end;
    private readonly int _gapShift;
    private int _samples;
    private int _cheapestPause;

    /// <summary>A gap is the shortest one plus the time spun so far, halved <paramref name="gapShift"/> times. With 0, the gaps double.</summary>
    public Spinner(long now, long end, int gapShift = 0)
    {
        Now = _start = now;
        _end = end;
        _gapShift = gapShift;
    }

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
        if (Now >= _end)
        {
            return false;
        }

        long gap = Math.Min(Tuning.ShortestGap + ((Now - _start) >> _gapShift), Tuning.LongestGap);
        Pause(Math.Min(gap, _end - Now));
        return true;
    }

    /// <summary>Pauses until the calibrated count is done or the clock says that the gap is over, whichever is first.</summary>
    public void Pause(long gap)
    {
        long start = Now;
        int planned = Calibration.PausesIn(gap), paused = 0, clockReads = 0;
        do
        {
            int batch = Math.Min(planned - paused, Tuning.PausesPerClockRead);
            Cpu.Pause(batch);
            paused += batch;
            clockReads++;
            Now = Clock.Now;
        }
        while (paused < planned && Now - start < gap);

        if (gap >= ShortestTellingGap)
        {
            Sample(Calibration.PicosecondsPerPause(Now - start, paused, clockReads));
        }
    }

    private void Sample(int pauseCost)
    {
        _cheapestPause = _samples == 0 ? pauseCost : Math.Min(_cheapestPause, pauseCost);
        if (++_samples == Tuning.CalibrationSamples)
        {
            Calibration.Correct(_cheapestPause);
            _samples = 0;
        }
    }
}
