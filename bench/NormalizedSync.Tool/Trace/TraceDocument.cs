using NormalizedSync.Tracing;
using NormalizedSync.Tracing.Traces;

namespace NormalizedSync.Tool;

/// <summary>A trace's report as people read it: the largest findings, and the largest parts of each. The JSON has all of them.</summary>
internal static class TraceDocument
{
    private const int MostFindings = 8;
    private const int MostSites = 10;
    private const int MostHolders = 3;
    private const int MostIdleSites = 3;
    private const int MostLanes = 12;

    /// <summary>A finding that is less than this part of the trace's length, on all threads together, is noise.</summary>
    private const double Noise = 0.002;

    /// <summary>A holder, or a call under a lock, with less than this part of a finding's time is left out.</summary>
    private const double Minor = 0.05;

    /// <param name="report">What to show.</param>
    /// <param name="threadNames">For the timelines.</param>
    /// <param name="stall">The finding that ended the recording, if one did.</param>
    public static IReadOnlyList<Section> Of(TraceReport report, IReadOnlyDictionary<int, string> threadNames, WaitFinding? stall = null)
    {
        // A sleep is as often a pause as a problem, and a starved pool delays everything else.
        WaitFinding[] ranked = [.. report.Findings.Where(finding => finding == stall || finding.Matters || finding.WaitMs >= Noise * report.DurationMs)
            .OrderBy(finding => (finding != stall, finding.Kind != WaitType.ThreadPool, !finding.Matters, finding.Kind == WaitType.Sleep, IsPolling(finding)))];
        WaitFinding? longest = report.Stall(Findings.StallMs);
        WaitFinding[] shown = [.. ranked.Where((finding, i) => i < MostFindings || finding == longest || (finding.Matters && IsPolling(finding)))];
        return
        [
            Summary(report, shown, stall),
            .. shown.TakeWhile(finding => finding.Matters || finding == stall)
                .Select((finding, i) => Details(finding, i + 1, report) with { Timeline = Timeline(finding, report.DurationMs, threadNames) }),
            .. report.Idle.Count > 0 ? [Idle(report.Idle)] : Array.Empty<Section>(),
        ];
    }

    private static bool IsPolling(WaitFinding finding) => finding.Kind is WaitType.SpinUntil or WaitType.Spin or WaitType.Sleep;

    private static Section Summary(TraceReport report, WaitFinding[] shown, WaitFinding? stall)
    {
        WaitFinding[] hidden = [.. report.Findings.Except(shown)];
        bool isClear = stall is null && report.Verdict is Conclusion.NotLocks or Conclusion.Unknown;
        string?[] notes =
        [
            .. report.Warnings,
            shown.Length > 0 && report.RunningMs is { } running ? $"Weight is a finding's time as a part of that and the {Time(running)} for which threads ran." : null,
            hidden.Length > 0 ? $"Only in --json: {Count(hidden.Length, "smaller finding")}, {Time(hidden.Sum(finding => finding.WaitMs))} in all." : null,
            report.Sampled ? null : "Without the sampler there are no spins, sleeps, holders' stacks or waits that began earlier, and on .NET 8 threads show only in locks.",
        ];
        string verdict = !isClear ? "" : report.Verdict == Conclusion.NotLocks ? "Locks are not the problem in " : "No contention was seen in ";
        return new($"{verdict}{report.Process} (process {report.Pid}, .NET {report.Runtime}), traced for {Time(report.DurationMs)}")
        {
            Headline = isClear ? Clear(report, shown)
                : stall is { Pool: null } ? new($"A wait for {Subject(stall)} lasted {Time(stall.LongestWaitMs)}, from {When(stall, report)}. {Headline(stall, "All waits for it took")}", Tone.Bad)
                : Lead(shown, report),
            Table = shown.Length == 0 ? null : new(
                [new("", IsNumber: true), new("Time", IsNumber: true), new("Weight", IsNumber: true), new("Longest", IsNumber: true), new("In"), new("Where")],
                [.. shown.Select((finding, i) => Row(
                    finding.Matters ? Tone.Plain : Tone.Faint, $"{i + 1}.", Time(finding.WaitMs), Weight(finding), Longest(finding), Subject(finding), Where(finding)))]),
            Notes = [.. notes.OfType<string>()],
        };
    }

