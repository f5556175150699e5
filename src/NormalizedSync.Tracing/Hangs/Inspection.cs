using System.ComponentModel;
using System.Diagnostics;
using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>Reports on a process or a dump, in the way that disturbs it least.</summary>
/// <param name="tell">Gets what is about to be done to a process, and what that has cost it.</param>
internal sealed class Inspection(Action<string> tell)
{
    /// <summary>A third look is for a task that a collection moved between the first two.</summary>
    private const int MostLooks = 3;

    /// <summary>A wait that has not ended after this long is called lasting.</summary>
    private static readonly TimeSpan s_interval = TimeSpan.FromSeconds(1);

    /// <summary>In nanoseconds on the monotonic clock, which all processes of a machine share.</summary>
    public static long Now => (long)(Stopwatch.GetTimestamp() * (1e9 / Stopwatch.Frequency));

    public static HangReport OfFile(string path)
    {
        using DumpFile dump = DumpFile.Open(path, path);
        WaitGraph graph = Guarded(path, dump.Read) ?? throw new TracingException($"{path} was taken in the middle of a garbage collection, when the heap cannot be read. Take another.");
        return new Narrator(OneMoment(graph)).Report(path, pid: null);
    }

    /// <summary>For one of the SDK's own processes, such as <c>dotnet test</c>, the reports are on the programs that it runs.</summary>
    public List<HangReport> OfProcessOrItsPrograms(int pid, Func<int, HangReport> read)
    {
        TargetProcess.Find(pid).Dispose();
        List<(int Pid, string Name)> family = OperatingSystem.IsLinux() ? ProcessTree.ProgramsUnder(pid) : [];
        List<(int Pid, string Name)> children = family.FindAll(program => program.Pid != pid && !Launch.IsSdk(program.Name));
        string named = string.Join(", ", children.Select(child => $"{child.Name} (process {child.Pid})"));
        if (children.Count > 0 && !family.Exists(program => program.Pid == pid && !Launch.IsSdk(program.Name)))
        {
            tell($"Process {pid} ({ProcessTree.NameOf(pid)}) only runs other programs. Looking at {named}.");
            return [.. children.Select(child => read(child.Pid))];
        }

        HangReport report = read(pid);
        return [children.Count == 0 ? report : report with { Warnings = [.. report.Warnings, $"It has started {named}, which it may be waiting for. Look at each with -p."] }];
    }

    public HangReport OfProcess(int pid)
    {
        string subject = $"Process {pid}", name = OperatingSystem.IsLinux() ? ProcessTree.NameOf(pid) : TargetProcess.Connect(pid).Name;
        WaitGraph graph;
        try
        {
            graph = Guarded(subject, () => OperatingSystem.IsLinux() ? Attached(pid, name) : OperatingSystem.IsWindows() ? Repeated(() => Snapshot(pid)) : Dumped(pid, "This system lets no tool read another process."));
        }
        catch (TracingException) when (OperatingSystem.IsLinux() && ProcessTree.Status($"{pid}").GetValueOrDefault("State", "Z").StartsWith('Z'))
        {
            throw new TracingException($"Process {pid} has exited.");
        }

        return new Narrator(graph).Report(name, pid);
    }

    private static WaitGraph OneMoment(WaitGraph graph)
    {
        if (Diagnosis.Of(graph).Count > 0)
        {
            graph.Warnings.Add("A dump is one moment, so a busy lock or a short spin looks like a lasting one.");
        }

        return graph;
    }

    private static T Guarded<T>(string subject, Func<T> read)
    {
        try
        {
            return read();
        }
        catch (UnknownLayoutException unknown)
        {
            throw new TracingException($"{subject} has a version of .NET that lays out {unknown.Message} in a way that this tool does not know. Update the tool.");
        }
        catch (Exception failure) when (DumpFile.IsDamage(failure) || failure is Win32Exception)
        {
            throw new TracingException($"{subject} is damaged, or lacks memory that is needed: {failure.Message.ReplaceLineEndings(" ")}");
        }
    }

