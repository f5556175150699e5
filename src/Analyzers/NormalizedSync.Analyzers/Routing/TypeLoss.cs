using System.Collections.Concurrent;
using System.Collections.Immutable;
using Microsoft.CodeAnalysis;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>Decides whether a conversion lets a lock be seen as some other type.</summary>
/// <param name="standIn">The type parameter that stands for the lock in generic code. Null for NormalizedLock itself.</param>
internal sealed class TypeLoss(ITypeParameterSymbol? standIn = null)
{
    /// <summary>Generic interfaces can expand for ever, so the searches through type arguments have an end.</summary>
    private const int MaxDepth = 8;
    private const int MaxTypes = 500;

    private readonly ConcurrentDictionary<ITypeSymbol, bool> _exposes = new(SymbolEqualityComparer.Default);
    private Func<ITypeSymbol, bool>? _leadsToLock;

    public bool IsStandIn => standIn is not null;

    /// <summary>Whether a value of this type can be a lock, or give one out, without the type's saying so.</summary>
    public static bool CanHide(ITypeSymbol? type, bool asTypeParameter = true) => type switch
    {
        null => false,
        IArrayTypeSymbol array => CanHide(array.ElementType, asTypeParameter),
        ITypeParameterSymbol parameter => asTypeParameter && !parameter.IsValueType,
        { SpecialType: SpecialType.System_Object } or IDynamicTypeSymbol => true,
        INamedTypeSymbol { IsGenericType: true } generic => ArgumentsOf(generic).Any(pair => CanHide(pair.Argument, asTypeParameter)),
        _ => type is INamedTypeSymbol named && Platform.IsUntypedView(named),
    };

    /// <summary>The type arguments of a method or a type, and of the types around it.</summary>
    public static IEnumerable<(ITypeParameterSymbol Parameter, ITypeSymbol Argument)> ArgumentsOf(ISymbol? symbol)
    {
        for (; symbol is not null; symbol = symbol.ContainingType)
        {
            var (parameters, arguments) = symbol switch
            {
                IMethodSymbol method => (method.OriginalDefinition.TypeParameters, method.TypeArguments),
                INamedTypeSymbol type => (type.OriginalDefinition.TypeParameters, type.TypeArguments),
                _ => (ImmutableArray<ITypeParameterSymbol>.Empty, ImmutableArray<ITypeSymbol>.Empty),
            };
            for (var i = 0; i < arguments.Length; i++)
            {
                yield return (parameters[i].ReducedFrom ?? parameters[i], arguments[i]);
            }

            if (symbol is IMethodSymbol { ReducedFrom: { } extension } reduced)
            {
                foreach (var parameter in extension.TypeParameters)
                {
                    if (reduced.GetTypeInferredDuringReduction(parameter) is { } inferred)
                    {
                        yield return (parameter, inferred);
                    }
                }
            }
        }
    }

    /// <summary>The type, its base classes and its interfaces.</summary>
    public static IEnumerable<INamedTypeSymbol> Supertypes(ITypeSymbol type) => (type as INamedTypeSymbol).Lineage().Cast<INamedTypeSymbol>().Concat(type.AllInterfaces);

    /// <summary>Whether a type is built from one whose definition passes the test. It runs for most operations, and allocates nothing.</summary>
    public static bool Mentions(ITypeSymbol? type, Func<ITypeSymbol, bool> test)
    {
        if (type is IArrayTypeSymbol array)
        {
            return Mentions(array.ElementType, test);
        }

        if (type is null)
        {
            return false;
        }

        for (var generic = type as INamedTypeSymbol; generic is not null; generic = generic.ContainingType)
        {
            foreach (var argument in generic.TypeArguments)
            {
                if (Mentions(argument, test))
                {
                    return true;
                }
            }
        }

        return test(type.OriginalDefinition);
    }

