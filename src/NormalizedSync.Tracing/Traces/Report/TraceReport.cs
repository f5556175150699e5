using System.Text.Json.Serialization;

namespace NormalizedSync.Tracing.Traces;

// These records are the JSON format that docs/trace.md describes. Their names are public.

/// <summary>Every list in it is ranked, with the longest time first.</summary>
internal sealed record TraceReport(
    string Process, int Pid, string? Runtime, double DurationMs, bool Sampled, IReadOnlyList<WaitFinding> Findings, IReadOnlyList<WaitSite> Idle, IReadOnlyList<string> Warnings);

/// <summary>The call sites that wait for one thing, or all that spin or sleep in one way.</summary>
internal sealed record WaitFinding(WaitType Kind, string? Name, double WaitMs, int Threads, double? AverageWaitMs, IReadOnlyList<WaitSite> Sites, IReadOnlyList<Holder> Holders)
    : Finding(Kind, Name, Threads)
{
    public bool LibraryHelps { get; init; }

    [JsonIgnore]
    public IReadOnlyList<Lane> Lanes { get; init; } = [];
}

/// <summary><paramref name="Location"/> is null for a wait that came with no stack, as a task's does.</summary>
internal sealed record WaitSite(CodeLocation? Location, string Call, double WaitMs, int Threads, IReadOnlyList<CallPath> Callers);

/// <summary>Where a lock was taken. <paramref name="WaitMs"/> is how long others waited meanwhile.</summary>
internal sealed record Holder(CodeLocation Location, double WaitMs, bool Inferred, IReadOnlyList<CallPath> Calls);

/// <summary>Frames in the order of the calls, the outermost first.</summary>
internal sealed record CallPath(double WaitMs, IReadOnlyList<CodeLocation> Frames);

/// <summary>For each equal slice of the trace, the part of it in which a thread waited, and in which it held others up.</summary>
internal sealed record Lane(int Thread, float[] Waiting, float[] Holding);
