namespace NormalizedSync.Tracing.Traces;

/// <summary>
/// Corrects the task events' totals by looks at the heap: each wait that a look finds stands for the time that is nearest to that look.
/// Where events were recorded throughout, only the waits that they do not know are counted. Where they were recorded in slices, both
/// estimate all the time. The looks are the more, and see long waits too, but miss very short ones.
/// </summary>
internal sealed class AwaitCensus(Ledger ledger, AwaitReader reader, AwaitTracker events, LibraryWaits library, double awaitsPart)
{
    private readonly Dictionary<(string Method, SiteTotals Site), SiteTotals> _estimates = [];
    private readonly Dictionary<(SiteTotals Site, double From), double?> _stalls = [];

    // By state machine: the waits in the last look, those of them that no event explains, and those that are taken to be from before the trace.
    private Dictionary<string, double>? _counts, _unexplained, _fromBefore;
    private Waiting[] _last = [];
    private double? _lastTime;
    private double _lookedAt, _countedTo;

    public int Looks { get; private set; }

    /// <summary>Whether there seem to be waits from before the trace, and too few looks to be sure.</summary>
    public bool IsInDoubt => Looks < HeapWatch.LooksToBeSure && _fromBefore?.Values.Any(count => count > 0) == true;

    public void Add(double time, HeapLook look)
    {
        if (time < 0 || time > ledger.Duration || (events.IsUnbroken && events.RecordsSince is null))
        {
            return;
        }

        Waiting[] waits = Read(look);
        Dictionary<string, double> all = waits.GroupBy(wait => wait.Method).ToDictionary(method => method.Key, method => method.Sum(wait => wait.Count));

        // A look that meets a collection misses waits. So one that has lost some, though their method has not run, does not count. The next one does.
        bool hasLostWaits = events.RecordsSince <= _lookedAt
            && _counts?.Any(method => all.GetValueOrDefault(method.Key) < method.Value && !events.HasResumed(method.Key, since: _lookedAt - HeapWatch.OftenMs)) == true;
        _counts = hasLostWaits ? null : all;
        if (hasLostWaits)
        {
            return;
        }

        (Looks, _lookedAt) = (Looks + 1, time);
        if (events.IsUnbroken)
        {
            ILookup<string, AsyncCall> known = events.MayBeWaiting.ToLookup(call => call.Method);
            Dictionary<string, double> unexplained = all.ToDictionary(method => method.Key, method => method.Value - known[method.Key].Count());

            // Their number can only fall, which also removes what a race has added. But it has not fallen where the method has never run.
            _fromBefore = unexplained.ToDictionary(
                method => method.Key, method => Math.Min(method.Value, (events.HasResumed(method.Key, since: -1) ? _fromBefore : _unexplained)?.GetValueOrDefault(method.Key) ?? double.MaxValue));
            _unexplained = unexplained;
            if (Looks < HeapWatch.LooksToBeSure)
            {
                return;
            }

            waits = [.. waits.Select(wait => wait with { Count = wait.Count * _fromBefore[wait.Method] / all[wait.Method] })];
        }

        CountUntil((_lastTime + time) / 2 ?? 0);
        (_last, _lastTime) = (Array.FindAll(waits, wait => wait.Count > 0), time);
        Array.ForEach(_last, wait => NoteLength(wait, time));

        library.NoteLook(time, [.. _last.Where(wait => wait.Stack.IsOurs).Select(wait => ledger.SiteOf(wait.Stack))]);
    }