    // A thread that blocks on a task often waits for the contention behind it.
    private static Cell Lead(WaitFinding[] shown, TraceReport report)
    {
        WaitFinding[] waits = Array.FindAll(shown, finding => finding.Matters && finding.Kind != WaitType.Sleep);
        WaitFinding top = Array.Find(waits, finding => finding.Pool is not null) ?? waits.OrderBy(finding => finding.Kind == WaitType.Task).ThenByDescending(finding => finding.WaitMs).First();
        WaitFinding? behind = top is { Pool: not null, Sites: [var most, ..] }
            ? Array.Find(waits, finding => finding is { Pool: null, Kind: not WaitType.Task } && !IsPolling(finding) && finding.Sites.Any(site => site.Location == most.Location))
            : null;
        string lead = waits.Any(finding => finding.WaitMs > top.WaitMs) ? "Most contention was for" : "Most time went to";
        string more = behind is not null ? $" They wait for {Subject(behind)}."
            : top.Pool is null && report.Stall(Math.Max(Findings.StallMs, 2 * top.LongestWaitMs)) is { Kind: not WaitType.Task } stall
                ? $" The longest wait was for {Subject(stall)}: {Time(stall.LongestWaitMs)}."
            : "";
        return new(Headline(top, $"{lead} {Subject(top)}:") + more, Tone.Bad);
    }

    private static Cell Clear(TraceReport report, WaitFinding[] shown)
    {
        double waited = report.Findings.Where(finding => finding.Kind is not (WaitType.Task or WaitType.Sleep)).Sum(finding => finding.WaitMs);
        WaitFinding? task = Array.Find(shown, finding => finding is { Matters: true, Kind: WaitType.Task });
        return new(
            (waited > 0 ? $"Waits for locks, permits, pools and full queues took {Time(waited)}" : "Nothing was seen to wait for a lock, a permit, a pool or a full queue")
            + (report.RunningMs is { } running ? $", and threads ran for {Time(running)}." : ".")
            + (report.Verdict == Conclusion.Unknown ? " The notes say what this trace could not see." : "")
            + (task is null ? "" : " " + Headline(task, "Threads blocked on a task for")),
            report.Verdict == Conclusion.NotLocks && task is null ? Tone.Good : Tone.Plain);
    }

    private static string Headline(WaitFinding top, string lead) => top.Pool is { } pool
        ? $"The thread pool was starved for {Time(pool.StarvedMs)}: {pool.BlockedThreads} of its {Count(pool.LastThreads, "thread")} blocked, and up to {pool.LongestQueue} pieces of work in its queue."
            + (top.Sites is [var most, ..] ? $" Most block in {most.Location}, at {most.Call}." : "")
        : $"{lead} {Time(top.WaitMs)}"
            + (top.Sites[0].Location is not { } site ? "." : top.Sites.Count == 1 ? $" in {site}." : $" at {top.Sites.Count} call sites, led by {site}.")
            + (Holders(top).FirstOrDefault() is not { } holder ? ""
                : top.Kind == WaitType.Queue ? $" Its consumer is {holder.Location}{Caveat(holder)}."
                : $" {holder.Location} held it for {Share(holder.WaitMs, top)} of that{Caveat(holder)}.");

    private static string Figures(WaitFinding finding, TraceReport report) =>
        (finding.Weight is null ? "" : $"Weight {Weight(finding)}. ")
        + (finding.LongestWaitMs == 0 ? $"{Waiters(finding)}. None of these waits could be timed." : Lengths(finding, report));

