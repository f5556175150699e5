using System.ComponentModel;
using System.Globalization;

namespace NormalizedSync.Tracing.Traces;

/// <summary>What the operating system tells of a process that may end at any moment.</summary>
internal static class ProcessFacts
{
    /// <summary>The runtime's traces have no thread names. Linux shows the first 15 bytes of each while the thread lives.</summary>
    public static void AddThreadNames(int pid, Dictionary<int, string> names)
    {
        foreach (string thread in Try(() => OperatingSystem.IsLinux() ? Directory.GetDirectories($"/proc/{pid}/task") : null) ?? [])
        {
            int id = int.Parse(Path.GetFileName(thread), CultureInfo.InvariantCulture);
            if (!names.ContainsKey(id) && Try(() => File.ReadAllText(Path.Combine(thread, "comm"))) is { } name)
            {
                names[id] = name.TrimEnd('\n');
            }
        }
    }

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
