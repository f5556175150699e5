using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>Questions that need no semantic model.</summary>
internal static class Syntax
{
    /// <summary>The expression inside any parentheses and <c>!</c>.</summary>
    public static ExpressionSyntax Strip(this ExpressionSyntax expression) => expression switch
    {
        ParenthesizedExpressionSyntax parenthesized => Strip(parenthesized.Expression),
        PostfixUnaryExpressionSyntax postfix when postfix.IsKind(SyntaxKind.SuppressNullableWarningExpression) => Strip(postfix.Operand),
        _ => expression,
    };

    /// <summary>The largest expression that only spells out this one: <c>(other?._gate)!</c> for <c>_gate</c>.</summary>
    public static ExpressionSyntax Whole(this ExpressionSyntax value) => value.Parent switch
    {
        MemberAccessExpressionSyntax access when access.Name == value => Whole(access),
        QualifiedNameSyntax qualified when qualified.Right == value => Whole(qualified),
        ConditionalAccessExpressionSyntax access when access.WhenNotNull == value => Whole(access),
        MemberBindingExpressionSyntax or ParenthesizedExpressionSyntax or PostfixUnaryExpressionSyntax { RawKind: (int)SyntaxKind.SuppressNullableWarningExpression } =>
            Whole((ExpressionSyntax)value.Parent),
        _ => value,
    };

    /// <summary>The call that a method's name stands in, or null for a method group.</summary>
    public static InvocationExpressionSyntax? Call(this ExpressionSyntax method) =>
        (method.Parent is MemberBindingExpressionSyntax || (method.Parent as MemberAccessExpressionSyntax)?.Name == method ? method.Parent : method)?.Parent as InvocationExpressionSyntax;

    /// <summary>The access to a member or an element of <paramref name="value"/>, if that is its use.</summary>
    public static ExpressionSyntax? Access(this ExpressionSyntax value) => value.Parent switch
    {
        MemberAccessExpressionSyntax or ElementAccessExpressionSyntax => (ExpressionSyntax)value.Parent,
        ConditionalAccessExpressionSyntax access => access.WhenNotNull.GetFirstToken().Parent?.FirstAncestorOrSelf<ExpressionSyntax>(),
        _ => null,
    };

    public static bool IsTestedForNull(this ExpressionSyntax value) => value.Parent switch
    {
        BinaryExpressionSyntax comparison => comparison.Kind() is SyntaxKind.EqualsExpression or SyntaxKind.NotEqualsExpression && (IsNull(comparison.Left) || IsNull(comparison.Right)),
        IsPatternExpressionSyntax test => IsNullTest(test.Pattern),
        _ => false,
    };

    /// <summary>Whether the type may have parts elsewhere, as the class of a top-level program may.</summary>
    public static bool IsPartial(this SyntaxNode? type) => type is not TypeDeclarationSyntax declaration || declaration.Modifiers.Any(SyntaxKind.PartialKeyword);

    public static bool HasDirectivesInside(this SyntaxNode node) =>
        node.ContainsDirectives && node.DescendantTrivia(node.Span).Any(trivia => trivia.IsDirective && node.Span.Contains(trivia.Span));

    public static IEnumerable<SyntaxTrivia> InactiveCode(this SyntaxNode node) =>
        node.ContainsDirectives ? node.DescendantTrivia(child => child.ContainsDirectives).Where(trivia => trivia.IsKind(SyntaxKind.DisabledTextTrivia)) : [];

    /// <summary>The inactive code inside the statement or member that holds a node, apart from the statements and members nested in it.</summary>
    public static IEnumerable<SyntaxTrivia> InactiveCodeAround(this SyntaxNode node)
    {
        static bool IsUnit(SyntaxNode other) => other is StatementSyntax or MemberDeclarationSyntax;

        return node.FirstAncestorOrSelf<SyntaxNode>(IsUnit) is { ContainsDirectives: true } unit
            ? unit.DescendantTrivia(child => child == unit || !IsUnit(child)).Where(trivia => trivia.IsKind(SyntaxKind.DisabledTextTrivia) && trivia.SpanStart > unit.SpanStart)
            : [];
    }

    private static bool IsNull(ExpressionSyntax expression) => Strip(expression).IsKind(SyntaxKind.NullLiteralExpression);

    private static bool IsNullTest(PatternSyntax pattern) => pattern switch
    {
        UnaryPatternSyntax not => IsNullTest(not.Pattern),
        ConstantPatternSyntax constant => IsNull(constant.Expression),
        _ => pattern is RecursivePatternSyntax { Type: null, Designation: null, PositionalPatternClause: null, PropertyPatternClause.Subpatterns.Count: 0 },
    };
}
