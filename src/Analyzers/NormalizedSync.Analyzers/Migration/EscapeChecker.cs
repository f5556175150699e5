using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>
/// Checks that no use of an object lets other code lock it. A view of a collection, such as its keys, has the collection as its
/// <c>SyncRoot</c>, so views are followed too. An object of a class that <see cref="SelfUses"/> has cleared has no views.
/// </summary>
/// <param name="code">The project.</param>
/// <param name="hasViews">Whether the object is one of the runtime's collections.</param>
/// <param name="tracked">A type whose variables the caller checks, so that the object may be stored in any of them.</param>
internal sealed class EscapeChecker(CodeView code, bool hasViews, ITypeSymbol? tracked = null)
{
    private readonly HashSet<ISymbol> _aliases = new(SymbolEqualityComparer.Default);

    /// <summary>Whether the object is a linked list, and no node can lead other code to it.</summary>
    public bool KeepsNodes { get; init; }

    public bool AcceptsInactive(InactiveMention mention, ITypeSymbol type)
    {
        if (Regex.Match(mention.After, @"^[?!]?\.(\w+)(\s*\()?") is not { Success: true } access)
        {
            return mention.After.StartsWith("[", StringComparison.Ordinal) || (mention.After.Trim() == ")" && Regex.IsMatch(mention.Before, @"^\s*foreach\s*\(.*\sin\s+(this\.)?$"));
        }

        var members = type.GetMembers(access.Groups[1].Value);
        return !members.IsEmpty && members.All(member =>
            (member is not IMethodSymbol || access.Groups[2].Success) && !(hasViews && (KnownTypes.Leaks(member) || KnownTypes.ReturnsView(member))));
    }

    public Obstacle? Check(ExpressionSyntax expression)
    {
        var value = expression.Whole();
        switch (value.Parent)
        {
            case var _ when code.IsDiscarded(value) || code.IsOnlyNamed(value):
            case { } test when value.IsTestedForNull() && code.SymbolOf(test) is not IMethodSymbol { MethodKind: MethodKind.UserDefinedOperator }:
            case UsingStatementSyntax:
            case SpreadElementSyntax when hasViews:
            case CommonForEachStatementSyntax loop when code.ModelOf(loop).GetForEachStatementInfo(loop).GetEnumeratorMethod is { IsExtensionMethod: false }:
                return null;
            case LockStatementSyntax:
            case ArgumentSyntax when code.IsGivenToMonitor(value):
                return new($"is also locked as {Reasons.Quote(value)}", value.GetLocation());
            case CastExpressionSyntax cast when tracked is null && code.SymbolOf(cast) is null:
                return Check(cast);
            case AssignmentExpressionSyntax assignment when assignment.IsKind(SyntaxKind.SimpleAssignmentExpression):
                return (assignment.Left == value ? null : CheckStore(value)) ?? Check(assignment);
            case ArgumentSyntax { Parent.Parent: ExpressionSyntax call } argument when hasViews && code.ParameterOf(argument) is { } parameter && KnownTypes.OnlyReads(parameter):
                return KnownTypes.IsQuery(parameter.ContainingSymbol) ? CheckResult(parameter.ContainingSymbol, call) : null;
            default:
                return value.Access() is { } access ? CheckMember(value, access) : CheckStore(value);
        }
    }

    private Obstacle? CheckStore(ExpressionSyntax value)
    {
        var receiver = code.ReceiverOf(value);
        if (receiver is ILocalSymbol { RefKind: RefKind.None } local && !code.ModelOf(value).GetConversion(value, code.CancellationToken).IsUserDefined
            && (tracked is null || tracked.Same(local.Type)))
        {
            return _aliases.Add(local) ? code.CheckUses(local, Check) : null;
        }

        return tracked.Same(receiver?.OriginalDefinition.ValueType()) ? null : Escape(value);
    }

    private Obstacle? CheckMember(ExpressionSyntax value, ExpressionSyntax access)
    {
        var member = code.SymbolOf(access);
        if (member is null)
        {
            return access is ElementAccessExpressionSyntax && code.TypeOf(value) is IArrayTypeSymbol ? null : Escape(value);
        }

        var result = member is IMethodSymbol ? access.Call() : access;
        if (result is not null && KeepsNodes && KnownTypes.HandlesNode(member))
        {
            return null;
        }

        // The receiver of an extension, in either syntax, is an argument.
        var isOwn = member is not IMethodSymbol { IsExtensionMethod: true } && member.ContainingType.TypeKind is TypeKind.Class or TypeKind.Struct or TypeKind.Interface;
        if (result is null || !(isOwn || (hasViews && KnownTypes.IsQuery(member))) || (hasViews && KnownTypes.Leaks(member)))
        {
            return Escape(value);
        }

        return hasViews ? CheckResult(member, result) : null;
    }

    private Obstacle? CheckResult(ISymbol member, ExpressionSyntax result)
    {
        var obstacle = KnownTypes.ReturnsView(member) ? Check(result) : null;
        return obstacle?.Fact.StartsWith("is reachable", StringComparison.Ordinal) == false ? obstacle.After($"is reachable from the result of {member.Name}, which") : obstacle;
    }

    private Obstacle Escape(ExpressionSyntax value) => Reasons.Escape(code, value, Reasons.OthersMayLock);
}
