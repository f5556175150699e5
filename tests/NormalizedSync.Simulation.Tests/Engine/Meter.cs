namespace NormalizedSync.Simulation;

/// <summary>What one thread has asked of the machine. Times are in nanoseconds.</summary>
internal sealed class Meter
{
    /// <summary>Atomic and volatile accesses, and calls of the operating system.</summary>
    public int Steps { get; set; }

    public int ClockReads { get; set; }

    public long Pauses { get; set; }

    /// <summary>The time in pauses, with the clock reads and looks between them.</summary>
    public long TimeSpun { get; set; }

    /// <summary>When the last pause ended, unless the thread has left the processor since.</summary>
    public long? LastPause { get; set; }

    public int Parks { get; set; }

    /// <summary>How often another thread ended a wait of this one.</summary>
    public int WakeUps { get; set; }

    public int DebuggerNotices { get; set; }

    public int Yields { get; set; }

    public long LastSleepEnd { get; set; }

    /// <summary>The lengths asked for.</summary>
    public List<long> Sleeps => field ??= [];
}
