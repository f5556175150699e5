using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Waits;

/// <summary>Chooses the replacements that keep the meaning of a call, so that the message and the fixes agree.</summary>
internal static class Remedies
{
    private static readonly string[] s_acquiringVerbs = ["Enter", "TryEnter", "WaitOne", "Acquire", "TryAcquire", "Lock", "TryLock"];

    /// <summary>The best one first. None of them leaves the reason for the report standing, so there may be none.</summary>
    public static IEnumerable<Remedy> For(SpinUntilCall wait, Evidence evidence)
    {
        var canAwait = CanAwait(wait.Call) || (evidence.HoldsPoolThread && LambdaToMakeAsync(wait.Call) is not null);
        if (evidence.HoldsPoolThread && !canAwait)
        {
            yield break;
        }

        if (evidence.Kind == WaitKind.ConstantFalse)
        {
            if (wait.InlineExpression?.ConstantValue.Value is false && wait.Call.DroppedBy() is not null)
            {
                yield return canAwait ? Remedy.Delay : Remedy.Sleep;
            }

            yield break;
        }

        var polled = PolledProperty(wait);
        if (polled is not null && OwnWait(wait, polled, canAwait) is { } own)
        {
            yield return own;
        }

        if (evidence.IsOnlyLate)
        {
            yield return Remedy.NormalizedSpinWait;
        }

        if (canAwait || evidence.IsCostly)
        {
            yield return canAwait ? Remedy.PollAsync : Remedy.Poll;
        }

        // Never the first choice: unlike the property, the handle throws once its source is disposed.
        if (!canAwait && polled is not null && EvidenceFinder.IsCancellationTest(polled) && polled == wait.InlineExpression)
        {
            yield return Remedy.TokenHandle;
        }
    }

    /// <summary>The replacements that the message names. Where no fix fits the code around the call, its author can still make room for one.</summary>
    public static string Advice(SpinUntilCall wait, Evidence evidence)
    {
        var remedies = For(wait, evidence).Where((remedy, rank) => rank == 0 || remedy != Remedy.NormalizedSpinWait);
        var otherwise = evidence.Kind != WaitKind.ConstantFalse ? Remedy.PollAsync : evidence.HoldsPoolThread || CanAwait(wait.Call) ? Remedy.Delay : Remedy.Sleep;
        return string.Join(" or ", remedies.DefaultIfEmpty(otherwise).Select(Name));
    }

    /// <summary>Whether an <c>await</c> here would compile, and the code around it can go on on another thread.</summary>
    public static bool CanAwait(IInvocationOperation call) => call.EnclosingFunction() is { IsAsync: true } && CanChangeThread(call);

    /// <summary>The lambda around the call, if it is given to <c>Task.Run</c>, whose task stays the same when the lambda becomes async.</summary>
    public static IOperation? LambdaToMakeAsync(IInvocationOperation call) =>
        call.Ancestors().FirstOrDefault(Operations.IsFunction) is IAnonymousFunctionOperation
        {
            Symbol: { IsAsync: false, ReturnType: var result },
            Parent: IDelegateCreationOperation { IsImplicit: true, Parent.Parent: IInvocationOperation { TargetMethod: { Name: nameof(Task.Run) } run } },
        } lambda
        && run.ContainingType.IsIn(Symbols.Tasks) && !result.IsIn(Symbols.Tasks) && CanChangeThread(call)
            ? lambda
            : null;

    public static string Name(this Remedy remedy) => remedy switch
    {
        Remedy.Sleep => "Thread.Sleep",
        Remedy.Delay => "await Task.Delay",
        Remedy.WaitForExit => "Process.WaitForExit",
        Remedy.Join => "Thread.Join",
        Remedy.WaitAny => "Task.WaitAny",
        Remedy.WhenAny => "await Task.WhenAny",
        Remedy.TokenHandle => "CancellationToken.WaitHandle.WaitOne",
        Remedy.Poll => "Poll.Until",
        Remedy.PollAsync => "await Poll.UntilAsync",
        _ => "NormalizedSpinWait.SpinUntil",
    };

    /// <summary>The property in a condition of the form <c>() => x.P</c> or <c>() => !x.P</c>, where <c>x</c> cannot change during the wait.</summary>
    public static IPropertyReferenceOperation? PolledProperty(SpinUntilCall wait)
    {
        var test = wait.InlineExpression is IUnaryOperation { OperatorKind: UnaryOperatorKind.Not } not ? not.Operand.Unwrap() : wait.InlineExpression;
        return test is IPropertyReferenceOperation { Instance: { } target } read && SourceReader.IsStable(target) ? read : null;
    }

    private static Remedy? OwnWait(SpinUntilCall wait, IPropertyReferenceOperation polled, bool canAwait) =>
        (polled.Property.FullName(), IsNegated: polled != wait.InlineExpression) switch
        {
            ("System.Diagnostics.Process.HasExited", false) when !canAwait && HasOverload(polled.Property.ContainingType, "WaitForExit", wait.Timeout) => Remedy.WaitForExit,
            ("System.Threading.Thread.IsAlive", true) when !canAwait && WasStarted(polled.Instance!, wait.Call) => Remedy.Join,

            // Not task.Wait(), which throws if the task failed and may run it on this thread.
            ("System.Threading.Tasks.Task.IsCompleted", false) when !canAwait => Remedy.WaitAny,
            ("System.Threading.Tasks.Task.IsCompleted", false) when wait.Timeout is null => Remedy.WhenAny,
            _ => null,
        };

    private static bool HasOverload(INamedTypeSymbol type, string name, IOperation? timeout) =>
        timeout is null || type.GetMembers(name).Any(member => member is IMethodSymbol { Parameters: [var only] } && only.Type.Same(timeout.Type));

    // Join throws for a thread that has not started, where !IsAlive is simply true.
    private static bool WasStarted(IOperation thread, IOperation wait) => wait.AncestorsInFunction()
        .OfType<IBlockOperation>()
        .SelectMany(block => block.Operations)
        .Any(statement => statement.Precedes(wait)
            && statement is IExpressionStatementOperation { Operation: IInvocationOperation { TargetMethod.Name: nameof(Thread.Start), Instance: { } started } }
            && started.Syntax.IsEquivalentTo(thread.Syntax, topLevel: false));

    private static bool CanChangeThread(IInvocationOperation call)
    {
        if (call.AncestorsInFunction().Any(outer => outer is ILockOperation or IUsingOperation { IsAsynchronous: false } || (outer is ICatchClauseOperation handler && handler.Filter.Contains(call)))
            || call.Syntax.Ancestors().Any(outer => outer.ChildTokens().Any(token => token.Text == "unsafe")))
        {
            return false;
        }

        return !(call.AncestorsInFunction().LastOrDefault() ?? call).Descendants().Any(operation => operation switch
        {
            // A scope may have to end on the thread that began it, as a TransactionScope or a guard of a lock does.
            IUsingDeclarationOperation { IsAsynchronous: false } scope => scope.Precedes(call) && scope.Parent.Contains(call),
            IVariableDeclaratorOperation { Symbol: var local } => local.IsRef || local.Type.IsRefLikeType || local.Type.TypeKind == TypeKind.Pointer,
            IInvocationOperation { TargetMethod.Name: var name } => !name.EndsWith("Async", StringComparison.Ordinal)
                && s_acquiringVerbs.Any(verb => name.StartsWith(verb, StringComparison.Ordinal)),
            _ => false,
        });
    }
}
