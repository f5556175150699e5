using Microsoft.CodeAnalysis;

namespace NormalizedSync.Analyzers;

/// <summary>
/// Questions about symbols. Types are recognized by their full names, since a compilation can hold two named
/// <c>System.Threading.Monitor</c>, the runtime's and the generated one.
/// </summary>
internal static class Symbols
{
    public const string Library = "NormalizedSync";
    public const string Threading = "System.Threading";
    public const string Tasks = "System.Threading.Tasks";

    public static bool Is(this ITypeSymbol? type, string containingNamespace, string name) =>
        type is not null && type.Name == name && type.IsIn(containingNamespace);

    public static bool IsIn(this ITypeSymbol? type, string containingNamespace) =>
        type is { ContainingType: null, ContainingNamespace: { } container, TypeKind: not TypeKind.Error } && container.FullName() == containingNamespace;

    /// <summary>Whether this is the runtime's <paramref name="name"/> or its Normalized counterpart.</summary>
    public static bool IsEitherVersionOf(this ITypeSymbol? type, string name) =>
        type is not null && type.Name.EndsWith(name, StringComparison.Ordinal) && (type.Is(Threading, name) || type.Is(Library, "Normalized" + name));

    /// <summary>The dotted name of a namespace or a type, without type arguments.</summary>
    public static string FullName(this ISymbol symbol) =>
        symbol.ContainingSymbol is INamedTypeSymbol or INamespaceSymbol { IsGlobalNamespace: false }
            ? symbol.ContainingSymbol.FullName() + "." + symbol.Name
            : symbol.Name;

    /// <summary>A member's name as reports show it, such as <c>Catalog._gate</c>.</summary>
    public static string ReportName(this ISymbol member) => member.ContainingType is { } owner ? $"{ReportName(owner)}.{member.Name}" : member.Name;

    public static ITypeSymbol? ValueType(this ISymbol? variable) => variable switch
    {
        ILocalSymbol local => local.Type,
        IFieldSymbol field => field.Type,
        IPropertySymbol property => property.Type,
        IParameterSymbol parameter => parameter.Type,
        IMethodSymbol method => method.ReturnType,
        _ => null,
    };

    /// <summary>The type, then each of its base classes.</summary>
    public static IEnumerable<ITypeSymbol> Lineage(this ITypeSymbol? type)
    {
        for (; type is not null; type = type.BaseType)
        {
            yield return type;
        }
    }

    /// <summary>The definitions of the type and of its base classes below <c>object</c>.</summary>
    public static IEnumerable<INamedTypeSymbol> AndBases(this INamedTypeSymbol type) =>
        type.Lineage().Where(level => level.SpecialType != SpecialType.System_Object).Select(level => (INamedTypeSymbol)level.OriginalDefinition);

    public static bool HasParametersOf(this IMethodSymbol method, IMethodSymbol other) => method.Parameters.Length == other.Parameters.Length
        && method.Parameters.Zip(other.Parameters, (a, b) => a.RefKind == b.RefKind && SymbolEqualityComparer.Default.Equals(a.Type, b.Type)).All(same => same);

    public static bool HasFriends(this IAssemblySymbol assembly) => assembly.GetAttributes().Any(attribute => attribute.AttributeClass?.Name == "InternalsVisibleToAttribute");

    public static bool Same(this ISymbol? symbol, ISymbol? other) =>
        symbol is not null && SymbolEqualityComparer.Default.Equals(symbol.OriginalDefinition, other?.OriginalDefinition);

    /// <summary>Every type in a namespace or a type, at any depth. A type is the first of its own.</summary>
    public static IEnumerable<INamedTypeSymbol> AllTypes(this INamespaceOrTypeSymbol scope) => scope is INamedTypeSymbol type
        ? type.GetTypeMembers().SelectMany(AllTypes).Prepend(type)
        : scope.GetMembers().OfType<INamespaceOrTypeSymbol>().SelectMany(AllTypes);

    public static INamedTypeSymbol? LibraryType(this Compilation compilation, string name) => compilation.GetTypeByMetadataName($"{Library}.{name}");
}
