namespace NormalizedSync.Tracing.Traces;

/// <summary>
/// The time between two slices of samples, for which the first one stands. Events go on timing waits meanwhile,
/// so a thread's other samples are scaled up to no more than the time that those waits leave.
/// </summary>
internal sealed class SampleGap
{
    private readonly Dictionary<TracedThread, Claim> _claims = [];
    private double _from;

    /// <summary>A sample outside any timed wait stands for <paramref name="time"/> of the gap, at the site if it shows one.</summary>
    public void Add(TracedThread thread, ThreadStack stack, SiteTotals? site, double time)
    {
        if (time > 0)
        {
            Claim claim = _claims.GetValueOrDefault(thread) ?? (_claims[thread] = new());
            claim.Samples.Add((stack, site, time));
        }
    }

    public void Begin(double time)
    {
        _from = time;
        foreach ((TracedThread thread, Claim claim) in _claims)
        {
            claim.TimedBefore = thread.TimedUntil(time);
        }
    }

    public void End(double time)
    {
        foreach ((TracedThread thread, Claim claim) in _claims)
        {
            double timed = thread.TimedUntil(time) - claim.TimedBefore;
            double part = timed > 0 ? Math.Clamp((time - _from - timed) / claim.Samples.Sum(sample => sample.Time), 0, 1) : 1;
            foreach ((ThreadStack stack, SiteTotals? site, double claimed) in claim.Samples)
            {
                site?.Add(claimed * part, stack, thread.Id);
            }
        }

        _claims.Clear();
    }

    private sealed class Claim
    {
        public List<(ThreadStack Stack, SiteTotals? Site, double Time)> Samples { get; } = [];

        public double TimedBefore { get; set; }
    }
}
