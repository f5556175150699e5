using System.Collections.Concurrent;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>
/// NSYNC202. A lock loses its type in one of two ways: it is converted, or it becomes a type argument. Either is an error unless it is
/// provably harmless. A converted value is followed to its ends (<see cref="LostValue"/>). Generic code is checked by this same rule,
/// with its type parameter in the place of the lock.
/// </summary>
internal sealed class LostTypes
{
    public static readonly DiagnosticDescriptor Descriptor = Rule.Create(
        "NSYNC202",
        "A NormalizedLock loses its type",
        "A NormalizedLock loses its type {0}; if code without routing then locks it, mutual exclusion is lost. Keep it typed as NormalizedLock, or share an ordinary object.",
        "Reliability",
        DiagnosticSeverity.Error,
        "Code without routing that locks a NormalizedLock takes the runtime's monitor, a second and independent lock. The build can find that only while the type is known.");

    private readonly Compilation _compilation;
    private readonly bool _routed;
    private readonly RoutedAssemblies _assemblies = new();
    private readonly LostValue _value;
    private readonly TypeLoss _lock = new();
    private readonly HarmfulConversions _conversions;
    private readonly ConcurrentDictionary<ITypeParameterSymbol, List<ITypeParameterSymbol>?> _passedTo = new(SymbolEqualityComparer.Default);
    private readonly ConcurrentDictionary<INamedTypeSymbol, bool> _madeHere = new(SymbolEqualityComparer.Default);

    public LostTypes(Compilation compilation, bool routed, CancellationToken token)
    {
        (_compilation, _routed, Flow) = (compilation, routed, new ValueFlow(compilation, token));
        _value = new LostValue(compilation, Flow, _assemblies, routed);
        _conversions = new HarmfulConversions(compilation, _lock, _value);
    }

    public ValueFlow Flow { get; }

    /// <summary>The errors in the code of one member.</summary>
    public IEnumerable<Diagnostic> In(IOperation body)
    {
        foreach (var operation in body.DescendantsAndSelf())
        {
            foreach (var (place, conversion) in _conversions.In(operation))
            {
                yield return Diagnostic.Create(Descriptor, place.Syntax.GetLocation(), conversion);
            }

            if (GenericUsedBy(operation) is { } generic && Substitution(generic) is { } how && !IsReportedWhereMade(operation, generic))
            {
                yield return Diagnostic.Create(Descriptor, operation.Syntax.GetLocation(), how);
            }
        }
    }

    /// <summary>The errors in the declaration of one type.</summary>
    public IEnumerable<Diagnostic> In(INamedTypeSymbol type) =>
        BaseList(type).Select(Substitution).OfType<string>().Select(how => Diagnostic.Create(Descriptor, type.Locations[0], how))
            .Concat(CovariantOverrides(type, _lock).Select(member => Diagnostic.Create(Descriptor, member.Locations[0], $"in this override of '{member.Name}', whose callers get another type")));

    /// <summary>Whether a lock is safe as the argument for a parameter, or for a type parameter.</summary>
    public bool Keeps(ISymbol parameter)
    {
        if (parameter is IParameterSymbol plain)
        {
            return _value.IsHarmless(plain);
        }

        var reached = new List<ITypeParameterSymbol> { (ITypeParameterSymbol)parameter };
        var seen = new HashSet<ITypeParameterSymbol>(reached, SymbolEqualityComparer.Default);
        for (var i = 0; i < reached.Count; i++)
        {
            if (_passedTo.GetOrAdd(reached[i], PassedTo) is not { } next)
            {
                return false;
            }

            reached.AddRange(next.Where(seen.Add));
        }

        return true;
    }

    private static IEnumerable<INamedTypeSymbol> BaseList(INamedTypeSymbol type) => type.BaseType is { } parent ? type.Interfaces.Prepend(parent) : type.Interfaces;

    private static IEnumerable<ISymbol> CovariantOverrides(INamedTypeSymbol type, TypeLoss loss) => type.GetMembers().Where(member => member switch
    {
        IMethodSymbol { MethodKind: MethodKind.Ordinary, OverriddenMethod: { } overridden } method =>
            loss.Occurs(method.ReturnType, (method.IsGenericMethod ? overridden.Construct([.. method.TypeParameters]) : overridden).ReturnType),
        IPropertySymbol { OverriddenProperty: { } overridden } property => loss.Occurs(property.Type, overridden.Type),
        _ => false,
    });

