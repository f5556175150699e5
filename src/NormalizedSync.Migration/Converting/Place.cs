using Microsoft.CodeAnalysis;
using NormalizedSync.Analyzers.Migration;

namespace NormalizedSync.Migration;

/// <summary>A position in one version of a file.</summary>
internal record Place(Document Document, int Position)
{
    /// <summary>The same for all targets that compile the file.</summary>
    public (string File, int Position) Key => (Document.FilePath!, Position);

    /// <summary>Gives the text the line that this place has in an earlier or later version of the solution.</summary>
    public async Task<Remark> DescribeAsync(string text, Solution version, CancellationToken cancellationToken)
    {
        var shown = version.GetDocument(Document.Id)!;
        var changes = await shown.GetTextChangesAsync(Document, cancellationToken);
        var moved = Position + changes.Where(change => change.Span.Start <= Position)
            .Sum(change => change.Span.End <= Position ? change.NewText!.Length - change.Span.Length : change.Span.Start - Position);
        return new Remark(Document.FilePath!, 1 + (await shown.GetTextAsync(cancellationToken)).Lines.IndexOf(moved), text);
    }
}

/// <summary>A place that a rule reports.</summary>
internal sealed record Site(Document Document, Diagnostic Diagnostic) : Place(Document, Diagnostic.Location.SourceSpan.Start)
{
    public string Message => Diagnostic.GetMessage(System.Globalization.CultureInfo.InvariantCulture);

    /// <summary>The full names of the variables that it is about.</summary>
    public string[] Names => ConversionNames.In(Diagnostic);
}
