using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;
using Microsoft.CodeAnalysis.Operations;
using NormalizedSync.Analyzers.Spinners;
using NormalizedSync.Analyzers.Waits;

namespace NormalizedSync.Analyzers.Polling;

/// <summary>NSYNC004.</summary>
[DiagnosticAnalyzer(LanguageNames.CSharp, LanguageNames.VisualBasic)]
public sealed class PollingLoopAnalyzer() : OperationAnalyzer(s_rule, OperationKind.Invocation, OperationKind.Loop)
{
    public const string Id = "NSYNC004";

    private const string BlockOnQueue = "let the producer wake it, with a BlockingCollection, a Channel or a semaphore";

    private static readonly DiagnosticDescriptor s_rule = Rule.Create(
        Id,
        "This loop polls for work",
        "{0}; {1}",
        "Performance",
        DiagnosticSeverity.Info,
        "A loop that keeps testing for work uses the processor for as long as there is none, and one that sleeps between tests is late.");

    private protected override void Analyze(OperationAnalysisContext context, SourceReader source)
    {
        switch (context.Operation)
        {
            case IInvocationOperation { TargetMethod.Name: nameof(SpinWait.SpinUntil) or "Until" or "UntilAsync" } call when PollsQueue(call, source, context.CancellationToken):
                context.ReportDiagnostic(Diagnostic.Create(s_rule, call.Syntax.GetLocation(), "This loop polls its queue for as long as the queue is empty", BlockOnQueue));
                break;
            case ILoopOperation loop when SpinLoops.IsOpenEnded(loop) && IdleRound.Of(loop) is { } round:
                Report(loop, round, context);
                break;
        }
    }

    private static void Report(ILoopOperation loop, IdleRound round, OperationAnalysisContext context)
    {
        var problem = round.Pause switch
        {
            null => "This loop burns a core while its queue is empty",
            { TargetMethod.Name: nameof(Task.Yield) } => "A loop around Task.Yield burns a core",
            var delay when SpinLoops.SleepMilliseconds(delay) is 0 => "A loop around Task.Delay(0) burns a core",
            _ => "A loop around Task.Delay(1) wakes on every tick of the timer",
        };
        var advice = round.TestsQueue ? BlockOnQueue : "await a signal, or use Poll.UntilAsync, which backs off";
        context.ReportDiagnostic(Diagnostic.Create(s_rule, loop.Syntax.GetFirstToken().GetLocation(), problem, advice));
    }

    private static bool PollsQueue(IInvocationOperation call, SourceReader source, CancellationToken cancellationToken)
    {
        var type = call.TargetMethod.ContainingType;
        if (!(type.IsEitherVersionOf(nameof(SpinWait)) || type.Is(Symbols.Library, "Poll"))
            || call.AncestorsInFunction().OfType<ILoopOperation>().FirstOrDefault() is not { } loop
            || !SpinLoops.IsOpenEnded(loop))
        {
            return false;
        }

        // A bounded spin in a loop that then blocks is the first phase of a proper wait.
        var wait = new SpinUntilCall(call, source, cancellationToken);
        return wait.AllResults(QueueConditions.WaitsForItem)
            && (wait.Timeout is null || !loop.Descendants().Any(other => other != call && other switch
            {
                IInvocationOperation blocking => SlowApis.CanBlock(blocking.TargetMethod, hasTimeout: blocking.Arguments.Length > 1),
                _ => other is IAwaitOperation awaited && !awaited.Contains(call),
            }));
    }
}
