using System.Collections.Immutable;
using Microsoft.CodeAnalysis;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>The full names of the variables that a diagnostic is about, by which the migrate command selects and blames a conversion.</summary>
public static class ConversionNames
{
    private const string Key = "Names";

    /// <summary>Such as <c>Shop.Catalog._gate</c>. A local is named like a field of its type, and <c>this</c> by its type.</summary>
    public static string Of(ISymbol symbol) => symbol is ILocalSymbol or IParameterSymbol ? $"{symbol.ContainingType.FullName()}.{symbol.Name}" : symbol.FullName();

    public static string[] In(Diagnostic diagnostic) => diagnostic.Properties.TryGetValue(Key, out var names) && names is [_, ..] ? names.Split(';') : [];

    internal static ImmutableDictionary<string, string?> Property(IEnumerable<ISymbol> symbols) =>
        ImmutableDictionary<string, string?>.Empty.Add(Key, string.Join(";", symbols.Select(Of)));
}
