using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;
using NormalizedSync.Analyzers.Migration;

namespace NormalizedSync.Migration;

/// <summary>The targets of a build as a solution in memory, with the library given to each that can have it.</summary>
internal sealed class Sources : IDisposable
{
    private readonly AdhocWorkspace _workspace = new();
    private readonly Baseline _baseline;
    private readonly Surroundings _surroundings;
    private readonly Dictionary<Target, ProjectId> _ids;
    private readonly Dictionary<Target, string> _obstacles = [];
    private readonly Dictionary<string, TextFile> _files = new(Paths.Comparer);
    private readonly Dictionary<string, MetadataReference> _assemblies = [];

    private Sources(Input input, Baseline baseline)
    {
        var targets = baseline.Targets;
        var outsiders = baseline.Graph.Outsiders.Where(_ => !input.IsProgram).ToHashSet(Paths.Comparer);
        var listed = input.Filter?.Projects;
        Selected = [.. targets.Where(target => (listed?.Contains(target.Project, Paths.Comparer) ?? !outsiders.Contains(target.Project)) && !(input.IsSolution && target.IsTest))];
        _baseline = baseline;
        _ids = targets.ToDictionary(target => target, _ => ProjectId.CreateNewId());

        var projects = targets.Select(target => target.Project).Distinct().ToList();
        var compiled = targets.ToDictionary(target => target, target => Read(target, target.Files));
        _surroundings = new Surroundings(input.Folder, projects, baseline.Graph.Projects.Concat(listed ?? []));
        Deployment = new Deployment(baseline, _surroundings.Projects, target => compiled[target]);

        var uncompiled = projects.ToDictionary(project => project, project => UnseenText.FilesOf(baseline, project));
        var related = Deployment.WithUsers(baseline.Graph.Projects);
        var everything = compiled.SelectMany(pair => pair.Value.Where(file => !pair.Key.IsSupplied(file.Path))).Concat(uncompiled.Values.SelectMany(files => files))
            .Concat(_surroundings.Projects.Where(other => related.Contains(other.File)).SelectMany(UnseenText.FilesOf));
        var strings = TextFile.New(Path.Combine(input.Folder, OutsideText.StringsFile)) with { Text = UnseenText.Strings(everything.DistinctBy(file => file.Path)) };
        Original = _workspace.AddSolution(SolutionInfo.Create(
            SolutionId.CreateNewId(), VersionStamp.Default, projects: [.. targets.Select(target => Describe(target, compiled[target], [.. uncompiled[target.Project], strings]))]));
    }

    public Solution Original { get; private set; }

    public Deployment Deployment { get; }

    /// <summary>Where to look for locks. Tests are there to check the migration, so they stay as they are unless named.</summary>
    public IReadOnlyList<Target> Selected { get; }

    public static async Task<Sources> LoadAsync(Input input, Baseline baseline, CancellationToken cancellationToken)
    {
        var sources = new Sources(input, baseline);
        foreach (var project in baseline.Targets.GroupBy(target => target.Project))
        {
            await sources.SupplyAsync([.. project], cancellationToken);
        }

        return sources;
    }

    public Project ProjectOf(Target target, Solution solution) => solution.GetProject(_ids[target])!;

    public Target TargetOf(Document document) => _ids.First(pair => pair.Value == document.Project.Id).Key;

    public TextFile FileOf(Document document) => _files[document.FilePath!];

    /// <summary>Why nothing that the target compiles can be converted, or null.</summary>
    public string? ObstacleOf(Target target) => _obstacles.GetValueOrDefault(target);

    public bool HasLibrary(Target target) => target.IsSupported && ObstacleOf(target) is null;

    public bool UsesStandIn(Target target) => !target.IsSupported && ObstacleOf(target) is null;

    /// <summary>Whether the target has the stand-in in memory only.</summary>
    public bool LacksStandIn(Target target) => UsesStandIn(target) && !_files.ContainsKey(Paths.Real(StandIn.PathIn(target)));

    /// <summary>Why the file must stay as it is, or null.</summary>
    public string? ObstacleOf(Document document)
    {
        var (path, target) = (document.FilePath!, TargetOf(document));
        return target.IsSupplied(path) || !_files.TryGetValue(path, out var file) ? "The build or a package supplies this file"
            : !file.IsLossless ? "The file has bytes that are not valid in its encoding, and writing it would change them"
            : !_baseline.Input.IsSolution && !path.IsUnder(_baseline.Input.IsProgram ? Paths.Real(target.Folder) : _baseline.Input.Folder) ? "The file is outside the project's folder, so other projects may compile it. Migrate the solution"
            : _surroundings.SharerOf(path) is { } other ? $"{Path.GetFileName(other.File)} compiles this file too, and is not part of this build. Migrate a solution that has both projects"
            : null;
    }

    public void Dispose() => _workspace.Dispose();

