using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Spinners;

/// <summary>Why a call on a <c>SpinWait</c> or <c>SpinLock</c> loses the state that it changes, and which variable is to blame.</summary>
internal sealed record SpinnerFault(SpinnerFault.Cause Kind, ISymbol? Variable = null)
{
    public enum Cause
    {
        ReadOnlyField,
        Copy,
        NewEachTime,
    }

    public static SpinnerFault? Of(IInvocationOperation call)
    {
        var isLock = call.TargetMethod.Name is nameof(SpinLock.Enter) or nameof(SpinLock.TryEnter) or nameof(SpinLock.Exit);
        if (!(isLock || call.TargetMethod.Name == nameof(SpinWait.SpinOnce))
            || call.Instance is not { } spinner
            || !call.TargetMethod.ContainingType.IsEitherVersionOf(isLock ? nameof(SpinLock) : nameof(SpinWait)))
        {
            return null;
        }

        return InStorage(spinner, call) ?? spinner switch
        {
            ILocalReferenceOperation { Local: { IsRef: false } local } => InLocal(local, call, isLock),
            IParameterReferenceOperation { Parameter: { RefKind: RefKind.None } parameter } => InParameter(parameter, call, isLock),
            _ => null,
        };
    }

    /// <summary>The compiler calls a method of a struct on a hidden copy unless the struct is a variable that may be written.</summary>
    private static SpinnerFault? InStorage(IOperation place, IOperation call) => place switch
    {
        IFieldReferenceOperation { Field: { IsReadOnly: true, RefKind: RefKind.None } field } when !IsBeingConstructed(field, call) => new(Cause.ReadOnlyField, field),
        IFieldReferenceOperation { Field.RefKind: RefKind.None, Instance: { Type.IsValueType: true } owner } => InStorage(owner, call),
        IInstanceReferenceOperation when call.EnclosingFunction() is { IsReadOnly: true } member => new(Cause.Copy, member.AssociatedSymbol ?? member),
        IPropertyReferenceOperation { Property: { RefKind: not RefKind.Ref } property } => new(Cause.Copy, property),
        IInvocationOperation { TargetMethod: { RefKind: not RefKind.Ref } method } => new(Cause.Copy, method),
        IParameterReferenceOperation { Parameter: { RefKind: RefKind.In or RefKind.RefReadOnlyParameter } parameter } => new(Cause.Copy, parameter),
        ILocalReferenceOperation { Local: { RefKind: RefKind.RefReadOnly } or { IsForEach: true, IsRef: false } } local => new(Cause.Copy, local.Local),
        IConversionOperation { Operand.Type.IsReferenceType: true } unboxing => new(Cause.Copy, unboxing.Operand.Variable()),
        IConditionalAccessInstanceOperation or ICoalesceOperation or IConditionalOperation { IsRef: false } or ISwitchExpressionOperation or IAwaitOperation => new(Cause.Copy),
        IObjectCreationOperation or IDefaultValueOperation => new(Cause.NewEachTime),
        _ => null,
    };

    private static bool IsBeingConstructed(IFieldSymbol field, IOperation call) =>
        call.EnclosingFunction() is { MethodKind: MethodKind.Constructor or MethodKind.StaticConstructor } or { IsInitOnly: true }
        && call.EnclosingFunction() is { } function && function.IsStatic == field.IsStatic && function.ContainingType.Same(field.ContainingType);

    private static SpinnerFault? InLocal(ILocalSymbol local, IInvocationOperation call, bool isLock)
    {
        var root = call.Root();
        if (root.Descendants().OfType<IVariableDeclaratorOperation>().FirstOrDefault(variable => variable.Symbol.Same(local)) is not { } declarator)
        {
            return null;
        }

        var references = root.ReferencesTo(local).ToList();
        var original = declarator.GetVariableInitializer()?.Value.Unwrap();
        var isCopy = original is IArrayElementReferenceOperation || original?.Variable() is not null;
        if (isLock)
        {
            return isCopy && IsFirstCall(call, references) ? new(Cause.Copy, local) : null;
        }

        if (IsRenewedBefore(call, local))
        {
            return new(Cause.NewEachTime, local);
        }

        // Outside any loop, several calls in a row are a backoff that was written out.
        var isLost = IsForgotten(references, declarator) && IsFirstCall(call, references)
            && (declarator.AncestorsInFunction().OfType<ILoopOperation>().Any() || references.Count(IsSpin) == 1);
        return isLost ? new(isCopy ? Cause.Copy : Cause.NewEachTime, local) : null;
    }

    private static SpinnerFault? InParameter(IParameterSymbol parameter, IInvocationOperation call, bool isLock)
    {
        // A primary constructor's parameter is a field in all but name.
        if (!parameter.ContainingSymbol.Same(call.EnclosingFunction()))
        {
            return null;
        }

        var function = call.AncestorsInFunction().Last();
        var references = function.ReferencesTo(parameter).ToList();
        return IsFirstCall(call, references) && (isLock || IsForgotten(references, function)) ? new(Cause.Copy, parameter) : null;
    }

    /// <summary>Whether a spinner goes out of scope without ever being spun twice by a loop, passed on or stored.</summary>
    private static bool IsForgotten(List<IOperation> references, IOperation declaration)
    {
        // A variable in the header of a for loop lives through all of that loop's rounds.
        var outside = new HashSet<IOperation>(declaration.Ancestors().Where(outer =>
            outer is not IForLoopOperation loop || loop.Body.Contains(declaration)));
        return !declaration.Root().Descendants().Any(operation => operation is IBranchOperation { BranchKind: BranchKind.GoTo })
            && references.All(reference => reference.Parent is IInvocationOperation or IPropertyReferenceOperation
                && !reference.Ancestors().Any(outer => (outer is ILoopOperation || outer.IsFunction()) && !outside.Contains(outer)));
    }

    /// <summary>Whether the loop around the call resets the spinner on every round, and no inner loop spins it.</summary>
    private static bool IsRenewedBefore(IInvocationOperation call, ILocalSymbol local) =>
        call.AncestorsInFunction().OfType<ILoopOperation>().FirstOrDefault()?.Body is IBlockOperation round
        && round.ReferencesTo(local).Count(IsSpin) == 1
        && !round.Descendants().Any(operation => operation is IBranchOperation { BranchKind: BranchKind.Continue or BranchKind.GoTo })
        && round.Operations.OfType<IExpressionStatementOperation>().Any(statement => statement.Operation switch
        {
            IInvocationOperation { TargetMethod.Name: nameof(SpinWait.Reset), Instance: { } reset } => local.Same(reset.Variable()),
            ISimpleAssignmentOperation assignment => local.Same(assignment.Target.Variable()) && assignment.Value.Unwrap() is IObjectCreationOperation or IDefaultValueOperation,
            _ => false,
        });

    private static bool IsSpin(IOperation reference) => reference.Parent is IInvocationOperation { TargetMethod.Name: not nameof(SpinWait.Reset) };

    // One variable gets one diagnostic, however often it is used.
    private static bool IsFirstCall(IInvocationOperation call, List<IOperation> references) => references.FirstOrDefault(IsSpin)?.Parent == call;
}
