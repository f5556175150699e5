using System.Diagnostics;
using System.Globalization;
using System.Runtime.InteropServices;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>
/// Stops the threads of a Linux process for as long as one thread of ours lives. The kernel lets them go when that ends, also if the tool
/// is killed. ClrMD's own way sends SIGSTOP, which would leave the process stopped if the tool died at the wrong moment.
/// </summary>
internal static class ProcessPause
{
    private const int GetSignalInfo = 0x4202, Seize = 0x4206, Interrupt = 0x4207;

    /// <summary>A thread in an uninterruptible sleep does not stop, and is not waited for any longer.</summary>
    private static readonly TimeSpan s_stopLimit = TimeSpan.FromMilliseconds(300);

    /// <summary>Returns how long the process stood still. Only <paramref name="read"/>'s own thread may ask for the registers of the threads that it is given.</summary>
    /// <exception cref="UnauthorizedAccessException">This user may not trace the process, or a debugger already does.</exception>
    public static TimeSpan While(int pid, Action<IReadOnlyList<int>> read)
    {
        // Ctrl-Z must not stop the tool while it holds the process.
        using PosixSignalRegistration? noStop = OperatingSystem.IsLinux() ? PosixSignalRegistration.Create(PosixSignal.SIGTSTP, signal => signal.Cancel = true) : null;
        string? self = null;
        long start = 0;
        var pause = new Task(() =>
        {
            self = Directory.ResolveLinkTarget("/proc/thread-self", returnFinalTarget: false)!.FullName;
            start = Stopwatch.GetTimestamp();
            read(Stop(pid));
        });
        var tracer = new Thread(() => pause.RunSynchronously(TaskScheduler.Default)) { IsBackground = true };
        tracer.Start();
        tracer.Join();
        SpinWait.SpinUntil(() => !Directory.Exists(self));
        pause.GetAwaiter().GetResult();
        return Stopwatch.GetElapsedTime(start);
    }

    public static IEnumerable<int> ThreadsOf(int pid) => Directory.EnumerateDirectories($"/proc/{pid}/task").Select(path => int.Parse(Path.GetFileName(path), CultureInfo.InvariantCulture));

    private static List<int> Stop(int pid)
    {
        HashSet<int> tried = [];
        List<int> stopped = [];
        byte[] signal = new byte[128];
        long start = Stopwatch.GetTimestamp();

        // A thread may start another before it stops.
        while (ThreadsOf(pid).Where(tried.Add).ToList() is [_, ..] fresh)
        {
            foreach (int thread in fresh.FindAll(thread => Trace(Seize, thread, 0, null) == 0 && Trace(Interrupt, thread, 0, null) == 0))
            {
                // This request succeeds only once the thread has stopped. Waiting for it would take the news of a child's exit from the runtime.
                while (Trace(GetSignalInfo, thread, 0, signal) != 0 && Stopwatch.GetElapsedTime(start) < s_stopLimit && !HasEnded(pid, thread))
                {
                    Thread.Yield();
                }

                stopped.Add(thread);
            }
        }

        return stopped.Count > 0 ? stopped : throw new UnauthorizedAccessException();
    }

    private static bool HasEnded(int pid, int thread) => ProcessTree.Status($"{pid}/task/{thread}").GetValueOrDefault("State", "Z").StartsWith('Z');

    [DllImport("libc", EntryPoint = "ptrace")]
    private static extern nint Trace(int request, int thread, nint address, byte[]? data);
}
