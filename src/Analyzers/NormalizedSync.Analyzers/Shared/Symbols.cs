using Microsoft.CodeAnalysis;

namespace NormalizedSync.Analyzers;

/// <summary>
/// Recognizes symbols by their full names. Identity would not do: a compilation can hold two types named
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

    public static bool Same(this ISymbol? symbol, ISymbol? other) =>
        symbol is not null && SymbolEqualityComparer.Default.Equals(symbol.OriginalDefinition, other?.OriginalDefinition);

    /// <summary>Every type in a namespace or a type, at any depth. A type is the first of its own.</summary>
    public static IEnumerable<INamedTypeSymbol> AllTypes(this INamespaceOrTypeSymbol scope) => scope is INamedTypeSymbol type
        ? type.GetTypeMembers().SelectMany(AllTypes).Prepend(type)
        : scope.GetMembers().OfType<INamespaceOrTypeSymbol>().SelectMany(AllTypes);

    public static INamedTypeSymbol? LibraryType(this Compilation compilation, string name) => compilation.GetTypeByMetadataName($"{Library}.{name}");
}
