using System.ComponentModel;
using System.Diagnostics;
using Microsoft.Diagnostics.NETCore.Client;

namespace NormalizedSync.Tracing;

/// <summary>
/// Runs a command on our own standard streams, and finds the .NET programs that it starts. It polls for them. Having the runtime
/// wait for us at startup would miss nothing, but children inherit that setting, and would wait for ever once we are gone.
/// </summary>
internal sealed class Launch : IDisposable
{
    private const string Marker = "NORMALIZEDSYNC_TRACE_LAUNCH";

    /// <summary>The entry assemblies that <c>dotnet run</c>, <c>test</c> and <c>watch</c> start on the way to the real program.</summary>
    private static readonly string[] s_sdk =
        ["dotnet", "dotnet-watch", "MSBuild", "VBCSCompiler", "csc", "vbc", "fsc", "rzc", "vstest.console", "datacollector", "Microsoft.CodeAnalysis.Workspaces.MSBuild.BuildHost"];

    private readonly string _id = Guid.NewGuid().ToString();
    private readonly HashSet<int> _settled = OperatingSystem.IsLinux() ? [] : [.. DiagnosticsClient.GetPublishedProcesses()];
    private readonly Process _process;

    public Launch(string[] command)
    {
        try
        {
            _process = Process.Start(new ProcessStartInfo(command[0], command[1..]) { Environment = { [Marker] = _id } })!;
        }
        catch (Exception failure) when (failure is Win32Exception or InvalidOperationException)
        {
            throw new TracingException($"Cannot start '{command[0]}': {(failure is Win32Exception system ? new Win32Exception(system.NativeErrorCode) : failure).Message}");
        }
    }

    public int Pid => _process.Id;

    /// <summary>Null while the command runs.</summary>
    public int? ExitCode => _process.HasExited ? _process.ExitCode : null;

    /// <summary>Why the last program that was found could not be traced.</summary>
    public string? Refusal { get; private set; }

    public static bool IsSdk(string program) => s_sdk.Contains(program);

    public bool WaitForExit(TimeSpan limit) => _process.WaitForExit(limit);

    /// <summary>The ids of all the programs that the command runs now. On Linux that includes those whose parents have ended.</summary>
    public List<int> Programs() => OperatingSystem.IsLinux()
        ? [.. ProcessTree.ProgramsUnder(Pid, $"{Marker}={_id}").Where(program => !IsSdk(program.Name)).Select(program => program.Pid)]
        : [.. Enumerable.Range(0, int.MaxValue).Select(_ => NextProgram()).TakeWhile(program => program is not null).Select(program => program!.Pid)];

    /// <summary>Kills the command, these programs of its, and their descendants.</summary>
    public void End(IEnumerable<int> programs)
    {
        ProcessTree.Kill(programs.Prepend(Pid));
        _process.WaitForExit(TargetProcess.AnswerLimit);
    }

    /// <summary>A program of the command's that has not been returned before, if there is one now.</summary>
    public TargetProcess? NextProgram()
    {
        foreach (int pid in DiagnosticsClient.GetPublishedProcesses().Where(pid => !_settled.Contains(pid) && BelongsToCommand(pid)))
        {
            try
            {
                // A runtime opens its port before it loads the program.
                TargetProcess program = TargetProcess.Connect(pid);
                if (program.Name != TargetProcess.Unnamed && _settled.Add(pid) && !IsSdk(program.Name))
                {
                    return program;
                }
            }
            catch (TracingException refusal)
            {
                _ = _settled.Add(pid);
                Refusal = refusal.Message;
            }
        }

        return null;
    }

    public void Dispose() => _process.Dispose();

    private bool BelongsToCommand(int pid)
    {
        try
        {
            if (OperatingSystem.IsLinux())
            {
                while (pid > 1 && pid != Pid)
                {
                    pid = ProcessTree.ParentOf(pid);
                }

                return pid == Pid;
            }

            // .NET has no portable way to ask for a parent, so a process that is newer than the command is asked once for our variable.
            if (pid == Pid || new DiagnosticsClient(pid).GetProcessEnvironment().GetValueOrDefault(Marker) == _id)
            {
                return true;
            }

            _ = _settled.Add(pid);
            return false;
        }
        catch (Exception failure) when (TargetProcess.IsConnectionError(failure))
        {
            return false;
        }
    }
}
