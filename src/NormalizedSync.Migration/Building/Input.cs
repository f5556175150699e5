using System.Text.Json;
using System.Text.Json.Nodes;

namespace NormalizedSync.Migration;

/// <summary>The project or solution that the user named.</summary>
/// <param name="File">Its full path.</param>
/// <param name="IsProgram">Whether it stands for a whole program, with the projects that it references.</param>
internal sealed record Input(string File, bool IsProgram = false)
{
    public string Name => Path.GetFileName(File);

    public bool IsSolution => IsSolutionFile(File);

    public string Folder => Paths.Real(Path.GetDirectoryName(File)!);

    /// <summary>For a solution filter, its solution and the projects that it lists.</summary>
    public (Input Solution, string[] Projects)? Filter
    {
        get
        {
            static string Resolve(JsonNode? path, string folder) => Path.GetFullPath(((string?)path ?? "").Replace('\\', '/'), folder);

            if (!File.EndsWith(".slnf", StringComparison.OrdinalIgnoreCase)
                || JsonNode.Parse(System.IO.File.ReadAllText(File), null, new() { AllowTrailingCommas = true, CommentHandling = JsonCommentHandling.Skip }) is not JsonObject filter
                || filter["solution"] is not JsonObject listed || listed["path"]?.GetValueKind() != JsonValueKind.String || listed["projects"] is not JsonArray projects)
            {
                return null;
            }

            var solution = new Input(Resolve(listed["path"], Folder));
            return (solution, [.. projects.Select(project => Paths.Real(Resolve(project?.ToString(), solution.Folder)))]);
        }
    }

    public static Input Find(string path, bool isProgram = false)
    {
        if (Directory.Exists(path))
        {
            var files = Directory.GetFiles(Path.GetFullPath(path)).Order().ToList();
            return files.FindAll(!isProgram && files.Exists(IsSolutionFile) ? IsSolutionFile : IsProjectFile) switch
            {
                [var only] => new Input(only, isProgram),
                [] => throw new MigrationException($"{path} holds {(isProgram ? "" : "no solution and ")}no C# project."),
                var several => throw new MigrationException($"{path} holds {string.Join(" and ", several.Select(Path.GetFileName))}. Name one of them."),
            };
        }

        return !System.IO.File.Exists(path) ? throw new MigrationException($"{path} does not exist.")
            : isProgram && !IsProjectFile(path) ? throw new MigrationException($"{path} is not a C# project. Name the .csproj of the program to run.")
            : IsSolutionFile(path) || IsProjectFile(path) ? new Input(Path.GetFullPath(path), isProgram)
            : throw new MigrationException($"{path} is not a solution (.sln, .slnx, .slnf) or a C# project (.csproj).");
    }

    public static bool IsSolutionFile(string path) => Path.GetExtension(path).ToUpperInvariant() is ".SLN" or ".SLNX" or ".SLNF";

    private static bool IsProjectFile(string path) => path.EndsWith(".csproj", StringComparison.OrdinalIgnoreCase);
}
