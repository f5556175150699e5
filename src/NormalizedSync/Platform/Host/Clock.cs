using System.Diagnostics;

namespace NormalizedSync.Platform;

/// <summary>The monotonic clock. Every time and duration inside the library is in nanoseconds.</summary>
internal static class Clock
{
    public static long Now => Stopwatch.Frequency == Nanoseconds.PerSecond
        ? Stopwatch.GetTimestamp()
        : (long)(Stopwatch.GetTimestamp() * ((double)Nanoseconds.PerSecond / Stopwatch.Frequency));

    /// <summary>The processor time of all threads. Null where asking for it would allocate or throw.</summary>
    public static long? ProcessTime
    {
        get
        {
#if NET9_0_OR_GREATER
            using var error = LastError.Keep();
            return OperatingSystem.IsLinux() || OperatingSystem.IsWindows() || OperatingSystem.IsMacOS() ? Nanoseconds.From(Environment.CpuUsage.TotalTime) : null;
#else
            return null;
#endif
        }
    }
}
