using System.Diagnostics;

namespace NormalizedSync.Platform;

/// <summary>The monotonic clock. Every time and duration inside the library is in nanoseconds.</summary>
internal static class Clock
{
    public static long Now => Stopwatch.Frequency == Nanoseconds.PerSecond
        ? Stopwatch.GetTimestamp()
        : (long)(Stopwatch.GetTimestamp() * ((double)Nanoseconds.PerSecond / Stopwatch.Frequency));
}
