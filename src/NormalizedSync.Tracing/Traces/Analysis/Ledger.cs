namespace NormalizedSync.Tracing.Traces;

/// <summary>The totals of each call site, and when each thread waited there. Its size depends on the program, not on the trace's length.</summary>
internal sealed class Ledger(double duration)
{
    /// <summary>About two pixels each on a page.</summary>
    public const int Slices = 480;

    /// <summary>8 MB of timelines.</summary>
    private const int MostLanes = 2_000;

    private readonly Dictionary<(WaitType, CodeLocation?, string, CodeLocation?, string?), SiteTotals> _sites = [];
    private readonly Dictionary<(SiteTotals Site, int Thread), Lane> _lanes = [];

    public double Duration => duration;

    public IReadOnlyCollection<SiteTotals> Sites => _sites.Values;

    /// <param name="stack">A stack that waits.</param>
    /// <param name="subject">Tells waits apart that have no call site.</param>
    public SiteTotals SiteOf(ThreadStack stack, string? subject = null)
    {
        (WaitType, CodeLocation?, string, CodeLocation?, string?) key = (stack.Type, stack.Site, stack.Call, stack.Inside, subject ?? stack.Field);
        return _sites.TryGetValue(key, out SiteTotals? site) ? site : _sites[key] = new(stack);
    }

    /// <summary>Thread 0 stands for all tasks. The scale is the <see cref="Slice"/>'s.</summary>
    public void AddWait(SiteTotals site, ThreadStack stack, int thread, double from, double to, double scale = 1)
    {
        site.Add((to - from) * scale, stack, thread);
        Paint(LaneOf(site, thread)?.Waiting, from, to);
    }

    public void AddHolding(SiteTotals site, int thread, double from, double to) => Paint(LaneOf(site, thread)?.Holding, from, to);

    /// <summary>One lane for each thread that waited at these sites, or held them up.</summary>
    public IEnumerable<Lane> Lanes(SiteTotals[] sites) => _lanes.Where(lane => sites.Contains(lane.Key.Site)).GroupBy(lane => lane.Key.Thread, lane => lane.Value).Select(lanes =>
        new Lane(lanes.Key, Merge(i => lanes.Sum(lane => lane.Waiting[i])), Merge(i => lanes.Max(lane => lane.Holding[i]))));

    private static float[] Merge(Func<int, float> slice) => [.. Enumerable.Range(0, Slices).Select(i => Math.Min(1, slice(i)))];

    private Lane? LaneOf(SiteTotals site, int thread) =>
        _lanes.TryGetValue((site, thread), out Lane? lane) || (site.First is { Type: WaitType.Idle, IsOnPool: false }) || _lanes.Count >= MostLanes
            ? lane
            : _lanes[(site, thread)] = new(thread, new float[Slices], new float[Slices]);

    private void Paint(float[]? slices, double from, double to)
    {
        (from, to) = (from * Slices / duration, to * Slices / duration);
        for (int i = (int)Math.Clamp(from, 0, Slices); slices is not null && i >= 0 && i < Math.Min(to, Slices); i++)
        {
            slices[i] += (float)(Math.Min(to, i + 1) - Math.Max(from, i));
        }
    }
}
