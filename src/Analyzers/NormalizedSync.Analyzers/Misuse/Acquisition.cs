using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;
using NormalizedSync.Analyzers.Waits;

namespace NormalizedSync.Analyzers.Misuse;

/// <summary>A call that takes a permit or a lock, of one of the runtime's types or ours.</summary>
internal sealed class Acquisition
{
    private Acquisition(IOperation call, IOperation target, string releaseName) => (Call, Target, ReleaseName) = (call, target, releaseName);

    /// <summary>An invocation, or the creation of a mutex that is owned from the start.</summary>
    public IOperation Call { get; }

    public IEnumerable<IArgumentOperation> Arguments => Call.ChildOperations.OfType<IArgumentOperation>();

    /// <summary>The semaphore, the lock, or the object that a monitor locks.</summary>
    public IOperation Target { get; }

    public string ReleaseName { get; }

    public string Name => (Call as IInvocationOperation)?.TargetMethod.Name ?? nameof(Mutex);

    public bool IsAsync => Name.EndsWith("Async", StringComparison.Ordinal);

    public bool IsScope => ReleaseName == nameof(IDisposable.Dispose);

    public bool BelongsToThread => !IsScope && ReleaseName != nameof(SemaphoreSlim.Release);

    /// <summary>Nothing follows such a call, as in <c>Assert.Throws(() => gate.TryEnter(-2))</c>.</summary>
    public bool IsWholeLambda => (Outcome.DroppedBy() ?? Outcome).Parent is { IsImplicit: true, Parent.Parent: IAnonymousFunctionOperation };

    /// <summary>The variable that is told whether the call succeeded.</summary>
    public ISymbol? Flag => Arguments.FirstOrDefault(argument => argument.Parameter?.RefKind is RefKind.Ref or RefKind.Out)?.Value is { } flag
        ? ((flag as IDeclarationExpressionOperation)?.Expression ?? flag).Variable()
        : VariableOf(Outcome);

    public IOperation? Timeout => ArgumentOf(parameter => parameter.Name is "timeout" or "millisecondsTimeout");

    /// <summary>The token, unless it is one that is never cancelled.</summary>
    public IOperation? Token => ArgumentOf(parameter => parameter.Type.Name == nameof(CancellationToken))?.Unwrap() is { } token
        and not (IDefaultValueOperation or IObjectCreationOperation { Arguments.IsEmpty: true } or IPropertyReferenceOperation { Property.Name: nameof(CancellationToken.None) })
            ? token
            : null;

    /// <summary>The task of an async call, after any calls that only change its type.</summary>
    public IOperation Task => Outermost(Call, KeepsTask);

    /// <summary>The expression that has waited and holds the result, or <see cref="Task"/> if nothing waits for that on the spot.</summary>
    public IOperation Outcome => Outermost(Task, TakesResult);

    public static bool KeepsTask(IOperation use) => use is IInvocationOperation { TargetMethod.Name: "ConfigureAwait" or "AsTask" or "GetAwaiter" };

    public static bool TakesResult(IOperation use) =>
        use is IAwaitOperation or IPropertyReferenceOperation { Property.Name: "Result" } or IInvocationOperation { TargetMethod.Name: "GetResult" };

    /// <summary>The mutexes that an operation takes without a call of their own: by creating one as owned, or by waiting for several handles.</summary>
    public static IEnumerable<Acquisition> OfMutexes(IOperation operation)
    {
        var mentions = operation switch
        {
            IObjectCreationOperation { Type.Name: nameof(Mutex), Arguments: [var owned, ..] } when owned.Value.ConstantValue.Value is true && VariableOf(operation) is { } variable =>
                operation.Root().ReferencesTo(variable).Take(1),
            IInvocationOperation { TargetMethod: { Name: nameof(WaitHandle.WaitAny) or nameof(WaitHandle.WaitAll), ContainingType.Name: nameof(WaitHandle) } } call when call.Argument(0) is { } handles =>
                (call.Root().Descendants().OfType<IVariableDeclaratorOperation>().FirstOrDefault(list => list.Symbol.Same(handles.Unwrap().Variable())) ?? handles).Descendants(),
            _ => [],
        };
        return mentions.Where(mention => mention.Type.Is(Symbols.Threading, nameof(Mutex))).Select(mutex => new Acquisition(operation, mutex, nameof(Mutex.ReleaseMutex)));
    }

