using System.ComponentModel;
using System.Diagnostics;
using System.Globalization;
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

    /// <summary>A program of the command's that has not been returned before, if there is one now.</summary>
    public TargetProcess? NextProgram()
    {
        foreach (int pid in DiagnosticsClient.GetPublishedProcesses().Where(pid => !_settled.Contains(pid) && BelongsToCommand(pid)))
        {
            try
            {
                // A runtime opens its port before it loads the program.
                TargetProcess program = TargetProcess.Connect(pid);
                if (program.Name != TargetProcess.Unnamed && _settled.Add(pid) && !s_sdk.Contains(program.Name))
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

    // The command's name is in brackets and may hold anything. The state and the parent follow it.
    private static int ParentOf(int pid)
    {
        string status = File.ReadAllText($"/proc/{pid}/stat");
        return int.Parse(status[(status.LastIndexOf(')') + 2)..].Split(' ')[1], CultureInfo.InvariantCulture);
    }

    private bool BelongsToCommand(int pid)
    {
        try
        {
            if (OperatingSystem.IsLinux())
            {
                while (pid > 1 && pid != Pid)
                {
                    pid = ParentOf(pid);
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
