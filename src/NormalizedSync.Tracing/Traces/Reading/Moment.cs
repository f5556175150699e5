namespace NormalizedSync.Tracing.Traces;

internal enum MomentKind
{
    RunningSample,
    ExternalSample,

    /// <summary><see cref="Moment.Id"/> is the lock, and <see cref="Moment.Other"/> its owner.</summary>
    ContentionStart,
    ContentionStop,
    WaitStart,
    WaitStop,

    /// <summary>The payload is a <see cref="LibraryWait"/>.</summary>
    LibraryWait,
    LibraryDropped,

    /// <summary>The payload is a <see cref="PoolReading"/>.</summary>
    Pool,

    /// <summary>An async method's first suspension gives it a task, whose id is <see cref="Moment.Id"/> in all that follow.</summary>
    MethodBegins,

    /// <summary>A task that ends by itself, as a delay does, or that runs a delegate.</summary>
    WorkBegins,
    TaskEnds,

    /// <summary>The method <see cref="Moment.Other"/> awaits the task. It is 0 if the method has no task of its own.</summary>
    AwaitBegins,
    AwaitEnds,

    /// <summary>A thread blocks on a task.</summary>
    BlockBegins,
    StepBegins,
    StepEnds,

    /// <summary>The payload is a <see cref="Slice"/>.</summary>
    SliceBegins,
    SliceEnds,

    /// <summary>The payload is a <see cref="HeapLook"/>.</summary>
    Look,
}

/// <summary>An event, as far as the analysis needs it. The time is in milliseconds from the start of the trace.</summary>
internal readonly record struct Moment(MomentKind Kind, double Time, int Thread, long Id = 0, int Other = 0, RawStack? Stack = null, object? Payload = null);

/// <summary>Return addresses, the innermost first. Equal stacks of one kind of moment share one, and so are interpreted once.</summary>
internal sealed class RawStack(ulong[] addresses)
{
    private object? _meaning;

    public T Meaning<T>(Func<ulong[], T> read)
        where T : class => (T)(_meaning ??= read(addresses));
}

/// <summary>A time in which samples or awaits were recorded. It stands for <paramref name="Scale"/> times as much of the trace's.</summary>
internal sealed record Slice(Role Role, double From, double To, double Scale)
{
    /// <summary>A long slice ends because the load has risen, so only this much of its end is like the time that follows.</summary>
    private const double TailMs = 100;

    /// <summary>Joins the sessions that overlap. Each slice stands for the time until the next, and the first also for the time before it.</summary>
    public static List<Slice> Of(Role role, IEnumerable<(double From, double To)> sessions, double duration)
    {
        List<(double From, double To)> spans = [];
        foreach ((double from, double to) in sessions.Select(span => (Math.Max(span.From, 0), Math.Min(span.To, duration))).Where(span => span.Item2 > span.Item1).Order())
        {
            if (spans is [.., var last] && from <= last.To)
            {
                spans[^1] = (last.From, Math.Max(last.To, to));
            }
            else
            {
                spans.Add((from, to));
            }
        }

        return [.. spans.Select((span, i) => new Slice(role, span.From, span.To, ((i + 1 < spans.Count ? spans[i + 1].From : duration) - (i == 0 ? 0 : span.From)) / (span.To - span.From)))];
    }

    /// <summary>How many of the trace's milliseconds each one between these times stands for.</summary>
    public double ScaleOf(double from, double to)
    {
        double tail = Math.Min(TailMs, To - From), inTail = to > from ? Math.Clamp((to - To + tail) / (to - from), 0, 1) : 0;
        return 1 + (inTail * (Scale - 1) * (To - From) / tail);
    }
}
