using System.Runtime.CompilerServices;

namespace NormalizedSync.Platform;

/// <summary>The id under which the calling thread owns locks.</summary>
internal static class CurrentThread
{
    /// <summary>No thread's id, and not 0 either, so it matches no lock's state.</summary>
    public const nint None = -1;

    // Inverted, so that the default means None. A primitive is the cheapest kind of thread static to read.
    [ThreadStatic]
    private static nint t_invertedId;

    /// <summary><see cref="None"/> sends the thread to a lock's slow paths, which is all that the fast paths know of the settings.</summary>
    public static nint IdOrNone
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => ~t_invertedId;
        set => t_invertedId = ~value;
    }
}

/// <summary>One object of a type for each thread.</summary>
internal static class PerThread<T>
    where T : class
{
    [field: ThreadStatic]
    public static T? Value { get; set; }
}
