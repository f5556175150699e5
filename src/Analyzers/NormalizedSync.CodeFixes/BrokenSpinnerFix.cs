using System.Collections.Immutable;
using System.Composition;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;
using Microsoft.CodeAnalysis.Text;
using NormalizedSync.Analyzers;
using NormalizedSync.Analyzers.Migration;
using NormalizedSync.Analyzers.Spinners;
using NormalizedSync.Analyzers.Waits;
using NormalizedSync.CodeFixes.Editing;

namespace NormalizedSync.CodeFixes;

/// <summary>Fixes NSYNC002, where the code shows what its author meant.</summary>
[ExportCodeFixProvider(LanguageNames.CSharp), Shared]
public sealed class BrokenSpinnerFix : EditingFixProvider
{
    public override ImmutableArray<string> FixableDiagnosticIds { get; } = ImmutableArray.Create(BrokenSpinnerAnalyzer.Id);

    private protected override IEnumerable<Proposal> Propose(FixSite site)
    {
        var proposal = site.Operation is not IInvocationOperation call ? null : SpinnerFault.Of(call) switch
        {
            { Kind: SpinnerFault.Cause.ReadOnlyField, Variable: { } field } => MakeWritable(field, site),
            { Kind: SpinnerFault.Cause.NewEachTime, Variable: { } local } => Hoist(local, call, site),
            null => Sleep(call, site),
            _ => null,
        };
        return proposal is null ? [] : [proposal];
    }

    private static VariableDeclarationSyntax? SoleDeclaration(ISymbol variable, FixSite site) =>
        variable.DeclaringSyntaxReferences.FirstOrDefault()?.GetSyntax(site.CancellationToken).Parent is VariableDeclarationSyntax { Variables.Count: 1 } declaration
            ? declaration
            : null;

    private static Proposal? MakeWritable(ISymbol field, FixSite site)
    {
        // A field of a struct may still be copied with its owner, and then this alone would not help.
        if (field.ContainingType.IsValueType || SoleDeclaration(field, site)?.Parent is not FieldDeclarationSyntax declaration)
        {
            return null;
        }

        var keyword = declaration.Modifiers.First(modifier => modifier.IsKind(SyntaxKind.ReadOnlyKeyword));
        var end = keyword.TrailingTrivia is [{ RawKind: (int)SyntaxKind.WhitespaceTrivia } space, ..] ? space.Span.End : keyword.Span.End;
        return new Proposal("Remove 'readonly' from the field", new Edit(declaration.SyntaxTree, TextSpan.FromBounds(keyword.SpanStart, end), ""));
    }

    private static Proposal? Hoist(ISymbol local, IInvocationOperation call, FixSite site)
    {
        if (SoleDeclaration(local, site) is not { Parent: LocalDeclarationStatementSyntax { Parent: BlockSyntax } statement } declaration
            || declaration.Variables[0].Initializer?.Value is not (BaseObjectCreationExpressionSyntax { ArgumentList.Arguments.Count: 0 } or DefaultExpressionSyntax or LiteralExpressionSyntax)
            || call.AncestorsInFunction().OfType<ILoopOperation>().FirstOrDefault() is not { Syntax: { Parent: BlockSyntax or SwitchSectionSyntax } loop } operation
            || !loop.Span.Contains(statement.Span)
            || loop.HasDirectivesInside()
            || operation.ReferencesTo(local).Any(use => use.IsWrite() || use.Parent is IInvocationOperation { TargetMethod.Name: nameof(SpinWait.Reset) }))
        {
            return null;
        }

        // Its wider scope must not take in another use of the name.
        var scope = loop.Parent!.FirstAncestorOrSelf<BlockSyntax>() ?? loop.Parent;
        return WordIndex.Find(scope.ToString(), local.Name).All(offset => statement.Parent!.Span.Contains(scope.SpanStart + offset))
            ? new Proposal("Create the spinner before the loop", Edit.InsertBefore(loop, statement.ToString()), Edit.Remove(statement))
            : null;
    }

    private static Proposal? Sleep(IInvocationOperation call, FixSite site)
    {
        var wait = new SpinUntilCall(call, new SourceReader(site.Model.Compilation), site.CancellationToken);
        return wait is { Timeout: not null, InlineExpression.ConstantValue.Value: true } && call.Arguments.Length == 2 && call.DroppedBy() is { } dropped
            && !dropped.Syntax.HasDirectivesInside()
                ? new Proposal("Sleep for the whole timeout", CallEdits.ToSleep(site, wait, site.Name("System.Threading.Thread") + ".Sleep"))
                : null;
    }
}
