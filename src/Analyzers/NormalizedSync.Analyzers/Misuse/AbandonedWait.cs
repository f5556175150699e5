using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Misuse;

/// <summary>Finds an async wait that its caller can stop waiting for while it stays in the queue.</summary>
internal static class AbandonedWait
{
    public static Fault? Find(Acquisition wait)
    {
        var task = wait.Task;
        var race = task.Parent is IVariableInitializerOperation { Parent: IVariableDeclaratorOperation variable } ? RaceOfLocal(variable) : RaceOf(task);
        return race is not null && !MayBeCancelled(wait) ? new Fault(Fault.Cause.Abandoned, race) : null;
    }

    /// <summary>The call that waits for the task or for something else, whichever comes first.</summary>
    private static IInvocationOperation? RaceOf(IOperation task)
    {
        var outer = task.Parent;
        var hasRival = false;
        for (; outer is IConversionOperation or IArgumentOperation or IArrayInitializerOperation or IArrayCreationOperation || outer.IsCollectionExpression(); outer = outer!.Parent)
        {
            hasRival |= outer is not IArrayCreationOperation && outer!.ChildOperations.Count > 1;
        }

        return outer is IInvocationOperation { TargetMethod: var method } call && method.ContainingType.Is(Symbols.Tasks, nameof(Task)) && method.Name switch
        {
            nameof(Task.WhenAny) or nameof(Task.WaitAny) => hasRival || call.Arguments.Length > 1,
            nameof(Task.Wait) or "WaitAsync" => !call.Arguments.IsEmpty,
            _ => false,
        } ? call : null;
    }

    // A task that is awaited, continued or stored, or that a loop races again, is not forgotten.
    private static IInvocationOperation? RaceOfLocal(IVariableDeclaratorOperation variable) =>
        variable.Root().ReferencesTo(variable.Symbol).Where(use => !OnlyLooks(use)).ToList() is [var only]
        && !only.Ancestors().TakeWhile(outer => !outer.Contains(variable)).Any(outer => outer is ILoopOperation || outer.IsFunction())
            ? RaceOf(only)
            : null;

    private static bool OnlyLooks(IOperation use) => use.Parent switch
    {
        IConversionOperation conversion => OnlyLooks(conversion),
        IPropertyReferenceOperation read => read.Property.Name != "Result",
        _ => use.Parent is IBinaryOperation,
    };

    // A token from outside ends the wait only when the whole operation is cancelled, not when the race is lost.
    private static bool MayBeCancelled(Acquisition wait) => wait.Token is { } token
        && (token.DescendantsAndSelf().Any(part => part is ILocalReferenceOperation)
            || wait.Call.Root().Descendants().Any(other => other is IInvocationOperation { TargetMethod: var method }
                && method.Name.StartsWith("Cancel", StringComparison.Ordinal) && method.ContainingType.Is(Symbols.Threading, nameof(CancellationTokenSource))));
}
