namespace NormalizedSync.Tracing.Traces;

/// <summary>Groups, weighs and ranks the call sites.</summary>
internal static class Findings
{
    /// <summary>One wait of this length matters, however small the total.</summary>
    public const double StallMs = 250;

    /// <summary>A total matters if somebody waits for at least this part of the time, and it has <see cref="LeastWeight"/>.</summary>
    private const double LeastWaiters = 0.05;

    private const double LeastWeight = 0.1;

    /// <summary>The callers of a site, and the calls under a lock, that are kept.</summary>
    private const int Paths = 5;

    /// <summary>A thread that spends this much of the trace in one wait never left it: the rest is the start and end of the session.</summary>
    private const double WholeTrace = 0.9;

    public static IReadOnlyList<WaitFinding> Of(Ledger ledger, PoolWatch pool, Coverage coverage, double? running)
    {
        SiteTotals[] sites = [.. ledger.Sites.Where(site => site.Time > 0 && site.First.Type != WaitType.InputOutput && !IsIdle(site, ledger))];
        foreach (IGrouping<object, SiteTotals> alike in sites.GroupBy(KeyOf))
        {
            foreach (SiteTotals site in alike)
            {
                alike.First().Join(site);
            }
        }

        return
        [
            .. sites.GroupBy(site => site.Group).Select(group => Describe([.. group.OrderByDescending(site => site.Time)], ledger, coverage, running))
                .Concat(pool.IsStarved ? [Describe(pool, ledger, running)] : []).OrderByDescending(finding => finding.WaitMs),
        ];
    }

    public static IReadOnlyList<WaitSite> Idle(Ledger ledger, PoolWatch pool) =>
        ByLine(ledger.Sites.Where(site => IsIdle(site, ledger) && !(pool.IsStarved && site.TimeOnPool > 0)), site => site.Time);

    public static bool IsLarge(double time, double duration, double? running) => time >= LeastWaiters * duration && !(time / (time + running) < LeastWeight);

    // A thread of the program's own that blocks once, for the whole trace, has been parked on purpose.
    private static bool IsIdle(SiteTotals site, Ledger ledger) => site.First.Type == WaitType.Idle
        || (site is { First: { Type: WaitType.Task or WaitType.Sleep, IsInLoop: false, Instruction: not null }, TimeOnPool: 0 }
            && site.Timed.Count + site.Stretches.Count <= site.Threads.Count && site.Time >= WholeTrace * ledger.Duration * site.Threads.Count);

    private static object KeyOf(SiteTotals site) => site.First switch
    {
        { Type: WaitType.SpinUntil or WaitType.Spin or WaitType.Sleep } stack => (stack.Type, stack.IsOurs),
        { CanHaveHolder: true, Field: { } field } stack => (stack.Type, field),
        { CanHaveHolder: true, Container: { } container } stack => (stack.Type, container, stack.Owner),
        { CanHaveHolder: true, Inside: not null } stack => (stack.Type, stack.Owner),
        { IsOurs: true, CanHaveHolder: true } stack when site.Names.Count > 0 => (stack.Type, site.Names.Ranked.First().Key),
        _ => site,
    };

    private static WaitFinding Describe(SiteTotals[] sites, Ledger ledger, Coverage coverage, double? running)
    {
        ThreadStack first = sites[0].First;
        double time = sites.Sum(site => site.Time);
        Durations timed = Durations.Sum(sites.Select(site => site.Timed)), stretches = Durations.Sum(sites.Select(site => site.Stretches));

        // Samples run waits together. Where others are timed, they add only one from before the trace, or one of ours that has not ended.
        bool isTimed = timed.Time * 2 >= time || (timed.Longest.Ms > 0 && first.IsOurs);
        bool isStretch = stretches.Longest.Ms > timed.Longest.Ms && (timed.Count == 0 || first.IsOurs || first.IsAwait || stretches.Longest.From < (1 - WholeTrace) * ledger.Duration);
        bool isCutShort = coverage.Awaits < Coverage.Whole / 2 && !isStretch && !first.IsOurs && sites.Sum(site => site.TimeCutShort) > WholeTrace / 2 * timed.Time;
        (double longest, double longestAt) = isStretch ? stretches.Longest : timed.Longest;
        (Blame Blame, double Ms)[] blames = [.. sites.SelectMany(Blames)];
        var finding = new WaitFinding(
            first.Type,
            first.CanHaveHolder ? NameOf(sites) : null,
            time,
            ThreadsAt(sites),
            isTimed && !isCutShort && timed.Count > 0 ? timed.Time / timed.Count : null,
            ByLine(sites, site => site.Time),
            [.. blames.GroupBy(entry => entry.Blame.Taken).Select(holder => Describe(holder, sites)).OrderByDescending(holder => holder.WaitMs)])
        {
            Weight = time / (time + running),
            Matters = IsLarge(time, ledger.Duration, running) || (longest >= StallMs && first.Type != WaitType.Sleep),
            LongestWaitMs = longest,
            LongestAtMs = longestAt,
            P99WaitMs = (isTimed || !isStretch ? timed : Durations.Sum([timed, stretches])).Percentile(0.99),
            Timed = !isStretch && !isCutShort,
            Inside = first.CanHaveHolder ? first.Inside?.Package ?? first.Container : null,
            Noun = (first.Instruction?.Callee.BlocksOn == WaitKind.Mutex ? WaitKind.Mutex : WaitKind.Of(first.Type)).Noun,
            Lanes = [.. ledger.Lanes(sites)],
        };
        (bool helps, string advice) = Advice.For(finding, first, new(
            HoldersShow: first.IsBracketed && (first.IsAwait || coverage.Samples > 0),
            ShortWaits: Part(site => site.TimeInShortWaits),
            HolderBlocked: blames.Where(entry => entry.Blame.IsBlocked && entry.Blame.Taken == finding.Holders[0].Location).Sum(entry => entry.Ms) / time,
            OnPool: Part(site => site.TimeOnPool),
            InTimer: Part(site => site.First.IsInTimer ? site.Time : 0),
            Upgradeable: Part(site => site.First.Instruction?.Callee.NameHas("Upgradeable") == true ? site.Time : 0),
            NeverEnds: longest >= Math.Max(StallMs, ledger.Duration / 3) && (!isTimed || first.IsAwait || first.IsOurs),
            IsCutShort: isCutShort));
        return finding with { LibraryHelps = helps, Advice = advice };

        double Part(Func<SiteTotals, double> of) => sites.Sum(of) / time;
    }

