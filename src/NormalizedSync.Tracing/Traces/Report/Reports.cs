namespace NormalizedSync.Tracing.Traces;

/// <summary>What a recording could show. The first two are parts of its time.</summary>
internal sealed record Coverage(double Samples, double Awaits, int Runtime, long Dropped, IReadOnlyList<string> UnreadModules, bool IsRuntimeAsync = false)
{
    /// <summary>Sessions start and stop a little apart.</summary>
    public const double Whole = 0.9;

    /// <summary>From this version on, the platform's async methods have no state machines, and the program's may have none.</summary>
    public const int FirstRuntimeAsync = 11;

    /// <summary>Before .NET 9 the runtime's events time only locks.</summary>
    public bool MissesThreads => Samples == 0 && Runtime < 9;

    public bool HasBlindSpot => Awaits == 0 || MissesThreads || Dropped > 0 || UnreadModules.Count > 0 || IsRuntimeAsync;
}

/// <summary>Puts the findings together with a verdict, and with what the trace could not see.</summary>
internal static class Reports
{
    /// <summary>A program that ran for less than this part of the time, and resumed no task, showed nothing.</summary>
    private const double Dormant = 0.01;

    /// <summary>Between looks at the heap that are further apart than this, too much can come and go unseen.</summary>
    private const double LongestLookGapMs = 2_000;

    public static TraceReport Of(Analysis analysis, Coverage coverage, TargetFacts facts, int pid, DateTime started)
    {
        Ledger ledger = analysis.Ledger;
        double? running = facts.BusyCores * ledger.Duration ?? (coverage.Samples > 0 ? analysis.Threads.RunningMs : null);
        IReadOnlyList<WaitFinding> findings = Findings.Of(ledger, analysis.Pool, coverage, running);
        string[] unplaced = [.. analysis.Awaits.Unplaced.Ranked.Where(method => Findings.IsLarge(method.Ms, ledger.Duration, running)).Select(method => method.Key).Take(3)];
        bool isDormant = !analysis.Awaits.HasSeenSteps && findings.Count == 0 && (coverage.Samples > 0 ? analysis.Threads.RunningMs : running) < Dormant * ledger.Duration;
        bool hasBacklog = !analysis.Pool.IsStarved && analysis.Pool.BacklogMs * 2 >= ledger.Duration;
        int looks = analysis.Census.Looks;
        bool lacksLooks = looks == 0 || analysis.Census.IsInDoubt || (coverage.Awaits < Coverage.Whole && looks * LongestLookGapMs < ledger.Duration);
        Conclusion verdict = Judge(findings, isBlind: coverage.HasBlindSpot || lacksLooks || unplaced.Length > 0 || isDormant);
        string?[] warnings =
        [
            coverage.Dropped > 0 ? $"The target dropped {coverage.Dropped} events, so the totals are less exact." : null,
            coverage.UnreadModules.Count > 0
                ? $"No lines, fields, awaits or inferred holders in {string.Join(", ", coverage.UnreadModules.Take(5))}: the file is not where the target loaded it, or has been rebuilt." : null,
            coverage.Awaits == 0 ? "This recording has no task events, so it shows no awaits but those of NormalizedSync's primitives." : null,
            coverage.Runtime < Coverage.FirstRuntimeAsync ? null
                : $"Awaits in methods that are compiled as runtime async are not seen. {(coverage.IsRuntimeAsync ? "Some of this program's are." : "The platform's are, such as HttpClient's for a connection.")}",
            Sliced(coverage, looks),
            !lacksLooks || coverage.Awaits == 0 ? null
                : $"An await that began before {(coverage.Awaits < Coverage.Whole ? "a slice and outlasts it" : "the trace")} may be missed: "
                    + (looks > 0 ? "there were too few looks at the heap, and such totals are rough. Record for longer." : "the heap was not read. That takes a debugger's rights, such as root's, and a second or so."),
            unplaced.Length > 0 ? $"Much time went to awaits in {string.Join(", ", unplaced)} that may be for room in a channel, or for something else. normalized-sync hang shows which." : null,
            hasBacklog ? "Work waited in the thread pool's queue for much of the time, but few of its threads were seen blocked. Look at what keeps them busy, with a CPU profiler." : null,
            isDormant ? "The program did next to nothing. If it is stuck, normalized-sync hang says why." : null,
        ];
        return new(facts.Process, pid, facts.Runtime, ledger.Duration, coverage.Samples > 0, findings, Findings.Idle(ledger, analysis.Pool), [.. warnings.OfType<string>()])
        {
            Started = started,
            Verdict = verdict,
            RunningMs = running,
            SampledPart = coverage.Samples,
            AwaitsPart = coverage.Awaits,
        };
    }

    public static Conclusion Judge(IReadOnlyList<WaitFinding> findings, bool isBlind) =>
        findings.Any(finding => finding.Kind == WaitType.ThreadPool) ? Conclusion.StarvedPool
        : findings.Any(finding => finding is { Matters: true, Kind: not (WaitType.Task or WaitType.Sleep) }) ? Conclusion.Contention
        : isBlind ? Conclusion.Unknown
        : Conclusion.NotLocks;

    private static string? Sliced(Coverage coverage, int looks)
    {
        string[] parts = [.. new[] { (coverage.Awaits, "awaits were recorded"), (coverage.Samples, "threads were sampled") }
            .Where(each => each.Item1 is > 0 and < Coverage.Whole).Select(each => Invariant($"{each.Item2} for {each.Item1 * 100:0}% of the time"))];
        return parts.Length == 0 ? null : $"To spare a busy target, {string.Join(" and ", parts)}, in slices. Those totals are scaled up"
            + (coverage.Awaits < Coverage.Whole && looks > 0 ? $", and long awaits are counted from {looks} look{(looks == 1 ? "" : "s")} at its heap." : ".");
    }
}
