using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace NormalizedSync.CodeFixes.Editing;

/// <summary>Removes the using directives whose last use a fix took away, since many builds warn about them.</summary>
internal static class OrphanedUsings
{
    private const string UnnecessaryUsing = "CS8019";

    public static async Task<List<TextChange>> RemoveAsync(Document before, Document after, CancellationToken cancellationToken)
    {
        var unused = await UnusedAsync(after, cancellationToken).ConfigureAwait(false);
        var unusedBefore = unused.Count == 0 ? [] : await UnusedAsync(before, cancellationToken).ConfigureAwait(false);
        return unused.Where(directive => !unusedBefore.Any(old => old.ToString() == directive.ToString()))
            .Select(directive => new TextChange(Edit.Remove(directive).Span, ""))
            .ToList();
    }

    /// <summary>The directives that no copy of the file needs. With inactive or broken code in the file, that cannot be known.</summary>
    private static async Task<List<UsingDirectiveSyntax>> UnusedAsync(Document document, CancellationToken cancellationToken)
    {
        var root = (await document.GetSyntaxRootAsync(cancellationToken).ConfigureAwait(false))!;
        var unused = root.GetFirstDirective(directive => directive.IsKind(SyntaxKind.IfDirectiveTrivia)) is not null ? [] : root
            .DescendantNodes(node => node is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax)
            .OfType<UsingDirectiveSyntax>()
            .Where(directive => directive.GlobalKeyword.IsKind(SyntaxKind.None) && directive.Name?.GetFirstToken().ValueText == "System")
            .ToList();
        foreach (var copy in document.Copies().TakeWhile(_ => unused.Count > 0))
        {
            var diagnostics = (await copy.GetSemanticModelAsync(cancellationToken).ConfigureAwait(false))!.GetDiagnostics(cancellationToken: cancellationToken);
            var isBroken = diagnostics.Any(diagnostic => diagnostic.DefaultSeverity == DiagnosticSeverity.Error);
            unused.RemoveAll(directive => isBroken || !diagnostics.Any(diagnostic => diagnostic.Id == UnnecessaryUsing && diagnostic.Location.SourceSpan == directive.Span));
        }

        return unused;
    }
}
