using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>Finds the conversions that lose a lock's type and are not provably harmless, also those that have no operation of their own.</summary>
internal sealed class HarmfulConversions(Compilation compilation, TypeLoss loss, LostValue lost)
{
    public IEnumerable<(IOperation Place, string How)> In(IOperation operation)
    {
        switch (operation)
        {
            // The elements of a tuple literal have conversions of their own, and so has the variable of a loop.
            case IConversionOperation { Operand: ITupleOperation, Type.IsTupleType: true } or IConversionOperation { IsImplicit: true, Parent: IForEachLoopOperation }:
                return [];
            case IConversionOperation { Operand: var operand } when loss.Occurs(operand.Type, operation.Type):
                var isPlatformComparer = operand is IMemberReferenceOperation { Member: { IsStatic: true } comparer } && !loss.Exposes(operand.Type) && Platform.Declares(comparer);
                return !isPlatformComparer && !IsLockedOnTheSpot(operation) && Escapes(operation) ? [(operation, ConversionTo(operation.Type))] : [];
            case ICoalesceOperation coalesce when loss.Occurs(coalesce.Value.Type, coalesce.Type) && Escapes(coalesce):
                return [(coalesce.Value, ConversionTo(coalesce.Type))];
            case IForEachLoopOperation { LoopControlVariable: { } variable } loop
                when ((variable as IVariableDeclaratorOperation)?.Symbol.Type ?? variable.Type) is var type && TypeLoss.CanHide(type)
                    && Deconstructs(TypeLoss.ElementOf(WithoutConversion(loop.Collection).Type), type) && !lost.IsHarmlessIn(variable):
                return [(variable, ConversionTo(type))];
            case IPatternOperation pattern when LostValue.VariableOf(pattern) is { } local && loss.Occurs(pattern.InputType, local.Type) && ValueFlow.Reads(local, pattern).Any(Escapes):
                return [(pattern, ConversionTo(local.Type))];
            case IDeconstructionAssignmentOperation { Value: not ITupleOperation } assignment
                when Deconstructs(assignment.Value.Type, assignment.Target.Type) && !lost.IsHarmlessIn(assignment.Target):
                return [(assignment.Value, ConversionTo(assignment.Target.Type))];
            case IArgumentOperation { Parameter: { RefKind: RefKind.Ref or RefKind.Out } parameter } argument
                when WithoutConversion(argument.Value) is var copy && loss.Occurs(parameter.Type, copy.Type) && !lost.IsHarmlessIn(copy):
                return [(copy, ConversionTo(copy.Type))];
            case IInvocationOperation call when Reinterprets(call) && Escapes(call):
                return [(call, ConversionTo(call.Type))];
            case IInvocationOperation { TargetMethod: var method, Instance: { } receiver } call when PassesReceiver(call, method, receiver):
                return [(receiver, $"as the receiver of '{method.Name}'")];
            case IDelegateCreationOperation or IAddressOfOperation when operation.ChildOperations.FirstOrDefault() is { } target && MethodOf(target) is { } method:
                return Relaxes(operation.Type, method, (target as IMethodReferenceOperation)?.Instance) ? [(target, $"in this delegate to '{method.Name}'")] : [];
            case IDynamicInvocationOperation or IDynamicObjectCreationOperation or IDynamicIndexerAccessOperation:
                return operation.ChildOperations.Where(argument => loss.Exposes(argument.Type)).Select(argument => (argument, "as an argument of a dynamically bound call"));
            case ISimpleAssignmentOperation { Target: IDynamicMemberReferenceOperation or IDynamicIndexerAccessOperation, Value: var value } when loss.Exposes(value.Type):
                return [(value, "as an argument of a dynamically bound call")];
            case IDynamicMemberReferenceOperation member when MayBeLock(member) && !lost.IsHarmless(member):
                return [(member, "as the result of a dynamically bound call")];

            // A spread element, which is newer than the oldest compiler that loads this assembly.
            case { Type: null, Parent: { } list } when list.IsCollectionExpression() && operation.ChildOperations.FirstOrDefault() is { } spread
                && TypeLoss.ElementOf(list.Type) is var element && loss.Occurs(TypeLoss.ElementOf(WithoutConversion(spread).Type), element) && Escapes(list):
                return [(operation, ConversionTo(element))];
            default:
                return [];
        }
    }

