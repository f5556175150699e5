using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>
/// Checks the uses of one variable against the short list of those that mean the same with the new type. Any other use may
/// let the value out. A variable that receives the value joins the <paramref name="group"/>.
/// </summary>
internal sealed class UseChecker(CodeView code, VariableGroup group, Counterpart counterpart)
{
    private const string LockBefore = @"\block\s*\(\s*(\w+\.)*$";
    private const string MonitorBefore = @"\bMonitor\.\w+\(\s*(\w+\.)*$";

    public bool HasAssigned { get; private set; }

    /// <summary>Whether the arguments can choose among more overloads than before, which <c>default</c> and <c>new()</c> cannot.</summary>
    public static bool HaveOwnTypes(ArgumentListSyntax? list, int skip = 0) =>
        list is null || !list.Arguments.Skip(skip).Any(argument =>
            argument.Expression.Strip().Kind() is SyntaxKind.DefaultLiteralExpression or SyntaxKind.ImplicitObjectCreationExpression);

    /// <summary>Inactive code may treat one half of a <see cref="LockPair"/> as the other half's type.</summary>
    public bool AcceptsInactive(InactiveMention mention, bool isPaired)
    {
        if (Regex.IsMatch(mention.After, @"^\s*[,)]"))
        {
            return Regex.IsMatch(mention.Before, LockBefore) || ((counterpart.IsPlainObject || isPaired) && Regex.IsMatch(mention.Before, MonitorBefore));
        }

        if (isPaired)
        {
            return Regex.IsMatch(mention.After, @"^\.((Enter|TryEnter|Exit)\((?!default|new)|IsHeldByCurrentThread\b)")
                || (mention.After.StartsWith(".EnterScope())", StringComparison.Ordinal) && Regex.IsMatch(mention.Before, @"\busing\s*\(\s*(\w+\.)*$"));
        }

        return !counterpart.IsLock && !counterpart.IsSpinner
            && Regex.Match(mention.After, @"^[?!]?\.(\w+)") is { Success: true } member && counterpart.Old.GetMembers(member.Groups[1].Value).Any(counterpart.Keeps);
    }

    /// <summary>Follows a value of <paramref name="holder"/> outward to whatever consumes it.</summary>
    public Obstacle? Check(ExpressionSyntax expression, bool isArray, ISymbol? holder = null)
    {
        // Whatever else may stand in the value's place has to change with it.
        Obstacle? Merge(ExpressionSyntax merged, bool isMergedArray) => group.CheckValue(merged, isMergedArray, null) ?? Check(merged, isMergedArray);

        var value = expression.Whole();
        switch (value.Parent)
        {
            case var _ when code.IsDiscarded(value) || value.IsTestedForNull() || code.IsOnlyNamed(value):
                return null;
            case AssignmentExpressionSyntax assignment when assignment.Kind() is SyntaxKind.SimpleAssignmentExpression or SyntaxKind.CoalesceAssignmentExpression:
                if (assignment.Left != value)
                {
                    return group.CheckValue(assignment.Left, isArray, null) is null ? null : Escape(value);
                }

                HasAssigned = true;
                return group.CheckValue(assignment.Right, isArray, holder) ?? Check(assignment, isArray);
            case ConditionalExpressionSyntax or BinaryExpressionSyntax { RawKind: (int)SyntaxKind.CoalesceExpression }:
                return Merge((ExpressionSyntax)value.Parent, isArray) is null ? null : Escape(value);
            case InitializerExpressionSyntax { RawKind: (int)SyntaxKind.ArrayInitializerExpression } list when !isArray:
                return Merge(list.Parent as ExpressionSyntax ?? list, true) is null ? null : Escape(value);
            case ExpressionElementSyntax { Parent: ExpressionSyntax list } when !isArray:
                return Merge(list, true) is null ? null : Escape(value);

            case ElementAccessExpressionSyntax element when isArray && counterpart.Old.Same(code.TypeOf(element)):
                return Check(element, isArray: false, holder);
            case ForEachStatementSyntax loop when isArray && group.Join(code.Declared(loop), isArray: false):
            case MemberAccessExpressionSyntax { Name.Identifier.ValueText: nameof(Array.Length) } when isArray:
            case UsingStatementSyntax:
                return null;

            // The monitor of a System.Threading.Lock is a second lock, which a NormalizedLock would merge with the first.
            case LockStatementSyntax when !isArray:
            case ArgumentSyntax when !isArray && counterpart.IsPlainObject && code.IsGivenToMonitor(value):
                group.IsLocked = true;
                return null;
            case ArgumentSyntax argument when code.ParameterOf(argument)?.ContainingSymbol is { Name: "ThrowIfNull" } guard && guard.ContainingType.Is("System", nameof(ArgumentNullException)):
                return null;
            case MemberAccessExpressionSyntax use when counterpart.IsSpinner && CountedRounds.Check(code.OperationOf(use.Call() ?? (SyntaxNode)use)) is { } counted:
                return counted;
            default:
                var isAccepted = value.Access() is { } access ? !isArray && AcceptsMember(access) : group.Join(code.ReceiverOf(value) ?? code.ReturnerOf(value), isArray);
                return isAccepted ? null : Escape(value);
        }
    }

    private Obstacle Escape(ExpressionSyntax value) =>
        Reasons.Escape(code, value, counterpart.IsPlainObject ? Reasons.OthersMayLock : $"it has to stay a {counterpart.Old.Name}");

    private bool AcceptsMember(ExpressionSyntax access)
    {
        var member = code.SymbolOf(access);
        if (counterpart.IsPlainObject || !counterpart.Keeps(member))
        {
            return false;
        }

        if (access.Parent is not InvocationExpressionSyntax call)
        {
            // A method group must not gain overloads: "var enter = gate.Enter" would lose its type.
            return member is not IMethodSymbol || counterpart.Old.GetMembers(member!.Name).Length == counterpart.New.GetMembers(member.Name).Length;
        }

        // The scope's type changes with the lock's, so nothing may name it or pass it on.
        return HaveOwnTypes(call.ArgumentList) && (member!.Name != "EnterScope" || IsDisposedInPlace(call));
    }

    private bool IsDisposedInPlace(InvocationExpressionSyntax scope) =>
        scope.Parent is UsingStatementSyntax
        || (scope.Parent?.Parent is VariableDeclaratorSyntax { Parent: VariableDeclarationSyntax { Type.IsVar: true } } variable
            && code.Declared(variable) is { } local
            && code.CheckUses(local, name => name.Parent is MemberAccessExpressionSyntax { Name.Identifier.ValueText: "Dispose" } ? null : Escape(name)) is null);
}
