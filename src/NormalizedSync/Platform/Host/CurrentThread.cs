using System.Runtime.CompilerServices;

namespace NormalizedSync.Platform;

/// <summary>The library's thread-local state, and all that the lock's quick paths know of the settings.</summary>
/// <remarks>
/// Those paths are inlined into every <c>lock</c> statement of a routed project, so they read no class that has an initializer.
/// If it had not run when the JIT compiled a statement, its checks would slow that by a quarter, also for an ordinary object.
/// </remarks>
internal static class CurrentThread
{
    /// <summary>No thread's id, and not 0 either, so it matches no lock's owner word.</summary>
    public const long None = -1;

    // The record's id, inverted so that the default means None. A primitive is the cheapest kind of thread static to read.
    [ThreadStatic]
    private static long t_invertedId;

    [ThreadStatic]
    private static ThreadRecord? t_record;

    private static byte s_exitFence;

    /// <summary>The thread's <see cref="ThreadRecord.Id"/>. <see cref="None"/> if it has no record yet, or locks use the runtime's monitor.</summary>
    public static long IdOrNone
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => ~t_invertedId;
    }

    /// <summary>Not 0 if no <see cref="ProcessBarrier"/> stands in for the fence of an exit. Valid on a thread that has an id.</summary>
    public static byte ExitFence
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => s_exitFence;
    }

    public static long Id
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => t_invertedId is not 0 and long inverted ? ~inverted : Record.Id;
    }

    public static ThreadRecord Record => t_record ?? CreateRecord();

    /// <summary>Sets <see cref="IdOrNone"/> to <see cref="None"/> for good. The thread must hold no lock.</summary>
    public static void ForgetId() => t_invertedId = 0;

    private static ThreadRecord CreateRecord()
    {
        // First, because these initializers can reach the application's handlers, which may take a lock and so create the record.
        bool useRuntimeMonitor = Settings.UseRuntimeMonitor;
        bool hasBarrier = !useRuntimeMonitor && ProcessBarrier.IsAvailable;
        try { }
        finally
        {
            t_record ??= ThreadRecord.Register(Thread.CurrentThread);

            // Every thread writes this before it has an id, so none depends on seeing another's write.
            s_exitFence = hasBarrier ? (byte)0 : (byte)1;
            t_invertedId = useRuntimeMonitor ? 0 : ~t_record.Id;
        }

        return t_record!;
    }
}
