namespace NormalizedSync.Platform;

/// <summary>The runtime's own ways to leave the processor.</summary>
internal static class Scheduler
{
    /// <summary>The real length of <c>Thread.Sleep(1)</c>: Windows rounds it up to its 15.6 ms tick.</summary>
    public static long ShortestSleep => (Native.IsWindows ? 15 : 1) * Nanoseconds.PerMillisecond;

    /// <summary>Whether a managed wait on this thread may run other code, which may itself wait.</summary>
    public static bool CurrentThreadMayPump =>
        SynchronizationContext.Current?.IsWaitNotificationRequired() == true
        || (Native.IsWindows && Thread.CurrentThread.GetApartmentState() == ApartmentState.STA);

    public static bool IsPoolThread => Thread.CurrentThread.IsThreadPoolThread;

    public static int YieldsBeforePark => Tuning.Yields;

    /// <summary>A debugger that evaluates an expression runs only this thread, and would hang until its timeout.</summary>
    public static void NotifyDebugger() => System.Diagnostics.Debugger.NotifyOfCrossThreadDependency();

    /// <summary>Never throws for a pending interrupt.</summary>
    public static void Yield() => Thread.Yield();

    /// <summary>Throws for a pending interrupt, also with 0. Never pumps.</summary>
    public static void Sleep(int milliseconds) => Thread.Sleep(milliseconds);

    /// <summary>About a millisecond. Never throws, and leaves an interrupt pending.</summary>
    public static void SleepUninterrupted()
    {
        try
        {
            if (PreciseTimer.IsAvailable)
            {
                PreciseTimer.Sleep(Nanoseconds.PerMillisecond);
            }
            else
            {
                Thread.Sleep(1);
            }
        }
        catch (Exception e) when (e is ThreadInterruptedException or OutOfMemoryException)
        {
            // On a full heap the runtime cannot make the first of these, and throws the second.
            RestoreInterrupt();
        }
    }

    /// <summary>Makes an interrupt that was caught at a bad moment pending again.</summary>
    public static void RestoreInterrupt() => Thread.CurrentThread.Interrupt();
}
