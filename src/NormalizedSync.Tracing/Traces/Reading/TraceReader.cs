using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.EventPipe;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;
using Microsoft.Win32.SafeHandles;

namespace NormalizedSync.Tracing.Traces;

/// <summary>Streams a .nettrace twice: for the names of its code, which come last, and then for its waits.</summary>
internal sealed class TraceFile : IDisposable
{
    /// <summary>Distinct stacks that are kept interpreted, at a few kilobytes each.</summary>
    private const int StacksKept = 10_000;

    private const int EventsPerProgress = 1 << 14;

    private readonly FileStream _file;
    private readonly Action<double> _progress;
    private readonly CodeMap _code = new();
    private readonly Dictionary<(ulong Hash, StackSource Source), ThreadStack> _stacks = [];
    private readonly Exception? _damage;
    private double _duration;
    private int _pid;
    private int _lost;
    private int? _runtime;
    private bool _isSampled;

    /// <param name="file">The trace.</param>
    /// <param name="earlyRundown">Names the code if the trace is cut off.</param>
    /// <param name="progress">Gets the part that has been read. It may cancel by throwing.</param>
    public TraceFile(FileStream file, FileStream? earlyRundown, Action<double> progress)
    {
        (_file, _progress) = (file, progress);
        _damage = Read(file, 0, Survey);
        if (!HasRundown && earlyRundown is not null)
        {
            HasEarlyRundown = Read(earlyRundown, null, _code.ReadFrom) is null;
        }
    }

    /// <summary>Whether the file begins as a trace does.</summary>
    public bool IsTrace { get; private set; }

    /// <summary>Whether the trace goes on to its end, where its code is named.</summary>
    public bool HasRundown { get; private set; }

    public bool HasEarlyRundown { get; }

    public bool IsDamaged => _damage is not null;

    public TraceReport Analyze(string process, string? runtime = null)
    {
        var ledger = new Ledger(_duration);
        var tracker = new WaitTracker(ledger, _isSampled);
        var library = new LibraryWaits(ledger, tracker.Threads, _isSampled);
        long dropped = 0;
        Exception? failure = Read(_file, 0.5, source =>
        {
            new SampleProfilerTraceEventParser(source).ThreadSample += sample => tracker.Sample(
                sample.ThreadID, sample.TimeStampRelativeMSec, StackOf(sample, sample.Type == ClrThreadSampleType.Managed ? StackSource.RunningSample : StackSource.ExternalSample));
            source.Clr.ContentionStart += start =>
            {
                if (start.ContentionFlags == ContentionFlags.Managed)
                {
                    tracker.ContentionStart(start.ThreadID, start.TimeStampRelativeMSec, StackOf(start, StackSource.ContentionEvent), start.LockID, (int)start.LockOwnerThreadID);
                }
            };
            source.Clr.ContentionStop += stop => tracker.ContentionStop(stop.ThreadID, stop.TimeStampRelativeMSec);
            source.Clr.WaitHandleWaitStart += start => tracker.WaitStart(start.ThreadID, start.TimeStampRelativeMSec, StackOf(start, StackSource.WaitEvent));
            source.Clr.WaitHandleWaitStop += stop => tracker.WaitStop(stop.ThreadID, stop.TimeStampRelativeMSec);
            source.Dynamic.AddCallbackForProviderEvent(LibraryWait.Provider, "WaitEnded", ended => library.Add(LibraryWait.Read(ended)));
            source.Dynamic.AddCallbackForProviderEvent(LibraryWait.Provider, "WaitsDropped", waits => dropped += waits.PayloadByName("count") as long? ?? 0);
        });
        if (failure is not null && _damage is null)
        {
            throw new TracingException($"The trace of {process} is damaged: {failure.Message}");
        }

        tracker.Finish();
        IReadOnlyList<WaitFinding> findings = Findings.Of(ledger, _isSampled);
        string?[] warnings =
        [
            _lost + dropped > 0 ? $"The target dropped {_lost + dropped} events, so the totals are less exact. Try --no-sampler, or a quieter moment." : null,
            _code.UnreadModules.Any() ? $"No lines, fields or inferred holders in {string.Join(", ", _code.UnreadModules.Order().Take(5))}: the file is not where the target loaded it, or has been rebuilt." : null,
        ];
        return new(process, _pid, runtime ?? $"{_runtime}", _duration, _isSampled, findings, Findings.Idle(ledger), [.. warnings.OfType<string>()]);
    }

    public void Dispose() => _code.Dispose();

    private void Survey(EventPipeEventSource source)
    {
        _code.ReadFrom(source);
        bool isInRundown = false;
        var rundown = new ClrRundownTraceEventParser(source);
        rundown.RuntimeStart += runtime => _runtime = runtime.VMMajorVersion;
        rundown.MethodDCStopComplete += _ => HasRundown = true;
        new SampleProfilerTraceEventParser(source).ThreadSample += _ => _isSampled = true;
        source.AllEvents += any =>
        {
            // The time that the rundown takes is not part of what was recorded.
            _duration = isInRundown ? _duration : Math.Max(_duration, any.TimeStampRelativeMSec);
            isInRundown |= any.ProviderGuid == ClrRundownTraceEventParser.ProviderGuid;
            (IsTrace, _pid, _lost) = (true, any.ProcessID, source.EventsLost);
        };
    }

    private ThreadStack StackOf(TraceEvent traced, StackSource source)
    {
        // FNV-1a. Two stacks of one trace will not share 64 bits.
        ReadOnlySpan<ulong> addresses = EventStack.Of(traced);
        ulong hash = 14695981039346656037;
        foreach (byte part in MemoryMarshal.AsBytes(addresses))
        {
            hash = (hash ^ part) * 1099511628211;
        }

        if (!_stacks.TryGetValue((hash, source), out ThreadStack? stack))
        {
            if (_stacks.Count == StacksKept)
            {
                _stacks.Clear();
            }

            _stacks[(hash, source)] = stack = StackReader.Read(_code, addresses, source);
        }

        return stack;
    }

    /// <summary>Returns what stopped the reading before the end. The parser has no one exception for a damaged file.</summary>
    private Exception? Read(FileStream file, double? progressFrom, Action<EventPipeEventSource> subscribe)
    {
        // The parser closes its stream, and a recording's file has no name by which to open it again.
        using var view = new FileStream(new SafeFileHandle(file.SafeFileHandle.DangerousGetHandle(), ownsHandle: false), FileAccess.Read, 1 << 16) { Position = 0 };
        try
        {
            using var source = new EventPipeEventSource(view);
            subscribe(source);
            int events = 0;
            source.AllEvents += _ =>
            {
                if (progressFrom is { } from && events++ % EventsPerProgress == 0)
                {
                    _progress(from + (0.5 * view.Position / view.Length));
                }
            };
            _ = source.Process();
            return null;
        }
        catch (Exception failure) when (failure is not OperationCanceledException)
        {
            return failure;
        }
    }
}
