namespace NormalizedSync.Waiting;

/// <summary>
/// What stands in front of the runtime's monitor when a routed entry has to wait. That monitor is always the lock, and
/// nothing in front of it waits without a timer, so the mode may change at any moment.
/// </summary>
internal static class MonitorMode
{
    private const int Probed = 1;
    private const int OldSpin = 2;
    private const int Watched = 4;

    private static int s_flags;
    private static long s_stacksAfter;

    /// <summary>Whether it is known that nothing does.</summary>
    public static bool IsDirect => s_flags == Probed;

    public static bool IsWatched => (Atomic.Read(ref s_flags) & Watched) != 0;

    /// <summary>Whether the runtime's spin is the old one, and is to be avoided. Exact once <see cref="Probe"/> has returned.</summary>
    public static bool AvoidsSpin => (Atomic.Read(ref s_flags) & OldSpin) != 0;

    /// <summary>How far into its wait a thread captures its stack. A watch cannot wake it in the runtime's monitor to ask.</summary>
    public static long StacksAfter => Atomic.Read(ref s_stacksAfter);

    public static void Watch(bool isWatched, long stacksAfter)
    {
        Atomic.Write(ref s_stacksAfter, stacksAfter);
        Set(Watched, isWatched);
    }

    public static void Probe()
    {
        if ((Atomic.Read(ref s_flags) & Probed) != 0)
        {
            return;
        }

        try
        {
            // First, because asking can run a loader's handler, which may take a lock.
            Set(Probed, true);
            Set(OldSpin, Runtime.HasOldSpin() && !Settings.Current.UseRuntimeMonitor);
        }
        catch (Exception e)
        {
            // These say nothing about the runtime, so the next entry asks again.
            Set(Probed, e is not (OutOfMemoryException or ThreadAbortException or ThreadInterruptedException));
            SelfReport.Ignore(e);
        }
    }

    private static void Set(int flag, bool value)
    {
        int before;
        do
        {
            before = Atomic.Read(ref s_flags);
        }
        while (Atomic.CompareExchange(ref s_flags, value ? before | flag : before & ~flag, before) != before);
    }
}
