using System.Text.RegularExpressions;

namespace NormalizedSync.Migration;

/// <summary>The build before any change. The conversion works on exactly what it compiled.</summary>
internal sealed partial record Baseline(Input Input, Dotnet Build, RestoreGraph Graph, IReadOnlyList<Target> Targets)
{
    // The documented hooks hold one file each, which may be the user's. The dotnet SDK imports this one too, and has nothing to put there.
    private const string Hook = "ReportingServicesTargets";

    /// <summary>The targets of the other configurations, which were not built.</summary>
    public IReadOnlyList<Description> Unbuilt { get; init; } = [];

    /// <summary>The lock files that any restore would create or change.</summary>
    public IReadOnlyList<string> StaleLockFiles { get; init; } = [];

    /// <summary>For a filter it builds the whole solution if it can, so that every project has a say.</summary>
    public static async Task<Baseline> BuildAsync(Input input, string scratch, string[] properties, Action<string> progress, CancellationToken cancellationToken)
    {
        if (input.Filter is { } filter)
        {
            try
            {
                return await BuildAsync(filter.Solution, Directory.CreateDirectory(Path.Combine(scratch, "whole")).FullName, properties, progress, cancellationToken);
            }
            catch (MigrationException)
            {
                progress($"{filter.Solution.Name} does not build here, so its other projects cannot be checked.");
            }
        }

        progress($"Building {input.Name} as it is...");
        var graphFile = Path.Combine(scratch, "graph.json");
        Check(await CollectAsync(graphFile, properties));
        var graph = new RestoreGraph(graphFile);

        // Any restore brings a lock file up to date, and this one must leave no trace.
        using var lockFiles = Transaction.Begin(input.Folder, [], graph.LockFiles);
        string[] hook = [Dotnet.Property(Hook, Temporary.Unpack("Capture.targets", scratch)), Dotnet.Property("NormalizedSyncMigrateVersion", Package.Version)];
        var build = Check(await Dotnet.RunAsync("build", input.File, [.. hook, .. properties], cancellationToken));

        // WPF compiles a project a first time under a temporary name.
        var targets = Directory.GetFiles(scratch, "*.facts").Select(facts => new Target(facts)).Where(target => File.Exists(target.Project))
            .OrderBy(target => target.Project, StringComparer.Ordinal).ThenByDescending(target => target.IsSupported).ThenBy(target => target.Framework, StringComparer.Ordinal).ToList();

        // This fails for a configuration that the solution does not have, and that nobody builds.
        foreach (var other in targets.SelectMany(target => target.Configurations.Except([target.Configuration])).Distinct())
        {
            await CollectAsync(graphFile, [.. hook, Dotnet.Property("Configuration", other), Dotnet.Property("NormalizedSyncMigrateSurvey", "true")]);
        }

        return new Baseline(input, build, graph, targets)
        {
            Unbuilt = [.. Directory.GetFiles(scratch, "*.survey").Select(facts => new Description(facts))],
            StaleLockFiles = [.. lockFiles.Changed],
        };

        Task<Dotnet> CollectAsync(string output, params string[] options) =>
            Dotnet.RunAsync("msbuild", input.File, ["-t:GenerateRestoreGraphFile", Dotnet.Property("RestoreGraphOutputPath", output), .. options], cancellationToken);

        Dotnet Check(Dotnet run) => run.Succeeded ? run : throw new MigrationException(
            run.Errors.Any(PackageIsMissing().IsMatch)
                ? $"No package source of {input.Name} has {Package.Id} {Package.Version}, the version of this tool. {Feeds.Remedy} Nothing was changed."
                : $"{input.Name} does not build as it is. Mend that first. Nothing was changed.",
            run.Errors);
    }

    [GeneratedRegex(@"NU110[0-3]: Unable to (find|resolve) (a stable )?(package )?'?NormalizedSync(\.? |\.$)")]
    private static partial Regex PackageIsMissing();
}
