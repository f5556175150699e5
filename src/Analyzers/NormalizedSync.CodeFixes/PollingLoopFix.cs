using System.Collections.Immutable;
using System.Composition;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;
using NormalizedSync.Analyzers;
using NormalizedSync.Analyzers.Migration;
using NormalizedSync.Analyzers.Polling;
using NormalizedSync.Analyzers.Spinners;
using NormalizedSync.CodeFixes.Editing;

namespace NormalizedSync.CodeFixes;

/// <summary>Fixes NSYNC004 where a loop is only a condition and a pause. A consumer of a queue needs its producer to change too.</summary>
[ExportCodeFixProvider(LanguageNames.CSharp), Shared]
public sealed class PollingLoopFix : EditingFixProvider
{
    public override ImmutableArray<string> FixableDiagnosticIds { get; } = ImmutableArray.Create(PollingLoopAnalyzer.Id);

    private protected override IEnumerable<Proposal> Propose(FixSite site)
    {
        // Poll returns to the caller's context, so it cannot stand for a pause with ConfigureAwait. With a token it would throw
        // where the loop does not: when the condition is true at once.
        if (site is { HasLibrary: true, Node: WhileStatementSyntax syntax, Operation: IWhileLoopOperation { Condition: { } condition } loop }
            && IdleRound.Of(loop) is { Pause: { Parent: IAwaitOperation, Arguments: [] or [_] } }
            && SpinLoops.Statements(loop.Body) is [IExpressionStatementOperation]
            && !syntax.HasDirectivesInside()
            && FitsInLambda(condition))
        {
            var call = $"await {Edit.Library}Poll.UntilAsync(() => {Negate(syntax.Condition, condition)});";
            yield return new Proposal("Use await Poll.UntilAsync", Edit.Replace(syntax, call, Kept(syntax.Condition)));
        }
    }

    // The code after the loop may rely on what the condition assigned, or proved not to be null.
    private static bool FitsInLambda(IOperation condition) =>
        condition is { ConstantValue.HasValue: false, IsImplicit: false }
        && !condition.DescendantsAndSelf().Any(part => part
            is IArgumentOperation { Parameter.RefKind: RefKind.Out } or IPatternOperation or IIsTypeOperation or IConditionalAccessOperation
            or { ConstantValue: { HasValue: true, Value: null } } or IInstanceReferenceOperation { Type.IsValueType: true });

    private static ExpressionSyntax Kept(ExpressionSyntax condition) =>
        condition is PrefixUnaryExpressionSyntax { RawKind: (int)SyntaxKind.LogicalNotExpression } not ? not.Operand : condition;

    private static string Negate(ExpressionSyntax syntax, IOperation condition) => syntax switch
    {
        _ when Kept(syntax) != syntax => Kept(syntax).ToString(),
        BinaryExpressionSyntax test when condition is IBinaryOperation { OperatorMethod: null, OperatorKind: BinaryOperatorKind.Equals or BinaryOperatorKind.NotEquals } =>
            $"{test.Left}{test.Left.GetTrailingTrivia()}{test.OperatorToken.LeadingTrivia}{(test.IsKind(SyntaxKind.EqualsExpression) ? "!=" : "==")}"
                + $"{test.OperatorToken.TrailingTrivia}{test.Right.GetLeadingTrivia()}{test.Right}",
        IdentifierNameSyntax or MemberAccessExpressionSyntax or InvocationExpressionSyntax => $"!{syntax}",
        _ => $"!({syntax})",
    };
}
