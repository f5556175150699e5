using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Waits;

/// <summary>Looks at one <c>SpinUntil</c> call for the strongest sign that it waits long.</summary>
internal sealed class EvidenceFinder(SourceReader source, LongWaitOptions options, CancellationToken cancellationToken)
{
    private readonly Durations _durations = new(source, cancellationToken);

    public Evidence? Find(SpinUntilCall wait)
    {
        // With no time to wait, or nothing to wait for, the condition runs once.
        var timeout = _durations.OfTimeout(wait.Timeout);
        if (timeout == 0 || wait.AlwaysReturns(true))
        {
            return null;
        }

        return timeout is double.PositiveInfinity && IsInAsyncCode(wait.Call)
            ? (Find(wait, timeout: null) ?? new Evidence(WaitKind.AsyncCode)) with { HoldsPoolThread = true }
            : Find(wait, timeout);
    }

    private Evidence? Find(SpinUntilCall wait, double? timeout)
    {
        // A condition that can be one of several functions must be slow in all of them.
        var found = wait.Conditions.Select(InCondition).ToList();
        if (found.Count > 0 && !found.Contains(null))
        {
            return found[0];
        }

        return timeout switch
        {
            _ when wait.AlwaysReturns(false) => new Evidence(WaitKind.ConstantFalse),
            _ when wait.AllResults(value => NeedsCancellation(value, SourceReader.MaxDepth)) =>
                new Evidence(WaitKind.Token, nameof(CancellationToken.IsCancellationRequested)),
            double.PositiveInfinity => null,
            { } length when length >= options.ThresholdMilliseconds => new Evidence(WaitKind.Timeout, Durations.Format(length)),
            _ => null,
        };
    }

    public static bool IsCancellationTest(IOperation operation) =>
        operation is IPropertyReferenceOperation { Property: { Name: nameof(CancellationToken.IsCancellationRequested) } property }
        && property.ContainingType.IsIn(Symbols.Threading);

    private static bool IsInAsyncCode(IOperation call) =>
        call.EnclosingFunction() is { IsAsync: true }
        || (call.Ancestors().FirstOrDefault(Operations.IsFunction)?.Parent?.Parent?.Parent is IInvocationOperation starter && StartsPoolTask(starter));

    // A LongRunning task has a thread of its own, and options that are not constant may ask for one.
    private static bool StartsPoolTask(IInvocationOperation call) =>
        call.TargetMethod.Name is nameof(Task.Run) or nameof(TaskFactory.StartNew) or nameof(Task.ContinueWith)
        && call.TargetMethod.ContainingType.IsIn(Symbols.Tasks)
        && call.Arguments.All(argument => argument.Parameter?.Type.TypeKind != TypeKind.Enum
            || (argument.Value.ConstantValue.Value is int flags && (flags & (int)TaskCreationOptions.LongRunning) == 0));

    // What runs only to build an exception, or in a function that is only declared or stored here, is not what the wait is for.
    private static bool IsOffThePath(IOperation operation) =>
        operation is IThrowOperation or ILocalFunctionOperation or INameOfOperation or IEventAssignmentOperation
            or IDelegateCreationOperation { Parent: IVariableInitializerOperation or IAssignmentOperation }
        || (operation is IBlockOperation { Parent: IConditionalOperation or ICatchClauseOperation } branch && branch.Operations.LastOrDefault() is IThrowOperation);

    // "_acquiredAt = DateTime.UtcNow" and "Log(DateTime.Now)" decide nothing.
    private static bool IsOnlyRecorded(IOperation clock) =>
        clock.AncestorsInFunction().OfType<IExpressionStatementOperation>().FirstOrDefault() is { Operation: not IAssignmentOperation { Target: ILocalReferenceOperation } };

    private static bool IsFromOutside(IOperation? value) =>
        value is IParameterReferenceOperation or IFieldReferenceOperation
        || (value is ILocalReferenceOperation { Local.ContainingSymbol: var owner } && !owner.Same(value.EnclosingFunction()));

    /// <summary>Searches breadth first, so that a helper is seen at its least depth and only once. Costly evidence wins, as it picks the fix.</summary>
    private Evidence? InCondition(IOperation condition)
    {
        Evidence? best = null;
        var seen = new HashSet<IOperation> { condition };
        var pending = new Queue<(IOperation Operation, int Depth)>();
        pending.Enqueue((condition, 0));
        while (pending.Count > 0 && condition is IAnonymousFunctionOperation or IMethodReferenceOperation)
        {
            var (code, depth) = pending.Dequeue();
            foreach (var operation in code.Without(IsOffThePath))
            {
                cancellationToken.ThrowIfCancellationRequested();
                var evidence = Judge(operation);
                if (evidence is { IsCostly: true })
                {
                    return evidence;
                }

                best ??= evidence;
                foreach (var callee in depth < SourceReader.MaxDepth ? Callees(operation).Where(seen.Add) : [])
                {
                    pending.Enqueue((callee, depth + 1));
                }
            }
        }

        return best;
    }

