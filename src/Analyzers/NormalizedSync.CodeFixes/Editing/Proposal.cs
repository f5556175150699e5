using NormalizedSync.Analyzers.Migration;

namespace NormalizedSync.CodeFixes.Editing;

/// <summary>One way to fix one diagnostic. Its edits are applied together or not at all.</summary>
internal sealed record Proposal(string Title, params Edit[] Edits)
{
    /// <summary>Whether the title admits a difference that only someone who reads it can accept.</summary>
    public bool HasCaveat { get; init; }

    /// <summary>An await returns to the caller early and may go on on another thread. No analysis can show that nobody minds.</summary>
    public bool InsertsAwait => Edits.Sum(edit => Awaits(edit.Text) - Awaits(edit.Tree.GetText().ToString(edit.Span))) > 0;

    private static int Awaits(string text) => WordIndex.Find(text, "await").Count();
}
