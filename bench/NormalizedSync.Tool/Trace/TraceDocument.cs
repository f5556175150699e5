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

    public static IReadOnlyList<Section> Of(TraceReport report, IReadOnlyDictionary<int, string> threadNames)
    {
        ILookup<bool, WaitFinding> polls = report.Findings.Where(finding => finding.WaitMs >= Noise * report.DurationMs).ToLookup(IsPolling);
        WaitFinding[] shown = [.. polls[false].Take(MostFindings), .. polls[true].OrderBy(finding => finding.Kind == WaitType.Sleep)];
        return
        [
            Summary(report, shown),
            .. shown.Select((finding, i) => Details(finding, i + 1) with { Timeline = Timeline(finding, report.DurationMs, threadNames) }),
            .. report.Idle.Count > 0 ? [Idle(report.Idle)] : Array.Empty<Section>(),
        ];
    }

    private static bool IsPolling(WaitFinding finding) => finding.Kind is WaitType.SpinUntil or WaitType.Spin or WaitType.Sleep;

    private static Section Summary(TraceReport report, WaitFinding[] shown)
    {
        WaitFinding[] hidden = [.. report.Findings.Except(shown)];
        string?[] notes =
        [
            .. report.Warnings,
            hidden.Length > 0 ? $"Only in --json: {Count(hidden.Length, "smaller finding")}, {Time(hidden.Sum(finding => finding.WaitMs))} in all." : null,
            report.Sampled ? null : "Without the sampler there are no spins, sleeps, holders' stacks or waits that began earlier, and on .NET 8 there are only locks.",
            shown.Length > 0 ? null : "Tasks that await the runtime's SemaphoreSlim block no thread, so a trace cannot see them. normalized-sync hang lists them.",
        ];

        // A sleep is as often a pause as a problem, so it leads only if nothing else does.
        WaitFinding? top = shown.Where(finding => finding.Kind != WaitType.Sleep).MaxBy(finding => finding.WaitMs) ?? shown.FirstOrDefault();
        return new($"{report.Process} (process {report.Pid}, .NET {report.Runtime}), traced for {Time(report.DurationMs)}")
        {
            Headline = top is null ? new("No thread waited to speak of.", Tone.Good) : new(Headline(top), Tone.Bad),
            Table = shown.Length == 0 ? null : new(
                [new("", IsNumber: true), new("Time", IsNumber: true), new("Threads", IsNumber: true), new("In"), new("Where"), new("Held by")],
                [.. shown.Select((finding, i) => new Cell[]
                {
                    $"{i + 1}.", Time(finding.WaitMs), finding.Threads > 0 ? $"{finding.Threads}" : "tasks", Subject(finding), Where(finding),
                    Holders(finding).FirstOrDefault() is { } holder ? holder.Location.Method + Caveat(holder) : "",
                })]),
            Notes = [.. notes.OfType<string>()],
        };
    }

    private static string Headline(WaitFinding top) =>
        $"Most time went to {Subject(top)}: {Time(top.WaitMs)}"
        + (top.Sites[0].Location is not { } site ? "." : top.Sites.Count == 1 ? $" in {site}." : $" at {top.Sites.Count} call sites, led by {site}.")
        + (Holders(top).FirstOrDefault() is { } holder ? $" {holder.Location} held it for {Share(holder.WaitMs, top)} of that{Caveat(holder)}." : "");

    private static Section Details(WaitFinding finding, int number)
    {
        List<Cell[]> rows = [];
        string verb = finding.Kind == WaitType.Sleep ? "sleeps" : IsPolling(finding) ? "spins" : "waits";
        foreach (WaitSite site in finding.Sites.Take(MostSites))
        {
            rows.Add([verb, Time(site.WaitMs), Share(site.WaitMs, finding), site.Location is null ? site.Call : $"{site.Location.Method} > {site.Call}", site.Location?.Place ?? ""]);
            rows.AddRange(site.Callers.Take(2).Where(path => path.WaitMs >= 2 * Minor * finding.WaitMs && finding.Sites.Count <= MostHolders).Select(path => PathRow("called by", path, finding)));
        }

        if (finding.Sites.Count > MostSites)
        {
            double rest = finding.Sites.Skip(MostSites).Sum(site => site.WaitMs);
            rows.Add([verb, Time(rest), Share(rest, finding), Count(finding.Sites.Count - MostSites, "more call site"), ""]);
        }

        foreach (Holder holder in Holders(finding))
        {
            rows.Add([.. new[] { "holds" + Caveat(holder), Time(holder.WaitMs), Share(holder.WaitMs, finding), holder.Location.Method, holder.Location.Place }
                .Select(text => new Cell(text, Tone.Bad))]);
            rows.AddRange(holder.Calls.Where(path => path.WaitMs >= Minor * finding.WaitMs).Take(MostHolders).Select(path => PathRow("meanwhile", path, finding)));
        }

        string average = finding.AverageWaitMs is { } each && !IsPolling(finding) ? $", {Time(each)} a wait" : "";
        return new($"{number}. {(IsPolling(finding) ? "Spins and sleeps, in " : "Waits for ")}{Subject(finding)}: {Time(finding.WaitMs)}{average}")
        {
            Table = new([new(""), new("", IsNumber: true), new("", IsNumber: true), new(""), new("")], rows),
            Notes = [finding.Advice],
        };
    }

    // The line is that of the innermost frame that has one.
    private static Cell[] PathRow(string role, CallPath path, WaitFinding finding) =>
    [
        .. new[] { role, Time(path.WaitMs), Share(path.WaitMs, finding), string.Join(" > ", path.Frames.Select(frame => frame.Method)), path.Frames.LastOrDefault(frame => frame.Place.Length > 0)?.Place ?? "" }
            .Select(text => new Cell(text, role == "meanwhile" ? Tone.Plain : Tone.Faint)),
    ];

    private static Section Idle(IReadOnlyList<WaitSite> sites) => new("Idle, and left out above")
    {
        Table = new(
            [new("", IsNumber: true), new("", IsNumber: true), new(""), new("")],
            [.. sites.Take(MostIdleSites).Select(site => new[] { Time(site.WaitMs), Count(site.Threads, "thread"), $"{site.Location?.Method} > {site.Call}", site.Location?.Place ?? "" }
                .Select(text => new Cell(text, Tone.Faint)).ToArray())]),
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
        WaitType.Lock or WaitType.ReaderWriterLock or WaitType.Semaphore => Named(Tracing.WaitKind.Of(finding.Kind).Noun, finding),
        WaitType.AsyncLock => finding.Name is null ? "an async lock" : $"async lock {finding.Name}",
        WaitType.Task => "a task",
        WaitType.SpinUntil => "SpinUntil",
        WaitType.Spin => "spin loops",
        _ => "Thread.Sleep",
    };

    private static string Named(string kind, WaitFinding finding) => finding.Name is null ? $"a {kind}" : $"{kind} {finding.Name}";

    private static string Where(WaitFinding finding) => (finding.Sites[0].Location?.Method ?? finding.Sites[0].Call) + (finding.Sites.Count > 1 ? $" and {finding.Sites.Count - 1} more" : "");

    private static string Time(double milliseconds) => Units.Time(milliseconds * 1e6);

    private static string Share(double milliseconds, WaitFinding finding) => Units.Amount(milliseconds / finding.WaitMs, "fraction");

    private static string Count(int count, string noun) => Invariant($"{count} {noun}{(count == 1 ? "" : "s")}");
}