    private static string Lengths(WaitFinding finding, TraceReport report) =>
        (finding.Pool is { } pool ? $"{(pool.LastThreads > pool.FirstThreads ? $"It grew from {pool.FirstThreads} to {pool.LastThreads} threads. " : "")}At the rate that its queue was served, work waited up to {Time(finding.LongestWaitMs)}"
            : finding.Kind == WaitType.Sleep ? $"{Waiters(finding)}. The longest stretch of sleeps was {Time(finding.LongestWaitMs)}"
            : $"{Waiters(finding)}, {(finding.AverageWaitMs is { } each ? $"{Time(each)} a wait, " : "")}99% within {Time(finding.P99WaitMs)}{(finding.Timed ? "" : " by the samples")}. "
                + $"The longest {(finding.Timed ? "wait" : "stretch")} was {Time(finding.LongestWaitMs)}")
        + $", from {When(finding, report)}.";

    private static string Waiters(WaitFinding finding) =>
        finding.Threads == 0 ? "Tasks" : Count(finding.Threads, "thread") + (finding.Sites.Any(site => site.Threads == 0) ? " and tasks" : "");

    private static string When(WaitFinding finding, TraceReport report) =>
        Invariant($"{finding.LongestAtMs / 1000:0.0} s ({report.Started.AddMilliseconds(finding.LongestAtMs):HH:mm:ss.f} UTC)");

    private static Section Details(WaitFinding finding, int number, TraceReport report)
    {
        List<Cell[]> rows = [];
        string verb = finding.Pool is not null ? "blocks" : finding.Kind == WaitType.Sleep ? "sleeps" : IsPolling(finding) ? "spins" : "waits";
        foreach (WaitSite site in finding.Sites.Take(MostSites))
        {
            rows.Add([verb, Time(site.WaitMs), Share(site.WaitMs, finding), site.Location is null ? site.Call : $"{site.Location.Method} > {site.Call}", site.Location?.Place ?? ""]);
            if (site.Inside is { } inside && finding.Sites.Count <= MostHolders)
            {
                rows.Add(Row(Tone.Faint, "inside", "", "", $"{inside.Method}, of {inside.Package}", inside.Place));
            }

            rows.AddRange(site.Callers.Take(2).Where(path => path.WaitMs >= 2 * Minor * finding.WaitMs && finding.Sites.Count <= MostHolders).Select(path => PathRow("called by", path, finding)));
        }

        if (finding.Sites.Count > MostSites)
        {
            double rest = finding.Sites.Skip(MostSites).Sum(site => site.WaitMs);
            rows.Add([verb, Time(rest), Share(rest, finding), Count(finding.Sites.Count - MostSites, "more call site"), ""]);
        }

        foreach (Holder holder in Holders(finding))
        {
            rows.Add(Row(Tone.Bad, (finding.Kind == WaitType.Queue ? "consumes" : "holds") + Caveat(holder), Time(holder.WaitMs), Share(holder.WaitMs, finding), holder.Location.Method, holder.Location.Place));
            rows.AddRange(holder.Calls.Where(path => path.WaitMs >= Minor * finding.WaitMs).Take(MostHolders).Select(path => PathRow("meanwhile", path, finding)));
        }

        // The command gets a line of its own, so that it can be copied.
        int command = finding.Advice.IndexOf(Advice.Try, StringComparison.Ordinal);
        return new($"{number}. {(IsPolling(finding) ? "Spins and sleeps, in " : "Waits for ")}{Subject(finding)}: {Time(finding.WaitMs)}")
        {
            Table = new([new(""), new("", IsNumber: true), new("", IsNumber: true), new(""), new("")], rows),
            Notes = [Figures(finding, report), .. command < 0 ? [finding.Advice] : new[] { finding.Advice[..command].TrimEnd(), finding.Advice[command..] }],
        };
    }

