using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using NormalizedSync.Analyzers.Migration;

namespace NormalizedSync.Migration;

/// <summary>A lock statement, with the full name of what it locks if that has one.</summary>
internal sealed record LockStatement(Place Place, LockStatementSyntax Syntax, string? Name, bool IsNormalized)
{
    /// <summary>Those of the selected projects, once for all targets.</summary>
    public static async Task<List<LockStatement>> FindAsync(Sources sources, Solution solution, CancellationToken cancellationToken)
    {
        var locks = new Dictionary<(string, int), LockStatement>();
        foreach (var target in sources.Selected)
        {
            foreach (var document in sources.ProjectOf(target, solution).Documents.Where(document => !target.IsSupplied(document.FilePath!)))
            {
                foreach (var statement in (await document.GetSyntaxRootAsync(cancellationToken))!.DescendantNodes().OfType<LockStatementSyntax>())
                {
                    var place = new Place(document, statement.SpanStart);
                    if (!locks.ContainsKey(place.Key))
                    {
                        var model = (await document.GetSemanticModelAsync(cancellationToken))!;
                        var type = model.GetTypeInfo(statement.Expression, cancellationToken).Type;
                        var symbol = statement.Expression is ThisExpressionSyntax
                            ? type
                            : model.GetSymbolInfo((statement.Expression as ElementAccessExpressionSyntax)?.Expression ?? statement.Expression, cancellationToken).Symbol;
                        locks[place.Key] = new(place, statement, symbol is null ? null : ConversionNames.Of(symbol), type?.Name == "NormalizedLock");
                    }
                }
            }
        }

        return [.. locks.Values];
    }
}
