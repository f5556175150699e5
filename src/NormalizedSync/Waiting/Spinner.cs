using NormalizedSync.Platform;

namespace NormalizedSync.Waiting;

/// <summary>Pauses for a time, in gaps that double. The caller polls its state after each gap.</summary>
internal struct Spinner
{
    /// <summary>A shorter gap is mostly clock reads and rounding, and says little about the cost of a pause.</summary>
    private const long ShortestTellingGap = 400;

    private readonly long _start;
    private readonly long _end;
    private int _samples;
    private int _cheapestPause;

    public Spinner(long now, long end)
    {
        Now = _start = now;
        _end = end;
    }

    /// <summary>The last reading of the clock.</summary>
    public long Now { get; private set; }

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

    /// <summary>Counts time that passed outside the spinner against its budget, but not as pausing.</summary>
    public void Resume(long now) => Now = now;

    /// <summary>Pauses for the next gap. False, at once, if the time is spent.</summary>
    public bool TryPause()
    {
        if (Now >= _end)
        {
            return false;
        }

        long gap = Math.Min(Tuning.ShortestGap + Now - _start, Tuning.LongestGap);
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
