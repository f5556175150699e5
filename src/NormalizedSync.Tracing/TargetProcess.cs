using System.ComponentModel;
using System.Diagnostics;
using System.Net.Sockets;
using System.Reflection;
using Microsoft.Diagnostics.NETCore.Client;

namespace NormalizedSync.Tracing;

/// <summary>A running .NET process that has answered on its diagnostics port. The name is its entry assembly's.</summary>
internal sealed record TargetProcess(int Pid, string Name, Version Runtime, DiagnosticsClient Client)
{
    /// <summary>The name of a process whose runtime has not loaded a program yet, or is hosted by a native one.</summary>
    public const string Unnamed = "(unnamed)";

    /// <summary>The first runtime whose contention events name a lock's owner.</summary>
    private const int OldestRuntime = 8;

    /// <summary>A runtime answers on a native thread of its own, even in a deadlock. Only a stopped process takes this long.</summary>
    public static readonly TimeSpan AnswerLimit = TimeSpan.FromSeconds(10);

    /// <summary>A process younger than this may not have opened its port yet, as in <c>app &amp; normalized-sync trace -p $!</c>.</summary>
    private static readonly TimeSpan s_startupTime = TimeSpan.FromSeconds(2);

    /// <summary>Asks the process what it is, and changes nothing in it.</summary>
    /// <exception cref="TracingException">There is no such process, or it cannot be looked at.</exception>
    public static TargetProcess Connect(int pid)
    {
        using Process process = Find(pid);
        while (true)
        {
            try
            {
                // On Windows the client would wait for up to a minute for a port that is not there.
                return OperatingSystem.IsWindows() && !DiagnosticsClient.GetPublishedProcesses().Contains(pid)
                    ? throw new ServerNotAvailableException("No port.")
                    : Identify(pid, new DiagnosticsClient(pid));
            }
            catch (Exception failure) when (IsConnectionError(failure))
            {
                if (Explain(process, failure) is { } reason)
                {
                    throw new TracingException(reason);
                }
            }

            Thread.Sleep(100);
        }
    }

    public static bool IsConnectionError(Exception failure) =>
        failure is DiagnosticsClientException or IOException or SocketException or UnauthorizedAccessException or TimeoutException or OperationCanceledException;

    public override string ToString() => $"{Name} (process {Pid}, .NET {Runtime})";

    private static TargetProcess Identify(int pid, DiagnosticsClient client)
    {
        // The client has this request, which every dotnet-* tool sends, but keeps it internal.
        using var limit = new CancellationTokenSource(AnswerLimit);
        var request = (Task)typeof(DiagnosticsClient).GetMethod("GetProcessInfoAsync", BindingFlags.Instance | BindingFlags.NonPublic)!.Invoke(client, [limit.Token])!;
        request.WaitAsync(limit.Token).GetAwaiter().GetResult();
        object info = Property(request, "Result")!;

        // Before .NET 6 the answer has no version.
        _ = Version.TryParse(((string?)Property(info, "ClrProductVersionString"))?.Split('-', '+', ' ')[0], out Version? runtime);
        return runtime is { Major: >= OldestRuntime }
            ? new(pid, Property(info, "ManagedEntrypointAssemblyName") is string { Length: > 0 } name ? name : Unnamed, runtime, client)
            : throw new TracingException(TooOld(pid, runtime is null ? ".NET 5 or earlier" : $".NET {runtime}"));

        static object? Property(object owner, string name) => owner.GetType().GetProperty(name)!.GetValue(owner);
    }

    public static Process Find(int pid)
    {
        try
        {
            return pid > 0 ? Process.GetProcessById(pid) : throw new TracingException(Missing(pid));
        }
        catch (ArgumentException)
        {
            throw new TracingException(Missing(pid));
        }
    }

    /// <summary>Why the process did not answer, or null if it is too early to say.</summary>
    private static string? Explain(Process process, Exception failure)
    {
        int pid = process.Id;
        string denied = $"You have no right to look at process {pid}. Run this as the user who owns it, or as an administrator.";
        switch (failure.GetBaseException())
        {
            case UnauthorizedAccessException or SocketException { SocketErrorCode: SocketError.AccessDenied }:
                return denied;
            case UnsupportedCommandException:
                return TooOld(pid, ".NET Core 3.1 or earlier");
            case OperationCanceledException:
                return $"Process {pid} did not answer in {AnswerLimit.TotalSeconds} s. It may be stopped, or held by a debugger.";
        }

        try
        {
            process.Refresh();
            if (process.HasExited)
            {
                return $"Process {pid} has exited.";
            }

            if (DateTime.Now - process.StartTime < s_startupTime)
            {
                return null;
            }

            // Process.Modules is empty on Linux where it may not read this file.
            if (OperatingSystem.IsLinux())
            {
                File.OpenRead($"/proc/{pid}/maps").Dispose();
            }

            string[] modules = [.. process.Modules.Cast<ProcessModule>().Select(module => Path.GetFileNameWithoutExtension(module.ModuleName))];
            return modules.Any(module => module is "coreclr" or "libcoreclr")
                ? $"Process {pid} ({process.ProcessName}) is .NET, but has no diagnostics port here. Start it without DOTNET_EnableDiagnostics=0, and run this in the same container, with the same TMPDIR."
                : modules.Contains("clr") ? TooOld(pid, ".NET Framework")
                : $"Process {pid} ({process.ProcessName}) is not a .NET {OldestRuntime} or later process, or it has diagnostics off.";
        }
        catch (Exception e) when (e is UnauthorizedAccessException or Win32Exception or InvalidOperationException or IOException)
        {
            return e is UnauthorizedAccessException or Win32Exception { NativeErrorCode: 5 } ? denied : $"Process {pid} has exited.";
        }
    }

    private static string Missing(int pid) => $"There is no process {pid}.";

    private static string TooOld(int pid, string runtime) =>
        $"Process {pid} runs on {runtime}, and this needs .NET {OldestRuntime} or later. ContentionWatch works from inside on older runtimes.";
}
