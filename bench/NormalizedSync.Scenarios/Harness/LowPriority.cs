using System.Runtime.InteropServices;

namespace NormalizedSync.Scenarios;

/// <summary>Threads that the OS runs last. Linux never lets one rise again, so each is a new thread that ends with its work.</summary>
internal static class LowPriority
{
    private const int NiceIncrement = 10;

    /// <summary>Why this process cannot have such threads, or null if it can.</summary>
    public static string? Obstacle() =>
        !RuntimeInformation.IsOSPlatform(OSPlatform.Linux) && !RuntimeInformation.IsOSPlatform(OSPlatform.Windows) ? "a single thread's priority is lowered only on Linux and Windows"
        : OnNewThread(TryLowerThisThread).Result ? null
        : "the OS refused to lower a thread's priority any further";

    public static Task<T> Start<T>(Func<T> work) =>
        OnNewThread(() => TryLowerThisThread() ? work() : throw new MeasurementException("The OS refused to lower a thread's priority."));

    public static Task<T> OnNewThread<T>(Func<T> work) => Task.Factory.StartNew(work, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);

    private static bool TryLowerThisThread()
    {
        if (RuntimeInformation.IsOSPlatform(OSPlatform.Linux))
        {
            // Linux keeps the value for each thread, and ignores Thread.Priority.
            int before = nice(0);
            return nice(NiceIncrement) > before;
        }

        Thread.CurrentThread.Priority = ThreadPriority.Lowest;
        return true;
    }

    [DllImport("libc")]
    private static extern int nice(int increment);
}
