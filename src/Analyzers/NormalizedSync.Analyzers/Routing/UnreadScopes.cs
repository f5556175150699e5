using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;
using NormalizedSync.Analyzers.Misuse;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>NSYNC206: a scope of the async lock is dropped, or it can come from a timeout and none of its uses reads <c>IsEntered</c>.</summary>
internal static class UnreadScopes
{
    public static readonly DiagnosticDescriptor Descriptor = Rule.Create(
        "NSYNC206",
        "The scope of a NormalizedAsyncLock is ignored",
        "{0}",
        "Reliability",
        DiagnosticSeverity.Error,
        "Only its scope releases a NormalizedAsyncLock, and only the scope's IsEntered tells whether a wait with a timeout took the lock.");

    private const string Enter = "EnterScope";

    public static bool MayBeIn(SyntaxTree tree) => tree.ToString().IndexOf(Enter, StringComparison.OrdinalIgnoreCase) >= 0;

    public static IEnumerable<Diagnostic> At(IOperation operation, ValueFlow flow, CancellationToken token) =>
        operation is IInvocationOperation call && call.TargetMethod.Name.Contains(Enter) && Acquisition.Of(call) is { IsScope: true, IsWholeLambda: false } wait && Fault(wait, flow, token) is { } message
            ? [Diagnostic.Create(Descriptor, call.Syntax.GetLocation(), message)]
            : [];

    private static string? Fault(Acquisition wait, ValueFlow flow, CancellationToken token)
    {
        if (IsDropped(wait.Outcome))
        {
            return $"The result of {wait.Name} is dropped, so the lock is taken and never released; {(wait.IsAsync ? "await it" : "call it")} in a using statement";
        }

        return wait.CanTimeOut(token) && ValueFlow.Ends([wait.Call], scope => Next(scope, flow))
            ? $"Nobody reads the IsEntered of this scope, so after a timeout the code goes on without the lock; test it, or call {wait.Name.Substring("Try".Length)}"
            : null;
    }

    private static bool IsDropped(IOperation scope) => scope.DroppedBy() is not null
        || (scope.Parent is IVariableInitializerOperation { Parent: IVariableDeclaratorOperation { Symbol.IsUsing: false } variable } && !ValueFlow.Reads(variable.Symbol, scope).Any());

    private static IEnumerable<IOperation>? Next(IOperation scope, ValueFlow flow) => scope.Parent switch
    {
        IUsingOperation or IInvocationOperation { TargetMethod.Name: nameof(IDisposable.Dispose) } or IConversionOperation { Type.SpecialType: SpecialType.System_IDisposable } => [],
        { } parent when Acquisition.KeepsTask(parent) || Acquisition.TakesResult(parent) => [parent],
        _ => flow.Moves(scope),
    };
}
