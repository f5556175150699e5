using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;

namespace NormalizedSync.CodeFixes.Editing;

/// <summary>Collects edits by file, and gives every project that shares a file the same new text.</summary>
internal sealed class EditSet(Solution solution)
{
    private readonly Dictionary<DocumentId, List<TextChange>> _files = [];

    /// <summary>Adds all of the proposal's edits, or none if one of them collides with another.</summary>
    public bool Add(Proposal proposal)
    {
        var added = proposal.Edits.Select(edit => (File: solution.GetDocument(edit.Tree)!.FileId(), Change: new TextChange(edit.Span, edit.Text))).Distinct().ToList();
        if (added.Any(a => ChangesIn(a.File).Any(known => Collide(a.Change, known)) || added.Any(b => a.File == b.File && Collide(a.Change, b.Change))))
        {
            return false;
        }

        foreach (var (file, change) in added.Where(edit => !ChangesIn(edit.File).Contains(edit.Change)))
        {
            ChangesIn(file).Add(change);
        }

        return true;
    }

    public async Task<Solution> ApplyAsync(CancellationToken cancellationToken)
    {
        var result = solution;
        var edited = _files.Where(file => file.Value.Count > 0).ToList();
        foreach (var file in edited)
        {
            var document = solution.GetDocument(file.Key)!;
            var changes = await LibraryImport.ResolveAsync(document.Copies(), file.Value, cancellationToken).ConfigureAwait(false);
            result = await WithChangesAsync(result, document, changes, cancellationToken).ConfigureAwait(false);
        }

        // Only now does the solution compile again, so only now can the compiler say which usings are left over.
        var converted = result;
        foreach (var file in edited)
        {
            var document = converted.GetDocument(file.Key)!;
            var changes = await OrphanedUsings.RemoveAsync(solution.GetDocument(file.Key)!, document, cancellationToken).ConfigureAwait(false);
            result = changes.Count == 0 ? result : await WithChangesAsync(result, document, changes, cancellationToken).ConfigureAwait(false);
        }

        return result;
    }

    private static async Task<Solution> WithChangesAsync(Solution target, Document document, List<TextChange> changes, CancellationToken cancellationToken)
    {
        var text = await document.GetTextAsync(cancellationToken).ConfigureAwait(false);
        return target.WithDocumentText(document.Copies().Select(copy => copy.Id), text.WithChanges(changes.OrderBy(change => change.Span)));
    }

    // Two different insertions at one point are both kept; one strictly inside a replaced span is not.
    private static bool Collide(TextChange a, TextChange b) => a != b && a.Span.Start < b.Span.End && b.Span.Start < a.Span.End;

    private List<TextChange> ChangesIn(DocumentId file) => _files.TryGetValue(file, out var changes) ? changes : _files[file] = [];
}
