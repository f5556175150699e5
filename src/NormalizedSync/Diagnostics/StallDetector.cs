using System.Runtime.CompilerServices;
using NormalizedSync.Platform;

namespace NormalizedSync.Diagnostics;

/// <summary>Decides which findings are news. Only its watch's thread uses it.</summary>
/// <remarks>
/// A stall covers every lock along its chain, and lasts while each scan finds a wait above the threshold on one of them. It is
/// reported again only when its cause gets worse or its chain longer.
/// </remarks>
internal sealed class StallDetector(long threshold)
{
    private readonly long _interval = Math.Min(threshold / Limits.ScansPerThreshold, Limits.LongestScanInterval);

    // Of the last scan only. They are keyed by hash code, so as to keep no primitive alive.
    private Dictionary<StallKey, Stall> _stalls = [];
    private long _lastScan;
    private long _rest;

    /// <summary>How long to sleep before the next scan.</summary>
    public long TakeRest()
    {
        long rest = Math.Max(_rest, Limits.ShortestScanInterval);
        _rest = _interval;
        return rest;
    }

    // Not inlined, so that the primitives are out of reach again while the callback runs.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public List<ContentionReport> Scan()
    {
        long now = Clock.Now;
        List<WaitGraph.Finding> findings = WaitGraph.Read().FindAll(IsNotIdle);
        foreach (WaitGraph.Finding early in findings.Where(finding => now - finding.Since < threshold))
        {
            // Scanning just as a wait passes the threshold also catches a stall that is only a little longer.
            _rest = Math.Min(_rest, threshold - Math.Max(0, now - early.Since));
        }

        findings.Sort(MostTellingFirst);
        var news = new List<ContentionReport>();
        var stalls = new Dictionary<StallKey, Stall>();
        foreach (WaitGraph.Finding finding in findings.Where(finding => now - finding.Since >= threshold))
        {
            ContentionReport report = finding.Report;
            StallKey[] keys = Array.ConvertAll(finding.Path, KeyOf);

            // If every waiter came after the last scan, a slow callback has hidden the end of the old stall. A convoy has no such end.
            bool continues = finding.Since <= _lastScan || report.Cause == ContentionCause.Convoy;
            Stall[] known = [.. keys.Select(key => Find(stalls, key) ?? (continues ? Find(_stalls, key) : null)).OfType<Stall>()];
            var stall = new Stall(report.Cause, Depth(report));
            if (known.Length == 0 || stall.Exceeds(known.Aggregate(Stall.Worst)))
            {
                // The report tells the whole chain, also the links that have yet to pass the threshold.
                stall = stall with { Depth = finding.Path.Length - 1 };
                news.Add(report);
            }

            stall = known.Aggregate(stall, Stall.Worst);
            Array.ForEach(keys, key => stalls[key] = stall);
        }

        _stalls = stalls;
        _lastScan = now;
        return news;
    }

    private static Stall? Find(Dictionary<StallKey, Stall> stalls, StallKey key) => stalls.TryGetValue(key, out Stall? stall) ? stall : null;

    /// <summary>The longest chain says the most, but a deadlock is best told from a lock inside its cycle.</summary>
    private static int MostTellingFirst(WaitGraph.Finding a, WaitGraph.Finding b) =>
        a.Report.Cause != b.Report.Cause ? b.Report.Cause - a.Report.Cause
        : a.Path.Length != b.Path.Length ? (a.Path.Length - b.Path.Length) * (a.Report.Cause == ContentionCause.Deadlock ? 1 : -1)
        : a.Since.CompareTo(b.Since);

    private static bool IsNotIdle(WaitGraph.Finding finding) => finding.Report.Kind != WaitKind.Pulse;

    private static StallKey KeyOf(WaitGraph.LineKey line) => new(line.GetHashCode(), line.Subject);

    /// <summary>The owners that are stalled on a lock themselves. One that waits briefly for a nested lock is no news.</summary>
    private int Depth(ContentionReport report) =>
        report.Chain.TakeWhile(owner => owner.Awaited?.IsOwnable == true && Nanoseconds.From(owner.WaitTime) >= threshold).Count();

    private readonly record struct StallKey(int Identity, WaitSubject Subject);

    private sealed record Stall(ContentionCause Cause, int Depth)
    {
        public static Stall Worst(Stall a, Stall b) => new(a.Cause > b.Cause ? a.Cause : b.Cause, Math.Max(a.Depth, b.Depth));

        /// <summary>Once a stall is known never to end, those who pile up behind it add nothing.</summary>
        public bool Exceeds(Stall known) => Cause > known.Cause || (Depth > known.Depth && known.Cause < ContentionCause.OwnerEnded);
    }
}