    private static Cell[] Row(Tone tone, params string[] texts) => [.. texts.Select(text => new Cell(text, tone))];

    // The line is that of the innermost frame that has one.
    private static Cell[] PathRow(string role, CallPath path, WaitFinding finding) => Row(
        role == "meanwhile" ? Tone.Plain : Tone.Faint,
        role,
        Time(path.WaitMs),
        Share(path.WaitMs, finding),
        string.Join(" > ", path.Frames.Select(frame => frame.Method)),
        path.Frames.LastOrDefault(frame => frame.Place.Length > 0)?.Place ?? "");

    private static Section Idle(IReadOnlyList<WaitSite> sites) => new("Idle, and left out above")
    {
        Table = new(
            [new("", IsNumber: true), new("", IsNumber: true), new(""), new("")],
            [.. sites.Take(MostIdleSites).Select(site => Row(Tone.Faint, Time(site.WaitMs), Count(site.Threads, "thread"), $"{site.Location?.Method} > {site.Call}", site.Location?.Place ?? ""))]),
        Notes = sites.Count > MostIdleSites ? [$"--json has {Count(sites.Count - MostIdleSites, "more call site")}."] : [],
    };

    private static Timeline? Timeline(WaitFinding finding, double duration, IReadOnlyDictionary<int, string> threadNames) => finding.Lanes.Count == 0 ? null : new(
        duration * 1e6,
        [.. finding.Lanes.OrderByDescending(lane => lane.Holding.Sum()).Take(MostLanes / 2).Where(lane => lane.Holding.Any(part => part > 0))
            .Union(finding.Lanes.OrderByDescending(lane => lane.Waiting.Sum())).Take(MostLanes)
            .Select(lane => new TimelineRow(lane.Thread == 0 ? "tasks" : $"{threadNames.GetValueOrDefault(lane.Thread, "thread")} {lane.Thread}", lane.Waiting, lane.Holding))],
        Omitted: Math.Max(0, finding.Lanes.Count - MostLanes));

    private static IEnumerable<Holder> Holders(WaitFinding finding) => finding.Holders.Where(holder => holder.WaitMs >= Minor * finding.WaitMs).Take(MostHolders);

    private static string Caveat(Holder holder) => holder.Inferred ? " (inferred)" : "";

    private static string Subject(WaitFinding finding) => finding.Kind switch
    {
        WaitType.Task => "a task",
        WaitType.SpinUntil => "SpinUntil",
        WaitType.Spin => "spin loops",
        WaitType.Sleep => "Thread.Sleep",
        WaitType.ThreadPool => "the starved thread pool",
        _ => (finding.Name is not null ? $"{finding.Noun} {finding.Name}" : $"{(finding.Kind == WaitType.AsyncLock ? "an" : "a")} {finding.Noun}")
            + (finding.Inside is null ? "" : $" in {finding.Inside}"),
    };

    private static string Where(WaitFinding finding) =>
        finding.Sites is [var first, ..] ? (first.Location?.Method ?? first.Call) + (finding.Sites.Count > 1 ? $" and {finding.Sites.Count - 1} more" : "") : "";

    private static string Weight(WaitFinding finding) => finding.Weight is { } weight ? Units.Amount(weight, "fraction") : "";

    // Samples run a loop's sleeps together.
    private static string Longest(WaitFinding finding) => finding.Kind == WaitType.Sleep || finding.LongestWaitMs == 0 ? "" : (finding.Timed ? "" : "~") + Time(finding.LongestWaitMs);

    private static string Time(double milliseconds) => Units.Time(milliseconds * 1e6);

    private static string Share(double milliseconds, WaitFinding finding) => Units.Amount(milliseconds / finding.Sites.Sum(site => site.WaitMs), "fraction");

    private static string Count(int count, string noun) => Invariant($"{count} {noun}{(count == 1 ? "" : "s")}");
}
