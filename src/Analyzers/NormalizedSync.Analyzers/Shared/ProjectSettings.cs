using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;

namespace NormalizedSync.Analyzers;

/// <summary>The MSBuild properties that the package shows to the rules.</summary>
internal static class ProjectSettings
{
    public const string DirectReference = "build_property.NormalizedSyncDirectReference";

    public static bool IsTestProject(this AnalyzerOptions options) => options.AnalyzerConfigOptionsProvider.Flag("build_property.IsTestProject") == true;

    /// <summary>Whether the package only came along with another reference. Such a project never asked for warnings.</summary>
    public static bool IsTransitiveConsumer(this AnalyzerOptions options) => options.AnalyzerConfigOptionsProvider.Flag(DirectReference) == false;

    /// <summary>A diagnostic that is only a suggestion if <paramref name="lower"/>, unless the user configured a severity.</summary>
    public static Diagnostic Create(this DiagnosticDescriptor rule, Location location, bool lower, params object[] arguments) =>
        Diagnostic.Create(rule, location, lower ? DiagnosticSeverity.Info : rule.DefaultSeverity, additionalLocations: null, properties: null, arguments);

    /// <summary>Null unless the setting is true or false.</summary>
    public static bool? Flag(this AnalyzerConfigOptionsProvider provider, string key) =>
        provider.GlobalOptions.TryGetValue(key, out var text) && bool.TryParse(text, out var value) ? value : null;
}
