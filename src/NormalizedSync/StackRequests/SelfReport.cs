namespace NormalizedSync.Waiting;

/// <summary>Something that a watch wants to know and only a thread itself can tell. The watch leaves it where that thread will come by.</summary>
internal abstract class SelfReport
{
    private CallStack? _stack;

    public CallStack? Stack => Atomic.Read(ref _stack);

    /// <summary>Runs on that thread, under no guard. It may run the application's handlers. A failure only leaves the report incomplete.</summary>
    public abstract void Write();

    /// <summary>For a failure of the diagnostics on an application's thread. An interrupt stays pending, and the runtime rethrows an abort.</summary>
    public static void Ignore(Exception failure)
    {
        if (failure is ThreadInterruptedException)
        {
            Scheduler.RestoreInterrupt();
        }
    }

    protected void CaptureStack() => Atomic.Write(ref _stack, new CallStack());
}
