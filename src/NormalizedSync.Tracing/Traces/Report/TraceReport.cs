using System.Text.Json.Serialization;

namespace NormalizedSync.Tracing.Traces;

// These records are the JSON format that docs/trace.md describes. Their names are public.

/// <summary>Every list in it is ranked, with the longest time first.</summary>
internal sealed record TraceReport(
    string Process, int Pid, string? Runtime, double DurationMs, bool Sampled, IReadOnlyList<WaitFinding> Findings, IReadOnlyList<WaitSite> Idle, IReadOnlyList<string> Warnings)
{
    public DateTime Started { get; init; }

    public Conclusion Verdict { get; init; }

    /// <summary>Of all threads together.</summary>
    public double? RunningMs { get; init; }

    /// <summary>The part of the time in which the sampler ran.</summary>
    public double SampledPart { get; init; }

    /// <summary>The part of the time in which awaits were recorded.</summary>
    public double AwaitsPart { get; init; }

    /// <summary>The finding with the longest wait of at least this length, or else a starved pool. A sleep is deliberate.</summary>
    public WaitFinding? Stall(double milliseconds) =>
        Findings.Where(finding => finding.Kind is not (WaitType.Sleep or WaitType.ThreadPool) && finding.LongestWaitMs >= milliseconds).MaxBy(finding => finding.LongestWaitMs)
        ?? Findings.FirstOrDefault(finding => finding.Kind == WaitType.ThreadPool);
}

internal enum Conclusion
{
    /// <summary>Waiting for something that others hold matters.</summary>
    Contention,
    StarvedPool,
    NotLocks,

    /// <summary>No contention that matters was seen, but some could not have been.</summary>
    Unknown,
}

/// <summary>The call sites that wait for one thing, or all that spin or sleep in one way.</summary>
internal sealed record WaitFinding(WaitType Kind, string? Name, double WaitMs, int Threads, double? AverageWaitMs, IReadOnlyList<WaitSite> Sites, IReadOnlyList<Holder> Holders)
    : Finding(Kind, Name, Threads)
{
    /// <summary>Its time, as a part of that and the threads' running time together.</summary>
    public double? Weight { get; init; }

    public bool Matters { get; init; }

    public double LongestWaitMs { get; init; }

    /// <summary>When that wait began, from the start of the trace.</summary>
    public double LongestAtMs { get; init; }

    public double P99WaitMs { get; init; }

    /// <summary>False if those lengths are estimates: from samples, which run two waits in a row together, or from the pool's counters.</summary>
    public bool Timed { get; init; }

    /// <summary>The package that it is inside, with its version, or the platform's type.</summary>
    public string? Inside { get; init; }

    public PoolState? Pool { get; init; }

    public bool LibraryHelps { get; init; }

    [JsonIgnore]
    public string Noun { get; init; } = "";

    [JsonIgnore]
    public IReadOnlyList<Lane> Lanes { get; init; } = [];
}

/// <summary>A starved pool's threads when that began and ended, and how many of the last were blocked.</summary>
internal sealed record PoolState(int FirstThreads, int LastThreads, int BlockedThreads, long LongestQueue, double StarvedMs);

/// <summary><paramref name="Location"/> is null for a wait that came with no stack.</summary>
internal sealed record WaitSite(CodeLocation? Location, string Call, double WaitMs, int Threads, IReadOnlyList<CallPath> Callers)
{
    /// <summary>Where it waits, if that is in a package which the call leads into.</summary>
    public CodeLocation? Inside { get; init; }
}

/// <summary>Where a lock was taken. <paramref name="WaitMs"/> is how long others waited meanwhile.</summary>
internal sealed record Holder(CodeLocation Location, double WaitMs, bool Inferred, IReadOnlyList<CallPath> Calls);

/// <summary>Frames in the order of the calls, the outermost first.</summary>
internal sealed record CallPath(double WaitMs, IReadOnlyList<CodeLocation> Frames);

/// <summary>For each equal slice of the trace, the part of it in which a thread waited, and in which it held others up.</summary>
internal sealed record Lane(int Thread, float[] Waiting, float[] Holding);
