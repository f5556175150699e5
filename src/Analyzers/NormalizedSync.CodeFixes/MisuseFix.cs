using System.Collections.Immutable;
using System.Composition;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;
using NormalizedSync.Analyzers;
using NormalizedSync.Analyzers.Migration;
using NormalizedSync.Analyzers.Misuse;
using NormalizedSync.Analyzers.Spinners;
using NormalizedSync.Analyzers.Waits;
using NormalizedSync.CodeFixes.Editing;

namespace NormalizedSync.CodeFixes;

/// <summary>Fixes NSYNC005, where the code shows what is to happen after a failed wait.</summary>
[ExportCodeFixProvider(LanguageNames.CSharp), Shared]
public sealed class MisuseFix : EditingFixProvider
{
    public override ImmutableArray<string> FixableDiagnosticIds { get; } = ImmutableArray.Create(MisuseAnalyzer.Id);

    private protected override IEnumerable<Proposal> Propose(FixSite site)
    {
        if (site.Operation is not IInvocationOperation call || Acquisition.Of(call) is not { } wait)
        {
            return [];
        }

        var proposal = new FaultFinder(wait, site.CancellationToken).Find() switch
        {
            { Kind: Fault.Cause.ReleasedAfterFailure, Other: var release } => ReleaseOnlyAfterSuccess(wait, release, site),
            { Kind: Fault.Cause.Abandoned, Other: IInvocationOperation race } => PassTimeout(wait, race),
            { Kind: Fault.Cause.NotAwaited } when wait.Timeout is null && call.Parent is not IConditionalAccessOperation && Remedies.CanAwait(call) =>
                new Proposal("Await the wait", Edit.Replace(wait.Task.DroppedBy()!.Syntax, $"await {wait.Task.Syntax}", wait.Task.Syntax)),
            _ => null,
        };
        return proposal is null ? [] : [proposal];
    }

    private static Proposal? ReleaseOnlyAfterSuccess(Acquisition wait, IOperation release, FixSite site)
    {
        var attempt = wait.Call.Ancestors().OfType<ITryOperation>().First(outer => outer.Finally.Contains(release));
        var statement = attempt.Body.Operations.First(candidate => candidate.Contains(wait.Call));
        if (!EndsOnlyInSuccess(statement, wait, site) || attempt.Syntax.Parent is not (BlockSyntax or SwitchSectionSyntax) || attempt.Syntax.HasDirectivesInside()
            || attempt.Body.Descendants().Any(other => wait.IsReleasedBy(other) || wait.IsRepeatedBy(other))
            || attempt.Finally!.Operations.FirstOrDefault(candidate => candidate.Contains(release)) is not IExpressionStatementOperation { Syntax: var releasing })
        {
            return null;
        }

        // Outside the try, a failed wait would skip the catch clauses and the rest of the finally. The flag also suits a
        // statement that is not simple to move: one with several lines, a comment, or names whose scope is the try.
        if (attempt is { Catches.IsEmpty: true, Finally.Operations.Length: 1 } && attempt.Body.Operations[0] == statement
            && !attempt.Body.Operations.Any(Operations.IsFunction)
            && !statement.Syntax.ToString().Contains('\n') && !statement.Syntax.ToFullString().Contains('/')
            && !statement.Descendants().Any(part => part is IDeclarationExpressionOperation or IPatternOperation or IVariableDeclaratorOperation))
        {
            return new Proposal("Wait before the try", Edit.InsertBefore(attempt.Syntax, statement.Syntax.ToString()), Edit.Remove(statement.Syntax));
        }

        var flag = FreshName(wait.Call);
        return new Proposal(
            "Release only after a successful wait",
            Edit.InsertBefore(attempt.Syntax, $"var {flag} = false;"),
            InsertAfter(statement.Syntax, $"{flag} = true;"),
            Guard(releasing, flag, attempt.Syntax));
    }

    /// <summary>Whether the statement is the wait itself, or <c>if (!wait) return;</c> or the like.</summary>
    private static bool EndsOnlyInSuccess(IOperation statement, Acquisition wait, FixSite site) => statement switch
    {
        IExpressionStatementOperation plain => plain.Operation == wait.Outcome && !wait.CanTimeOut(site.CancellationToken),
        IConditionalOperation { WhenFalse: null, Condition: IUnaryOperation { OperatorKind: UnaryOperatorKind.Not } not } test => not.Operand == wait.Outcome
            && SpinLoops.Statements(test.WhenTrue).LastOrDefault() is IReturnOperation { Kind: not OperationKind.YieldReturn } or IThrowOperation or IBranchOperation { BranchKind: not BranchKind.GoTo },
        _ => false,
    };

