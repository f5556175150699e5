namespace NormalizedSync.Tracing.Traces;

/// <summary>
/// Adds what only the library knows: its primitives' names and owners, how long each wait was, and the waits that nothing else has seen.
/// Its events have no stack, and samples place one wait only roughly, so a primitive's line is decided at the end by all of its waits.
/// </summary>
internal sealed class LibraryWaits(Ledger ledger, WaitTracker threads, bool isSampled)
{
    /// <summary>A program may make a primitive, with a name of its own, for each request.</summary>
    private const int MostRemembered = 1_024;

    /// <summary>How far the two ends of a wait may differ between the library's event and the task's.</summary>
    private const double SameWaitMs = 2;

    /// <summary>Finding a wait among the awaits is a search, and a few of them tell as much as all.</summary>
    private const int AwaitsPerVote = 8;

    // By the site that has no line, and gathers what the library says of one primitive: the lines at which its waits were seen.
    private readonly Dictionary<SiteTotals, Tally<SiteTotals>> _lines = [];
    private readonly Queue<(SiteTotals Site, double From, double To)> _awaits = [];
    private (double Time, SiteTotals[] Sites) _look = (0, []);

    /// <summary>The task events have the line of an await, and the library's event, which comes later, has the name.</summary>
    public void NoteAwait(SiteTotals site, double from, double to)
    {
        _ = _awaits.Count == MostRemembered && _awaits.TryDequeue(out _);
        _awaits.Enqueue((site, from, to));
    }

    /// <summary>These are the lines at which a look at the heap has found tasks waiting for our primitives.</summary>
    public void NoteLook(double time, SiteTotals[] sites) => _look = (time, sites);

    public void Add(LibraryWait wait)
    {
        if (wait.Type == WaitType.Idle)
        {
            return;
        }

        threads.EndStretch(wait.Thread);
        (ThreadStack Stack, double From, double To)[] during = [.. During(wait.Thread, wait).Where(run => run.Stack.Type == wait.Type)];
        string? subject = _lines.Count < MostRemembered ? wait.Name ?? Invariant($"#{wait.Instance}") : null;
        SiteTotals primitive = ledger.SiteOf(new() { Type = wait.Type, Call = wait.IsTask ? "await" : "a blocking call", IsOurs = true, IsAwait = wait.IsTask }, subject);
        Tally<SiteTotals> lines = _lines.GetValueOrDefault(primitive) ?? (_lines[primitive] = new());
        ThreadStack? stack = null;
        foreach ((ThreadStack seen, double from, double to) in during.Where(run => run.Stack.IsOurs))
        {
            lines.Add(ledger.SiteOf(stack = seen), Math.Min(to, wait.To) - Math.Max(from, wait.From));
        }

        if (wait.IsTask && (lines.Count == 0 || primitive.Timed.Count % AwaitsPerVote == 0))
        {
            VoteByAwait(wait, lines);
        }

        // Samples have counted a thread's wait already, and so have the runtime's events if the lock was its own.
        if (wait.IsTask || !(isSampled || (stack is null && during.Length > 0)))
        {
            ledger.AddWait(stack is null ? primitive : ledger.SiteOf(stack), stack ?? primitive.First, wait.Thread, wait.From, wait.To);
        }

        primitive.CountWait(wait.From, wait.To);
        if (wait.Name is not null)
        {
            primitive.Names.Add(wait.Name, wait.To - wait.From);
        }

        if (primitive.First.CanHaveHolder)
        {
            AddOwner(wait, stack ?? primitive.First, primitive);
        }
    }

    public void Finish()
    {
        foreach ((SiteTotals primitive, Tally<SiteTotals> lines) in _lines.Where(entry => entry.Value.Count > 0))
        {
            SiteTotals main = lines.Ranked.First().Key;
            main.Absorb(primitive);

            // The task events have counted these waits too, and by line.
            primitive.Time = primitive.First.IsAwait ? 0 : primitive.Time;
            main.Join(primitive);
            foreach ((SiteTotals site, double time) in lines.Ranked.Where(line => main.First.Field is null || line.Key.First.Field is null))
            {
                if (site.First.CanHaveHolder && time * 2 > _lines.Values.Sum(others => others[site]))
                {
                    main.Join(site);
                }
            }
        }
    }

    private void VoteByAwait(LibraryWait wait, Tally<SiteTotals> lines)
    {
        if (_awaits.Where(each => each.Site.First.Type == wait.Type && Math.Abs(each.From - wait.From) < SameWaitMs && each.To > wait.To - SameWaitMs)
            .OrderBy(each => Math.Abs(each.From - wait.From) + Math.Abs(each.To - wait.To)).FirstOrDefault().Site is { } site)
        {
            lines.Add(site, wait.To - wait.From);
        }
        else if (lines.Count == 0 && wait.From < _look.Time && _look.Time < wait.To
            && _look.Sites.Where(each => each.First.Type == wait.Type).DistinctBy(each => each.First.Field).ToArray() is [var only])
        {
            lines.Add(only, wait.To - wait.From);
        }
    }

    // The library names the owner as the wait began. That one is blamed for as long as its samples show it holding.
    private void AddOwner(LibraryWait wait, ThreadStack waiting, SiteTotals site)
    {
        if (wait.HeldAt is not null)
        {
            site.ReportedHolders.Add(new(wait.HeldAt, null, IsBlocked: false, IsInferred: false), wait.To - wait.From);
            return;
        }

        foreach ((ThreadStack stack, double from, double to) in isSampled ? During(wait.Owner, wait) : [])
        {
            if ((HolderFinder.OwnersHold(stack, waiting) ?? (waiting.IsBracketed || stack.Type == waiting.Type ? null : stack.UnseenHold)) is not { } hold)
            {
                return;
            }

            site.ReportedHolders.Add(new(hold, isInferred: false), Math.Min(to, wait.To) - Math.Max(from, wait.From));
        }
    }

    private IEnumerable<(ThreadStack Stack, double From, double To)> During(int thread, LibraryWait wait) =>
        threads.Threads.GetValueOrDefault(thread)?.History.Where(run => run.From < wait.To && wait.From < run.To) ?? [];
}
