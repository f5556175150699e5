using System.Globalization;
using System.Runtime.CompilerServices;

namespace NormalizedSync.Tracing.Traces;

/// <summary>Streams a capture twice: for the names of its code, and then for its waits. It remembers the names for the next capture of that process.</summary>
/// <param name="livePid">The target, if it is on this machine.</param>
/// <param name="progress">Gets the part that has been read. It may cancel by throwing.</param>
internal sealed class TraceReader(int? livePid, Action<double> progress) : IDisposable
{
    private const int EventsPerProgress = 1 << 14;

    private readonly CodeMap _code = new(path => livePid is { } pid ? ProcessFacts.PathOf(pid, path) : path);
    private readonly ConditionalWeakTable<Part, PartSurvey> _surveys = [];
    private long _events;

    /// <summary>Whether a rundown has named the code. Without that there is nothing to report.</summary>
    public bool HasNames { get; private set; }

    /// <summary>Whether the last capture that was surveyed ends before its sessions did.</summary>
    public bool IsCutOff { get; private set; }

    /// <summary>The parts that begin as a trace does.</summary>
    public PartSurvey[] Survey(Capture capture)
    {
        List<PartSurvey> surveys = [];
        double done = 0, all = capture.Parts.Sum(part => part.Length);
        foreach (Part part in capture.Parts.OrderBy(part => part.Role).TakeWhile(part => part.Role < Role.Names || (part.Role == Role.Names && !HasNames)))
        {
            surveys.Add(_surveys.GetValue(part, _ => new(part, _code, capture.Facts.TicksPerSecond, () => Advance(done / all / 2))));
            HasNames |= surveys[^1].HasRundown;
            done += part.Length;
        }

        IsCutOff = surveys.Exists(survey => survey is { IsDamaged: true, Part.Role: Role.Events });
        return [.. surveys.Where(survey => survey.IsTrace)];
    }

    public TraceReport Analyze(Capture capture)
    {
        PartSurvey[] surveys = Survey(capture);
        ILookup<Role, PartSurvey> parts = surveys.Where(part => part.Part.Role != Role.Names).ToLookup(part => part.Part.Role);
        if (parts.Count == 0 || _code.IsEmpty)
        {
            throw new TracingException($"{capture.Facts.Process} names none of its code, so its waits cannot be seen. A NativeAOT program never does: trace an ordinary build of it.");
        }

        // The events begin before the first rundown, and the trace after it.
        PartSurvey first = surveys.Where(part => part.Part.Role != Role.Names).MinBy(part => part.Origin)!;
        double origin = surveys.Where(part => part.Part.Role is Role.Samples or Role.Awaits).Select(part => part.Origin + part.From).DefaultIfEmpty(first.Origin).Min();
        double duration = Math.Max(1, parts.SelectMany(role => role).Max(part => part.Origin + part.To) - origin);
        bool hasOwnSamples = parts[Role.Events].Any(part => part.HasSamples);
        List<Slice> samples = Slices(Role.Samples, hasOwnSamples ? Role.Events : Role.Samples), awaits = Slices(Role.Awaits, Role.Awaits);

        string runtime = capture.Facts.Runtime ?? $"{surveys.Max(part => part.Runtime)}";
        int major = int.TryParse(runtime.Split('.')[0], CultureInfo.InvariantCulture, out int version) ? version : 0;
        double awaitsPart = awaits.Sum(slice => slice.To - slice.From) / duration;
        var analysis = new Analysis(_code, duration, isSampled: samples.Count > 0, awaitsPart, major);
        IEnumerable<Moment> looks = capture.Parts.Where(part => part.Role == Role.Looks).SelectMany(HeapLook.ReadAll).Select(look => new Moment(MomentKind.Look, look.Time - origin, 0, Payload: look));
        foreach (Moment moment in Feed.Merge([Edges(samples), Edges(awaits), looks, .. parts.Select(role => Feed.Of([.. role], origin))]))
        {
            analysis.Add(moment);
            Advance(0.5 + (moment.Time / duration / 2));
        }

        analysis.Finish();
        var coverage = new Coverage(
            Samples: samples.Sum(slice => slice.To - slice.From) / duration,
            Awaits: awaitsPart,
            major,
            Dropped: analysis.Dropped + parts.SelectMany(role => role).Sum(part => (long)part.Lost),
            UnreadModules: [.. _code.UnreadModules.Order()],
            IsRuntimeAsync: major >= Coverage.FirstRuntimeAsync && _code.HasRuntimeAsync);
        return Reports.Of(analysis, coverage, capture.Facts with { Runtime = runtime }, first.Pid, first.Started.AddMilliseconds(origin - first.Origin).ToUniversalTime());

        // A part that was cut off has lost its last events, and not its last time.
        List<Slice> Slices(Role role, Role source) =>
            Slice.Of(role, parts[source].Select(part => (part.Origin + part.From - origin, part.IsDamaged ? duration : part.Origin + part.To - origin)), duration);
    }

    public void Dispose() => _code.Dispose();

    private static IEnumerable<Moment> Edges(List<Slice> slices) =>
        slices.SelectMany(slice => new Moment[] { new(MomentKind.SliceBegins, slice.From, 0, Payload: slice), new(MomentKind.SliceEnds, slice.To, 0, Payload: slice) });

    private void Advance(double done)
    {
        if (_events++ % EventsPerProgress == 0)
        {
            progress(done);
        }
    }
}
