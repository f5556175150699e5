namespace NormalizedSync.Package.Tests;

/// <summary>The tool, installed from its package once per run.</summary>
internal static class InstalledTool
{
    private static readonly Lazy<string> s_program = new(() =>
    {
        var folder = Path.Combine(Feed.Root, "tools");
        Command.Run(Child.Dotnet, Feed.Root, "tool", "install", "NormalizedSync.Tool", "--version", Feed.Version, "--tool-path", folder).Succeeded();
        return Path.Combine(folder, "normalized-sync");
    });

    public static string Program => s_program.Value;
}
