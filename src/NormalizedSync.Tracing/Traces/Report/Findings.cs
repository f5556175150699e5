namespace NormalizedSync.Tracing.Traces;

/// <summary>Groups and ranks the call sites.</summary>
internal static class Findings
{
    /// <summary>The callers of a site, and the calls under a lock, that are kept.</summary>
    private const int Paths = 5;

    /// <summary>A thread that spends this much of the trace in one wait never left it: the rest is the start and end of the session.</summary>
    private const double WholeTrace = 0.9;

    public static IReadOnlyList<WaitFinding> Of(Ledger ledger, bool isSampled)
    {
        SiteTotals[] sites = [.. ledger.Sites.Where(site => site.Time > 0 && !IsIdle(site, ledger))];
        foreach (IGrouping<object, SiteTotals> alike in sites.GroupBy(KeyOf))
        {
            foreach (SiteTotals site in alike)
            {
                alike.First().Join(site);
            }
        }

        return [.. sites.GroupBy(site => site.Group).Select(group => Describe([.. group.OrderByDescending(site => site.Time)], ledger, isSampled)).OrderByDescending(finding => finding.WaitMs)];
    }

    public static IReadOnlyList<WaitSite> Idle(Ledger ledger) => [.. ledger.Sites.Where(site => IsIdle(site, ledger)).OrderByDescending(site => site.Time).Select(Describe)];

    // A thread of the program's own that blocks once, for the whole trace, has been parked on purpose.
    private static bool IsIdle(SiteTotals site, Ledger ledger) => site.First.Type == WaitType.Idle
        || (site is { First: { Type: WaitType.Task or WaitType.Sleep, IsInLoop: false, Instruction: not null }, TimeOnPool: 0 }
            && site.Timed.Count <= site.Threads.Count && site.Time >= WholeTrace * ledger.Duration * site.Threads.Count);

    private static object KeyOf(SiteTotals site) => site.First switch
    {
        { Type: WaitType.SpinUntil or WaitType.Spin or WaitType.Sleep } stack => (stack.Type, stack.IsOurs),
        { CanHaveHolder: true, Instruction.Field: { } field } stack => (stack.Type, field),
        _ => site,
    };

    private static WaitFinding Describe(SiteTotals[] sites, Ledger ledger, bool isSampled)
    {
        ThreadStack first = sites[0].First;
        double time = sites.Sum(site => site.Time);
        double timed = sites.Sum(site => site.Timed.Time);
        (Blame Blame, double Ms)[] blames = [.. sites.SelectMany(Blames)];
        var finding = new WaitFinding(
            first.Type,
            first.CanHaveHolder ? NameOf(sites) : null,
            time,
            sites.SelectMany(site => site.Threads.Ranked).DistinctBy(thread => thread.Key).Count(),
            timed * 2 < time ? null : timed / sites.Sum(site => site.Timed.Count),
            [.. sites.Select(Describe)],
            [.. blames.GroupBy(entry => entry.Blame.Taken).Select(holder => Describe(holder, sites)).OrderByDescending(holder => holder.WaitMs)]);
        (bool helps, string advice) = Advice.For(finding, new(
            first.IsOurs,
            first.IsPlatformLock,
            IsInlined: first.Suspects.Count > 0,
            HoldersShow: isSampled && first.IsBracketed,
            ShortWaits: sites.Sum(site => site.TimeInShortWaits) / time,
            Held: blames.Sum(entry => entry.Ms) / time,
            HolderBlocked: blames.Where(entry => entry.Blame.IsBlocked).Sum(entry => entry.Ms) / time,
            OnPool: sites.Sum(site => site.TimeOnPool) / time));
        return finding with { LibraryHelps = helps, Advice = Advice.ForInlined(first) + advice, Lanes = [.. ledger.Lanes(sites)] };
    }

    private static string? NameOf(SiteTotals[] sites)
    {
        string[] names = [.. sites.SelectMany(site => site.Names.Ranked).OrderByDescending(name => name.Ms).Select(name => name.Key).Distinct()];
        return names.Length > 1 ? $"{names[0]} and {names.Length - 1} more" : names.FirstOrDefault() ?? sites.Select(site => site.First.Instruction?.Field).FirstOrDefault(field => field is not null);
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
        Inferred: holder.All(entry => entry.Blame.IsInferred) && !sites.Any(site => site.ReportedHolders.Ranked.Any(reported => reported.Key.Taken == holder.Key)),
        Ranked(holder.Select(entry => (entry.Blame.Calls, entry.Ms))));

    private static WaitSite Describe(SiteTotals site) =>
        new(site.First.Site, site.First.Call, site.Time, site.Threads.Count, Ranked(site.Callers.Ranked.Select(entry => ((FramePath?)entry.Key, entry.Ms))));

    private static CallPath[] Ranked(IEnumerable<(FramePath? Path, double Ms)> paths) =>
    [
        .. paths.Where(entry => entry.Path is { Frames.Length: > 0 }).GroupBy(entry => entry.Path!)
            .Select(path => new CallPath(path.Sum(entry => entry.Ms), path.Key.Frames)).OrderByDescending(path => path.WaitMs).Take(Paths),
    ];
}
