using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.EventPipe;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace NormalizedSync.Tracing.Traces;

/// <summary>The first pass over a part, for the names of its code, which come last, and for its times. Those are milliseconds of the part's own.</summary>
internal sealed class PartSurvey
{
    /// <summary>The first session to ask for task events waits about this long for the runtime to describe them.</summary>
    private const double SlowestStartMs = 50;

    private double? _first;

    public PartSurvey(Part part, CodeMap code, long ticksPerSecond, Action progress)
    {
        Part = part;
        IsDamaged = Read(part, source =>
        {
            code.ReadFrom(source);
            bool isInRundown = false;
            var rundown = new ClrRundownTraceEventParser(source);
            rundown.RuntimeStart += runtime => Runtime = runtime.VMMajorVersion;
            rundown.MethodDCStopComplete += _ => HasRundown = true;
            new SampleProfilerTraceEventParser(source).ThreadSample += _ => HasSamples = true;
            source.AllEvents += any =>
            {
                if (_first is null)
                {
                    (_first, Pid, Started) = (any.TimeStampRelativeMSec, any.ProcessID, source.SessionStartTime);
#pragma warning disable CS0618 // It is the only time that sessions share to better than a millisecond.
                    Origin = ticksPerSecond <= 0 ? 0 : (any.TimeStampQPC * 1000.0 / ticksPerSecond) - any.TimeStampRelativeMSec;
#pragma warning restore CS0618
                }

                // The runtime marks a session's end with an event. The rundown begins up to 100 ms later, and open waits must not last until then.
                isInRundown |= any.ProviderGuid == ClrRundownTraceEventParser.ProviderGuid;
                To = isInRundown ? To : Math.Max(To, any.TimeStampRelativeMSec);
                Lost = source.EventsLost;
                progress();
            };
        }) is not null;
    }

    public Part Part { get; }

    /// <summary>Whether it begins as a trace does.</summary>
    public bool IsTrace => _first is not null;

    public bool IsDamaged { get; }

    public bool HasRundown { get; private set; }

    public bool HasSamples { get; private set; }

    /// <summary>Its time 0, on the clock that all parts share.</summary>
    public double Origin { get; private set; }

    public DateTime Started { get; private set; }

    public double From => Math.Min(_first ?? 0, SlowestStartMs);

    public double To { get; private set; }

    public int Pid { get; private set; }

    public int Lost { get; private set; }

    public int? Runtime { get; private set; }

    /// <summary>Returns what stopped the reading before the end. The parser has no one exception for a damaged file.</summary>
    public static Exception? Read(Part part, Action<EventPipeEventSource> subscribe)
    {
        try
        {
            using Stream events = part.Open();

            // Not disposed: only its finalizer frees its native table of events, and Dispose suppresses that.
            var source = new EventPipeEventSource(events);
            subscribe(source);
            _ = source.Process();
            return null;
        }
        catch (Exception failure) when (failure is not OperationCanceledException)
        {
            return failure;
        }
    }
}
