using System.Text;

namespace NormalizedSync.Migration;

/// <summary>Builds a program and the projects that it references, as they are and converted. No source is written to.</summary>
internal sealed class TrialBuilder(Input input, IReadOnlyList<string> only, Action<string> progress, CancellationToken cancellationToken)
{
    // The last hook before the SDK settles a project's output paths.
    private const string Hook = "AfterTargetFrameworkInferenceTargets";

    // A compiler server would outlive the command.
    private static readonly string[] s_release = ["-p:Configuration=Release;UseSharedCompilation=false;UseRazorBuildServer=false;GeneratePackageOnBuild=false"];

    // The converted files lie outside the reach of the user's .editorconfig, and no rule changes what runs.
    private static readonly string[] s_lenient = ["-p:RunAnalyzers=false;TreatWarningsAsErrors=false;WarningsAsErrors=;EmitCompilerGeneratedFiles=false;CompilerGeneratedFilesOutputPath="];

    /// <summary>The two builds exist until <paramref name="measure"/> ends.</summary>
    public Task<T> UseAsync<T>(Func<TrialBuilds, Task<T>> measure) => Temporary.UseAsync(async scratch =>
    {
        Transaction.Recover(input.Folder, mayWrite: false, progress);
        var cache = Path.Combine(scratch, "packages");
        var package = CarriedPackage.Unpack(cache);
        var baseline = await Baseline.BuildAsync(input, scratch, [.. s_release, Dotnet.Property("NormalizedSyncCarried", cache)], progress, cancellationToken);
        var program = ProgramOf(baseline);
        RequireOwnVersion(baseline.Targets);

        progress("Looking for locks...");
        var plan = await Planner.PlanAsync(input, baseline, only, isWritten: false, cancellationToken);
        if (plan.Steps.Count == 0)
        {
            throw new MigrationException(
                $"Nothing {(only.Count > 0 ? "that --only names" : $"in {input.Name} or the projects that it references")} can be converted, so there is nothing to compare.",
                plan.Outcome.Survey.Left.Select(left => $"{Path.GetFileName(left.File)}:{left.Line}: {left.Text}").Concat(plan.Outcome.Notes));
        }

        // Both run from a copy, so that they start with the same files. Beside the output, a relative path leads where it did.
        var output = Path.GetDirectoryName(program.Output)!;
        var isInBin = Path.GetRelativePath(input.Folder, Paths.Real(output)).Split(Path.DirectorySeparatorChar).SkipLast(1).Contains("bin");
        var stem = Path.Combine(isInBin ? Path.GetDirectoryName(output)! : scratch, Path.GetFileName(scratch));
        string[] copies = [stem + "-a", stem + "-b"];
        try
        {
            Array.ForEach(copies, copy => Copy(output, copy));
            progress($"Building {input.Name} for {program.Framework} with the conversion...");
            Mirror(Path.Combine(scratch, "mirror"), baseline, plan, program);
            string[] options =
            [
                "--no-restore", "-f", program.Framework, .. s_release, .. s_lenient, Dotnet.Property(Hook, Temporary.Unpack("Swap.targets", scratch)),
                Dotnet.Property("NormalizedSyncPackage", package), Dotnet.Property("NormalizedSyncProgramFolder", copies[1]),
            ];
            if (await Dotnet.RunAsync("build", input.File, options, cancellationToken) is { Succeeded: false } build)
            {
                throw new MigrationException($"{input.Name} does not build with the conversion. Mend the errors above, or name what to convert with --only.", build.Errors);
            }

            return await measure(new TrialBuilds(CommandOf(program, copies[0]), CommandOf(program, copies[1]), program.WorkingDirectory, plan.Outcome, [.. Migrations(baseline, plan)]));
        }
        finally
        {
            foreach (var copy in copies.Where(Directory.Exists))
            {
                Directory.Delete(copy, recursive: true);
            }
        }
    });

