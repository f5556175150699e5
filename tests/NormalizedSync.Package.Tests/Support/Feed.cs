using System.Security;

namespace NormalizedSync.Package.Tests;

/// <summary>Packs the solution once per run, into a temporary folder in which all consumers then live.</summary>
[SetUpFixture]
public sealed class Feed
{
    public static string Repository { get; } = Child.Metadata("RepositoryRoot");

    public static string Root { get; private set; }

    /// <summary>New for each run, so that no cache can hold an older package of the same version.</summary>
    public static string Version { get; } = $"0.0.1-test{Guid.NewGuid():N}"[..22];

    public static string Folder => Path.Combine(Root, "feed");

    [OneTimeSetUp]
    public void Pack()
    {
        Root = Directory.CreateTempSubdirectory("NormalizedSync-").FullName;

        // Other test projects are being built and run from the checkout's own artifacts folder meanwhile.
        Command.Run(
            Child.Dotnet, Repository, "pack", "NormalizedSync.sln", "-c", "Release", "-o", Folder, "--artifacts-path", Path.Combine(Root, "artifacts"),
            $"-p:Version={Version}", "-p:RunAnalyzers=false", "-p:NuGetAudit=false").Succeeded();

        // Our packages go into a cache of this run's own. The reference assemblies come from the user's, where the restore above left them.
        File.WriteAllText(Path.Combine(Root, "nuget.config"), $"""
            <configuration>
              <config><add key="globalPackagesFolder" value="packages" /></config>
              <packageSources><clear /><add key="feed" value="feed" /></packageSources>
              <packageSourceMapping><clear /></packageSourceMapping>
              <fallbackPackageFolders><add key="user" value="{SecurityElement.Escape(Child.Metadata("NuGetPackageRoot"))}" /></fallbackPackageFolders>
            </configuration>
            """);
    }

    [OneTimeTearDown]
    public void Delete() => Directory.Delete(Root, recursive: true);
}
