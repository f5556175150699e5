using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>The wording of the obstacles that several shapes share.</summary>
internal static class Reasons
{
    public const string OthersMayLock = "other code may lock it";
    public const string OthersMayUse = "other code may use it";
    public const string ReflectionMayReach = "reflection may reach it";

    private const int LongestQuote = 60;

    /// <summary>Source text on one line, cut short if need be.</summary>
    public static string Quote(SyntaxNode node)
    {
        var text = string.Join(" ", node.ToString().Split((char[]?)null, StringSplitOptions.RemoveEmptyEntries));
        return text.Length > LongestQuote ? $"'{text.Substring(0, LongestQuote)}...'" : $"'{text}'";
    }

    public static Obstacle Visible(ISymbol symbol) => new($"is {SyntaxFacts.GetText(symbol.DeclaredAccessibility)}", symbol.Locations.FirstOrDefault(), OthersMayUse);

    public static Obstacle Inactive(string verb, Location place) => new($"{verb} an inactive #if branch", place, "not every use can be checked");

    public static Obstacle? Split(IEnumerable<SyntaxTrivia> inactive) => Obstacle.First(inactive, trivia => Inactive("is in a statement that has", trivia.GetLocation()));

    public static Obstacle? Generated(SyntaxNode node, CancellationToken cancellationToken) =>
        GeneratedCode.Contains(node.SyntaxTree, cancellationToken) ? new("needs a change in generated code", node.GetLocation(), "the change would be lost") : null;

    public static Obstacle Foreign(ExpressionSyntax value) => new($"gets its value from {Quote(value)}", value.GetLocation(), "other code may hold the same object");

    /// <summary>Says what a use that no rule accepts does with a value.</summary>
    public static Obstacle Escape(CodeView code, ExpressionSyntax value, string consequence)
    {
        var fact = value.Parent switch
        {
            _ when code.ReturnerOf(value) is { } function => $"is returned by {NameOf(function)}",
            ArgumentSyntax { Parent: BaseArgumentListSyntax { Parent: { } call } } argument =>
                $"is passed {(argument.RefKindKeyword.IsKind(SyntaxKind.None) ? "" : "by reference ")}to {(code.SymbolOf(call) is { } target ? NameOf(target) : Quote(call))}",
            AssignmentExpressionSyntax assignment when assignment.Right == value => $"is stored in {Quote(assignment.Left)}",
            EqualsValueClauseSyntax when code.ReceiverOf(value) is { } variable => $"is stored in '{variable.Name}'",
            CastExpressionSyntax cast => $"is cast to {cast.Type}",
            _ when value.Access() is { } access && code.SymbolOf(access) is { } member => member switch
            {
                IMethodSymbol when access.Call() is null => $"becomes the target of a delegate to {member.Name}",
                IMethodSymbol { IsExtensionMethod: true } => $"is passed to the extension method {member.Name}",
                _ => $"is used through {member.Name}",
            },
            _ => $"is used in {Quote(value.Ancestors().FirstOrDefault(node => node is ExpressionSyntax or StatementSyntax or QueryClauseSyntax) ?? value)}",
        };
        return new(fact, value.GetLocation(), consequence);
    }

    public static string NameOf(ISymbol symbol) => symbol switch
    {
        IMethodSymbol { MethodKind: MethodKind.Constructor } => $"the constructor of {symbol.ContainingType.Name}",
        IMethodSymbol { MethodKind: MethodKind.AnonymousFunction } => "a lambda",
        _ => symbol.Name,
    };
}
