using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;
using Microsoft.CodeAnalysis.Operations;
using NormalizedSync.Analyzers.Waits;

namespace NormalizedSync.Analyzers.Misuse;

/// <summary>NSYNC005.</summary>
[DiagnosticAnalyzer(LanguageNames.CSharp, LanguageNames.VisualBasic)]
public sealed class MisuseAnalyzer() : OperationAnalyzer(s_rule, OperationKind.Invocation, OperationKind.ObjectCreation, OperationKind.YieldReturn)
{
    public const string Id = "NSYNC005";

    private static readonly DiagnosticDescriptor s_rule = Rule.Create(
        Id,
        "A semaphore or a lock is misused",
        "{0}",
        "Reliability",
        DiagnosticSeverity.Info,
        "A release without a successful wait lets one thread too many in, and a successful wait without a release keeps everybody out.");

    private protected override void Analyze(OperationAnalysisContext context, SourceReader source)
    {
        void Report(IOperation place, string message) => context.ReportDiagnostic(Diagnostic.Create(s_rule, place.Syntax.GetLocation(), message));

        var operation = context.Operation;
        if (operation is IInvocationOperation call && Acquisition.Of(call) is { } wait && new FaultFinder(wait, context.CancellationToken).Find() is { } fault)
        {
            Report(call, Describe(wait, fault));
        }
        else if (operation.Kind == OperationKind.YieldReturn)
        {
            foreach (var statement in operation.AncestorsInFunction().OfType<ILockOperation>().Where(statement => FirstYieldIn(statement) == operation))
            {
                Report(statement.LockedValue, DescribeYield(operation));
            }
        }
        else
        {
            foreach (var mutex in Acquisition.OfMutexes(operation))
            {
                if (new FaultFinder(mutex, context.CancellationToken).FindChangeOfThread() is { } change)
                {
                    Report(operation, Describe(mutex, change));
                    break;
                }
            }
        }
    }

    private static IOperation FirstYieldIn(ILockOperation statement) =>
        statement.FunctionContents().First(other => other.Kind == OperationKind.YieldReturn && statement.Contains(other));

    private static string Describe(Acquisition wait, Fault fault) => fault.Kind switch
    {
        Fault.Cause.ResultIgnored => $"The result of {wait.Name} is ignored, so after a timeout the code goes on as if it had succeeded; test the result",
        Fault.Cause.NotAwaited => $"{wait.Name} is not awaited, so the code goes on before it has a permit; await it",
        Fault.Cause.ReleasedAfterFailure =>
            $"If {wait.Name} {(wait.Token is null ? "times out" : "is cancelled")}, the finally block still calls {wait.ReleaseName}; wait before the try, or release only after a success",
        Fault.Cause.Abandoned =>
            $"If {((IInvocationOperation)fault.Other).TargetMethod.Name} gives up first, this wait stays queued and later takes what nobody releases; give {wait.Name} the timeout or the token",
        Fault.Cause.Leaked => $"Line {LineOf(fault.Other)} leaves without calling {wait.ReleaseName}, which keeps everybody out; start a try right after {wait.Name}, and release in its finally",
        Fault.Cause.TakenOnThePool => $"A thread of the pool takes this, so the {wait.ReleaseName} on line {LineOf(fault.Other)} may run on another thread, and throw; take, use and release it in one delegate",
        _ when fault.Other.Kind == OperationKind.YieldReturn => DescribeYield(fault.Other),

        // A mutex may have a name, and then keeps other processes out, as no lock of ours does.
        _ => $"The await on line {LineOf(fault.Other)} may go on on another thread, which cannot call {wait.ReleaseName}; release before it, or "
            + (wait.ReleaseName == nameof(Mutex.ReleaseMutex) ? "take, use and release the mutex on one thread, with no await" : "use NormalizedAsyncLock"),
    };

    private static string DescribeYield(IOperation yield) =>
        $"The lock is held across the yield return on line {LineOf(yield)}, and the caller may go on on another thread, or never; copy the items under the lock, and yield them after it";

    private static int LineOf(IOperation operation) => operation.Syntax.GetLocation().GetMappedLineSpan().StartLinePosition.Line + 1;
}