    private IEnumerable<IOperation> Callees(IOperation operation)
    {
        if (operation.Parent is ISimpleAssignmentOperation assignment && assignment.Target == operation)
        {
            return [];
        }

        // A delegate that is mentioned is called, by the condition or by a method such as All that it is given to.
        if (operation is { Type.TypeKind: TypeKind.Delegate } && operation.Variable() is not null)
        {
            return source.ValuesOf(operation, cancellationToken).Where(value => value is IAnonymousFunctionOperation or IMethodReferenceOperation);
        }

        var member = MemberOf(operation).Member;
        if (source.BodyOf(member as IMethodSymbol ?? (member as IPropertySymbol)?.GetMethod, cancellationToken) is { } body)
        {
            return [body];
        }

        return operation.Variable() is not null && IsSequence(operation.Type) ? Deferred(operation, SourceReader.MaxDepth) : [];
    }

    private static bool IsSequence(ITypeSymbol? type) => type?.OriginalDefinition.SpecialType == SpecialType.System_Collections_Generic_IEnumerable_T;

    /// <summary>The parts of a query that run again each time that it is enumerated, though it was built before the wait.</summary>
    private IEnumerable<IOperation> Deferred(IOperation query, int depth) => (depth > 0 ? source.ValuesOf(query, cancellationToken) : []) switch
    {
        [var function and (IAnonymousFunctionOperation or IMethodReferenceOperation)] => [function],
        [ITranslatedQueryOperation translated] => Deferred(translated.Operation, depth - 1),
        [IInvocationOperation call] when IsSequence(call.Type) && call.TargetMethod.ContainingType.Is("System.Linq", nameof(Enumerable)) =>
            call.Arguments.SelectMany(argument => Deferred(argument.Value, depth - 1)),
        [IInvocationOperation call] when IsSequence(call.Type) && Judge(call) is not null => [call],
        _ => [],
    };

    private static (ISymbol? Member, IOperation? Receiver) MemberOf(IOperation operation) => operation switch
    {
        IInvocationOperation call => (call.TargetMethod, call.Instance ?? (call.TargetMethod.IsExtensionMethod ? call.Argument(0) : null)),
        IMemberReferenceOperation reference => (reference.Member, reference.Instance),
        IObjectCreationOperation creation => (creation.Constructor, null),
        _ => (null, null),
    };

    private Evidence? Judge(IOperation operation)
    {
        var (member, receiver) = MemberOf(operation);
        if (member?.ContainingType is not { } owner || operation.ConstantValue.HasValue)
        {
            return null;
        }

        var type = receiver?.Unwrap().Type ?? owner;
        WaitKind? kind = null;
        if (options.SlowApis.Count > 0 && SlowApis.NamesOf(member, type).Any(options.SlowApis.Contains))
        {
            kind = WaitKind.Configured;
        }
        else if (member is not IFieldSymbol && !source.IsInSource(member))
        {
            kind = operation is IInvocationOperation call && Blocks(call) ? WaitKind.Blocking : SlowApis.Classify(member, type);
        }

        if (kind is null || (kind == WaitKind.Clock && IsOnlyRecorded(operation)) || (kind == WaitKind.Network && SlowApis.IsReply(type) && IsFromOutside(receiver)))
        {
            return null;
        }

        return new Evidence(kind.Value, operation is IObjectCreationOperation ? $"new {owner.Name}" : $"{(member.IsStatic ? owner : type).Name}.{member.Name}");
    }

    private bool Blocks(IInvocationOperation call)
    {
        var timeout = call.Arguments.FirstOrDefault(argument => argument.Parameter?.Name is "timeout" or "millisecondsTimeout" or "delay" or "millisecondsDelay");
        return SlowApis.CanBlock(call.TargetMethod, timeout is not null) && _durations.OfTimeout(timeout?.Value) != 0;
    }

    /// <summary>Whether a result cannot be true before a token is cancelled. A token that is one way out of a wait on memory is no sign.</summary>
    private bool NeedsCancellation(IOperation result, int depth) => depth > 0 && result.Unwrap() switch
    {
        var test when IsCancellationTest(test) => true,
        IBinaryOperation { OperatorKind: BinaryOperatorKind.ConditionalAnd or BinaryOperatorKind.And } both =>
            NeedsCancellation(both.LeftOperand, depth - 1) || NeedsCancellation(both.RightOperand, depth - 1),
        IBinaryOperation { OperatorKind: BinaryOperatorKind.ConditionalOr or BinaryOperatorKind.Or } either =>
            NeedsCancellation(either.LeftOperand, depth - 1) && NeedsCancellation(either.RightOperand, depth - 1),
        IBinaryOperation { OperatorKind: BinaryOperatorKind.Equals } test when test.RightOperand.Unwrap().ConstantValue.Value is true => NeedsCancellation(test.LeftOperand, depth - 1),
        IIsPatternOperation { Pattern: IConstantPatternOperation { Value.ConstantValue.Value: true } } test => NeedsCancellation(test.Value, depth - 1),
        IInvocationOperation { TargetMethod.Name: nameof(WaitHandle.WaitOne), Instance: IPropertyReferenceOperation { Property: var handle } }
            when handle.ContainingType.Is(Symbols.Threading, nameof(CancellationToken)) => true,
        IConditionalAccessOperation access => NeedsCancellation(access.WhenNotNull, depth - 1),
        ICoalesceOperation fallback => NeedsCancellation(fallback.Value, depth - 1),
        var helper and (IInvocationOperation or IPropertyReferenceOperation) =>
            Callees(helper).FirstOrDefault()?.ReturnedValues() is [var only] && NeedsCancellation(only, depth - 1),
        _ => false,
    };
}
