using System.Text;
using System.Text.Json;
using System.Xml;

namespace NormalizedSync.Migration;

/// <summary>Builds, converts in memory, writes, and builds again. Unless that last build succeeds, every file is as it was.</summary>
internal sealed class Migrator(Input input, IReadOnlyList<string> only, bool isDryRun, Action<string> progress, CancellationToken cancellationToken)
{
    public async Task<Outcome> RunAsync()
    {
        // A project may name a code page for its source.
        Encoding.RegisterProvider(CodePagesEncodingProvider.Instance);
        var scratch = CreateScratch();
        try
        {
            Transaction.Recover(input.Folder, mayWrite: !isDryRun, progress);
            var baseline = await Baseline.BuildAsync(input, scratch.FullName, progress, cancellationToken);

            progress("Looking for locks...");
            var plan = await Planner.PlanAsync(input, baseline, only, isWritten: !isDryRun, cancellationToken);
            var outcome = plan.Outcome with { FeedProblem = await Feeds.CheckAsync(baseline, plan.Projects, scratch.FullName, cancellationToken) };
            return isDryRun || plan.Files.Count == 0 ? outcome : await ApplyAsync(baseline, plan, outcome);
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException or XmlException or JsonException)
        {
            throw new MigrationException($"{failure.Message.TrimEnd('.')}. Nothing was changed.");
        }
        finally
        {
            scratch.Delete(recursive: true);
        }
    }

    private static DirectoryInfo CreateScratch()
    {
        try
        {
            return Directory.CreateTempSubdirectory("normalized-sync-");
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            throw new MigrationException(
                $"Cannot create a temporary folder in {Path.GetTempPath()}. Set {(OperatingSystem.IsWindows() ? "TMP" : "TMPDIR")} to a folder that you can write to. Nothing was changed.");
        }
    }

    private async Task<Outcome> ApplyAsync(Baseline baseline, Plan plan, Outcome outcome)
    {
        using var transaction = Transaction.Begin(input.Folder, plan.Files, [.. baseline.Graph.LockFiles, .. baseline.Graph.Outputs]);
        progress("Building the result...");
        var build = await Dotnet.RunAsync("build", baseline.Input.File, [Dotnet.Property("RestoreLockedMode", "false")], cancellationToken);
        if (!build.Succeeded)
        {
            throw new MigrationException($"{baseline.Input.Name} did not build after the conversion, so every file was restored. {Blame.Explain(build.Errors, plan.Steps)}", build.Errors);
        }

        outcome = outcome with
        {
            NewWarnings = [.. build.WarningsSince(baseline.Build)],
            ChangedFiles = [.. plan.Files.Select(file => file.Path), .. transaction.Changed.Intersect(baseline.Graph.LockFiles.Select(Paths.Real))],
        };
        transaction.Commit();
        return outcome;
    }
}