    private static WaitFinding Describe(PoolWatch pool, Ledger ledger, double? running)
    {
        SiteTotals[] sites = [.. ledger.Sites.Where(site => site.TimeOnPool > 0).OrderByDescending(site => site.TimeOnPool)];
        var finding = new WaitFinding(
            WaitType.ThreadPool, null, pool.QueuedMs, pool.State.BlockedThreads, null, ByLine(sites, site => site.TimeOnPool), [])
        {
            Weight = pool.QueuedMs / (pool.QueuedMs + running),
            Matters = true,
            LongestWaitMs = pool.Delays.Longest.Ms,
            LongestAtMs = pool.Delays.Longest.From,
            P99WaitMs = pool.Delays.Percentile(0.99),
            Pool = pool.State,
            Noun = WaitKind.Pool.Noun,
            Lanes = [.. ledger.Lanes(sites)],
        };
        return finding with { Advice = Advice.ForPool(sites.FirstOrDefault()?.First) };
    }

    // Samples now and then put one lock's wait at another's line, so a name with a small part of the time is not this lock's.
    private static string? NameOf(SiteTotals[] sites)
    {
        (string Name, double Ms)[] all = [.. sites.SelectMany(site => site.Names.Ranked).GroupBy(name => name.Key, (name, times) => (name, times.Sum(each => each.Ms))).OrderByDescending(name => name.Item2)];
        return all.Length > 1 && all[0].Ms < WholeTrace * all.Sum(name => name.Ms) ? $"{all[0].Name} and {all.Length - 1} more"
            : all.FirstOrDefault().Name ?? sites.Select(site => site.First.Field).FirstOrDefault(field => field is not null);
    }

    // Samples are weighed by the gaps between them, and so may add up to a little more than the events' exact time.
    private static IEnumerable<(Blame Blame, double Ms)> Blames(SiteTotals site)
    {
        Tally<Blame> holders = site.Holders.Total * 2 >= site.ReportedHolders.Total ? site.Holders : site.ReportedHolders;
        double scale = Math.Min(1, site.Time / holders.Total);
        return holders.Ranked.Select(entry => (entry.Key, entry.Ms * scale));
    }

    private static Holder Describe(IGrouping<CodeLocation, (Blame Blame, double Ms)> holder, SiteTotals[] sites) => new(
        holder.Key,
        holder.Sum(entry => entry.Ms),
        Inferred: holder.All(entry => entry.Blame.IsInferred)
            && !sites.Any(site => site.ReportedHolders.Ranked.Any(reported => reported.Key.Taken == holder.Key || (holder.Key.Line is not null && reported.Key.Taken.Place == holder.Key.Place))),
        Ranked(holder.Select(entry => (entry.Blame.Calls, entry.Ms))));

    private static int ThreadsAt(IEnumerable<SiteTotals> sites) => sites.SelectMany(site => site.Threads.Ranked).DistinctBy(thread => thread.Key).Count();

    // One call into a package may wait at several places in it. The largest stands for them.
    private static WaitSite[] ByLine(IEnumerable<SiteTotals> sites, Func<SiteTotals, double> time) =>
    [
        .. from site in sites.OrderByDescending(time)
           group site by (site.First.Site, site.First.Inside is null ? site.First.Call : null) into line
           let first = line.First().First
           orderby line.Sum(time) descending
           select new WaitSite(first.Site, first.Call, line.Sum(time), ThreadsAt(line), Ranked(line.SelectMany(site => site.Callers.Ranked).Select(entry => ((FramePath?)entry.Key, entry.Ms))))
           {
               Inside = first.Inside == first.Site ? null : first.Inside,
           },
    ];

    private static CallPath[] Ranked(IEnumerable<(FramePath? Path, double Ms)> paths) =>
    [
        .. paths.Where(entry => entry.Path is { Frames.Length: > 0 }).GroupBy(entry => entry.Path!)
            .Select(path => new CallPath(path.Sum(entry => entry.Ms), path.Key.Frames)).OrderByDescending(path => path.WaitMs).Take(Paths),
    ];
}