    private bool Reinterprets(IInvocationOperation call) =>
        Platform.Reinterprets(call.TargetMethod) && loss.Occurs((call.Instance ?? call.Argument(0))?.Type, call.Type);

    /// <summary>Whether a receiver that is not converted still goes on as another type: to an extension, or into an array of objects.</summary>
    private bool PassesReceiver(IInvocationOperation call, IMethodSymbol method, IOperation receiver) =>
        method is { Name: "CopyTo", ContainingType.SpecialType: SpecialType.System_Array }
            ? loss.Occurs(receiver.Type, call.Argument(0)?.Unwrap().Type)
            : method.ReducedFrom is not null && loss.Occurs(receiver.Type, method.ReceiverType);

    private static IMethodSymbol? MethodOf(IOperation target) =>
        (target as IMethodReferenceOperation)?.Method ?? (target as IAnonymousFunctionOperation)?.Symbol ?? (target.Type as INamedTypeSymbol)?.DelegateInvokeMethod;

    /// <summary>Whether a delegate gives a lock to its method, or takes one from it, as another type.</summary>
    private bool Relaxes(ITypeSymbol? type, IMethodSymbol method, IOperation? receiver)
    {
        if (((type as INamedTypeSymbol)?.DelegateInvokeMethod ?? (type as IFunctionPointerTypeSymbol)?.Signature) is not { } signature
            || (RoutingSymbols.IsMonitor(method.ContainingType) && !loss.IsStandIn && loss.IsLock(signature.Parameters.FirstOrDefault()?.Type)))
        {
            return false;
        }

        // From the end, because an extension method's receiver is not one of the delegate's parameters.
        var given = signature.Parameters.Select(parameter => parameter.Type).Prepend(method.IsExtensionMethod ? receiver?.Type : null).Reverse();
        var taken = (method.ReducedFrom is { } extension ? method.Parameters.Prepend(extension.Parameters[0]) : method.Parameters).Reverse();
        return loss.Occurs(method.ReturnType, signature.ReturnType)
            || given.Zip(taken, (argument, parameter) => loss.Occurs(argument, parameter.Type) && !lost.IsHarmless(parameter)).Contains(true);
    }

    private bool MayBeLock(IDynamicMemberReferenceOperation reference) =>
        compilation.GetSymbolsWithName(reference.MemberName, SymbolFilter.Member).Any(member => loss.Exposes(member.ValueType()));

    private static IOperation WithoutConversion(IOperation value) => value is IConversionOperation { IsImplicit: true } conversion ? conversion.Operand : value;

    private static string ConversionTo(ITypeSymbol? type) =>
        $"in this conversion to '{type?.WithNullableAnnotation(NullableAnnotation.None).ToDisplayString(SymbolDisplayFormat.MinimallyQualifiedFormat)}'";

    private bool Deconstructs(ITypeSymbol? from, ITypeSymbol? to) => loss.Occurs(from, to)
        || (from is { IsTupleType: false } && to is INamedTypeSymbol { IsTupleType: true, TupleElements: var elements }
            && TypeLoss.Supertypes(from).SelectMany(super => super.GetMembers("Deconstruct")).OfType<IMethodSymbol>().Any(method =>
                method.Parameters.Length == elements.Length && method.Parameters.Where((part, i) => loss.Occurs(part.Type, elements[i].Type)).Any()));

    /// <summary>Whether the converted value is at once locked. Without routing that is NSYNC201.</summary>
    private static bool IsLockedOnTheSpot(IOperation value) =>
        value.Ancestors().FirstOrDefault(outer => outer is not (IParenthesizedOperation or IConversionOperation or IArgumentOperation)) is { } user && MonitorUse.From(user) is { IsNormalizedLock: true };

    /// <summary>A value is followed to where it goes. One whose type still shows a lock may take locks in, which cannot be followed.</summary>
    private bool Escapes(IOperation value) => loss.Exposes(value.Type) || !TypeLoss.CanHide(value.Type) || !lost.IsHarmless(value);
}