    /// <summary>A restored library takes the place of the tool's own, so another version would be the one that is measured.</summary>
    public static void RequireOwnVersion(IEnumerable<Target> targets)
    {
        if (targets.Select(target => Package.Mismatch(target.Name, target.RestoredVersion)).FirstOrDefault(found => found is not null) is { } mismatch)
        {
            throw new MigrationException(mismatch + ".");
        }
    }

    /// <summary>Makes errors, stack traces and CallerFilePath name the user's file, if there is one and its text can spell that name.</summary>
    public static TextFile NamedAs(TextFile file, string path) =>
        file.Bytes is not null && !path.Contains('"') && (file.Encoding is UTF8Encoding or UnicodeEncoding || Ascii.IsValid(path))
            ? file with { Text = $"#line 1 \"{path}\"\n{file.Text}" }
            : file;

    private static void Copy(string folder, string copy)
    {
        foreach (var entry in new DirectoryInfo(folder).GetFileSystemInfos())
        {
            var path = Temporary.WithFolder(Path.Combine(copy, entry.Name));
            if (entry is FileInfo file)
            {
                file.CopyTo(path).IsReadOnly = false;
            }
            else if (entry.LinkTarget is not null)
            {
                Directory.CreateSymbolicLink(path, Paths.Real(entry.FullName));
            }
            else
            {
                Copy(entry.FullName, Directory.CreateDirectory(path).FullName);
            }
        }
    }

    /// <summary>Writes what Swap.targets looks for.</summary>
    private static void Mirror(string mirror, Baseline baseline, Plan plan, Target program)
    {
        string Mirrored(string path) => Temporary.WithFolder(Path.Combine(mirror, Path.GetFullPath(path)[Path.GetPathRoot(path)!.Length..]));
        string Mark(Target target, string kind) => Mirrored(Path.Combine(target.Folder, $"{target.Name}.{kind}"));

        var files = plan.Files.ToDictionary(file => Paths.Real(file.Path), Paths.Comparer);
        var users = Link.Closure(
            [.. plan.Projects, program.Project],
            project => baseline.Targets.SelectMany(target => target.Links).Where(link => link.To == project && !link.IsLoaded).Select(link => link.From));
        foreach (var target in baseline.Targets)
        {
            foreach (var path in target.Files.Append(StandIn.PathIn(target)))
            {
                if (files.TryGetValue(Paths.Real(path), out var file))
                {
                    File.WriteAllBytes(Mirrored(path), NamedAs(file, path).Encode());
                }
            }

            if (users.Contains(target.Project) && target.Library is { } library)
            {
                File.Copy(library, Mark(target, $"{target.Framework}/{Path.GetFileName(library)}"), overwrite: true);
            }

            if (plan.Projects.Contains(target.Project))
            {
                File.WriteAllText(Mark(target, "direct"), "");
            }
        }

        File.WriteAllText(Mark(program, "program"), "");
    }

    private static string[] CommandOf(Target program, string folder)
    {
        var file = Path.Combine(folder, Path.GetFileName(program.Output));
        return program.CoreVersion is not null ? ["dotnet", file] : OperatingSystem.IsWindows() ? [file] : ["mono", file];
    }

    private Target ProgramOf(Baseline baseline) =>
        baseline.Targets.Where(target => Paths.Comparer.Equals(target.Project, Paths.Real(input.File)) && target is { IsProgram: true, IsSupported: true, IsSdkStyle: true })
            .OrderByDescending(target => target.CoreVersion).FirstOrDefault()
        ?? throw new MigrationException($"{input.Name} is not an SDK-style program on a framework that the package supports. For a library, give a small console project that references and uses it.");

    private IEnumerable<(string, string[])> Migrations(Baseline baseline, Plan plan)
    {
        var owners = baseline.Targets.SelectMany(target => target.Files.Select(file => (File: Paths.Real(file), target.Project))).ToLookup(pair => pair.File, pair => pair.Project);
        return plan.Steps.GroupBy(step => owners[Paths.Real(step.Before.File)].First())
            .Select(steps => (steps.Key, only.Where(asked => steps.SelectMany(step => step.Names).Any(name => Selection.Fits(asked, name))).ToArray()))
            .Where(migration => only.Count == 0 || migration.Item2.Length > 0);
    }
}