    /// <summary>The member or the type whose code an operation runs.</summary>
    private static ISymbol? GenericUsedBy(IOperation operation) => operation switch
    {
        IInvocationOperation call => call.TargetMethod,
        IMemberReferenceOperation reference => reference.Member,
        IConversionOperation conversion => conversion.OperatorMethod,
        IBinaryOperation binary => binary.OperatorMethod,
        _ => operation is IObjectCreationOperation || operation.IsCollectionExpression() ? operation.Type : null,
    } is { } symbol and (IMethodSymbol { IsGenericMethod: true } or IMethodSymbol { ReducedFrom: not null } or INamedTypeSymbol { IsGenericType: true } or { ContainingType.IsGenericType: true }) ? symbol : null;

    private static bool HasNoCode(ISymbol generic) => generic is INamedTypeSymbol { TypeKind: TypeKind.Delegate }
        || (generic is INamedTypeSymbol { TypeKind: TypeKind.Interface } type
            && TypeLoss.Supertypes(type).All(super => Platform.Declares(super) || super.GetMembers().All(member => member.IsAbstract && member is not ITypeSymbol)));

    private string? Substitution(ISymbol generic) =>
        TypeLoss.ArgumentsOf(generic).FirstOrDefault(pair => _lock.Exposes(pair.Argument) && !Keeps(pair.Parameter)).Parameter?.ContainingSymbol is { } owner
            ? $"as a type argument of '{(owner.Name.Length > 0 ? owner : generic).Name}'{(Flow.IsOwn(owner) ? ", which may pass it on" : $" in assembly '{owner.ContainingAssembly?.Name}'")}"
            : null;

    /// <summary>The type parameters that get this one as their argument, or null if its code lets a lock out.</summary>
    private List<ITypeParameterSymbol>? PassedTo(ITypeParameterSymbol parameter)
    {
        var owner = parameter.ContainingSymbol;
        if (Platform.KeepsTypeArguments(owner) || HasNoCode(owner))
        {
            return [];
        }

        if (!Flow.IsOwn(owner))
        {
            return _assemblies.Keeps(parameter) ? [] : null;
        }

        if (owner is IMethodSymbol method)
        {
            owner = method = Flow.AsBoundHere(method.PartialImplementationPart ?? method);
            parameter = method.TypeParameters[parameter.Ordinal];
        }

        var loss = new TypeLoss(parameter);
        var types = (owner as INamedTypeSymbol)?.AllTypes().ToList() ?? [];
        if ((owner is IMethodSymbol && ValueFlow.IsOverridable(owner))
            || parameter.ConstraintTypes.Any(constraint => loss.Occurs(parameter, constraint))
            || types.Exists(type => CovariantOverrides(type, loss).Any()))
        {
            return null;
        }

        var conversions = new HarmfulConversions(_compilation, loss, _value);
        var generics = new HashSet<ISymbol?>(types.SelectMany(BaseList), SymbolEqualityComparer.Default);
        foreach (var operation in Flow.Bodies(owner).SelectMany(body => body.DescendantsAndSelf()))
        {
            if (conversions.In(operation).Any() || (!_routed && loss.IsLock(MonitorUse.From(operation)?.Type)))
            {
                return null;
            }

            generics.Add(GenericUsedBy(operation));
        }

        return [.. generics.SelectMany(TypeLoss.ArgumentsOf).Where(pair => loss.Exposes(pair.Argument)).Select(pair => pair.Parameter).OrderBy(Flow.IsOwn)];
    }

    /// <summary>One error is enough for an object, and one suppression: where it is made, if that is here.</summary>
    private bool IsReportedWhereMade(IOperation use, ISymbol member) =>
        use is IInvocationOperation or IMemberReferenceOperation
        && member is { IsStatic: false, ContainingType: { Name.Length: > 0 } type } and not IMethodSymbol { IsGenericMethod: true }
        && _madeHere.GetOrAdd(type, _ => _compilation.Assembly.GlobalNamespace.AllTypes()
            .Concat(_compilation.SyntaxTrees.Where(tree => tree.ToString().Contains(type.Name))
                .SelectMany(tree => Flow.Bodies(tree.GetRoot())).SelectMany(body => body.Descendants()).OfType<IObjectCreationOperation>().Select(creation => creation.Type).OfType<ITypeSymbol>())
            .Any(made => TypeLoss.Supertypes(made).Contains(type, SymbolEqualityComparer.Default)));
}
