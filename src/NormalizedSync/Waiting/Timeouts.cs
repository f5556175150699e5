using System.Diagnostics.CodeAnalysis;

namespace NormalizedSync.Waiting;

/// <summary>Checks a caller's timeout as the runtime's types do, and turns it into nanoseconds.</summary>
internal static class Timeouts
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static long Check(int millisecondsTimeout) => millisecondsTimeout switch
    {
        < Timeout.Infinite => ThrowOutOfRange(nameof(millisecondsTimeout), millisecondsTimeout),
        Timeout.Infinite => Nanoseconds.Infinite,
        _ => millisecondsTimeout * Nanoseconds.PerMillisecond,
    };

    public static long Check(TimeSpan timeout) =>
        timeout.Ticks / TimeSpan.TicksPerMillisecond <= int.MaxValue ? CheckUnbounded(timeout) : ThrowOutOfRange(nameof(timeout), timeout);

    /// <summary>Accepts any positive length. A negative one is cut to whole milliseconds first, as in the runtime.</summary>
    public static long CheckUnbounded(TimeSpan timeout) => (timeout.Ticks / TimeSpan.TicksPerMillisecond) switch
    {
        < Timeout.Infinite => ThrowOutOfRange(nameof(timeout), timeout),
        0 when timeout.Ticks < 0 => 0,
        _ => Nanoseconds.From(timeout),
    };

    [DoesNotReturn]
    private static long ThrowOutOfRange<T>(string name, T value) => throw new ArgumentOutOfRangeException(
        name, value, "The timeout must be between 0 and Int32.MaxValue milliseconds, or -1 milliseconds to wait without a limit.");
}
