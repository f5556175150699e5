using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Waits;

/// <summary>A call of <c>SpinUntil</c>, with its condition followed back to the functions that it can be.</summary>
internal sealed class SpinUntilCall(IInvocationOperation call, SourceReader source, CancellationToken cancellationToken)
{
    public IInvocationOperation Call => call;

    public IOperation? Timeout => call.Argument(1) is { Type: { } type } timeout
        && (type.SpecialType == SpecialType.System_Int32 || type.Is("System", nameof(TimeSpan))) ? timeout : null;

    /// <summary>The lambdas and method groups that the condition can be, or the expression that could not be followed.</summary>
    public List<IOperation> Conditions { get; } =
        call.Arguments.FirstOrDefault(argument => argument.Parameter?.Name == "condition")?.Value is { } condition ? source.ValuesOf(condition, cancellationToken) : [];

    /// <summary>The expression that the condition consists of, if it is a lambda in the call that does nothing else.</summary>
    public IOperation? InlineExpression =>
        Conditions is [IAnonymousFunctionOperation lambda] && lambda.Ancestors().Contains(call) && lambda.Body.Operations is [IReturnOperation { ReturnedValue: { } value }]
            ? value.Unwrap()
            : null;

    /// <summary>The code of the conditions that are in sight.</summary>
    public IEnumerable<IOperation> Bodies => Conditions.Select(BodyOf).OfType<IOperation>();

    public static bool IsOnRuntimeType(IInvocationOperation call) =>
        call.TargetMethod.Name == nameof(SpinWait.SpinUntil) && call.TargetMethod.ContainingType.Is(Symbols.Threading, nameof(SpinWait));

    /// <summary>Whether this is one of the overloads that the runtime has too, and so what a migration leaves.</summary>
    public static bool IsRenamed(IInvocationOperation call) =>
        call.TargetMethod is { Name: nameof(SpinWait.SpinUntil), IsGenericMethod: false, Parameters: [_] or [_, { Type.Name: not nameof(CancellationToken) }] } method
        && method.ContainingType.Is(Symbols.Library, "NormalizedSpinWait");

    public bool AlwaysReturns(bool result) => AllResults(value => value.ConstantValue.Value is bool constant && constant == result);

    /// <summary>Whether the condition is known and all that it can return passes the test.</summary>
    public bool AllResults(Func<IOperation, bool> test) =>
        Conditions.Count > 0 && Conditions.All(condition => BodyOf(condition)?.ReturnedValues() is { Count: > 0 } values && values.All(value => test(value.Unwrap())));

    private IOperation? BodyOf(IOperation condition) => condition switch
    {
        IAnonymousFunctionOperation lambda => lambda.Body,
        IMethodReferenceOperation { IsVirtual: false } group => source.BodyOf(group.Method, cancellationToken),
        _ => null,
    };
}
