namespace NormalizedSync.Migration;

/// <summary>Builds, converts in memory, writes, and builds again. Unless that last build succeeds, every file is as it was.</summary>
internal sealed class Migrator(Input input, IReadOnlyList<string> only, bool isDryRun, Action<string> progress, CancellationToken cancellationToken)
{
    public Task<Outcome> RunAsync() => Temporary.UseAsync(async scratch =>
    {
        Transaction.Recover(input.Folder, mayWrite: !isDryRun, progress);
        var baseline = await Baseline.BuildAsync(input, scratch, [], progress, cancellationToken);

        progress("Looking for locks...");
        var plan = await Planner.PlanAsync(input, baseline, only, isWritten: !isDryRun, cancellationToken);
        var outcome = plan.Outcome with { FeedProblem = await Feeds.CheckAsync(baseline, plan.Projects, scratch, cancellationToken) };
        return isDryRun || plan.Files.Count == 0 ? outcome : await ApplyAsync(baseline, plan, outcome);
    });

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
