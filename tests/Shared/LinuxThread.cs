namespace NormalizedSync.Testing;

/// <summary>What the Linux kernel knows about one live thread of this process.</summary>
internal sealed class LinuxThread
{
    private readonly string _statusFile;

    private LinuxThread(string id) => _statusFile = $"/proc/self/task/{id}/status";

    public long Id => long.Parse(Field(_statusFile, "Pid:"));

    public static LinuxThread Current => new(Field("/proc/thread-self/status", "Pid:"));

    public bool IsAsleep => Field(_statusFile, "State:")[0] == 'S';

    /// <summary>How often the thread has gone to sleep, which it can only do again after a wake-up.</summary>
    public long Sleeps => long.Parse(Field(_statusFile, "voluntary_ctxt_switches:"));

    /// <summary>How many threads the library runs: its dispatcher and its watches. 0 on other systems.</summary>
    public static int CountTheLibrarys() => !Host.IsLinux ? 0 : Directory.GetDirectories("/proc/self/task").Count(task =>
    {
        try
        {
            return File.ReadAllText($"{task}/comm").StartsWith("NormalizedSync ", StringComparison.Ordinal);
        }
        catch (IOException)
        {
            return false;
        }
    });

    private static string Field(string file, string name) =>
        File.ReadLines(file).First(line => line.StartsWith(name, StringComparison.Ordinal)).Remove(0, name.Length).Trim();
}
