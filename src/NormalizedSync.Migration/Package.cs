using System.Reflection;

namespace NormalizedSync.Migration;

/// <summary>The package that a migration references: the one that was built with these rules.</summary>
internal static class Package
{
    public const string Id = "NormalizedSync";

    public static string Version { get; } = typeof(Package).Assembly.GetCustomAttribute<AssemblyInformationalVersionAttribute>()!.InformationalVersion.Split('+')[0];

    public static string FolderIn(string cache) => Path.Combine(cache, Id.ToLowerInvariant(), Version.ToLowerInvariant());

    /// <summary>What is wrong if the project uses this version, or null.</summary>
    public static string? Mismatch(string project, string? version) =>
        version is null || IsSame(version, Version) ? null : $"{project} uses {Id} {version}, and this tool is {Version}. Update the older of the two";

    public static bool IsSame(string? a, string? b) => string.Equals(a, b, StringComparison.OrdinalIgnoreCase);
}
