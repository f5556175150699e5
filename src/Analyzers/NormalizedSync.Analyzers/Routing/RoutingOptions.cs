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
        new(provider.Flag("build_property.NormalizedSyncRouteMonitor"), provider.Flag(ProjectSettings.DirectReference) == true)
        {
            AnalyzersSkipped = provider.Flag("normalized_sync.analyzers_skipped") == true,
        };
}