    // Each reported wait of a member has its own name, so that "fix all" cannot declare one twice.
    private static string FreshName(IOperation call)
    {
        var root = call.Root();
        var text = root.Syntax.ToString();
        var rank = root.Descendants().OfType<IInvocationOperation>().TakeWhile(other => other != call)
            .Count(other => Acquisition.Of(other) is { } wait && new FaultFinder(wait, default).Find() is not null);
        return FreshNames.In(text, "entered").ElementAt(rank);
    }

    private static Edit InsertAfter(SyntaxNode statement, string text) => statement.GetTrailingTrivia().ToString().EndsWith("\n", StringComparison.Ordinal)
        ? Edit.Insert(statement.SyntaxTree, statement.FullSpan.End, Layout.Indent(statement) + text + Layout.NewLine(statement.SyntaxTree))
        : Edit.Insert(statement.SyntaxTree, statement.Span.End, " " + text);

    private static Edit Guard(SyntaxNode statement, string flag, SyntaxNode attempt)
    {
        var (outer, inner) = (Layout.Indent(attempt), Layout.Indent(statement));
        var line = Layout.NewLine(statement.SyntaxTree) + inner;
        var text = Layout.StartsLine(statement) && inner.Length > outer.Length
            ? $"if ({flag}){line}{{{line}{inner.Substring(outer.Length)}{statement}{line}}}"
            : $"if ({flag}) {{ {statement} }}";
        return Edit.Replace(statement, text, statement);
    }

    /// <summary>Turns <c>await Task.WhenAny(wait, Task.Delay(t))</c>, alone or compared with the wait, into a wait with that timeout.</summary>
    private static Proposal? PassTimeout(Acquisition wait, IInvocationOperation race)
    {
        if (wait is not { IsScope: false, Call: IInvocationOperation { Arguments.IsEmpty: true, Syntax: InvocationExpressionSyntax { Expression: MemberAccessExpressionSyntax method } } }
            || race is not { TargetMethod.Name: nameof(Task.WhenAny), Parent: IAwaitOperation awaited, Syntax: InvocationExpressionSyntax { ArgumentList.Arguments.Count: 2 } }
            || race.Descendants().OfType<IInvocationOperation>().FirstOrDefault(IsDelay)?.Argument(0)?.Syntax is not { } timeout
            || race.Root().Syntax.HasDirectivesInside())
        {
            return null;
        }

        const string Title = "Give the timeout to the wait";
        var timed = $"await {method}({timeout})";
        if (race.Contains(wait.Call))
        {
            return awaited.Parent is IExpressionStatementOperation ? new Proposal(Title, Edit.Replace(awaited.Syntax, timed, method, timeout)) : null;
        }

        // The wait moves down to the race, so nothing may stand between them.
        return wait.Call.Syntax.Parent?.Parent is VariableDeclaratorSyntax { Parent: VariableDeclarationSyntax { Variables.Count: 1, Parent: { Parent: BlockSyntax block } declaration } } variable
            && awaited.Syntax.Parent is BinaryExpressionSyntax { OperatorToken.Text: "==" or "!=", Parent: IfStatementSyntax test } comparison
            && (comparison.Left == awaited.Syntax ? comparison.Right : comparison.Left).ToString() == variable.Identifier.Text
            && block.Statements.IndexOf(test) == block.Statements.IndexOf((StatementSyntax)declaration) + 1
            && WordIndex.Find(block.ToString(), variable.Identifier.Text).Count() == 3
            && !declaration.ToString().Contains('/')
                ? new Proposal(Title, Edit.Remove(declaration), Edit.Replace(comparison, (comparison.OperatorToken.Text == "!=" ? "!" : "") + timed, timeout))
                : null;
    }

    private static bool IsDelay(IInvocationOperation call) =>
        call is { TargetMethod.Name: nameof(Task.Delay), Arguments.Length: 1, Syntax.Parent.Parent.Parent: InvocationExpressionSyntax outer }
        && call.TargetMethod.ContainingType.Is(Symbols.Tasks, nameof(Task))
        && outer == call.Ancestors().OfType<IInvocationOperation>().FirstOrDefault(parent => parent.TargetMethod.Name == nameof(Task.WhenAny))?.Syntax;
}
