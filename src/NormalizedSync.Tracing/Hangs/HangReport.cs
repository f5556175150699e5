using System.Text.Json.Serialization;

namespace NormalizedSync.Tracing.Hangs;

// These records are the JSON format that docs/hang.md describes. Their names are public.

/// <param name="Process">The program's name, or the dump's path.</param>
/// <param name="Pid">Null for a dump file.</param>
/// <param name="Runtime">Its version.</param>
/// <param name="Threads">How many were alive.</param>
/// <param name="Complete">False if something could not be read, so that a lack of findings is no all-clear.</param>
/// <param name="Findings">Causes before their effects, and those that are certain before those that are inferred.</param>
/// <param name="Main">What the main thread waits for, down to the innermost await.</param>
/// <param name="Waits">The rest of the threads and suspended methods that are in the user's code.</param>
/// <param name="Warnings">What could not be seen.</param>
internal sealed record HangReport(
    string Process, int? Pid, string? Runtime, int Threads, bool Complete, IReadOnlyList<HangFinding> Findings, IReadOnlyList<Step> Main, IReadOnlyList<Step> Waits, IReadOnlyList<string> Warnings)
{
    /// <summary>The reports on a command's other programs.</summary>
    public IReadOnlyList<HangReport>? Others { get; init; }

    [JsonIgnore]
    public string Subject => Pid is null ? Process : $"{Process} (process {Pid}{(Runtime is null ? "" : ", .NET " + Runtime)})";
}

internal sealed record HangFinding(WaitType Kind, string? Name, int Threads, int Tasks, Cause Cause, bool Inferred, string Title, IReadOnlyList<Step> Steps) : Finding(Kind, Name, Threads);

/// <summary>One line of a report: the threads and tasks that do the same in the same place. <paramref name="Stack"/> has the innermost frame first.</summary>
internal sealed record Step(StepRole Role, string Text, WaitType? Kind, string? Name, int Threads, int Tasks, IReadOnlyList<CodeLocation> Stack);

internal enum StepRole
{
    /// <summary>A part of the cause: a link of a cycle, a holder, or what the holder waits for.</summary>
    Cause,
    Clue,
    Waiter,

    /// <summary>It waits for something that a waiter holds.</summary>
    Behind,
}
