namespace NormalizedSync.Platform;

internal static unsafe class Interrupts
{
    /// <summary>
    /// Repeats a call that an interrupt breaks, at a sleep or at one of the runtime's own locks, and leaves the interrupt
    /// pending and the last error as it was. It takes a function pointer because a delegate would have to be allocated.
    /// </summary>
    public static TResult Defer<TState, TResult>(TState state, delegate*<TState, TResult> call)
    {
        using var error = LastError.Keep();
        bool interrupted = false;
        try
        {
            while (true)
            {
                try
                {
                    return call(state);
                }
                catch (Exception e) when (e is ThreadInterruptedException or TaskSchedulerException { InnerException: ThreadInterruptedException })
                {
                    interrupted = true;
                }
            }
        }
        finally
        {
            if (interrupted)
            {
                Scheduler.RestoreInterrupt();
            }
        }
    }

    /// <summary>An interrupt, also a pending one, ends the sleep and is forgotten.</summary>
    public static void SleepAndDiscard(int milliseconds)
    {
        try
        {
            Scheduler.Sleep(milliseconds);
        }
        catch (ThreadInterruptedException)
        {
        }
    }
}
