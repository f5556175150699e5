using System.ComponentModel;
using NormalizedSync.Tracing.Hangs;

namespace NormalizedSync.Tracing.Traces;

/// <summary>What the operating system tells of a process that may end at any moment.</summary>
internal static class ProcessFacts
{
    /// <summary>The runtime's traces have no thread names. Linux shows the first 15 bytes of each while the thread lives.</summary>
    public static void AddThreadNames(int pid, Dictionary<int, string> names)
    {
        foreach (int thread in Threads(pid))
        {
            if (!names.ContainsKey(thread) && ThreadFile(pid, thread, "comm") is { } name)
            {
                names[thread] = name;
            }
        }
    }

    /// <summary>None but on Linux.</summary>
    public static int[] Threads(int pid) => Try(() => OperatingSystem.IsLinux() ? ProcessPause.ThreadsOf(pid).ToArray() : null) ?? [];

    public static string? ThreadFile(int pid, int thread, string name) => Try(() => File.ReadAllText($"/proc/{pid}/task/{thread}/{name}"))?.TrimEnd('\n');

    /// <summary>Where a file of the target's is for us, which differs if it has a file system of its own.</summary>
    public static string PathOf(int pid, string path) =>
        OperatingSystem.IsLinux() && path.StartsWith('/') && ModuleFile.IsLocal(path) && !File.Exists(path) && File.Exists($"/proc/{pid}/root{path}") ? $"/proc/{pid}/root{path}" : path;

    public static T? Try<T>(Func<T?> read)
    {
        try
        {
            return read();
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException or Win32Exception or InvalidOperationException or ArgumentException)
        {
            return default;
        }
    }
}
