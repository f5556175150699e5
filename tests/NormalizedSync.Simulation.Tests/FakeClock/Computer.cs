namespace NormalizedSync.Simulation.FakeClock;

public enum Timers
{
    Linux,
    Windows,
}

/// <summary>A machine with caches and a scheduler, on which the wait policy is shown.</summary>
public sealed record Computer(int Processors, Timers Timers)
{
    /// <summary>From the wake-up call until an idle processor begins to switch to the thread.</summary>
    public const long WakeLatency = 20 * Microsecond;

    public static Computer[] All => [.. from timers in Enum.GetValues<Timers>() from processors in (int[])[2, 8, 64] select new Computer(processors, timers)];

    public Machine Machine => new()
    {
        Processors = Processors,
        IsWindows = Timers == Timers.Windows,
        ClockTick = Timers == Timers.Windows ? 100 : 1,
        FetchCost = 60,
        TimeSlice = 3 * Millisecond,
        ContextSwitchCost = 2 * Microsecond,
    };

    /// <summary>Four for each processor, but no more than are quick to simulate.</summary>
    public int TooManyThreads => Math.Min(4 * Processors, 96);

    /// <summary>The most by which a precise sleep ends late.</summary>
    public long TimerDelay => Timers == Timers.Windows ? TimedWorld.WindowsTimerStep : TimedWorld.TimerSlack;

    public override string ToString() => $"{Timers}_{Processors}";
}
