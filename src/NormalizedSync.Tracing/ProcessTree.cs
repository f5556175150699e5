using System.Globalization;
using Microsoft.Diagnostics.NETCore.Client;

namespace NormalizedSync.Tracing;

/// <summary>What Linux says of processes. It asks no process anything, so it also finds one that is exiting or has diagnostics off.</summary>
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
        List<int> all = [.. Directory.EnumerateDirectories("/proc").Select(path => int.TryParse(Path.GetFileName(path), out int pid) ? pid : 0).Where(pid => pid > 0 && pid != Environment.ProcessId)];
        ILookup<int, int> children = all.ToLookup(ParentOf);
        List<int> family = [root];
        for (int index = 0; index < family.Count; index++)
        {
            family.AddRange(children[family[index]]);
        }

        HashSet<int> withPort = [.. ModuleFile.Try(() => DiagnosticsClient.GetPublishedProcesses().ToList()) ?? []];
        return [.. family.Union(all.Where(pid => marker is not null && string.Concat(Lines($"/proc/{pid}/environ")).Contains(marker, StringComparison.Ordinal)))
            .Where(pid => withPort.Contains(pid) || Lines($"/proc/{pid}/maps").Any(line => line.Contains("/libcoreclr.so", StringComparison.Ordinal)))
            .Select(pid => (pid, NameOf(pid)))];
    }

    private static bool IsAssembly(string path) => path.EndsWith(".dll", StringComparison.OrdinalIgnoreCase);
}
