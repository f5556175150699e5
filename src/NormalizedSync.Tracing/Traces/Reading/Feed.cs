using System.Collections.Concurrent;
using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.EventPipe;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace NormalizedSync.Tracing.Traces;

/// <summary>The moments of one role's parts, in order. The parser only calls back, so to be merged with others it runs on a thread of its own.</summary>
internal sealed class Feed
{
    /// <summary>Distinct stacks that are kept interpreted, at a few kilobytes each.</summary>
    private const int StacksKept = 10_000;

    private const int BatchSize = 1_024;

    private readonly Dictionary<(ulong Hash, MomentKind Kind), RawStack> _stacks = [];
    private readonly Action<Moment> _emit;
    private double _shift;
    private double _until;

    private Feed(Action<Moment> emit) => _emit = emit;

    /// <param name="parts">Of one role, in order. Where two overlap, the later one counts.</param>
    /// <param name="origin">The start of the trace, on the clock that parts share.</param>
    public static IEnumerable<Moment> Of(IReadOnlyList<PartSurvey> parts, double origin)
    {
        using var batches = new BlockingCollection<List<Moment>>(boundedCapacity: 4);
        using var abandoned = new CancellationTokenSource();
        Task reading = Task.Factory.StartNew(Produce, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);
        try
        {
            foreach (Moment moment in batches.GetConsumingEnumerable().SelectMany(batch => batch))
            {
                yield return moment;
            }

            reading.GetAwaiter().GetResult();
        }
        finally
        {
            abandoned.Cancel();
            _ = Task.WaitAny(reading);
        }

        void Produce()
        {
            List<Moment> batch = new(BatchSize);
            try
            {
                new Feed(moment =>
                {
                    batch.Add(moment);
                    if (batch.Count == BatchSize)
                    {
                        batches.Add(batch, abandoned.Token);
                        batch = new(BatchSize);
                    }
                }).Read(parts, origin);
                batches.Add(batch, abandoned.Token);
            }
            finally
            {
                batches.CompleteAdding();
            }
        }
    }

    /// <summary>Of moments at the same time, those of an earlier sequence come first.</summary>
    public static IEnumerable<Moment> Merge(IEnumerable<IEnumerable<Moment>> sequences)
    {
        IEnumerator<Moment>[] all = [.. sequences.Select(sequence => sequence.GetEnumerator())];
        try
        {
            List<IEnumerator<Moment>> open = [.. all.Where(each => each.MoveNext())];
            while (open is [var next, ..])
            {
                foreach (IEnumerator<Moment> other in open)
                {
                    next = other.Current.Time < next.Current.Time ? other : next;
                }

                yield return next.Current;
                _ = next.MoveNext() || open.Remove(next);
            }
        }
        finally
        {
            Array.ForEach(all, each => each.Dispose());
        }
    }

    private static unsafe ReadOnlySpan<byte> PayloadOf(TraceEvent traced) => new((void*)traced.DataStart, traced.EventDataLength);

    private void Read(IReadOnlyList<PartSurvey> parts, double origin)
    {
        for (int i = 0; i < parts.Count; i++)
        {
            _shift = parts[i].Origin - origin;
            _until = i + 1 < parts.Count ? parts[i + 1].Origin + parts[i + 1].From - origin : double.PositiveInfinity;
            if (PartSurvey.Read(parts[i].Part, parts[i].Part.Role == Role.Awaits ? SubscribeToTasks : Subscribe) is { } failure && !parts[i].IsDamaged)
            {
                throw new TracingException($"The trace is damaged: {failure.Message}");
            }
        }
    }

    private void Subscribe(EventPipeEventSource source)
    {
        PoolReading pool = PoolReading.None;
        new SampleProfilerTraceEventParser(source).ThreadSample += sample => Emit(sample, sample.Type == ClrThreadSampleType.Managed ? MomentKind.RunningSample : MomentKind.ExternalSample);
        source.Clr.ContentionStart += start =>
        {
            if (start.ContentionFlags == ContentionFlags.Managed)
            {
                (long id, int owner) = ContentionEvent.Read(PayloadOf(start), source.PointerSize);
                Emit(start, MomentKind.ContentionStart, id, owner);
            }
        };
        source.Clr.ContentionStop += stop => Emit(stop, MomentKind.ContentionStop);
        source.Clr.WaitHandleWaitStart += start => Emit(start, MomentKind.WaitStart);
        source.Clr.WaitHandleWaitStop += stop => Emit(stop, MomentKind.WaitStop);
        source.Dynamic.AddCallbackForProviderEvent(LibraryWait.Provider, "WaitEnded", ended => Emit(ended, MomentKind.LibraryWait, payload: LibraryWait.Read(ended, TimeOf(ended))));
        source.Dynamic.AddCallbackForProviderEvent(LibraryWait.Provider, "WaitsDropped", waits => Emit(waits, MomentKind.LibraryDropped, waits.PayloadByName("count") as long? ?? 0));
        source.Dynamic.AddCallbackForProviderEvent(PoolReading.Provider, "EventCounters", counter =>
        {
            if ((pool = pool.With(counter)).IntervalMs > 0)
            {
                Emit(counter, MomentKind.Pool, payload: pool);
                pool = PoolReading.None;
            }
        });
    }

    private void SubscribeToTasks(EventPipeEventSource source) => source.Dynamic.AddCallbackForProviderEvent(TaskEvents.Provider, null, traced =>
    {
        if (TaskEvents.Read((int)traced.ID, PayloadOf(traced)) is var (kind, task, method))
        {
            Emit(traced, kind, task, method);
        }
    });

    private double TimeOf(TraceEvent traced) => Math.Max(0, traced.TimeStampRelativeMSec + _shift);

    private void Emit(TraceEvent traced, MomentKind kind, long id = 0, int other = 0, object? payload = null)
    {
        if (TimeOf(traced) is var time && time < _until)
        {
            bool hasStack = kind is MomentKind.RunningSample or MomentKind.ExternalSample or MomentKind.ContentionStart or MomentKind.WaitStart
                or MomentKind.MethodBegins or MomentKind.AwaitBegins or MomentKind.StepBegins;
            _emit(new(kind, time, traced.ThreadID, id, other, hasStack ? StackOf(traced, kind) : null, payload));
        }
    }

    private RawStack StackOf(TraceEvent traced, MomentKind kind)
    {
        ReadOnlySpan<ulong> addresses = EventStack.Of(traced);
        ulong hash = Hashes.Of(MemoryMarshal.AsBytes(addresses));
        if (!_stacks.TryGetValue((hash, kind), out RawStack? stack))
        {
            if (_stacks.Count == StacksKept)
            {
                _stacks.Clear();
            }

            _stacks[(hash, kind)] = stack = new(addresses.ToArray());
        }

        return stack;
    }
}
