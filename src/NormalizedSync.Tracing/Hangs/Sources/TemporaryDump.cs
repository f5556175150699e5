using System.Diagnostics;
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
    private Task? _writing;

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

        // These end the process without unwinding it, as a second Ctrl-C does.
        _signals = [.. new[] { PosixSignal.SIGINT, PosixSignal.SIGTERM, PosixSignal.SIGHUP, PosixSignal.SIGQUIT }
            .Select(signal => PosixSignalRegistration.Create(signal, _ => TryRemove()))];
    }

    /// <summary>When the dump was asked for, in nanoseconds on the monotonic clock, which all processes of a machine share.</summary>
    public long TakenAt { get; private set; }

    public TimeSpan Pause { get; private set; }

    public long Bytes { get; private set; }

    public DumpFile Take(TargetProcess target, CancellationToken token)
    {
        string path = Path.Combine(_folder.FullName, "dump");
        long start = Stopwatch.GetTimestamp();
        TakenAt = (long)(start * (1e9 / Stopwatch.Frequency));
        try
        {
            LendTo(target.Pid);
            token.ThrowIfCancellationRequested();
            _writing = target.Client.WriteDumpAsync(DumpType.WithHeap, path, logDumpGeneration: false, CancellationToken.None);
            _writing.WaitAsync(token).GetAwaiter().GetResult();
            Pause = Stopwatch.GetElapsedTime(start);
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
        catch (Exception failure) when (TargetProcess.IsConnectionError(failure) || failure is TracingException)
        {
            token.ThrowIfCancellationRequested();
            throw failure as TracingException ?? new TracingException(failure is ServerErrorException
                ? $"Process {target.Pid} could not write its dump to {Path.GetTempPath()}: {string.Join(' ', failure.Message.Split(['\r', '\n', '\0'], StringSplitOptions.RemoveEmptyEntries))}"
                : $"Process {target.Pid} exited before its dump was written.");
        }
    }

    public void Dispose()
    {
        // On Windows a file stays while it is being written.
        if (!TryRemove())
        {
            Task.WaitAny(_writing ?? Task.CompletedTask);
            if (!TryRemove())
            {
                throw new TracingException($"Cannot remove the dump in {_folder.FullName}. Delete it: it holds the memory of the process.");
            }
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
