using System.ComponentModel;
using System.Diagnostics;
using System.Globalization;
using Microsoft.Diagnostics.NETCore.Client;

namespace NormalizedSync.Tracing;

/// <summary>Finds and kills processes. It asks Linux and not the process, so it also finds one that is exiting or has diagnostics off.</summary>
internal static class ProcessTree
{
    /// <summary>As under Ubuntu's defaults.</summary>
    public static bool OnlyAncestorsMayAttach => !Environment.IsPrivilegedProcess && Lines("/proc/sys/kernel/yama/ptrace_scope") is ["1"];

    /// <summary>Empty if there is no such process or thread.</summary>
    public static Dictionary<string, string> Status(string process) =>
        Lines($"/proc/{process}/status").Select(line => line.Split(':', 2)).Where(parts => parts.Length == 2).DistinctBy(parts => parts[0]).ToDictionary(parts => parts[0], parts => parts[1].Trim());

    public static int ParentOf(int pid) => int.Parse(Status($"{pid}").GetValueOrDefault("PPid", "0"), CultureInfo.InvariantCulture);

    public static string[] Lines(string path) => ModuleFile.Try(() => File.ReadAllLines(path)) ?? [];

    /// <summary>The program's name: its assembly's if the host runs it, and else its executable's.</summary>
    public static string NameOf(int pid) => string.Concat(Lines($"/proc/{pid}/cmdline")).Split('\0') switch
    {
        [var host, var first, .. var rest] when Path.GetFileName(host) == "dotnet" && (first == "exec" || first.StartsWith('-') ? rest : [first]).FirstOrDefault(IsAssembly) is { } assembly
            => Path.GetFileNameWithoutExtension(assembly),
        var words => Path.GetFileName(words[0]),
    };

    /// <summary>Whether its paths mean other files than ours do, as in a container.</summary>
    public static bool HasOwnFiles(int pid) => Lines($"/proc/{pid}/mountinfo") is [var first, ..] && first != Lines("/proc/self/mountinfo").FirstOrDefault();

    /// <summary>The .NET processes among this one and its descendants, and among those that have this entry in their environment.</summary>
    public static List<(int Pid, string Name)> ProgramsUnder(int root, string? marker = null)
    {
        ILookup<int, int> children = Others().ToLookup(ParentOf);
        List<int> family = [root];
        for (int index = 0; index < family.Count; index++)
        {
            family.AddRange(children[family[index]]);
        }

        HashSet<int> withPort = [.. ModuleFile.Try(() => DiagnosticsClient.GetPublishedProcesses().ToList()) ?? []];
        return [.. family.Union(marker is null ? [] : Marked(marker))
            .Where(pid => withPort.Contains(pid) || Lines($"/proc/{pid}/maps").Any(line => line.Contains("/libcoreclr.so", StringComparison.Ordinal)))
            .Select(pid => (pid, NameOf(pid)))];
    }

    /// <summary>Those that have this entry in their environment, which a process keeps when its parent ends. None but on Linux.</summary>
    public static IEnumerable<int> Marked(string marker) => Others().Where(pid => string.Concat(Lines($"/proc/{pid}/environ")).Contains(marker, StringComparison.Ordinal));

    /// <summary>Kills the processes and their descendants, on any system.</summary>
    public static void Kill(IEnumerable<int> processes)
    {
        foreach (int pid in processes)
        {
            try
            {
                using Process process = Process.GetProcessById(pid);
                process.Kill(entireProcessTree: true);
            }
            catch (Exception failure) when (failure is ArgumentException or InvalidOperationException or AggregateException or Win32Exception)
            {
                // It has ended, or is another user's.
            }
        }
    }

    private static IEnumerable<int> Others() => (OperatingSystem.IsLinux() ? Directory.GetDirectories("/proc") : [])
        .Select(path => int.TryParse(Path.GetFileName(path), out int pid) ? pid : 0).Where(pid => pid > 0 && pid != Environment.ProcessId);

    private static bool IsAssembly(string path) => path.EndsWith(".dll", StringComparison.OrdinalIgnoreCase);
}
