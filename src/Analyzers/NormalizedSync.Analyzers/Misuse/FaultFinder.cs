using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Misuse;

/// <summary>Checks one acquisition against the rest of its function. Where the code can be right, it is taken to be.</summary>
internal sealed class FaultFinder(Acquisition wait, CancellationToken cancellationToken)
{
    private readonly List<IOperation> _later = wait.Call.FunctionContents().Where(other => wait.Call.Precedes(other) && !AreAlternatives(wait.Call, other)).ToList();

    public Fault? Find() => wait.IsAsync && wait.Outcome == wait.Task
        ? AbandonedWait.Find(wait) ?? NotAwaited()
        : ResultIgnored() ?? ReleasedAfterFailure() ?? FindChangeOfThread() ?? Leaked();

    public Fault? FindChangeOfThread() => wait.BelongsToThread ? HeldAcrossPause() ?? TakenOnThePool() : null;

    private static bool AreAlternatives(IOperation first, IOperation second) => first.AncestorsInFunction().Any(outer => outer switch
    {
        IConditionalOperation choice => choice.WhenTrue.Contains(first) && choice.WhenFalse.Contains(second),
        _ => outer is ISwitchCaseOperation && !outer.Contains(second) && outer.Parent.Contains(second),
    });

    private static IOperation? ConditionOf(IOperation operation) => operation switch
    {
        IConditionalOperation choice => choice.Condition,
        IWhileLoopOperation loop => loop.Condition,
        IForLoopOperation loop => loop.Condition,
        ISwitchOperation choice => choice.Value,
        _ => null,
    };

    // CurrentCount is 0 also when somebody else has the permit.
    private static bool ProvesNothing(IOperation condition) =>
        condition.Unwrap() is IBinaryOperation { LeftOperand: IPropertyReferenceOperation { Property.Name: nameof(SemaphoreSlim.CurrentCount) } };

    private static bool AsksIfHeld(IOperation operation) => operation is IInvocationOperation { TargetMethod.Name: nameof(Monitor.IsEntered) }
        || (operation is IPropertyReferenceOperation { Property.Name: var name } && name.Contains("Held"));

    private static bool IsPause(IOperation operation) => operation
        is IAwaitOperation or IForEachLoopOperation { IsAsynchronous: true } or IUsingOperation { IsAsynchronous: true } or { Kind: OperationKind.YieldReturn };

    private static bool IsInFinally(IOperation release) => release.AncestorsInFunction().Any(outer => outer is ITryOperation attempt && attempt.Finally.Contains(release));

    /// <summary>Whether a release depends on something that may know how the wait went. A lock also knows by itself, and throws.</summary>
    private bool IsGuarded(IOperation release) => release.AncestorsInFunction().TakeWhile(outer => !outer.Contains(wait.Call)).Any(outer =>
        ConditionOf(outer) is { } condition ? !ProvesNothing(condition) : wait.BelongsToThread && outer is ITryOperation { Catches.IsEmpty: false } attempt && attempt.Body.Contains(release));

    private Fault? NotAwaited() => wait.Task.DroppedBy() is not null
        && _later.Find(wait.IsReleasedBy) is { } release && IsInFinally(release)
            ? new Fault(Fault.Cause.NotAwaited, release)
            : null;

    private Fault? ResultIgnored()
    {
        // A scope that nobody reads is NSYNC206.
        if (wait.Outcome.DroppedBy() is not { } dropped || wait.IsScope || wait.IsWholeLambda || wait.Call is IInvocationOperation { TargetMethod.ReturnsVoid: true } || !wait.CanTimeOut(cancellationToken))
        {
            return null;
        }

        // A semaphore that this function does not release is a signal, and "Wait(0); Release();" sets one that holds a single permit.
        var isWrong = wait.BelongsToThread
            ? !_later.Exists(AsksIfHeld)
            : _later.Find(wait.IsReleasedBy) is { } release && !IsGuarded(release)
                && !(wait.Timeout?.ConstantValue.Value is 0 && !_later.Exists(other => other is IExpressionStatementOperation && other.Precedes(release)));
        return isWrong ? new Fault(Fault.Cause.ResultIgnored, dropped) : null;
    }

    private Fault? ReleasedAfterFailure()
    {
        // A release before the finally belongs to this wait, and a later wait makes up for a failure of this one.
        if (_later.Find(other => wait.IsReleasedBy(other) || wait.IsRepeatedBy(other)) is not { } next || !wait.IsReleasedBy(next) || IsGuarded(next)
            || !wait.Call.AncestorsInFunction().Any(outer => outer is ITryOperation attempt && attempt.Body.Contains(wait.Call) && attempt.Finally.Contains(next)))
        {
            return null;
        }

        var isRetried = wait.Call.AncestorsInFunction().TakeWhile(outer => !outer.Contains(next)).Any(outer => outer is ILoopOperation);
        return wait.Token is not null || (!isRetried && wait.CanTimeOut(cancellationToken)) ? new Fault(Fault.Cause.ReleasedAfterFailure, next) : null;
    }