    public static ITypeSymbol? ElementOf(ITypeSymbol? collection) => collection switch
    {
        IArrayTypeSymbol array => array.ElementType,
        ITypeParameterSymbol parameter => parameter.ConstraintTypes.Select(ElementOf).FirstOrDefault(element => element is not null),
        INamedTypeSymbol type => (
            from method in Supertypes(type).SelectMany(super => super.GetMembers("GetEnumerator").AddRange(super.GetMembers("GetAsyncEnumerator"))).OfType<IMethodSymbol>()
            from current in method.ReturnType.GetMembers("Current").OfType<IPropertySymbol>()
            orderby current.Type.SpecialType == SpecialType.System_Object
            select current.Type).FirstOrDefault(),
        _ => null,
    };

    public bool IsLock(ITypeSymbol? type) => standIn is null ? RoutingSymbols.IsLock(type) : standIn.Same(type);

    /// <summary>Whether this is the lock, or a container from which code that knows only the platform's types can take it.</summary>
    public bool Exposes(ITypeSymbol? type) => Mentions(type) && Reaches(type!);

    public bool Occurs(ITypeSymbol? from, ITypeSymbol? to) => (Mentions(from) || Mentions(to) || to is IDynamicTypeSymbol) && Occurs(from, to, MaxDepth);

    // Definitions are few, and constructed types are many and slow to search. Only a type argument can bring a stand-in.
    private bool Mentions(ITypeSymbol? type) => Mentions(type, _leadsToLock ??= definition => IsLock(definition) || ((standIn is null || definition is not INamedTypeSymbol { IsAnonymousType: false }) && Reaches(definition)));

    private bool Reaches(ITypeSymbol type) => _exposes.TryGetValue(type, out var known) ? known : _exposes[type] = Search(type);

    private bool Occurs(ITypeSymbol? from, ITypeSymbol? to, int depth)
    {
        if (from is null || to is null || depth == 0 || SymbolEqualityComparer.Default.Equals(from, to))
        {
            return false;
        }

        if (from is IArrayTypeSymbol source && to is IArrayTypeSymbol target)
        {
            return Occurs(source.ElementType, target.ElementType, depth - 1);
        }

        if (to is INamedTypeSymbol { Arity: > 0 } generic && Supertypes(from).Where(generic.Same).ToList() is [_, ..] matches)
        {
            return matches.Exists(match => Enumerable.Range(0, generic.Arity).Any(i => generic.TypeParameters[i].Variance == VarianceKind.In
                ? Occurs(generic.TypeArguments[i], match.TypeArguments[i], depth - 1)
                : Occurs(match.TypeArguments[i], generic.TypeArguments[i], depth - 1)));
        }

        return (Exposes(from) || (to is IDynamicTypeSymbol && HasPublicLock(from))) && CanHide(to) && !Exposes(to);
    }

    private bool HasPublicLock(ITypeSymbol type) => Supertypes(type).SelectMany(super => super.GetMembers())
        .Any(member => member is not IMethodSymbol && Exposes(member.ValueType()) && RoutedAssemblies.IsPublic(member));

    private bool Search(ITypeSymbol start)
    {
        var seen = new HashSet<ITypeSymbol>(SymbolEqualityComparer.Default) { start };
        var pending = new Queue<ITypeSymbol>(seen);
        while (pending.Count > 0 && seen.Count < MaxTypes)
        {
            var type = pending.Dequeue();
            if (IsLock(type))
            {
                return true;
            }

            foreach (var content in ContentsOf(type).Where(seen.Add))
            {
                pending.Enqueue(content);
            }
        }

        return false;
    }

    // Anybody else's generic type gives its contents out only through its own code, which is checked, or by covariance.
    private static IEnumerable<ITypeSymbol> ContentsOf(ITypeSymbol type) => type switch
    {
        IArrayTypeSymbol array => [array.ElementType],
        ITypeParameterSymbol parameter => parameter.ConstraintTypes,
        { IsAnonymousType: true } => type.GetMembers().OfType<IPropertySymbol>().Select(property => property.Type),
        _ when Platform.Declares(type) => ArgumentsOf(type).Select(pair => pair.Argument),
        _ => Supertypes(type).SelectMany(ArgumentsOf).Where(pair => pair.Parameter.Variance == VarianceKind.Out || Platform.Declares(pair.Parameter)).Select(pair => pair.Argument),
    };
}
