using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>
/// The locks that some loop takes again and again only to look, with no pause. Such a loop depends on how often the lock changes hands,
/// and ours changes hands less. Loops are sifted by their syntax, so that few are bound.
/// </summary>
internal sealed class PolledLocks
{
    private const int DeepestCall = 2;

    private static readonly string[] s_keywords = ["while", "for"];
    private static readonly Regex s_look = new("^(Try|Is|Has|Can|Get|Peek|Contains|Any|Count|Read|Enter|Exit|ThrowIf|SpinWait$)");
    private static readonly Regex s_advance = new("^(Try|Read|MoveNext)");
    private static readonly Regex s_pause = new("^(Wait|Sleep|Yield|SpinOnce|SpinUntil|Join)");

    private readonly Dictionary<ISymbol, Location> _loops = new(SymbolEqualityComparer.Default);

    public PolledLocks(CodeView code)
    {
        var loops =
            from word in s_keywords
            from tree in code.Project.Finder.TreesWith(word)
            from token in WordIndex.Tokens(tree, word, code.CancellationToken)
            select token.Parent;
        foreach (var loop in loops.Where(IsTight))
        {
            Collect(code, loop, loop.GetFirstToken().GetLocation(), depth: 0);
        }
    }

    /// <summary>How the paths through a statement that do no work can end.</summary>
    [Flags]
    private enum Idle
    {
        Never = 0,
        GoesOn = 1,
        Repeats = 2,
    }

    /// <summary>Checks a variable that is locked, or a class that locks <c>this</c>.</summary>
    public Obstacle? Check(ISymbol locked) =>
        _loops.TryGetValue(locked.OriginalDefinition, out var loop) ? new("is polled in a loop that never pauses", loop, "another lock could make that loop slower") : null;

    private static bool IsTight(SyntaxNode? loop)
    {
        var (condition, body) = loop switch
        {
            WhileStatementSyntax repeat => (repeat.Condition, repeat.Statement),
            DoStatementSyntax repeat => (repeat.Condition, repeat.Statement),
            ForStatementSyntax { Incrementors.Count: 0 } repeat => (repeat.Condition, repeat.Statement),
            _ => (null, null),
        };
        return body is not null && OnlyLooks(condition) && !Advances(condition) && IdleEnds(body) != Idle.Never
            && !loop!.DescendantNodes().Any(node => node is AwaitExpressionSyntax || (node is InvocationExpressionSyntax call && s_pause.IsMatch(NameOf(call))));
    }

    // "while (queue.TryDequeue(out item))" ends when there is nothing to do. With a "!" it waits.
    private static bool Advances(ExpressionSyntax? condition) => condition?.DescendantNodesAndSelf().OfType<InvocationExpressionSyntax>()
        .Any(call => s_advance.IsMatch(NameOf(call)) && !call.Expression.ToString().Contains(nameof(Volatile)) && !call.Whole().Parent.IsKind(SyntaxKind.LogicalNotExpression)) == true;

    private static Idle IdleEnds(StatementSyntax? statement) => statement switch
    {
        null or EmptyStatementSyntax => Idle.GoesOn,
        ContinueStatementSyntax => Idle.Repeats,
        BlockSyntax block => block.Statements.Aggregate(Idle.GoesOn, (ends, next) => ends.HasFlag(Idle.GoesOn) ? (ends & Idle.Repeats) | IdleEnds(next) : ends),
        LockStatementSyntax locked when OnlyLooks(locked.Expression) => IdleEnds(locked.Statement),
        TryStatementSyntax guarded => IdleEnds(guarded.Block),
        IfStatementSyntax test when OnlyLooks(test.Condition) => IdleEnds(test.Statement) | IdleEnds(test.Else?.Statement),
        WhileStatementSyntax drain when Advances(drain.Condition) => Idle.GoesOn,
        LocalDeclarationStatementSyntax when OnlyLooks(statement) => Idle.GoesOn,
        ExpressionStatementSyntax { Expression: AssignmentExpressionSyntax { Left: IdentifierNameSyntax target } read }
            when read.IsKind(SyntaxKind.SimpleAssignmentExpression) && OnlyLooks(read.Right) && !WordIndex.Find(read.Right.ToString(), target.Identifier.Text).Any() => Idle.GoesOn,
        ExpressionStatementSyntax { Expression: InvocationExpressionSyntax call } when Regex.IsMatch(NameOf(call), "^(Enter|Exit|ThrowIf|SpinWait$)") => Idle.GoesOn,
        _ => Idle.Never,
    };

    private static bool OnlyLooks(SyntaxNode? code) => code is null || code.DescendantNodesAndSelf().All(node => node switch
    {
        InvocationExpressionSyntax call => s_look.IsMatch(NameOf(call)),
        AssignmentExpressionSyntax or BaseObjectCreationExpressionSyntax => false,
        _ => node.Kind() is not (SyntaxKind.PreIncrementExpression or SyntaxKind.PostIncrementExpression or SyntaxKind.PreDecrementExpression or SyntaxKind.PostDecrementExpression),
    });

    private static string NameOf(InvocationExpressionSyntax call) =>
        ((call.Expression as MemberAccessExpressionSyntax)?.Name ?? (call.Expression as MemberBindingExpressionSyntax)?.Name ?? call.Expression as SimpleNameSyntax)?.Identifier.ValueText ?? "";

    /// <summary>Records what the code locks, and what the tests that it calls do. The work of a round that is not idle does not count.</summary>
    private void Collect(CodeView code, SyntaxNode scope, Location loop, int depth)
    {
        foreach (var value in scope.DescendantNodes(node => node is not AnonymousFunctionExpressionSyntax).OfType<ExpressionSyntax>().Where(node => node is SimpleNameSyntax or ThisExpressionSyntax))
        {
            var whole = value.Whole();
            var symbol = value is ThisExpressionSyntax ? code.TypeOf(value) : code.SymbolOf(value);
            if (symbol is null)
            {
                continue;
            }

            if ((whole.Parent is ElementAccessExpressionSyntax element ? element : whole).Parent is LockStatementSyntax || code.IsGivenToMonitor(whole)
                || (whole.Parent is MemberAccessExpressionSyntax { Name.Identifier.ValueText: "TryEnter" or "Enter" or "EnterScope" } && symbol is not ITypeSymbol))
            {
                _loops[symbol.OriginalDefinition] = loop;
            }
            else if (depth < DeepestCall && (symbol is IPropertySymbol || (symbol is IMethodSymbol { ReturnsVoid: false } && s_look.IsMatch(symbol.Name)))
                && code.DeclarationOf(symbol.OriginalDefinition) is { } callee
                && !callee.DescendantNodes().OfType<InvocationExpressionSyntax>().Any(call => s_pause.IsMatch(NameOf(call))))
            {
                Collect(code, callee, loop, depth + 1);
            }
        }
    }
}