    public void Finish()
    {
        CountUntil(ledger.Duration);
        foreach (((SiteTotals site, double from), double? to) in _stalls.Where(stall => stall.Value is not null))
        {
            site.Stretches.Add(Math.Max(0, from), to!.Value);
        }

        // A slice counts as one more look.
        double trust = events.IsUnbroken ? 1 : Math.Max(awaitsPart, (double)events.Slices / (events.Slices + Looks));
        ILookup<string, double> unseen = events.Estimated.Ranked.Where(entry => !_estimates.ContainsKey(entry.Key)).ToLookup(entry => entry.Key.Method, entry => entry.Ms);
        foreach (IGrouping<string, (string Method, SiteTotals Site)> method in _estimates.Keys.Where(key => _estimates[key].Time > 0).GroupBy(key => key.Method))
        {
            // The two may give one wait different callers, and so different sites. It must not count at both.
            double lack = method.Sum(key => Math.Max(0, _estimates[key].Time - events.Estimated[key]));
            foreach ((string Method, SiteTotals Site) key in method)
            {
                (double seen, double counted) = (_estimates[key].Time, events.Estimated[key]);

                // A wait that is known to be long is lacking for certain, and not by chance.
                double lacking = (seen - counted) * Math.Max(0, 1 - (unseen[key.Method].Sum() / lack)) * (events.IsUnbroken || key.Site.Stretches.Count > 0 ? 1 : 1 - awaitsPart);

                // Of short waits, the looks have up to half the say: the more, the fewer they have missed.
                double brief = events.Brief[key];
                double blended = Math.Max(seen + (trust * (counted - seen)), brief + ((seen - brief) * Math.Min(1, seen / brief) / 2));
                key.Site.Correct(seen > counted ? lacking : blended - counted, _estimates[key]);
            }
        }
    }

    private Waiting[] Read(HeapLook look)
    {
        (AsyncCall Call, AwaitChain Chain)[] calls = [.. look.Chains.Where(chain => chain.Count > 0).SelectMany(chain => reader.ReadChain(chain).Select(call => (call, chain)))];
        ILookup<string, (Blame Blame, int Count)> holders =
            (from each in calls
             let point = each.Call.At
             where point is { Empties: null }
             from loan in point.Holds
             select (loan.Key, Blame: point.BlameFor(loan), each.Chain.Count)).ToLookup(hold => hold.Key, hold => (hold.Blame, hold.Count));

        // Each connection that HttpClient is opening has a request that waits for it, which is input and output.
        double requests = calls.Where(each => each.Call.At?.Container == AwaitReader.HttpClient).Sum(each => (double)each.Chain.Count);
        double connecting = calls.Where(each => AwaitReader.OpensConnection(each.Call.At)).Sum(each => (double)each.Chain.Count);
        return
        [
            .. from each in calls
               where each.Call.Waits != WaitType.None
               let wait = each.Call.Describe()
               let count = each.Chain.Count * (wait.Stack.Container == AwaitReader.HttpClient ? Math.Max(0, 1 - (connecting / requests)) : 1)
               let key = wait.Stack.IsChannelFull && !holders.Contains(wait.Key!) ? Loan.AnyQueue : wait.Key
               where count > 0
               select new Waiting(each.Call.Method, wait.Stack, count, each.Chain, [.. holders[key ?? ""]]),
        ];
    }

    // A steady load that has just begun looks like a stall, until an event shows that its queue moves.
    private void NoteLength(Waiting wait, double time)
    {
        SiteTotals site = ledger.SiteOf(wait.Stack);
        if (wait.Chain.AgeMs > 0)
        {
            site.Stretches.Add(Math.Max(0, time - wait.Chain.AgeMs), time);
        }

        if (wait.Chain.StallMs > 0 && Math.Round(time - wait.Chain.StallMs) is var from)
        {
            _stalls[(site, from)] = events.HasResumed(wait.Method, since: from + HeapWatch.OftenMs) ? null : time;
        }
    }

    private void CountUntil(double time)
    {
        foreach (Waiting wait in _last)
        {
            SiteTotals totals = EstimateOf(wait);
            double ms = wait.Count * (time - _countedTo), holders = wait.Holders.Sum(holder => (double)holder.Count);
            totals.Add(ms, wait.Stack);
            Array.ForEach(wait.Holders, holder => totals.Holders.Add(holder.Blame, ms * holder.Count / holders));

            // This only draws it.
            ledger.AddWait(ledger.SiteOf(wait.Stack), wait.Stack, 0, _countedTo, time, scale: 0);
        }

        _countedTo = time;
    }

    private SiteTotals EstimateOf(Waiting wait) =>
        (wait.Method, ledger.SiteOf(wait.Stack)) is var key && _estimates.TryGetValue(key, out SiteTotals? known) ? known : _estimates[key] = new(wait.Stack);

    private sealed record Waiting(string Method, ThreadStack Stack, double Count, AwaitChain Chain, (Blame Blame, int Count)[] Holders);
}
