namespace NormalizedSync.Platform;

/// <summary>The operating system's view of the calling thread.</summary>
internal static unsafe class OSThread
{
    private static Answer s_hasId;

    // The older targets ask the file system which one this is, so only the probe does.
    private static volatile bool s_isMacOS;

    /// <summary>The id that debuggers, profilers and <c>top -H</c> show, or 0 where native calls are off.</summary>
    public static long Id => Native.Probe(&HasId, ref s_hasId) ? ReadId(Native.IsWindows) : 0;

    private static bool HasId(bool isWindows) => (isWindows || Native.IsLinux || (s_isMacOS = Native.IsMacOS)) && ReadId(isWindows) > 0;

    private static long ReadId(bool isWindows)
    {
        long id = 0;

        // Mono crashes if an abort lands in the stub of a native call, and delivers none inside a finally block.
        try { }
        finally
        {
            id = isWindows ? GetCurrentThreadId() : !s_isMacOS ? Posix.ThreadId() : GetDarwinThreadId(0, &id) == 0 ? id : 0;
        }

        return id;
    }

    [DllImport("kernel32.dll", ExactSpelling = true)]
    private static extern uint GetCurrentThreadId();

    [DllImport("libc", EntryPoint = "pthread_threadid_np", ExactSpelling = true)]
    private static extern int GetDarwinThreadId(nint thread, long* id);
}
