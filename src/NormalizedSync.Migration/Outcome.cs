namespace NormalizedSync.Migration;

/// <summary>What a migration did, or in a dry run would do. Lines are those of the files as they now are on disk.</summary>
internal sealed record Outcome(IReadOnlyList<Remark> Converted, Survey Survey, IReadOnlyList<string> ChangedFiles, IReadOnlyList<string> Notes)
{
    public IReadOnlyList<string> NewWarnings { get; init; } = [];

    /// <summary>Whether an earlier migration, or the user, had done what was asked for.</summary>
    public bool WasDone { get; init; }

    /// <summary>Why the result would not restore on another machine.</summary>
    public string? FeedProblem { get; init; }
}

/// <param name="Locks">The lock statements in the projects that were looked at.</param>
/// <param name="NormalizedLocks">Those of them that take a NormalizedLock.</param>
/// <param name="Left">The other locks, and the primitives that keep their type.</param>
/// <param name="Bugs">What the rules find wrong with the code, converted or not.</param>
/// <param name="Offers">What they would change in how the code waits.</param>
internal sealed record Survey(int Locks, int NormalizedLocks, IReadOnlyList<Remark> Left, IReadOnlyList<Remark> Bugs, IReadOnlyList<Remark> Offers);

internal sealed record Remark(string File, int Line, string Text);
