using System.Runtime.CompilerServices;

namespace NormalizedSync.Platform;

/// <summary>The library's thread-local state.</summary>
internal static class CurrentThread
{
    /// <summary>No thread's id, and not 0 either, so it matches no lock's owner word.</summary>
    public const long None = -1;

    // The record's id, inverted so that the default means None. A primitive is the cheapest kind of thread static to read.
    [ThreadStatic]
    private static long t_invertedId;

    [ThreadStatic]
    private static ThreadRecord? t_record;

    /// <summary>The thread's <see cref="ThreadRecord.Id"/>, or <see cref="None"/> if it has no record yet.</summary>
    public static long IdOrNone
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => ~t_invertedId;
    }

    public static long Id
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => t_invertedId is not 0 and long inverted ? ~inverted : Record.Id;
    }

    public static ThreadRecord Record => t_record ?? CreateRecord();

    private static ThreadRecord CreateRecord()
    {
        try { }
        finally
        {
            t_record = ThreadRecord.Register(Thread.CurrentThread);
            t_invertedId = ~t_record.Id;
        }

        return t_record!;
    }
}