    private Fault? HeldAcrossPause() => _later.Find(wait.IsReleasedBy) is { } release && _later.Find(other => IsPause(other) && IsWhileHeld(other, release)) is { } pause
        ? new Fault(Fault.Cause.HeldAcrossPause, pause)
        : null;

    private Fault? TakenOnThePool() => !_later.Exists(wait.IsReleasedBy)
        && wait.Call.Ancestors().FirstOrDefault(Operations.IsFunction) is IAnonymousFunctionOperation { Parent.Parent: IArgumentOperation { Parent: IInvocationOperation start } }
        && start.TargetMethod is { Name: nameof(Task.Run) or nameof(TaskFactory.StartNew), ContainingType: var starter } && starter.IsIn(Symbols.Tasks)
        && start.FunctionContents().FirstOrDefault(other => start.Precedes(other) && wait.IsReleasedBy(other)) is { } release
            ? new Fault(Fault.Cause.TakenOnThePool, release)
            : null;

    /// <summary>A jump between the wait and the release that every other path comes to.</summary>
    private Fault? Leaked()
    {
        var releases = _later.TakeWhile(other => !wait.IsRepeatedBy(other)).Where(wait.IsReleasedBy).ToList();
        if (releases.LastOrDefault() is not { } last || IsGuarded(last) || last.AncestorsInFunction().Any(outer => outer is ICatchClauseOperation && !outer.Contains(wait.Call)))
        {
            return null;
        }

        var jump = _later.Find(other => Skips(other, last) && IsWhileHeld(other, last) && !releases.Exists(release => Covers(release, other)) && !MayHandOver(other, last));
        return jump is null ? null : new Fault(Fault.Cause.Leaked, jump);
    }

    private bool Skips(IOperation jump, IOperation release) => !jump.AncestorsInFunction().Any(outer => outer is ICatchClauseOperation && outer.Parent.Contains(wait.Call)) && jump switch
    {
        IReturnOperation => jump.Kind != OperationKind.YieldReturn,
        IThrowOperation => !jump.AncestorsInFunction().Any(outer => outer is ITryOperation { Catches.IsEmpty: false } attempt && attempt.Body.Contains(jump)),
        IBranchOperation { BranchKind: not BranchKind.GoTo } branch => branch.GetCorrespondingOperation() is { } loop && loop.Contains(wait.Call) && loop.Contains(release),
        _ => false,
    };

    /// <summary>Whether a release may have run before a jump, or runs because of it.</summary>
    private static bool Covers(IOperation release, IOperation jump) => release.Precedes(jump)
        ? release.AncestorsInFunction().TakeWhile(outer => !outer.Contains(jump)).All(outer => outer is not IBlockOperation { Operations: [.., IReturnOperation or IThrowOperation or IBranchOperation] })
        : jump.AncestorsInFunction().Any(outer => outer is ITryOperation attempt && attempt.Finally.Contains(release));

    /// <summary>Whether the caller or other code may be meant to release, as in <c>if (TryStart()) return true; Release(); return false;</c>.</summary>
    private bool MayHandOver(IOperation jump, IOperation release) =>
        wait.Call.Root().Descendants().Any(other => wait.IsReleasedBy(other) && wait.Call.Precedes(other) && other.Precedes(jump) && !_later.Contains(other))
        || (jump is IReturnOperation { ReturnedValue: { } value } && value.DescendantsAndSelf().Any(part => part.Variable().Same(wait.Target.Variable())))
        || (jump is not IThrowOperation && !IsInFinally(release) && !_later.Exists(other => other is IExpressionStatementOperation or IVariableDeclarationGroupOperation && jump.Precedes(other) && other.Precedes(release)));

    private bool IsWhileHeld(IOperation place, IOperation release) =>
        place.Syntax.SpanStart < release.Syntax.SpanStart && !AreAlternatives(place, release) && !MayFollowFailure(place, release);

    /// <summary>Whether a place is in a branch for the case that the lock was not free, as in <c>while (!TryEnter()) await Task.Delay(1)</c>.</summary>
    private bool MayFollowFailure(IOperation place, IOperation release)
    {
        var flag = wait.Flag;
        return place.AncestorsInFunction().TakeWhile(outer => !outer.Contains(release)).Any(outer =>
            (outer is ILoopOperation && outer.Contains(wait.Call))
            || (ConditionOf(outer) is { } condition && condition.DescendantsAndSelf().Any(part => (part == wait.Call || flag.Same(part.Variable())) && !IsEnteredIn(outer, part, place))));
    }

    private static bool IsEnteredIn(IOperation test, IOperation result, IOperation place) =>
        test is IConditionalOperation choice && choice.Condition == result && choice.WhenTrue.Contains(place);
}
