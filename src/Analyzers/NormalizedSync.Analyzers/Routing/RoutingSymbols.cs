using Microsoft.CodeAnalysis;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>Recognizes the library's lock and the several types that can be named <c>System.Threading.Monitor</c>.</summary>
internal static class RoutingSymbols
{
    public const string LockName = "NormalizedLock";
    public const string MonitorName = "Monitor";
    public const string MonitorMetadataName = "System.Threading.Monitor";

    public static INamedTypeSymbol? FindNormalizedMonitor(Compilation compilation) =>
        compilation.SourceModule.ReferencedAssemblySymbols
            .FirstOrDefault(assembly => assembly.Name == Symbols.Library)
            ?.GetTypeByMetadataName("NormalizedSync.NormalizedMonitor");

    /// <summary>Whether <c>lock</c> reaches a NormalizedLock in a compilation that holds the generators' output.</summary>
    public static bool IsRouted(Compilation compilation) =>
        IsRoutedMonitor(compilation.Assembly.GetTypeByMetadataName(MonitorMetadataName));

    public static bool IsLock(ITypeSymbol? type) => type is { Name: LockName } && IsInLibrary(type);

    public static bool IsNormalizedMonitor(ITypeSymbol? type) => type is { Name: "NormalizedMonitor" } && IsInLibrary(type);

    public static bool IsMonitor(ITypeSymbol? type) => type.Is(Symbols.Threading, MonitorName);

    /// <summary>The attribute tells a generated Monitor from any other, also in a reference assembly, which has no internal members.</summary>
    public static bool IsRoutedMonitor(ITypeSymbol? type) =>
        IsMonitor(type) && type!.GetAttributes().Any(attribute => attribute.AttributeClass.Is("Microsoft.VisualBasic", "Embedded"));

    private static bool IsInLibrary(ITypeSymbol type) => type.TypeKind != TypeKind.Error && type.ContainingAssembly?.Name == Symbols.Library;
}
