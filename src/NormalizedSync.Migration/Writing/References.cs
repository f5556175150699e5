namespace NormalizedSync.Migration;

/// <summary>Gives the projects whose source changes what they now need: the package, or the stand-in where that cannot go.</summary>
internal sealed class References(Sources sources)
{
    private const string IsSupported = "$([MSBuild]::IsTargetFrameworkCompatible('$(TargetFramework)', 'netstandard2.0'))";

    private readonly Dictionary<string, TextFile> _files = new(Paths.Comparer);

    public IEnumerable<TextFile> Files => _files.Values;

    public List<string> Notes { get; } = [];

    /// <summary>The projects that get the package.</summary>
    public List<string> Projects { get; } = [];

    /// <param name="targets">All targets of one project.</param>
    /// <param name="changed">Those of them that compile a changed file.</param>
    public void Add(IReadOnlyList<Target> targets, IReadOnlyList<Target> changed)
    {
        if (changed.Any(target => sources.HasLibrary(target) && !target.HasReference))
        {
            AddPackage(targets);
        }

        if (changed.FirstOrDefault(sources.LacksStandIn) is { } old)
        {
            var path = StandIn.PathIn(old);
            _files[path] = TextFile.New(path) with { Text = StandIn.Text.ReplaceLineEndings(Open(old.Project).NewLine) };
            if (!old.FindsSources)
            {
                Edit(old.Project, "Compile", $"Include=\"{StandIn.FileName}\"");
            }
        }
    }

    private void AddPackage(IReadOnlyList<Target> targets)
    {
        var lacking = targets.Where(target => target.IsSupported && !target.HasReference).ToList();
        var first = lacking[0];
        var isPartial = targets.Any(target => target.HasReference);
        if (!isPartial && ProjectXml.Includes(Open(first.Project), "PackageReference", Package.Id))
        {
            throw new MigrationException($"{first.Name} references {Package.Id} under a condition that this build does not meet. Remove the condition. Nothing was changed.");
        }

        var condition = isPartial ? string.Join(" or ", lacking.Select(target => $"'$(TargetFramework)' == '{target.Framework}'"))
            : lacking.Count < targets.Count ? IsSupported
            : null;
        var include = $"Include=\"{Package.Id}\"";
        var version = $" Version=\"{Package.Version}\"";
        Edit(first.Project, "PackageReference", include + (first.CentralFile is null ? version : "") + (condition is null ? "" : $" Condition=\"{condition}\""));
        if (first is { CentralFile: { } central, CentralVersion: null } && !ProjectXml.Includes(Open(central), "PackageVersion", Package.Id))
        {
            Edit(central, "PackageVersion", include + version);
        }

        if (first.Nuspec is { } nuspec && !isPartial && ProjectXml.AddDependency(Open(nuspec)) is var manifest && manifest.Text != Open(nuspec).Text)
        {
            _files[nuspec] = manifest;
        }

        Projects.Add(first.Project);
        Notes.Add($"{first.Name} gets {Package.Id} {Package.Version}{(condition is null ? "" : " for " + string.Join(", ", lacking.Select(target => target.Framework)))}"
            + (isPartial ? ", where its own reference does not reach." : "."));
    }

    private TextFile Open(string path) => _files.GetValueOrDefault(path) ?? TextFile.Read(path);

    private void Edit(string path, string kind, string attributes) => _files[path] = ProjectXml.Add(Open(path), kind, attributes);
}
