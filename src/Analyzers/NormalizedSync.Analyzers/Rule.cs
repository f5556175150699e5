using System.Reflection;
using Microsoft.CodeAnalysis;

namespace NormalizedSync.Analyzers;

/// <summary>Creates the descriptors of all rules, so that each one links to its page.</summary>
internal static class Rule
{
    // The SDK writes this attribute from the build property of the same name.
    private static readonly string s_repository =
        typeof(Rule).Assembly.GetCustomAttributes<AssemblyMetadataAttribute>().First(metadata => metadata.Key == "RepositoryUrl").Value;

    public static DiagnosticDescriptor Create(string id, string title, string messageFormat, string category, DiagnosticSeverity severity, string description) =>
        new(id, title, messageFormat, category, severity, isEnabledByDefault: true, description, PageOf(id));

    /// <summary>A rule that reports nothing until the user gives it a severity.</summary>
    public static DiagnosticDescriptor CreateDisabled(string id, string title, string messageFormat, string category, DiagnosticSeverity severity, string description) =>
        new(id, title, messageFormat, category, severity, isEnabledByDefault: false, description, PageOf(id));

    private static string PageOf(string id) => $"{s_repository}/blob/main/docs/rules/{id}.md";
}
