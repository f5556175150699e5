using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;
using NormalizedSync.Analyzers.Spinners;

namespace NormalizedSync.Analyzers.Polling;

/// <summary>One round of a loop in which every queue is empty and nothing ends the loop, if it does no more than test and go round again.</summary>
internal sealed class IdleRound
{
    private readonly ILoopOperation _loop;

    private IdleRound(ILoopOperation loop) => _loop = loop;

    private enum Flow
    {
        NextStatement,
        NextRound,
        Unknown,
    }

    public bool TestsQueue { get; private set; }

    /// <summary>The <c>Task.Yield</c> or the <c>Task.Delay</c> of at most 1 ms that the round awaits.</summary>
    public IInvocationOperation? Pause { get; private set; }

    public static IdleRound? Of(ILoopOperation loop)
    {
        var round = new IdleRound(loop);
        return round.Run(loop.Body) != Flow.Unknown && (round.TestsQueue || round.Pause is not null) && round.GoesOn() ? round : null;
    }

    private static IInvocationOperation? ShortPause(IOperation awaited) => awaited.Unwrap() switch
    {
        IInvocationOperation { TargetMethod.Name: nameof(Task.ConfigureAwait), Instance: { } task } => ShortPause(task),
        IInvocationOperation { TargetMethod: var method } call when method.ContainingType.Is(Symbols.Tasks, nameof(Task))
            && (method.Name == nameof(Task.Yield) || (method.Name == nameof(Task.Delay) && SpinLoops.SleepMilliseconds(call) is 0 or 1)) => call,
        _ => null,
    };

    private bool GoesOn()
    {
        var (condition, until) = _loop is IWhileLoopOperation repeat ? (repeat.Condition, repeat.ConditionIsUntil) : (((IForLoopOperation)_loop).Condition, false);
        if (condition is null)
        {
            return true;
        }

        // "while (count > limit)" trims a queue, and does not run while it is empty.
        return (condition.ConstantValue.Value as bool? ?? QueueConditions.WhenEmpty(condition)) != until
            && SpinLoops.OnlyLooks(condition, negated: until)
            && !(TestsQueue && condition.DescendantsAndSelf().Any(operation => operation is IBinaryOperation
            {
                OperatorKind: BinaryOperatorKind.GreaterThan or BinaryOperatorKind.GreaterThanOrEqual or BinaryOperatorKind.LessThan or BinaryOperatorKind.LessThanOrEqual,
            }));
    }

    private Flow Run(IOperation? statement)
    {
        switch (statement)
        {
            case IBlockOperation block:
                var flow = Flow.NextStatement;
                for (var i = 0; i < block.Operations.Length && flow == Flow.NextStatement; i++)
                {
                    flow = Run(block.Operations[i]);
                }

                return flow;
            case ILockOperation guarded:
                return Run(guarded.Body);
            case ITryOperation attempt when Run(attempt.Finally) == Flow.NextStatement:
                return Run(attempt.Body);
            case IBranchOperation { BranchKind: BranchKind.Continue } next when next.Target.Same(_loop.ContinueLabel):
                return Flow.NextRound;
            case IConditionalOperation test when Decide(test.Condition) is { } outcome:
                return Run(outcome ? test.WhenTrue : test.WhenFalse);
            case IConditionalOperation test when IsWayOut(test):
                return Run(test.WhenFalse);
            case IExpressionStatementOperation { Operation: IAwaitOperation wait } when ShortPause(wait.Operation) is { } pause:
                Pause = pause;
                return Flow.NextStatement;
            case null or IEmptyOperation:
            case IWhileLoopOperation { ConditionIsTop: true, Condition: { } condition } drain when Decide(condition) == drain.ConditionIsUntil:
            case IExpressionStatementOperation { Operation: IInvocationOperation { TargetMethod.Name: nameof(CancellationToken.ThrowIfCancellationRequested) } }:
            case IVariableDeclarationGroupOperation when SpinLoops.OnlyLooks(statement, negated: false):
                return Flow.NextStatement;
            default:
                return Flow.Unknown;
        }
    }

    private bool? Decide(IOperation condition)
    {
        var outcome = QueueConditions.WhenEmpty(condition) is { } known && QueueConditions.IsShared(condition) ? known : (bool?)null;
        TestsQueue |= outcome is not null;
        return outcome;
    }

    // After a test of the queue, a local may hold its result, as in "if (item == null) break".
    private bool IsWayOut(IConditionalOperation test) =>
        SpinLoops.Statements(test.WhenTrue).LastOrDefault() is IReturnOperation { Kind: OperationKind.Return } or IThrowOperation or IBranchOperation { BranchKind: BranchKind.Break }
        && SpinLoops.OnlyLooks(test.Condition, negated: true)
        && !(TestsQueue && test.Condition.DescendantsAndSelf().Any(operation => operation is ILocalReferenceOperation { Type.Name: not nameof(CancellationToken) }));
}
