using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>
/// Proves that a lock whose type is lost, or a container of such locks, never comes to code that could lock it without routing.
/// A use that is not listed here ends the proof.
/// </summary>
internal sealed class LostValue(Compilation compilation, ValueFlow flow, RoutedAssemblies assemblies, bool routed)
{
    public bool IsHarmless(IOperation value) => ValueFlow.Ends([value], Next);

    public bool IsHarmless(IParameterSymbol parameter) => ValueFlow.Ends(Receives(parameter), Next);

    public bool IsHarmlessIn(IOperation place) => ValueFlow.Ends(Stores(place), Next);

    public static ILocalSymbol? VariableOf(IOperation pattern) =>
        ((pattern as IDeclarationPatternOperation)?.DeclaredSymbol ?? (pattern as IRecursivePatternOperation)?.DeclaredSymbol ?? (pattern as IListPatternOperation)?.DeclaredSymbol) as ILocalSymbol;

    private static IEnumerable<IOperation> Declared(IEnumerable<IOperation> patterns) =>
        patterns.SelectMany(pattern => pattern.DescendantsAndSelf()).SelectMany(part => VariableOf(part) is { } local ? ValueFlow.Reads(local, part) : []);

    private IEnumerable<IOperation>? Next(IOperation value) => value switch
    {
        IMethodReferenceOperation => null,

        // It is something else, or it has its type back and is checked by that.
        { Type: { TypeKind: not TypeKind.Error } type } when !TypeLoss.CanHide(type) => [],
        _ => value.Parent switch
        {
            ILockOperation => routed ? [] : null,
            IInterpolationOperation or IBinaryOperation { OperatorMethod: null } or ICompoundAssignmentOperation { OperatorMethod: null } or IIsTypeOperation => [],
            ITupleOperation { Parent: ITupleBinaryOperation or IConversionOperation { Parent: ITupleBinaryOperation } } => [],
            IIsPatternOperation test => Declared([test.Pattern]),
            ISwitchOperation choice => Declared(choice.Cases.SelectMany(section => section.Clauses)),
            ISwitchExpressionOperation choice => Declared(choice.Arms.Select(arm => arm.Pattern)),
            IForEachLoopOperation loop => Stores(loop.LoopControlVariable),
            IArrayInitializerOperation or IArrayCreationOperation or IArrayElementReferenceOperation => [value.Parent],
            { Type: var type } list when list.IsCollectionExpression() => type is IArrayTypeSymbol || (type is not null && Platform.KeepsTypeArguments(type)) ? [list] : null,
            IArgumentOperation { Parameter: { RefKind: not RefKind.Out } parameter, Parent: { } call } => Passes(parameter, call),
            IPropertyReferenceOperation read when Platform.Declares(read.Property) => [read],
            IInvocationOperation call when Platform.Declares(call.TargetMethod) => Asks(call),
            ISimpleAssignmentOperation assignment when assignment.Value == value => Stores(assignment.Target)?.Append(assignment),
            IReturnOperation exit when ImplementsUntypedView(exit.EnclosingFunction()) => [],
            _ => flow.Moves(value),
        },
    };

    /// <summary>A platform collection gives its elements out through a member's result, and through any argument that can take them.</summary>
    private IEnumerable<IOperation>? Asks(IInvocationOperation call) => ValueFlow.Join(call.Arguments.Select(argument => argument.Parameter switch
    {
        { RefKind: RefKind.Out } => Stores(argument.Value),
        { Type: { SpecialType: not SpecialType.System_Object } type } when TypeLoss.CanHide(type) => null,
        _ => [],
    }))?.Append(call);

    private IEnumerable<IOperation>? Passes(IParameterSymbol parameter, IOperation call) => call switch
    {
        IInvocationOperation { TargetMethod: var method } when Platform.OnlyLooks(method) => [call],
        IInvocationOperation { TargetMethod: var method } store when Platform.OnlyStores(method) && store.Argument(0) is { } place => Stores(place)?.Append(call),
        IInvocationOperation { TargetMethod: { Name: "Copy" or "CopyTo", ContainingType.SpecialType: SpecialType.System_Array } } copy =>
            copy.Arguments.All(argument => !TypeLoss.CanHide(argument.Value.Unwrap().Type, asTypeParameter: false)) ? [] : null,
        IInvocationOperation { Instance: { } collection } when Platform.IsCollection(collection.Type) => StoresIn(collection),
        _ => Receives(parameter),
    };

    private IEnumerable<IOperation>? Receives(IParameterSymbol parameter) => parameter.ContainingSymbol switch
    {
        { ContainingType: var type } when RoutingSymbols.IsNormalizedMonitor(type) || RoutingSymbols.IsRoutedMonitor(type) => [],

        // The generator asks before its Monitor is there. Afterwards only an extern alias can name another.
        { ContainingType: var type } when RoutingSymbols.IsMonitor(type) => routed && !RoutingSymbols.IsRouted(compilation) ? [] : null,
        IMethodSymbol method when Platform.OnlyLooks(method) && !TypeLoss.CanHide(method.ReturnType) => [],
        _ when flow.IsOwn(parameter) => flow.Reads(parameter),
        _ => assemblies.Keeps(parameter.OriginalDefinition) ? [] : null,
    };

    private IEnumerable<IOperation>? Stores(IOperation place) => place switch
    {
        IArrayElementReferenceOperation element => StoresIn(element.ArrayReference),
        IPropertyReferenceOperation { Instance: { } collection } when Platform.IsCollection(collection.Type) => StoresIn(collection),
        IPropertyReferenceOperation { Property.SetMethod.Parameters: [var value] } => Receives(value),
        _ => flow.Stores(place),
    };

    private IEnumerable<IOperation>? StoresIn(IOperation collection) => collection switch
    {
        IInstanceReferenceOperation { ReferenceKind: InstanceReferenceKind.ImplicitReceiver } =>
            collection.Ancestors().OfType<IObjectOrCollectionInitializerOperation>().FirstOrDefault()?.Parent is { } creation && ValueFlow.IsNewCollection(creation) ? [creation] : null,
        _ => flow.HoldsOnlyNew(collection) ? flow.Stores(collection) : null,
    };

    /// <summary>The non-generic twin of a generic interface's member is reached only by a conversion of the whole collection, which is checked.</summary>
    private static bool ImplementsUntypedView(IMethodSymbol? method) =>
        method is { ExplicitInterfaceImplementations: [{ ContainingType: { Name: "IEnumerable" or "IEnumerator" } view }] }
        && Platform.IsUntypedView(view)
        && method.ContainingType.AllInterfaces.Any(twin => twin.Name == view.Name && twin.TypeArguments is [var element] && !TypeLoss.CanHide(element, asTypeParameter: false));
}
