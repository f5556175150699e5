namespace NormalizedSync.Tracing.Traces;

/// <summary>The latest holds of each thing that tasks may wait for. A task is on no thread, so its wait is set against these when it ends.</summary>
internal sealed class HoldLog
{
    /// <summary>Of the holds that have ended. A longer wait is taken to have gone as its end did.</summary>
    private const int Kept = 64;

    private readonly Dictionary<string, Log> _logs = [];

    public bool Knows(string key) => _logs.ContainsKey(key);

    public IEnumerable<Blame> Now(string key) => _logs.GetValueOrDefault(key)?.Entries.Where(entry => entry.IsOpen).Select(entry => entry.Blame) ?? [];

    public Entry Begin(string key, Blame blame, double from)
    {
        Log log = _logs.GetValueOrDefault(key) ?? (_logs[key] = new());
        if (log.Entries.Count >= log.TrimAt)
        {
            log.KnownFrom = log.Entries.Select(entry => entry.To).Where(double.IsFinite).OrderDescending().Skip(Kept).DefaultIfEmpty(log.KnownFrom).First();
            _ = log.Entries.RemoveAll(entry => entry.To <= log.KnownFrom);
            log.TrimAt = (2 * log.Entries.Count) + Kept;
        }

        log.Entries.Add(new(blame, from));
        return log.Entries[^1];
    }

    /// <summary>By all holders together.</summary>
    public double TimeHeld(string key, double from, double to) => _logs.GetValueOrDefault(key) is { } log && Math.Max(from, log.KnownFrom) is var start && start < to
        ? log.Entries.Sum(entry => entry.Overlap(start, to)) * (to - from) / (to - start)
        : 0;

    /// <summary>Holders that overlap share the time.</summary>
    public void Blame(SiteTotals site, string key, double from, double to, double scale)
    {
        if (_logs.GetValueOrDefault(key) is not { } log || Math.Max(from, log.KnownFrom) is var start && start >= to)
        {
            return;
        }

        double each = (to - from) * scale / Math.Max(to - start, log.Entries.Sum(entry => entry.Overlap(start, to)));
        foreach (Entry entry in log.Entries.Where(entry => entry.Overlap(start, to) > 0))
        {
            site.Holders.Add(entry.Blame, entry.Overlap(start, to) * each);
        }
    }

    internal sealed class Entry(Blame blame, double from)
    {
        public Blame Blame => blame;

        public double To { get; set; } = double.PositiveInfinity;

        public bool IsOpen => double.IsInfinity(To);

        public double Overlap(double start, double end) => Math.Max(0, Math.Min(To, end) - Math.Max(from, start));
    }

    private sealed class Log
    {
        public List<Entry> Entries { get; } = [];

        public double KnownFrom { get; set; }

        public int TrimAt { get; set; } = 2 * Kept;
    }
}
