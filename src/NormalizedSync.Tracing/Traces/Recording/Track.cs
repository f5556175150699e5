using System.Diagnostics.Tracing;
using Microsoft.Diagnostics.NETCore.Client;
using Keywords = Microsoft.Diagnostics.Tracing.Parsers.ClrTraceEventParser.Keywords;

namespace NormalizedSync.Tracing.Traces;

/// <summary>Event sessions of one role, one after another, copied to one file. The runtime ends a session by itself if this process dies.</summary>
internal sealed class Track(TargetProcess target, Role role, bool endsWithRundown) : IDisposable
{
    /// <summary>The most that the target buffers while we fall behind: some seconds of a few hundred threads.</summary>
    private const int BufferMegabytes = 64;

    private const string Runtime = "Microsoft-Windows-DotNETRuntime";

    private const Keywords Waits = Keywords.Contention | Keywords.WaitHandle;

    /// <summary>Announces each method that is compiled, or first called, after a rundown.</summary>
    private const Keywords NewCode = Keywords.Loader | Keywords.Jit | Keywords.JittedMethodILToNativeMap | Keywords.CompilationDiagnostic;

    private readonly FileStream _file = TemporaryFile();
    private readonly List<long> _starts = [];
    private EventPipeSession? _session;
    private Task _copy = Task.CompletedTask;

    public Role Role => role;

    /// <summary>True before <see cref="Stop"/> if the target has ended.</summary>
    public bool HasEnded => _copy.IsCompleted;

    public long Bytes => RandomAccess.GetLength(_file.SafeFileHandle);

    public IEnumerable<Part> Parts => _starts.Zip([.. _starts.Skip(1), Bytes], (start, end) => new Part(role, _file.SafeFileHandle, start, end - start));

    // The pool's own events would come at this level too, one for each piece of work. Its counters cost nothing.
    private EventPipeProvider[] Providers => role switch
    {
        Role.Events =>
        [
            new(Runtime, EventLevel.Verbose, (long)(Waits | NewCode)),
            new(LibraryWait.Provider, EventLevel.Informational, (long)EventKeywords.All),
            new(PoolReading.Provider, EventLevel.Informational, (long)EventKeywords.None, new Dictionary<string, string> { ["EventCounterIntervalSec"] = "1" }),
        ],
        Role.Samples => [new("Microsoft-DotNETCore-SampleProfiler", EventLevel.Informational)],
        Role.Awaits => [new(TaskEvents.Provider, EventLevel.Verbose, TaskEvents.Keywords)],
        _ => [new(Runtime, EventLevel.Informational, (long)Keywords.Loader)],
    };

    public void Start()
    {
        using var limit = new CancellationTokenSource(TargetProcess.AnswerLimit);
        EventPipeSession session = _session = target.Client.StartEventPipeSessionAsync(Providers, endsWithRundown, BufferMegabytes, limit.Token).GetAwaiter().GetResult();
        _starts.Add(Bytes);
        _copy = Task.Factory.StartNew(() => Copy(session), CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);
    }

    /// <summary>Waits for the rest of the session for as long as it keeps arriving.</summary>
    public void Stop()
    {
        Task all = Task.WhenAll(HasEnded ? Task.CompletedTask : RequestStop(_session!), _copy);
        for (long before = -1; before != Bytes && !all.IsCompleted;)
        {
            before = Bytes;
            _ = Task.WaitAny([all], 3 * TargetProcess.AnswerLimit);
        }

        _session?.Dispose();
        if (_copy.Exception?.InnerException is { } failure)
        {
            throw CannotKeep(failure);
        }
    }

    public void Dispose()
    {
        _session?.Dispose();
        _file.Dispose();
    }

    // Deleted while it is open, so that nothing is left however this process ends.
    public static FileStream TemporaryFile()
    {
        try
        {
            string path = Path.GetTempFileName();
            var file = new FileStream(path, FileMode.Open, FileAccess.ReadWrite, FileShare.Delete, bufferSize: 0);
            File.Delete(path);
            return file;
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            throw CannotKeep(failure);
        }
    }

    private static TracingException CannotKeep(Exception failure) => new($"Cannot keep the trace in {Path.GetTempPath()}: {failure.Message}");

    private static int Receive(Stream events, byte[] buffer)
    {
        try
        {
            return events.Read(buffer);
        }
        catch (Exception failure) when (failure is IOException or ObjectDisposedException)
        {
            return 0;
        }
    }

    private static async Task RequestStop(EventPipeSession session)
    {
        try
        {
            await session.StopAsync(CancellationToken.None);
        }
        catch (Exception failure) when (TargetProcess.IsConnectionError(failure))
        {
            // The target has ended, and the session with it.
        }
    }

    private void Copy(EventPipeSession session)
    {
        // Closing the connection is what frees the target's writer if the disk is full.
        using Stream events = session.EventStream;
        byte[] buffer = new byte[1 << 16];
        while (Receive(events, buffer) is > 0 and int count)
        {
            _file.Write(buffer, 0, count);
        }
    }
}
