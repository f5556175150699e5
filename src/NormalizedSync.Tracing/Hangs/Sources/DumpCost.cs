using System.Diagnostics;
using System.Globalization;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>What a dump of a process would take, and what the process has to spare. <paramref name="Headroom"/> is null without a memory limit.</summary>
internal sealed record DumpCost(long Bytes, long? Headroom)
{
    /// <summary>Writing a dump makes the process touch all its private memory, the whole of every stack included, and that counts against its limit.</summary>
    public bool BreaksLimit => Bytes > Headroom;

    public static DumpCost Of(int pid)
    {
        if (!OperatingSystem.IsLinux())
        {
            using Process process = Process.GetProcessById(pid);
            return new(process.WorkingSet64, null);
        }

        long bytes = 1024 * (Number(ProcessTree.Status($"{pid}").GetValueOrDefault("VmData")?.Split(' ')[0]) ?? 0);
        return new(bytes, HeadroomOf(ProcessTree.Lines($"/proc/{pid}/cgroup"), "/sys/fs/cgroup"));
    }

    /// <summary>The least that is left under the limit of the process's control group, or of one above it. Cached files can be dropped, so they do not count.</summary>
    /// <param name="groups">The lines of its /proc/PID/cgroup.</param>
    /// <param name="mount">Where the control groups are mounted.</param>
    public static long? HeadroomOf(IEnumerable<string> groups, string mount) => (
        from entry in groups.Select(line => line.Split(':', 3))
        where entry is [_, "", _] || (entry.Length == 3 && entry[1].Split(',').Contains("memory"))
        let isV2 = entry[1].Length == 0
        let path = entry[2].Split('/', StringSplitOptions.RemoveEmptyEntries)
        from depth in Enumerable.Range(0, path.Length + 1)
        let folder = Path.Combine([mount, isV2 ? "" : "memory", .. path[..depth]])
        let cached = Read(folder, "memory.stat").Select(line => line.Split(' ')).FirstOrDefault(parts => parts[0] == (isV2 ? "inactive_file" : "total_inactive_file"))
        select Number(Read(folder, isV2 ? "memory.max" : "memory.limit_in_bytes").FirstOrDefault())
            - Math.Max(0, (Number(Read(folder, isV2 ? "memory.current" : "memory.usage_in_bytes").FirstOrDefault()) ?? 0) - (Number(cached?[^1]) ?? 0))).Min();

    private static string[] Read(string folder, string file) => ProcessTree.Lines(Path.Combine(folder, file));

    private static long? Number(string? text) => long.TryParse(text, NumberStyles.None, CultureInfo.InvariantCulture, out long number) ? number : null;
}
