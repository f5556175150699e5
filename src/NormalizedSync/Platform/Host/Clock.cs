using System.Diagnostics;

namespace NormalizedSync.Platform;

/// <summary>The monotonic clock. Every time and duration inside the library is in nanoseconds.</summary>
internal static class Clock
{
    public static long Now => Stopwatch.Frequency == Nanoseconds.PerSecond
        ? Stopwatch.GetTimestamp()
        : (long)(Stopwatch.GetTimestamp() * ((double)Nanoseconds.PerSecond / Stopwatch.Frequency));

    /// <summary>The processor time of all threads. Null where asking for it would allocate or throw. It may change the last error.</summary>
#if NET9_0_OR_GREATER
    public static long? ProcessTime =>
        OperatingSystem.IsLinux() || OperatingSystem.IsWindows() || OperatingSystem.IsMacOS() ? Nanoseconds.From(Environment.CpuUsage.TotalTime) : null;
#else
    public static long? ProcessTime => null;
#endif
}
