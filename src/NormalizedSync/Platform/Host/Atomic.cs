using System.Diagnostics.CodeAnalysis;

namespace NormalizedSync.Platform;

/// <summary>
/// Every access to memory that threads share without a guard. Reads acquire, writes release, and the rest are full
/// fences, except that on arm64 a compare-exchange that fails stores nothing and so releases nothing. The JIT inlines all so small.
/// </summary>
/// <remarks>
/// The files in this folder are the platform seam: all that the library asks of the runtime and the operating system.
/// The simulation tests compile the rest of the library against their own version of the folder.
/// </remarks>
internal static class Atomic
{
    public static nint Read(ref nint location) => Volatile.Read(ref location);

    public static int Read(ref int location) => Volatile.Read(ref location);

    public static long Read(ref long location) => Volatile.Read(ref location);

    public static T? Read<T>(ref T? location)
        where T : class => Volatile.Read(ref location);

    public static void Write(ref nint location, nint value) => Volatile.Write(ref location, value);

    public static void Write(ref int location, int value) => Volatile.Write(ref location, value);

    public static void Write(ref long location, long value) => Volatile.Write(ref location, value);

    public static void Write<T>(ref T? location, T? value)
        where T : class => Volatile.Write(ref location, value);

    public static int Exchange(ref int location, int value) => Interlocked.Exchange(ref location, value);

    public static nint Exchange(ref nint location, nint value) => Interlocked.Exchange(ref location, value);

    public static long Exchange(ref long location, long value) => Interlocked.Exchange(ref location, value);

    public static T? Exchange<T>(ref T? location, T? value)
        where T : class => Interlocked.Exchange(ref location, value);

    public static int CompareExchange(ref int location, int value, int comparand) =>
        Interlocked.CompareExchange(ref location, value, comparand);

    public static nint CompareExchange(ref nint location, nint value, nint comparand) =>
        Interlocked.CompareExchange(ref location, value, comparand);

    public static long CompareExchange(ref long location, long value, long comparand) =>
        Interlocked.CompareExchange(ref location, value, comparand);

    public static T? CompareExchange<T>([NotNullIfNotNull(nameof(value))] ref T? location, T? value, T? comparand)
        where T : class => Interlocked.CompareExchange(ref location, value, comparand);

    /// <summary>Fills an empty location. Returns what it holds afterwards, which is another thread's object if that came first.</summary>
    public static T Publish<T>([NotNull] ref T? location, T value)
        where T : class => Interlocked.CompareExchange(ref location, value, null) ?? value;

    /// <summary>Replaces 0, and tells whether it did in a flag that is exact even if the thread is aborted.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool ReplaceZero(ref nint location, nint value, ref bool replaced)
    {
#if NET
        if (Interlocked.CompareExchange(ref location, value, 0) != 0)
        {
            return false;
        }

        replaced = true;
        return true;
#else
        try { }
        finally
        {
            replaced = (nint)Interlocked.CompareExchange(ref location, value, default(nint)) == 0;
        }

        return replaced;
#endif
    }

    /// <summary>Returns the sum.</summary>
    public static int Add(ref int location, int value) => Interlocked.Add(ref location, value);

    /// <summary>Returns the sum.</summary>
    public static long Add(ref long location, long value) => Interlocked.Add(ref location, value);

    public static void Fence() => Interlocked.MemoryBarrier();
}
