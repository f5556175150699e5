using Microsoft.CodeAnalysis;

namespace NormalizedSync.CodeFixes.Editing;

/// <summary>A file has a document in each target framework and project that lists it.</summary>
public static class LinkedFiles
{
    /// <summary>The document, then the others of its file.</summary>
    public static List<Document> Copies(this Document document) =>
        [document, .. document.GetLinkedDocumentIds().Select(document.Project.Solution.GetDocument).OfType<Document>()];

    /// <summary>One id for all copies of a file.</summary>
    public static DocumentId FileId(this Document document) => document.Copies().Select(copy => copy.Id).OrderBy(id => id.Id).First();

    /// <summary>The copies that compile the code at <paramref name="position"/>.</summary>
    public static async Task<List<Document>> CompiledCopiesAsync(this Document document, int position, CancellationToken cancellationToken)
    {
        var copies = new List<Document>();
        foreach (var copy in document.Copies())
        {
            if (await copy.GetSyntaxRootAsync(cancellationToken).ConfigureAwait(false) is { } root && Layout.IsActive(root, position))
            {
                copies.Add(copy);
            }
        }

        return copies;
    }
}
