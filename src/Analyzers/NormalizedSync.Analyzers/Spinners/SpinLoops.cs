using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Spinners;

/// <summary>Tells loops that wait from loops that work.</summary>
internal static class SpinLoops
{
    /// <summary>Whether the call is <c>Thread.SpinWait</c>, <c>Yield</c>, <c>Sleep(0)</c> or <c>Sleep(1)</c>.</summary>
    public static bool IsPause(IOperation operation) =>
        operation is IInvocationOperation { TargetMethod: { Name: nameof(Thread.SpinWait) or nameof(Thread.Yield) or nameof(Thread.Sleep) } method } call
        && method.ContainingType.Is(Symbols.Threading, nameof(Thread))
        && (method.Name != nameof(Thread.Sleep) || SleepMilliseconds(call) is 0 or 1);

    /// <summary>The length of a <c>Thread.Sleep</c> or <c>Task.Delay</c>, if it is written in the call.</summary>
    public static double? SleepMilliseconds(IInvocationOperation sleep) => sleep.Argument(0)?.Unwrap() switch
    {
        { ConstantValue.Value: int length } => length,
        IFieldReferenceOperation { Field: { Name: nameof(TimeSpan.Zero), ContainingType.Name: nameof(TimeSpan) } } or IDefaultValueOperation => 0,
        IInvocationOperation { TargetMethod: { Name: nameof(TimeSpan.FromMilliseconds), ContainingType.Name: nameof(TimeSpan) } } factory
            when factory.Arguments.Count(argument => argument.ArgumentKind == ArgumentKind.Explicit) == 1 =>
            factory.Argument(0)?.ConstantValue.Value switch { long whole => whole, double length => length, _ => null },
        _ => null,
    };

    /// <summary>Whether a loop runs until something ends it, and not through a collection or a range.</summary>
    public static bool IsOpenEnded(ILoopOperation loop) => loop is IWhileLoopOperation or IForLoopOperation { AtLoopBottom.IsEmpty: true };

    /// <summary>The loop that repeats a pause, unless that loop goes through a collection or a range and merely paces itself.</summary>
    public static ILoopOperation? Around(IOperation pause)
    {
        var loop = pause.AncestorsInFunction().OfType<ILoopOperation>().FirstOrDefault();
        var waits = loop switch
        {
            IWhileLoopOperation => true,
            IForLoopOperation { Condition: null } or IForLoopOperation { AtLoopBottom.IsEmpty: true } => true,
            IForLoopOperation or IForToLoopOperation => CanLeave(loop.Body) || Statements(loop.Body).All(statement => statement.Descendants().Any(IsPause)),
            _ => false,
        };
        return waits && !loop!.Descendants().Any(IsSpinOnce) ? loop : null;
    }

    /// <summary>Whether the loop has no body and its condition only looks, so that nothing but time can end it.</summary>
    public static bool IsEmptySpin(ILoopOperation loop) => IsBlank(loop.Body, loop) && loop switch
    {
        IWhileLoopOperation { Condition: { ConstantValue.Value: not false } condition } repeat => OnlyLooks(condition, negated: repeat.ConditionIsUntil),
        IForLoopOperation { AtLoopBottom.IsEmpty: true } bare => bare.Condition is null || OnlyLooks(bare.Condition, negated: false),

        // A counter that no one reads afterwards makes a delay loop.
        IForLoopOperation counted => !counted.Locals.IsEmpty
            && counted.AtLoopBottom.All(step => step is IExpressionStatementOperation { Operation: IIncrementOrDecrementOperation { Target: ILocalReferenceOperation counter } }
                && counted.Locals.Contains(counter.Local))
            && (counted.Condition is null || OnlyLooks(counted.Condition, negated: false)),
        _ => false,
    };

    /// <summary>Whether a loop does nothing but pause and test, with no count of its rounds that a different pause would give another meaning.</summary>
    public static bool OnlyWaits(ILoopOperation loop) =>
        IsOpenEnded(loop)
        && !loop.Descendants().Any(operation => operation is IIncrementOrDecrementOperation or ICompoundAssignmentOperation or ISimpleAssignmentOperation { Value: IBinaryOperation })
        && loop.Body.Descendants().Count(IsPause) <= 1
        && Statements(loop.Body).All(statement => statement switch
        {
            IExpressionStatementOperation expression => IsPause(expression.Operation is IAssignmentOperation { Target: IDiscardOperation } discard ? discard.Value : expression.Operation),
            IConditionalOperation { WhenFalse: null } test => Statements(test.WhenTrue).LastOrDefault() is IReturnOperation or IThrowOperation or IBranchOperation { BranchKind: BranchKind.Break },
            _ => statement is IVariableDeclarationGroupOperation || IsBlank(statement, loop),
        });

    private static bool IsBlank(IOperation body, ILoopOperation loop) => body switch
    {
        IEmptyOperation => true,
        IBlockOperation block => block.Operations.All(statement => IsBlank(statement, loop)),
        _ => body is IBranchOperation { BranchKind: BranchKind.Continue } next && next.Target.Same(loop.ContinueLabel),
    };

    public static List<IOperation> Statements(IOperation body) => body switch
    {
        IBlockOperation block => block.Operations.SelectMany(Statements).ToList(),
        IEmptyOperation => [],
        _ => [body],
    };

    private static bool CanLeave(IOperation body) =>
        body.DescendantsAndSelf().Any(operation => operation is IReturnOperation or IBranchOperation { BranchKind: BranchKind.Break });

    private static bool IsSpinOnce(IOperation operation) => operation is IInvocationOperation { TargetMethod.Name: nameof(SpinWait.SpinOnce) };

    /// <summary>Whether a loop's condition waits, as <c>!queue.TryDequeue(out item)</c> does, and does not advance, as <c>reader.Read()</c> does.</summary>
    public static bool OnlyLooks(IOperation condition, bool negated) => condition switch
    {
        IUnaryOperation { OperatorKind: UnaryOperatorKind.Not } not => OnlyLooks(not.Operand, !negated),
        IAssignmentOperation or IIncrementOrDecrementOperation or IAwaitOperation or IDynamicInvocationOperation or IInvalidOperation => false,
        IInvocationOperation { TargetMethod: var method } call => method.ContainingType.IsIn(Symbols.Threading)
            ? call.Arguments.All(argument => argument.Parameter?.Name is not ("timeout" or "millisecondsTimeout") || argument.Value.ConstantValue.Value is 0)
                && (method.ContainingType.Name is nameof(Interlocked) or nameof(Volatile) or nameof(Thread) || negated)
                && !IsRetry(call)
            : negated && call.Type?.SpecialType == SpecialType.System_Boolean && IsTestName(method.Name),
        _ => condition.ChildOperations.All(child => OnlyLooks(child, negated)),
    };

    private static bool IsTestName(string name) =>
        name is "TryDequeue" or "TryTake" or "TryPop" or "TryPeek" or "TryRead" or "TryGetValue" or "Exists" or "Contains" or "ContainsKey" or "Any"
        || name.StartsWith("Is", StringComparison.Ordinal) || name.StartsWith("Has", StringComparison.Ordinal);

    // A compare-exchange against a constant waits for that state. Against anything else it retries a lock-free update.
    private static bool IsRetry(IInvocationOperation call) => call.TargetMethod.Name switch
    {
        nameof(Interlocked.CompareExchange) => call.Argument(2)?.Unwrap().ConstantValue.HasValue != true,
        _ => call.TargetMethod.Name is nameof(Interlocked.Increment) or nameof(Interlocked.Decrement) or nameof(Interlocked.Add),
    };
}
