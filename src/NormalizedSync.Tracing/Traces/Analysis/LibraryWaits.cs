namespace NormalizedSync.Tracing.Traces;

/// <summary>Adds what only the library knows: its primitives' names and owners, how long each wait was, and the waits that nothing else has seen.</summary>
internal sealed class LibraryWaits(Ledger ledger, WaitTracker threads, bool isSampled)
{
    /// <summary>A program may make a primitive, with a name of its own, for each request.</summary>
    private const int MostRemembered = 1_024;

    /// <summary>How far the two ends of a wait may differ between the library's event and the task's.</summary>
    private const double SameWaitMs = 2;

    private readonly Dictionary<(WaitType, int), SiteTotals> _instances = [];
    private readonly Queue<(SiteTotals Site, double From, double To)> _awaits = [];

    /// <summary>The task events have the line of an await, and the library's event, which comes later, has the name.</summary>
    public void NoteAwait(SiteTotals site, double from, double to)
    {
        _ = _awaits.Count == MostRemembered && _awaits.TryDequeue(out _);
        _awaits.Enqueue((site, from, to));
    }

    public void Add(LibraryWait wait)
    {
        if (wait.Type == WaitType.Idle)
        {
            return;
        }

        threads.EndStretch(wait.Thread);
        (ThreadStack Stack, double From, double To)[] during = [.. During(wait.Thread, wait).Where(run => run.Stack.Type == wait.Type)];

        // A thread may wait for two locks in quick succession, and samples place it only roughly.
        ThreadStack? stack = during.Where(run => run.Stack.IsOurs).OrderBy(run => Math.Min(run.To, wait.To) - Math.Max(run.From, wait.From)).LastOrDefault().Stack;
        SiteTotals? known = _instances.GetValueOrDefault((wait.Type, wait.Instance));
        SiteTotals? site = wait.IsTask ? known ?? AwaitOf(wait) : stack is null ? known : ledger.SiteOf(stack);

        // Samples have counted a thread's wait already, and so have the runtime's events if the lock was its own.
        bool isCounted = wait.IsTask ? site is { First: { IsAwait: true, Site: not null } } : isSampled || (stack is null && during.Length > 0);
        if (!isCounted && stack is null)
        {
            string? subject = ledger.Sites.Count < MostRemembered ? wait.Name ?? wait.HeldAt?.ToString() : null;
            site = ledger.SiteOf(new() { Type = wait.Type, Call = wait.IsTask ? "await" : "a blocking call", IsOurs = true, IsAwait = wait.IsTask }, subject);
        }

        if (site is null)
        {
            return;
        }

        stack ??= site.First;
        if (!isCounted)
        {
            ledger.AddWait(site, stack, wait.Thread, wait.From, wait.To);
        }

        // The task events have counted it, unless it fell between their slices. This keeps its length in any case.
        site.CountWait(wait.From, wait.To, wait.IsTask && isCounted ? 0 : 1);
        if (wait.Name is not null)
        {
            site.Names.Add(wait.Name, wait.To - wait.From);
        }

        if (stack.CanHaveHolder)
        {
            NoteInstance(wait, site, known);
            AddOwner(wait, stack, site);
        }
    }

    /// <summary>Waits that no line could be found for are in the totals of the task events already, if those saw that primitive at all.</summary>
    public void Finish()
    {
        SiteTotals[] placed = [.. ledger.Sites.Where(site => site.First is { IsOurs: true, IsAwait: true, Site: not null })];
        foreach (SiteTotals site in ledger.Sites.Where(site => site.First is { IsAwait: true, Site: null }))
        {
            site.Time = placed.Any(other => other.Group == site.Group) ? 0 : site.Time;
        }
    }

    private SiteTotals? AwaitOf(LibraryWait wait) =>
        _awaits.Where(each => each.Site.First.Type == wait.Type && Math.Abs(each.From - wait.From) < SameWaitMs && each.To > wait.To - SameWaitMs)
            .OrderBy(each => Math.Abs(each.From - wait.From) + Math.Abs(each.To - wait.To)).FirstOrDefault().Site;

    // Sites with different fields have different locks. That they seem to share one is the samples' roughness.
    private void NoteInstance(LibraryWait wait, SiteTotals site, SiteTotals? known)
    {
        SiteTotals found = wait.IsTask && site.First.Site is null ? AwaitOf(wait) ?? site : site;
        if (known is not null && (known.First.Field is null || found.First.Field is null))
        {
            known.Join(site);
            known.Join(found);
        }

        if (wait.Instance != 0 && known?.First.Site is null && (known is not null || _instances.Count < MostRemembered))
        {
            _instances[(wait.Type, wait.Instance)] = found;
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