    private async Task SupplyAsync(List<Target> project, CancellationToken cancellationToken)
    {
        var first = project[0];
        var obstacle = !first.IsSdkStyle ? $"{first.Name} is not an SDK-style project. Add the package to it yourself, and use the fixes in the editor"
            : !project.Exists(target => target.IsSupported) ? $"{first.Name} targets only {string.Join(", ", project.Select(target => target.Framework))}, which the package does not support"
            : project.Select(target => Package.Mismatch(target.Name, target.ChosenVersion)).FirstOrDefault(found => found is not null) is { } mismatch ? mismatch
            : project.Exists(target => target is { IsSupported: true, Library: null }) ? $"The restore of {first.Name} did not fetch the package"
            : _baseline.Unbuilt.FirstOrDefault(unbuilt => unbuilt.Project == first.Project && !unbuilt.IsSupported && !project.Exists(target => target.Framework == unbuilt.Framework)) is { } old
                ? $"{first.Name} also targets {old.Framework} in {old.Configuration}, which the package does not support and this build did not check"
            : first.Nuspec is { } nuspec && !first.HasReference && !(File.Exists(nuspec) && project.TrueForAll(target => target.IsSupported))
                ? $"{first.Name} is packed by {Path.GetFileName(nuspec)}, to which the dependency cannot be added for it. Add the package to both files yourself"
            : project.Where(target => target.IsSupported).Select(Deployment.ObstacleOf).FirstOrDefault(found => found is not null);
        foreach (var target in project)
        {
            obstacle ??= await FindUnreadableAsync(target, cancellationToken);
        }

        foreach (var target in project)
        {
            var loaded = ProjectOf(target, Original);
            var others = loaded.MetadataReferences.Where(reference => !Target.IsLibrary(reference.Display!));
            if (obstacle is not null)
            {
                _obstacles[target] = obstacle;
            }
            else if (target.IsSupported)
            {
                Original = loaded.WithMetadataReferences(others.Append(Assembly(target.Library!, default))).Solution;
            }
            else
            {
                Original = (LacksStandIn(target) ? loaded.AddDocument(StandIn.FileName, StandIn.Text, filePath: StandIn.PathIn(target)).Project : loaded).Solution;
            }
        }
    }

    // The build succeeded, so an error here means that the SDK's compiler knows more than ours, and that the rules could overlook a use.
    private async Task<string?> FindUnreadableAsync(Target target, CancellationToken cancellationToken)
    {
        var compilation = (await ProjectOf(target, Original).GetCompilationAsync(cancellationToken))!;
        var error = compilation.GetParseDiagnostics(cancellationToken).FirstOrDefault(found => found.DefaultSeverity == DiagnosticSeverity.Error);
        return error is null ? null : $"This tool's compiler cannot read {target.Name}. Update the tool, or use dotnet format ({error})";
    }

    private ProjectInfo Describe(Target target, List<TextFile> compiled, List<TextFile> unseen)
    {
        var (id, arguments) = (_ids[target], target.Arguments);
        var options = arguments.CompilationOptions
            .WithStrongNameProvider(new DesktopStrongNameProvider(arguments.KeyFileSearchPaths))
            .WithAssemblyIdentityComparer(DesktopAssemblyIdentityComparer.Default)
            .WithSpecificDiagnosticOptions(arguments.CompilationOptions.SpecificDiagnosticOptions.SetItem(Rules.Explanation, ReportDiagnostic.Info));
        return ProjectInfo.Create(
            id,
            VersionStamp.Default,
            $"{target.Name} ({target.Framework})",
            arguments.CompilationName!,
            LanguageNames.CSharp,
            target.Project,
            compilationOptions: options,
            parseOptions: arguments.ParseOptions,
            documents: [.. compiled.Select(Document)],
            metadataReferences: [.. arguments.MetadataReferences.Select(reference => Assembly(Path.GetFullPath(reference.Reference, target.Folder), reference.Properties))],
            additionalDocuments: [.. Read(target, arguments.AdditionalFiles.Select(file => file.Path).Where(File.Exists)).UnionBy(unseen, file => file.Path).Select(Document)])
            .WithAnalyzerConfigDocuments([.. Read(target, arguments.AnalyzerConfigPaths).Select(Document)]);

        DocumentInfo Document(TextFile file) => DocumentInfo.Create(
            DocumentId.CreateNewId(id), Path.GetFileName(file.Path), loader: TextLoader.From(TextAndVersion.Create(SourceText.From(file.Text, file.Encoding), VersionStamp.Default)), filePath: file.Path);
    }

    private List<TextFile> Read(Target target, IEnumerable<string> names) =>
    [
        .. from path in names.Select(name => Paths.Real(Path.GetFullPath(name, target.Folder))).Distinct()
           select _files.TryGetValue(path, out var known) ? known : _files[path] = TextFile.Read(path, target.Arguments.Encoding),
    ];

    private MetadataReference Assembly(string path, MetadataReferenceProperties properties) =>
        (_assemblies.TryGetValue(path, out var known) ? known : _assemblies[path] = MetadataReference.CreateFromFile(path)).WithProperties(properties);
}
