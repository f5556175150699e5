namespace NormalizedSync.Migration;

/// <summary>A build takes the package from NuGet's cache whether or not its sources have it. This finds out what another machine would see.</summary>
internal static class Feeds
{
    public const string Remedy = "Add the feed or folder that holds it to your NuGet.config or with `dotnet nuget add source`, and to packageSourceMapping if you use that.";

    /// <summary>Says for which of the projects a restore into an empty cache does not get the package, or gives null.</summary>
    public static async Task<string?> CheckAsync(Baseline baseline, IEnumerable<string> projects, string scratch, CancellationToken cancellationToken)
    {
        var failed = new List<string>();
        foreach (var alike in projects.GroupBy(project => string.Join('\n', baseline.Graph.ListOf(project, "configFilePaths").Concat(baseline.Graph.ListOf(project, "sources")))))
        {
            var (project, folder) = (alike.First(), Directory.CreateDirectory(Path.Combine(scratch, Path.GetRandomFileName())).FullName);
            var probe = Path.Combine(folder, "Probe.csproj");
            await File.WriteAllTextAsync(probe, $"""
                <Project Sdk="Microsoft.NET.Sdk">
                  <PropertyGroup><TargetFramework>netstandard2.0</TargetFramework><DisableImplicitFrameworkReferences>true</DisableImplicitFrameworkReferences></PropertyGroup>
                  <ItemGroup><PackageDownload Include="{Package.Id}" Version="[{Package.Version}]" /></ItemGroup>
                </Project>
                """, cancellationToken);
            string[] options =
            [
                baseline.Graph.ListOf(project, "configFilePaths") is [var only]
                    ? Dotnet.Property("RestoreConfigFile", only)
                    : Dotnet.Property("RestoreRootConfigDirectory", Path.GetDirectoryName(project)!),
                Dotnet.Property("RestoreSources", string.Join(';', baseline.Graph.ListOf(project, "sources"))),
                Dotnet.Property("RestorePackagesPath", Path.Combine(folder, "packages")),
                "-t:Restore", "-p:NuGetAudit=false;ImportDirectoryBuildProps=false;ImportDirectoryBuildTargets=false;ImportDirectoryPackagesProps=false",
            ];
            if (!(await Dotnet.RunAsync("msbuild", probe, options, cancellationToken, baseline.Input.Folder)).Succeeded)
            {
                failed.AddRange(alike.Select(Path.GetFileName)!);
            }
        }

        return failed.Count == 0 ? null
            : $"A clean restore will fail: {Package.Id} {Package.Version} is in NuGet's cache on this machine, but no package source of {string.Join(", ", failed)} supplied it. {Remedy}";
    }
}
