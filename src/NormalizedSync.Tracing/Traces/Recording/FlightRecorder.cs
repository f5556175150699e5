namespace NormalizedSync.Tracing.Traces;

/// <summary>
/// Records in windows that overlap a little, and keeps the last two. A window lasts at least as long as a stall,
/// so the two hold every stall from its start until it counts as one.
/// </summary>
internal sealed class FlightRecorder : IDisposable
{
    /// <summary>Long enough for two readings of the pool's counters. The report comes up to this long after a short stall.</summary>
    private const double ShortestWindowMs = 3_000;

    private readonly TargetProcess _target;
    private readonly Pacer _pacer;
    private readonly bool _sample;
    private readonly List<Recording> _kept = [];
    private Recording? _current;

    public FlightRecorder(TargetProcess target, Pacer pacer, bool sample) =>
        (_target, _pacer, _sample, _current) = (target, pacer, sample, Recording.Start(target, pacer, sample, namesFirst: true, namesLast: false));

    /// <summary>Null once the last window is closed.</summary>
    public Recording? Current => _current;

    public Capture Capture => Recording.Join(_kept);

    public static TimeSpan Window(double stallMs) => TimeSpan.FromMilliseconds(Math.Max(stallMs, ShortestWindowMs));

    /// <summary>Closes the window, and opens the next unless this is the last or the target has ended.</summary>
    public void Turn(bool isLast)
    {
        Recording closing = _current!;
        _kept.Add(closing);
        _current = null;
        try
        {
            _current = isLast || closing.HasEnded ? null : Recording.Start(_target, _pacer, _sample, namesFirst: false, namesLast: false);
        }
        catch (TracingException) when (_pacer.CpuTime is null || closing.HasEnded)
        {
            // It has ended just now.
        }

        closing.Stop();
        if (_kept.Count > 2)
        {
            _kept[0].Dispose();
            _kept.RemoveAt(0);
        }
    }

    /// <summary>Drops the open window. The first rundown may be gone by now, so a recording that is to be kept needs another.</summary>
    public void End(bool takeNames)
    {
        _current?.Stop();
        _current?.Dispose();
        _current = null;
        if (takeNames)
        {
            _kept[^1].TakeNames();
        }
    }

    public void Dispose()
    {
        _current?.Dispose();
        _kept.ForEach(recording => recording.Dispose());
    }
}
