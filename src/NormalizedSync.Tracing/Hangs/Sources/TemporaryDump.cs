using System.Globalization;
using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Diagnostics.NETCore.Client;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>Has a process dump itself into a folder that no other user can enter, and removes that however the tool ends.</summary>
internal sealed class TemporaryDump : IDisposable
{
    private readonly DirectoryInfo _folder;
    private readonly PosixSignalRegistration[] _signals;

    public TemporaryDump()
    {
        try
        {
            _folder = Directory.CreateTempSubdirectory("normalized-sync-");
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            throw new TracingException($"Cannot make a folder for the dump in {Path.GetTempPath()}: {failure.Message}");
        }

        // These end the process without unwinding it.
        _signals = [.. new[] { PosixSignal.SIGINT, PosixSignal.SIGTERM, PosixSignal.SIGHUP, PosixSignal.SIGQUIT }
            .Select(signal => PosixSignalRegistration.Create(signal, _ => TryRemove()))];
        AppDomain.CurrentDomain.ProcessExit += (_, _) => TryRemove();
    }

    public long Bytes { get; private set; }

    /// <summary>Whether the debugging library that its dump needs lies beside its runtime. True where that cannot be seen.</summary>
    public static bool CouldBeRead(int pid) => ProcessTree.Lines($"/proc/{pid}/maps") is var maps && (maps.Length == 0 || maps.Any(line => line.Contains("/libcoreclr.so", StringComparison.Ordinal)));

    public string PathOf(string name) => Path.Combine(_folder.FullName, name);

    public DumpFile Take(TargetProcess target)
    {
        string path = PathOf("dump");
        try
        {
            LendTo(target.Pid);
            target.Client.WriteDump(DumpType.WithHeap, path);
            if (!File.Exists(path))
            {
                throw new TracingException($"The dump of process {target.Pid} is not in {Path.GetTempPath()}. Run this in the same container as the process.");
            }

            Bytes = new FileInfo(path).Length;
            DumpFile dump = DumpFile.Open(path, $"The dump of process {target.Pid}");

            // Where an open file can lose its name, not even a kill leaves it behind from here on.
            TryRemove();
            return dump;
        }
        catch (Exception failure) when (TargetProcess.IsConnectionError(failure))
        {
            throw new TracingException(failure is ServerErrorException
                ? $"Process {target.Pid} could not write its dump to {Path.GetTempPath()}: {string.Join(' ', failure.Message.Split(['\r', '\n', '\0'], StringSplitOptions.RemoveEmptyEntries))}"
                : $"Process {target.Pid} exited before its dump was written.");
        }
    }

    public void Dispose()
    {
        if (!TryRemove())
        {
            throw new TracingException($"Cannot remove the dump in {_folder.FullName}. Delete it: it holds the memory of the process.");
        }

        Array.ForEach(_signals, signal => signal.Dispose());
    }

    [DllImport("libc", EntryPoint = "lchown")]
    private static extern int ChangeOwner(byte[] path, uint user, uint group);

    /// <summary>The target writes the dump itself, so root gives the folder to the target's user.</summary>
    private void LendTo(int pid)
    {
        if (OperatingSystem.IsLinux() && Environment.IsPrivilegedProcess)
        {
            string user = File.ReadLines($"/proc/{pid}/status").First(line => line.StartsWith("Uid:", StringComparison.Ordinal)).Split('\t')[^1];

            // If this fails, so does the dump, and the target says why.
            _ = ChangeOwner(Encoding.UTF8.GetBytes(_folder.FullName + '\0'), uint.Parse(user, CultureInfo.InvariantCulture), group: uint.MaxValue);
        }
    }

    private bool TryRemove()
    {
        try
        {
            _folder.Delete(recursive: true);
            return true;
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            return !Directory.Exists(_folder.FullName);
        }
    }
}
