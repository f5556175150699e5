using System.Collections.Immutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Diagnostics;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>NSYNC103.</summary>
[DiagnosticAnalyzer(LanguageNames.CSharp)]
public sealed class LeftAloneAnalyzer : DiagnosticAnalyzer
{
    public const string Id = "NSYNC103";

    private static readonly DiagnosticDescriptor s_rule = Rule.CreateDisabled(
        Id,
        "This lock or primitive is not converted",
        "{0} {1}",
        "Performance",
        DiagnosticSeverity.Info,
        "Gives the reason why NSYNC101 leaves a lock statement, or NSYNC102 a primitive, as it is.");

    public override ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics { get; } = ImmutableArray.Create(s_rule);

    public override void Initialize(AnalysisContext context)
    {
        context.EnableConcurrentExecution();
        context.ConfigureGeneratedCodeAnalysis(GeneratedCodeAnalysisFlags.Analyze | GeneratedCodeAnalysisFlags.ReportDiagnostics);
        context.RegisterCompilationStartAction(start =>
        {
            if (start.Compilation.LibraryType("NormalizedLock") is not null)
            {
                var planner = ConversionPlanner.For(start.Compilation, start.Options);
                start.RegisterSemanticModelAction(file => Explain(planner, file));
            }
        });
    }

    private static void Explain(ConversionPlanner planner, SemanticModelAnalysisContext context)
    {
        var tree = context.SemanticModel.SyntaxTree;
        foreach (var statement in WordIndex.Tokens(tree, "lock", context.CancellationToken).Select(token => token.Parent).OfType<LockStatementSyntax>())
        {
            ExplainLock(planner, statement, context);
        }

        foreach (var creation in planner.Candidates.Creations(tree, context.CancellationToken))
        {
            ExplainCreation(planner, creation, context);
        }
    }

    private static void ExplainLock(ConversionPlanner planner, LockStatementSyntax statement, SemanticModelAnalysisContext context)
    {
        var code = planner.View(context.CancellationToken);
        var locked = statement.Expression.Strip();
        if (!code.TypeOf(locked).Is(Symbols.Library, "NormalizedLock") && planner.WhyNotLock(locked, code) is { } obstacle)
        {
            Report(context, statement.LockKeyword.GetLocation(), "Lock", code.SymbolOf(Holder(locked)), code, Reasons.Quote(locked), obstacle);
        }
    }

    private static void ExplainCreation(ConversionPlanner planner, ExpressionSyntax creation, SemanticModelAnalysisContext context)
    {
        var code = planner.View(context.CancellationToken);
        if (Counterpart.Of(code.TypeOf(creation), code.Project.Compilation) is { IsLock: false } counterpart)
        {
            var holder = creation.Whole().Parent is ArgumentSyntax ? null : code.ReceiverOf(creation.Whole())?.OriginalDefinition;
            if (planner.WhyNotPrimitive(creation, holder, counterpart, code) is { } obstacle)
            {
                var subject = counterpart.Old.Same(holder.ValueType()) ? $"'{holder!.Name}'" : $"The new {counterpart.Old.Name}";
                Report(context, creation.GetLocation(), "Primitive", holder, code, subject, obstacle);
            }
        }
    }

    /// <summary>The variable that a locked element or <c>SyncRoot</c> belongs to.</summary>
    private static ExpressionSyntax Holder(ExpressionSyntax locked) => locked.Strip() switch
    {
        ElementAccessExpressionSyntax element => Holder(element.Expression),
        MemberAccessExpressionSyntax { Name.Identifier.ValueText: "SyncRoot", Expression: not ThisExpressionSyntax } access => Holder(access.Expression),
        CastExpressionSyntax cast => Holder(cast.Expression),
        var other => other,
    };

    private static bool IsPrivate(ISymbol? holder, CodeView code) => holder is ILocalSymbol
        ? code.DeclarationOf(holder) is VariableDeclaratorSyntax { Initializer.Value: BaseObjectCreationExpressionSyntax or CollectionExpressionSyntax }
        : holder is IFieldSymbol or IPropertySymbol && holder.DeclaredAccessibility == Accessibility.Private;

    private static void Report(SemanticModelAnalysisContext context, Location place, string kind, ISymbol? holder, CodeView code, string subject, Obstacle obstacle)
    {
        var properties = ConversionNames.Property(holder is null ? [] : [holder]).Add("Kind", kind).Add("Private", IsPrivate(holder, code) ? "true" : "false");
        context.ReportDiagnostic(Diagnostic.Create(s_rule, place, properties, subject, obstacle.Explain()));
    }
}
