using System.Text.Json.Nodes;

namespace NormalizedSync.Migration;

/// <summary>The projects that a restore visits, in any language, and the files that it writes for them.</summary>
internal sealed class RestoreGraph(string file)
{
    private readonly JsonNode? _graph = File.Exists(file) ? JsonNode.Parse(File.ReadAllText(file)) : null;
    private ILookup<string, JsonNode>? _restores;

    public IEnumerable<string> Projects => Restores.Select(PathOf);

    /// <summary>The projects that the input only references, and does not list.</summary>
    public IEnumerable<string> Outsiders => Projects.Except(Section("restore").Select(project => Paths.Real(project.Key)), Paths.Comparer);

    public IEnumerable<string> LockFiles => Projects.SelectMany(LockFilesOf);

    /// <summary>What a build without a restore goes by.</summary>
    public IEnumerable<string> Outputs =>
        Restores.Select(restore => (string?)restore["outputPath"]).Where(Directory.Exists).SelectMany(folder => Directory.GetFiles(folder!))
            .Where(output => Path.GetFileName(output) is var name && (name == "project.assets.json" || name.Contains(".nuget.", StringComparison.Ordinal)));

    private IEnumerable<JsonNode> Restores => Section("projects").Select(project => project.Value?["restore"]).OfType<JsonNode>();

    /// <summary>The lock files that a project has, and where a restore may create one.</summary>
    public IEnumerable<string> LockFilesOf(string project) =>
        from settings in RestoresOf(project).Select(restore => restore["restoreLockProperties"])
        from name in new[] { (string?)settings?["nuGetLockFilePath"], "packages.lock.json", $"packages.{Path.GetFileNameWithoutExtension(project).Replace(' ', '_')}.lock.json" }
        where name is not null
        let path = Path.GetFullPath(name.Replace('\\', '/'), Path.GetDirectoryName(project)!)
        where File.Exists(path) || Package.IsSame(settings?["restorePackagesWithLockFile"]?.ToString(), "true")
        select path;

    /// <summary>A setting of a project's restore that is a list, such as its "sources".</summary>
    public string[] ListOf(string project, string setting) =>
    [
        .. RestoresOf(project).SelectMany(restore => restore[setting] is JsonObject keyed ? keyed.Select(item => item.Key) : restore[setting]?.AsArray().GetValues<string>() ?? []),
    ];

    private static string PathOf(JsonNode restore) => Paths.Real((string)restore["projectPath"]!);

    private IEnumerable<JsonNode> RestoresOf(string project) => (_restores ??= Restores.ToLookup(PathOf, Paths.Comparer))[project];

    private JsonObject Section(string name) => _graph?[name]?.AsObject() ?? [];
}
