namespace NormalizedSync.Diagnostics;

/// <summary>Decides what is news. Only its watch's thread uses it.</summary>
/// <remarks>
/// A stall covers every lock along its chains, and lasts while each scan finds a wait above the threshold on one of them. It is
/// reported again only when its cause gets worse or its chain longer.
/// </remarks>
internal sealed class StallDetector(ContentionWatchOptions options, bool isDetailed)
{
    private readonly long _threshold = Nanoseconds.From(options.Threshold);
    private readonly bool _capturesStacks = options.CaptureStacks;
    private readonly bool _reportsSignals = options.ReportSignals;
    private readonly FlaggedHolders _flagged = new();

    // Of the last scan only. They are keyed by hash code, so as to keep no primitive alive.
    private Dictionary<StallKey, Stall> _stalls = [];
    private long _lastScan;
    private long _rest;
    private long _leastRest;

    /// <summary>How long to sleep before the next scan.</summary>
    public long TakeRest()
    {
        long rest = Math.Max(_rest, Math.Max(_leastRest, Limits.ShortestScanInterval));
        _rest = Math.Min(_threshold / Limits.ScansPerThreshold, Limits.LongestScanInterval);
        return rest;
    }

    // Not inlined, so that the primitives are out of reach again while the callback runs.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public List<ContentionReport> Scan()
    {
        var graph = new WaitGraph();
        if (StackRequests.AskForHolders(graph, graph.Lines.Where(line => IsStalled(line, graph.Now))))
        {
            graph = new WaitGraph();
        }

        long now = graph.Now;
        _leastRest = (graph.Lines.Count + graph.Waits.Count) * Limits.RestPerWait;
        foreach (WaitLine early in graph.Lines.Where(line => IsOfInterest(line) && now - line.Since < _threshold))
        {
            // Scanning just as a wait passes the threshold also catches a stall that is only a little longer.
            _rest = Math.Min(_rest, _threshold - Math.Max(0, now - early.Since));
        }

        var news = new List<WaitLine>();
        var notes = new Dictionary<WaitLine, ReleaseNote>();
        var stalls = new Dictionary<StallKey, Stall>(_stalls.Count);
        foreach (IGrouping<WaitLine, WaitLine> lines in graph.Lines.Where(line => IsStalled(line, now)).GroupBy(RootOf))
        {
            WaitLine telling = lines.Aggregate(MoreTelling);
            Stall? known = Continue(lines, stalls, out Stall stall);
            stall.Cause = telling.Cause;
            stall.Depth = StalledOwners(telling, now);
            if (known is null || stall.Exceeds(known))
            {
                // The report tells the whole chain, also the links that have yet to pass the threshold.
                stall.Depth = telling.ChainLength - (lines.Key.Owner == 0 ? 0 : 1);
                news.Add(telling);
                known?.IsFlagged = false;
            }

            stall.Absorb(known);
            if (_capturesStacks && !stall.IsFlagged && IsHeldLong(lines.Key, telling, now) && lines.Key.FlagHolder() is { } note)
            {
                stall.IsFlagged = true;
                notes.Add(lines.Key, note);
            }
        }

        _stalls = stalls;
        _lastScan = now;
        if (_capturesStacks)
        {
            StackRequests.AskForStacks(news);
        }

        news.Sort(WorstFirst);
        List<ContentionReport> reports = news.ConvertAll(line => new ContentionReport(line, now, isDetailed));
        foreach (KeyValuePair<WaitLine, ReleaseNote> flag in notes)
        {
            _flagged.Add(flag.Key, flag.Value, now);
        }

        reports.AddRange(_flagged.TakeReleases());
        return reports;
    }

    private static WaitLine RootOf(WaitLine line) => line.Root!;

    private static int WorstFirst(WaitLine a, WaitLine b) => a.Cause != b.Cause ? b.Cause - a.Cause : a.Since.CompareTo(b.Since);

    /// <summary>The longest chain says the most, but a deadlock is best told from a lock inside its cycle.</summary>
    private static WaitLine MoreTelling(WaitLine a, WaitLine b) =>
        a.Cause == b.Cause && a.ChainLength != b.ChainLength
            ? (a.ChainLength < b.ChainLength) == (a.Cause == ContentionCause.Deadlock) ? a : b
            : WorstFirst(a, b) <= 0 ? a : b;

    private bool IsOfInterest(WaitLine line) => line.Subject.Kind != WaitKind.Pulse && (_reportsSignals || !line.IsSignal);

    private bool IsStalled(WaitLine line, long now) => now - line.Since >= _threshold && IsOfInterest(line);

    /// <summary>Enters every lock of one stall in the new table, and returns what the last scan knew of any of them.</summary>
    private Stall? Continue(IEnumerable<WaitLine> lines, Dictionary<StallKey, Stall> stalls, out Stall stall)
    {
        stall = new Stall();
        Stall? known = null;
        bool continues = false;
        foreach (WaitLine first in lines)
        {
            // If every waiter came after the last scan, a slow callback has hidden the end of the old stall. A convoy has no such end.
            continues |= first.Since <= _lastScan || first.Cause == ContentionCause.Convoy;
            for (WaitLine? line = first; line is not null && new StallKey(line.InstanceId, line.Subject) is var key; line = line.Next)
            {
                if (stalls.TryGetValue(key, out Stall? entered) && entered == stall)
                {
                    break;
                }

                stalls[key] = stall;
                if (_stalls.TryGetValue(key, out Stall? earlier))
                {
                    (known ??= new Stall()).Absorb(earlier);
                }
            }
        }

        return continues ? known : null;
    }

    /// <summary>The owners that are stalled on a lock themselves. One that waits briefly for a nested lock is no news.</summary>
    private int StalledOwners(WaitLine line, long now) =>
        line.OwnerWaits().TakeWhile(wait => wait.Subject.IsOwnable && now - wait.Since >= _threshold).Count();

    /// <summary>Whether a holder at the end of the chain is slow. In a convoy of short holds, the waiters' own stacks show the code.</summary>
    private bool IsHeldLong(WaitLine root, WaitLine telling, long now) =>
        root is { Subject.IsOwnable: true, Next: null, Cause: < ContentionCause.OwnerEnded }
        && now - Math.Max(root.Since, root.LastRelease) >= Math.Min(_threshold, (now - telling.Since) / 2);

    private readonly record struct StallKey(int InstanceId, WaitSubject Subject);

    private sealed class Stall
    {
        public ContentionCause Cause { get; set; }

        public int Depth { get; set; }

        /// <summary>Whether a holder has been asked for its stack since the stall was last reported.</summary>
        public bool IsFlagged { get; set; }

        public void Absorb(Stall? other)
        {
            Cause = other?.Cause > Cause ? other.Cause : Cause;
            Depth = Math.Max(Depth, other?.Depth ?? 0);
            IsFlagged |= other?.IsFlagged == true;
        }

        /// <summary>Once a stall is known never to end, those who pile up behind it add nothing.</summary>
        public bool Exceeds(Stall known) => Cause > known.Cause || (Depth > known.Depth && known.Cause < ContentionCause.OwnerEnded);
    }
}
