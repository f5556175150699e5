using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Diagnostics;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>Reports the declarations that one rule can convert.</summary>
public abstract class ConversionAnalyzer : DiagnosticAnalyzer
{
    public sealed override void Initialize(AnalysisContext context)
    {
        context.EnableConcurrentExecution();
        context.ConfigureGeneratedCodeAnalysis(GeneratedCodeAnalysisFlags.None);
        context.RegisterCompilationStartAction(start =>
        {
            if (start.Compilation.LibraryType("NormalizedLock") is not null)
            {
                var planner = ConversionPlanner.For(start.Compilation, start.Options);

                // At the end of a file its bodies are bound already, and unlike at the end of the compilation the editor still offers a fix.
                start.RegisterSemanticModelAction(file => Report(planner, file));
            }
        });
    }

    private protected abstract IEnumerable<SyntaxNode> Find(Candidates candidates, SyntaxTree tree, CancellationToken cancellationToken);

    private protected virtual Conversion? Plan(ConversionPlanner planner, SyntaxNode node, CancellationToken cancellationToken) => planner.Plan(node, cancellationToken);

    /// <summary>The second argument of the rule's message. The first is the name of what is converted.</summary>
    private protected abstract string Describe(Conversion conversion);

    private void Report(ConversionPlanner planner, SemanticModelAnalysisContext file)
    {
        var rule = SupportedDiagnostics[0];
        foreach (var node in Find(planner.Candidates, file.SemanticModel.SyntaxTree, file.CancellationToken))
        {
            if (Plan(planner, node, file.CancellationToken) is { } conversion && conversion.RuleId == rule.Id)
            {
                var place = node switch
                {
                    VariableDeclarationSyntax declaration => declaration.Variables[0].Identifier.GetLocation(),
                    PropertyDeclarationSyntax property => property.Identifier.GetLocation(),
                    TypeDeclarationSyntax type => type.Identifier.GetLocation(),
                    _ => ((InvocationExpressionSyntax)node).Expression.GetLocation(),
                };
                var name = node.SyntaxTree.GetText(file.CancellationToken).ToString(place.SourceSpan);
                file.ReportDiagnostic(Diagnostic.Create(rule, place, ConversionNames.Property(conversion.Subjects), name, Describe(conversion)));
            }
        }
    }
}