    // Until it is compared with another, a graph counts every wait as lasting. One with no fault even so needs no second look.
    private static WaitGraph Repeated(Func<WaitGraph> look)
    {
        WaitGraph graph = look();
        for (int looks = 1, suspected = Diagnosis.Of(graph).Count, confirmed = 0; confirmed < suspected && looks < MostLooks; looks++)
        {
            Thread.Sleep(TimeSpan.FromTicks(Math.Max(0, s_interval.Ticks - ((Now - graph.TakenAt!.Value) / TimeSpan.NanosecondsPerTick))));
            WaitGraph before = graph;
            graph = look();
            suspected = Diagnosis.Of(graph).Count;
            graph.CompareWith(before);
            confirmed = Diagnosis.Of(graph).Count;
        }

        return graph;
    }

    // Windows copies a process lazily, in a pause of its own making.
    private static WaitGraph Snapshot(int pid) => OutsideCollection(pid, () =>
    {
        long takenAt = Now;
        using var snapshot = new DumpFile(DataTarget.CreateSnapshotAndAttach(pid, DebuggingLibrary.Options), $"Process {pid}");
        WaitGraph? graph = snapshot.Read();
        graph?.TakenAt = takenAt;
        return graph;
    });

    private static WaitGraph OutsideCollection(int pid, Func<WaitGraph?> look) => Enumerable.Range(0, 2 * MostLooks).Select(_ => look()).FirstOrDefault(graph => graph is not null)
        ?? throw new TracingException($"Process {pid} was in the middle of a garbage collection each time, when the heap cannot be read. Try again.");

    private static string Megabytes(long? bytes) => Invariant($"{bytes >> 20} MB");

    private WaitGraph Attached(int pid, string name)
    {
        try
        {
            using var process = new LiveProcess(pid);
            if (!process.Open())
            {
                // This also waits for a runtime that is still starting, and says why a process is none of .NET's.
                TargetProcess target = TargetProcess.Connect(pid);
                using var started = new LiveProcess(pid);
                return started.Open() ? Attached(pid, name)
                    : Sampled(target, $"This machine does not have the debugging library (mscordaccore) of its build of .NET {target.Runtime}: it is a single-file program, or its runtime has been replaced. Install that runtime to see more.");
            }

            WaitGraph graph = Repeated(process.Look);
            tell(Invariant($"Read {name} (process {pid}) without a dump. Its longest pause was {process.LongestPause.TotalMilliseconds:0} ms."));
            return graph;
        }
        catch (UnauthorizedAccessException)
        {
            return Dumped(pid, $"You may not attach to process {pid}: that takes root, CAP_SYS_PTRACE or kernel.yama.ptrace_scope=0, and no other debugger.");
        }
    }

    private WaitGraph Dumped(int pid, string reason)
    {
        TargetProcess target = TargetProcess.Connect(pid);
        DumpCost cost = DumpCost.Of(pid);
        string? obstacle = cost.BreaksLimit ? $"A dump could take {Megabytes(cost.Bytes)}, and its memory limit leaves it {Megabytes(cost.Headroom)}."
            : OperatingSystem.IsLinux() && ProcessTree.HasOwnFiles(pid) ? "It would write a dump to a file system of its own."
            : !TemporaryDump.CouldBeRead(pid) ? "It is a single-file program, whose dump could not be read."
            : null;
        if (obstacle is not null)
        {
            return Sampled(target, $"{reason} {obstacle}");
        }

        tell($"{reason} Pausing {target} while it writes a temporary dump of about {Megabytes(cost.Bytes)}, which takes several seconds for each GB.");
        return OutsideCollection(pid, () =>
        {
            using var temporary = new TemporaryDump();
            long takenAt = Now;
            using DumpFile dump = temporary.Take(target);
            tell(Invariant($"It runs again, after {(Now - takenAt) / 1e9:0.0} s. Reading the dump ({Megabytes(temporary.Bytes)})."));
            WaitGraph? graph = dump.Read();
            graph?.TakenAt = takenAt;
            return graph is null ? null : OneMoment(graph);
        });
    }

    private WaitGraph Sampled(TargetProcess target, string reason)
    {
        tell($"Sampling the stacks of {target} for {s_interval.TotalSeconds} s.");
        return SampledStacks.Read(target, s_interval, reason);
    }
}
