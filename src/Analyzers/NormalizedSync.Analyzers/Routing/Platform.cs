using Microsoft.CodeAnalysis;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>What the platform's own code, which is not routed, is known to do with a value that it is given.</summary>
internal static class Platform
{
    /// <summary>The keys that sign .NET and .NET Framework. Anybody can put a type in the namespace <c>System</c>.</summary>
    private static readonly HashSet<ulong> s_keyTokens = [0xb77a5c561934e089, 0xb03f5f7f11d50a3a, 0xcc7b13ffcd2ddd51, 0x7cec85d7bea7798e, 0x31bf3856ad364e35];

    public static bool Declares(ISymbol symbol) =>
        IsInSystem(symbol.ContainingNamespace)
        && symbol.ContainingAssembly?.Identity.PublicKeyToken is { } token
        && s_keyTokens.Contains(token.Aggregate(0UL, (number, part) => number << 8 | part));

    /// <summary>Generic code never locks a <c>T</c>, and gives it back only as a <c>T</c>. These two also give it to event handlers as an object.</summary>
    public static bool KeepsTypeArguments(ISymbol generic) => Declares(generic) && generic.Name is not ("ObservableCollection" or "BindingList");

    /// <summary>Whether the method's result is its argument or its receiver, or their elements, under a type of the caller's choice.</summary>
    public static bool Reinterprets(IMethodSymbol method) => method.Name is "As" or "BitCast" or "CastArray" or "CastUp" or "Clone" or "GetValue" or "GetEnumerator" && Declares(method);

    /// <summary>Whether the method compares, prints, or returns its arguments, and neither locks nor keeps them.</summary>
    public static bool OnlyLooks(IMethodSymbol method) => Declares(method) && (method.ContainingType.Name, method.Name) is
        ("Object" or "GC" or "RuntimeHelpers" or "String" or "StringBuilder" or "Console" or "TextWriter" or "Debug" or "Trace" or "DefaultInterpolatedStringHandler", _)
        or ("ArgumentNullException" or "ObjectDisposedException", "ThrowIfNull" or "ThrowIf")
        or ("Array", "Clear" or "IndexOf" or "Reverse")
        or ("Enumerable", "Cast" or "OfType");

    /// <summary>Whether the method moves values between its arguments, its result, and the variable that it takes by reference.</summary>
    public static bool OnlyStores(IMethodSymbol method) => method.ContainingType.Name is nameof(Interlocked) or nameof(Volatile) && Declares(method);

    public static bool IsCollection(ITypeSymbol? type) =>
        type is IArrayTypeSymbol || (type is { TypeKind: not TypeKind.Interface, ContainingNamespace.ContainingNamespace.Name: "Collections" } && KeepsTypeArguments(type));

    /// <summary>Whether this non-generic type gives out the contents of a generic one as objects.</summary>
    public static bool IsUntypedView(INamedTypeSymbol type) =>
        (type.ContainingNamespace?.Name == "Collections" || type.Name is "Array" or "ValueType" or "ITuple" or "Delegate" or "MulticastDelegate" or "IQueryable") && Declares(type);

    private static bool IsInSystem(INamespaceSymbol? space) =>
        space is { ContainingNamespace: { } parent } && (parent.IsGlobalNamespace ? space.Name == nameof(System) : IsInSystem(parent));
}
