using System.ComponentModel;
using System.Diagnostics;

namespace NormalizedSync.Tracing.Traces;

/// <summary>
/// Runs a <see cref="HeapWatch"/> in a second process, and copies its looks to the recording that is open. The runtime's debugging library
/// is native code, which now and then crashes on a target that changes as it is read. The process is then started again.
/// </summary>
/// <param name="tool">Starts a process that calls <see cref="HeapWatch.TryServe"/>.</param>
/// <param name="pid">The target.</param>
internal sealed class HeapFeed(ProcessStartInfo tool, int pid) : IDisposable
{
    /// <summary>In a row, without a look between them.</summary>
    private const int MostCrashes = 3;

    private readonly TaskCompletionSource _firstLook = new();
    private readonly TaskCompletionSource _isWanted = new();
    private Process? _watcher;
    private Task? _copy;
    private Stream? _file;
    private bool _isDisposed;

    /// <summary>Whether awaits have been recorded in slices, so that looks must be frequent.</summary>
    public bool IsSliced { get; set; }

    /// <summary>The first look takes far longer than the others. This gets it over with, so that the next can come at the start of a recording.</summary>
    public void WarmUp()
    {
        Begin();
        _ = _firstLook.Task.Wait(TargetProcess.AnswerLimit);
    }

    public void WriteTo(Stream file)
    {
        lock (_firstLook)
        {
            _file = file;
        }

        _ = _isWanted.TrySetResult();
        Begin();
    }

    public void Leave(Stream file)
    {
        lock (_firstLook)
        {
            _file = _file == file ? null : _file;
        }
    }

    public void Dispose()
    {
        lock (_firstLook)
        {
            _isDisposed = true;
            _watcher?.Kill();
        }

        _ = _isWanted.TrySetResult();
        _copy?.Wait();
    }

    private void Begin() => _copy ??= Task.Factory.StartNew(Run, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);

    private void Run()
    {
        tool.RedirectStandardInput = tool.RedirectStandardOutput = tool.RedirectStandardError = true;
        tool.Environment[HeapWatch.Target] = Invariant($"{pid}");
        for (int crashes = 0; crashes < MostCrashes && Start() is { } watcher; crashes++)
        {
            crashes = Copy(watcher) ? 0 : crashes;
            lock (_firstLook)
            {
                watcher.Kill();
                watcher.WaitForExit();
                (crashes, _watcher) = (watcher.ExitCode == 0 ? MostCrashes : crashes, null);
                watcher.Dispose();
            }
        }

        _ = _firstLook.TrySetResult();
    }

    private Process? Start()
    {
        lock (_firstLook)
        {
            try
            {
                return _watcher = _isDisposed ? null : Process.Start(tool);
            }
            catch (Win32Exception)
            {
                return null;
            }
        }
    }

    /// <summary>Returns when the watcher has ended, with whether it took a look.</summary>
    private bool Copy(Process watcher)
    {
        bool hasLooked = false;
        try
        {
            using var looks = new BinaryReader(watcher.StandardOutput.BaseStream);
            while (looks.ReadInt32() is var length && looks.ReadBytes(length) is var look && look.Length == length)
            {
                lock (_firstLook)
                {
                    _file?.Write(look);
                }

                hasLooked = true;
                _ = _firstLook.TrySetResult();
                _isWanted.Task.Wait();
                watcher.StandardInput.BaseStream.WriteByte(IsSliced ? (byte)1 : (byte)0);
            }
        }
        catch (EndOfStreamException)
        {
            watcher.WaitForExit();
        }
        catch (IOException)
        {
            // It has crashed just now, or the disk is full, which the sessions report.
        }

        return hasLooked;
    }
}
