using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>
/// Finds the spinners whose rounds are counted. The runtime's <c>SpinWait</c> sleeps for a millisecond from its 20th round and ours does
/// not, so a limit of 30 rounds would come much sooner.
/// </summary>
internal static class CountedRounds
{
    private const string Consequence = "shorter rounds would change how long it waits";

    /// <summary>Checks the use of one member of a <c>SpinWait</c>.</summary>
    public static Obstacle? Check(IOperation? use) => use switch
    {
        IPropertyReferenceOperation { Property.Name: nameof(SpinWait.Count) } => Counted(use),
        IMethodReferenceOperation { Method.Name: nameof(SpinWait.SpinOnce) } => Unseen(use),
        IInvocationOperation { TargetMethod.Name: nameof(SpinWait.SpinOnce) } => use.AncestorsInFunction().OfType<ILoopOperation>().FirstOrDefault() switch
        {
            null => Unseen(use),
            IForEachLoopOperation loop => Counted(loop),
            var loop => StepIn(loop) is { } step ? Counted(step) : null,
        },
        _ => null,
    };

    /// <summary>An operation in a loop or a condition that changes a number from one round to the next, or hands the round to a caller.</summary>
    public static IOperation? StepIn(IOperation round) => round.Descendants().FirstOrDefault(operation => operation switch
    {
        IIncrementOrDecrementOperation step => Outlives(step.Target, round),
        ICompoundAssignmentOperation step => Outlives(step.Target, round),
        ISimpleAssignmentOperation step => step.Target.Variable() is { } variable && step.Value.ReferencesTo(variable).Any() && Outlives(step.Target, round),
        IInvocationOperation call => call.TargetMethod is { ContainingType.Name: nameof(Interlocked), Name: nameof(Interlocked.Increment) or nameof(Interlocked.Decrement) or nameof(Interlocked.Add) },
        _ => operation.Kind == OperationKind.YieldReturn,
    });

    private static bool Outlives(IOperation target, IOperation round) => target.Type is not { SpecialType: SpecialType.System_Boolean }
        && !(target is ILocalReferenceOperation { Local.Locations: [var declared] } && ((round as ILoopOperation)?.Body ?? round).Syntax.Span.Contains(declared.SourceSpan));

    private static Obstacle Counted(IOperation place) => new("has its rounds counted", place.Syntax.GetLocation(), Consequence);

    private static Obstacle Unseen(IOperation place) => new("is spun outside a loop", place.Syntax.GetLocation(), "a caller may count its rounds");
}
