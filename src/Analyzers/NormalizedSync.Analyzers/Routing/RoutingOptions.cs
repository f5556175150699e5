using Microsoft.CodeAnalysis.Diagnostics;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>What the project file says about routing.</summary>
/// <param name="Forced">NormalizedSyncRouteMonitor. A bad value counts as none; the package's targets report it.</param>
/// <param name="DirectReference">Whether the project itself references the package.</param>
internal sealed record RoutingOptions(bool? Forced, bool DirectReference)
{
    /// <summary>Whether one of the project's Razor files may lock something.</summary>
    public bool RazorMayLock { get; init; }

    /// <summary>Whether this build runs generators and no analyzers.</summary>
    public bool AnalyzersSkipped { get; private init; }

    public static RoutingOptions Read(AnalyzerConfigOptionsProvider provider) =>
        new(Flag(provider, "build_property.NormalizedSyncRouteMonitor"), Flag(provider, "build_property.NormalizedSyncDirectReference") == true)
        {
            AnalyzersSkipped = Flag(provider, "normalized_sync.analyzers_skipped") == true,
        };

    private static bool? Flag(AnalyzerConfigOptionsProvider provider, string key) =>
        provider.GlobalOptions.TryGetValue(key, out var text) && bool.TryParse(text, out var value) ? value : null;
}
