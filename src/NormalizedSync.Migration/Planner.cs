namespace NormalizedSync.Migration;

/// <summary>Works out the conversion of what a build compiled. It writes no file.</summary>
internal static class Planner
{
    /// <param name="input">What the user named.</param>
    /// <param name="baseline">Its build.</param>
    /// <param name="only">The names of the variables to convert, or none for all.</param>
    /// <param name="isWritten">Whether the outcome's line numbers are to be those of the converted files.</param>
    /// <param name="cancellationToken">Stops the work.</param>
    public static async Task<Plan> PlanAsync(Input input, Baseline baseline, IReadOnlyList<string> only, bool isWritten, CancellationToken cancellationToken)
    {
        using var sources = await Sources.LoadAsync(input, baseline, cancellationToken);
        var converter = new Converter(sources, cancellationToken);
        var selection = await Selection.ResolveAsync(only, sources, await converter.FindAsync(), cancellationToken);
        await converter.RunAsync(selection);

        var changed = Converter.Changes(sources.Original, converter.Solution).ToList();
        var files = new List<TextFile>();
        foreach (var document in changed.DistinctBy(document => document.FilePath))
        {
            files.Add(sources.FileOf(document) with { Text = (await document.GetTextAsync(cancellationToken)).ToString() });
        }

        var references = new References(sources);
        foreach (var project in changed.Select(sources.TargetOf).Distinct().GroupBy(target => target.Project).OrderBy(project => project.Key, StringComparer.Ordinal))
        {
            references.Add([.. baseline.Targets.Where(target => target.Project == project.Key)], [.. project]);
        }

        files.AddRange(references.Files);
        var (steps, converted) = (new List<Step>(), new List<Remark>());
        foreach (var (site, fix) in converter.Converted)
        {
            var subject = (await site.Document.GetTextAsync(cancellationToken)).ToString(site.Diagnostic.Location.SourceSpan);
            var step = new Step(
                site.Diagnostic.Id, site.Names, await site.DescribeAsync(subject, sources.Original, cancellationToken), await site.DescribeAsync(subject, converter.Solution, cancellationToken));
            steps.Add(step);
            converted.Add((isWritten ? step.After : step.Before) with { Text = $"{subject}: {fix}" });
        }

        var survey = await new Surveyor(sources, converter, isWritten ? converter.Solution : sources.Original, cancellationToken).SurveyAsync(selection);
        var lockFiles = sources.Deployment.WithUsers(references.Projects).SelectMany(baseline.Graph.LockFilesOf).Where(File.Exists).Union(baseline.StaleLockFiles);
        string[] paths = files.Count == 0 ? [] : [.. files.Select(file => file.Path), .. lockFiles];
        var outcome = new Outcome([.. converted.Distinct()], survey, paths, [.. references.Notes, .. Notes(input, baseline, sources, files.Count > 0)])
        {
            WasDone = (only.Count == 0 || survey.Left.Count == 0) && sources.Selected.Any(target => target.HasReference && sources.HasLibrary(target)),
        };
        return new Plan(outcome, files, steps, references.Projects);
    }

    private static IEnumerable<string> Notes(Input input, Baseline baseline, Sources sources, bool isChanged)
    {
        foreach (var project in sources.Selected.GroupBy(target => target.Project))
        {
            if (sources.ObstacleOf(project.First()) is { } obstacle)
            {
                yield return obstacle + ".";
            }
            else if (project.Where(sources.UsesStandIn).ToList() is [var first, ..] old)
            {
                yield return $"{first.Name}: the package does not support {string.Join(", ", old.Select(target => target.Framework))}. "
                    + $"There a converted lock stays on the runtime's monitor, by way of {StandIn.FileName}.";
            }
        }

        var others = baseline.Targets.Except(sources.Selected).Select(target => target.Name).Distinct().ToList();
        if (others.Count > 0)
        {
            yield return $"Not searched, being tests or outside {input.Name}: {string.Join(", ", others)}. Name one to convert it.";
        }

        var unseen = baseline.Graph.Projects.Except(baseline.Targets.Select(target => target.Project), Paths.Comparer).Select(Path.GetFileName).ToList();
        if (unseen.Count > 0)
        {
            yield return $"Not converted, as the build compiled no C# for them: {string.Join(", ", unseen)}.";
        }

        if (isChanged && !input.IsSolution)
        {
            yield return $"Projects that use {input.Name} were not built. Give the solution to have them checked.";
        }
    }
}
