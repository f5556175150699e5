namespace NormalizedSync.Platform;

/// <summary>The threads that diagnostics run on. They are not the pool's, which a stall may have starved.</summary>
internal static class BackgroundThread
{
    /// <summary>False where there is only one thread. All diagnostics are off there.</summary>
#if NET
    public static bool IsAvailable => !OperatingSystem.IsBrowser() && !OperatingSystem.IsWasi();
#else
    public static bool IsAvailable => true;
#endif

    /// <summary>Starts a thread without the caller's execution context, which it would otherwise keep alive.</summary>
    public static void Start(string name, Action body)
    {
        using var error = LastError.Keep();
        var thread = new Thread(() => Run(body)) { Name = name, IsBackground = true };
#if NET
        thread.UnsafeStart();
#else
        using (Callbacks.SuppressFlow())
        {
            thread.Start();
        }
#endif
    }

    private static void Run(Action body)
    {
        body();

        // .NET 11 allocates a thread's join handle as the thread ends, and ends the process if the heap is full. So it waits until a join, which needs as much, succeeds.
        while (true)
        {
            try
            {
                _ = Thread.CurrentThread.Join(0);
                return;
            }
            catch (Exception e) when (e is OutOfMemoryException or ThreadInterruptedException)
            {
                Thread.Sleep(e is OutOfMemoryException ? 100 : 0);
            }
        }
    }
}
