using System.Diagnostics.CodeAnalysis;

namespace NormalizedSync.Waiting;

/// <summary>Checks a caller's timeout as the runtime's types do, and turns it into nanoseconds.</summary>
internal static class Timeouts
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static long Check(int millisecondsTimeout)
    {
        if (millisecondsTimeout < Timeout.Infinite)
        {
            ThrowOutOfRange(nameof(millisecondsTimeout), millisecondsTimeout);
        }

        return millisecondsTimeout == Timeout.Infinite ? Nanoseconds.Infinite : millisecondsTimeout * Nanoseconds.PerMillisecond;
    }

    public static long Check(TimeSpan timeout)
    {
        if (timeout.Ticks / TimeSpan.TicksPerMillisecond > int.MaxValue)
        {
            ThrowOutOfRange(nameof(timeout), timeout);
        }

        return CheckUnbounded(timeout);
    }

    /// <summary>Accepts any positive length. A negative one is cut to whole milliseconds first, as in the runtime.</summary>
    public static long CheckUnbounded(TimeSpan timeout)
    {
        long milliseconds = timeout.Ticks / TimeSpan.TicksPerMillisecond;
        if (milliseconds < Timeout.Infinite)
        {
            ThrowOutOfRange(nameof(timeout), timeout);
        }

        return timeout.Ticks < 0 && milliseconds == 0 ? 0 : Nanoseconds.From(timeout);
    }

    [DoesNotReturn]
    private static void ThrowOutOfRange<T>(string name, T value) => throw new ArgumentOutOfRangeException(
        name, value, "The timeout must be between 0 and Int32.MaxValue milliseconds, or -1 milliseconds to wait without a limit.");
}