    /// <summary>This runs for every call in a project, and nearly all of them end at the name.</summary>
    public static Acquisition? Of(IInvocationOperation call)
    {
        var name = call.TargetMethod.Name;
        return name.StartsWith("Wait", StringComparison.Ordinal) || name.StartsWith("Enter", StringComparison.Ordinal) || name.StartsWith("TryEnter", StringComparison.Ordinal)
            ? Of(call, name)
            : null;
    }

    public bool CanTimeOut(CancellationToken cancellationToken) => Timeout switch
    {
        null => Name.StartsWith("Try", StringComparison.Ordinal),
        var timeout => new Durations(new SourceReader(Call.SemanticModel!.Compilation), cancellationToken).OfTimeout(timeout) is not double.PositiveInfinity,
    };

    public bool IsReleasedBy(IOperation operation) =>
        operation is IInvocationOperation call && call.TargetMethod.Name == ReleaseName && AreSame(Target, TargetOf(call));

    public bool IsRepeatedBy(IOperation operation) =>
        operation != Call && operation is IInvocationOperation call && Of(call) is { } other && other.ReleaseName == ReleaseName && AreSame(Target, other.Target);

    private static Acquisition? Of(IInvocationOperation call, string name)
    {
        var type = call.TargetMethod.ContainingType;
        var release = name switch
        {
            "Wait" or "WaitAsync" when type.IsEitherVersionOf(nameof(SemaphoreSlim)) => nameof(SemaphoreSlim.Release),
            "WaitOne" when (call.Instance?.Type).Is(Symbols.Threading, nameof(Semaphore)) => nameof(Semaphore.Release),
            "WaitOne" when (call.Instance?.Type).Is(Symbols.Threading, nameof(Mutex)) => nameof(Mutex.ReleaseMutex),
            "Enter" or "TryEnter" when type.IsEitherVersionOf(nameof(Monitor)) || type.IsEitherVersionOf("Lock") => nameof(Monitor.Exit),
            _ when name.EndsWith("Lock", StringComparison.Ordinal) && type.IsEitherVersionOf(nameof(ReaderWriterLockSlim)) => name.Replace("Try", "").Replace("Enter", "Exit"),
            _ when type.Is(Symbols.Library, "NormalizedAsyncLock") => nameof(IDisposable.Dispose),
            _ => null,
        };
        return release is not null && TargetOf(call) is { } target ? new Acquisition(call, target, release) : null;
    }

    private static ISymbol? VariableOf(IOperation value) => Outermost(value, _ => false).Parent switch
    {
        IVariableInitializerOperation { Parent: IVariableDeclaratorOperation variable } => variable.Symbol,
        IAssignmentOperation assignment => assignment.Target.Variable(),
        _ => null,
    };

    private static IOperation? TargetOf(IInvocationOperation call) => (call.Instance ?? call.Argument(0))?.Unwrap() switch
    {
        IConditionalAccessInstanceOperation => call.Ancestors().OfType<IConditionalAccessOperation>().FirstOrDefault()?.Operation,
        var target => target,
    };

    private static bool AreSame(IOperation? first, IOperation? second) => (first, second) switch
    {
        (null, _) or (_, null) => first == second,
        (IInstanceReferenceOperation, IInstanceReferenceOperation) => true,
        _ when first.Variable() is { } variable => variable.Same(second.Variable())
            && AreSame((first as IMemberReferenceOperation)?.Instance, (second as IMemberReferenceOperation)?.Instance),
        _ => first.Syntax.IsEquivalentTo(second.Syntax, topLevel: false),
    };

    private static IOperation Outermost(IOperation value, Func<IOperation, bool> passesOn)
    {
        while (value.Parent is { } parent && (parent is IConversionOperation or IParenthesizedOperation or IConditionalAccessOperation || passesOn(parent)))
        {
            value = parent;
        }

        return value;
    }

    private IOperation? ArgumentOf(Func<IParameterSymbol, bool> test) =>
        Arguments.FirstOrDefault(argument => argument.Parameter is { } parameter && test(parameter))?.Value;
}
