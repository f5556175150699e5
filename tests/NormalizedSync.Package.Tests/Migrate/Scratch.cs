// Outside the namespace of Feed, so that these tests run without packing anything.
namespace NormalizedSync.Migration.Tests;

/// <summary>A temporary repository.</summary>
internal sealed class Scratch : IDisposable
{
    public Scratch() => Directory.CreateDirectory(PathOf(".git"));

    public string Folder { get; } = Paths.Real(Directory.CreateTempSubdirectory("NormalizedSync-").FullName);

    public string PathOf(string file) => Path.GetFullPath(file, Folder);

    public string Write(string file, string text)
    {
        Directory.CreateDirectory(Path.GetDirectoryName(PathOf(file)));
        File.WriteAllText(PathOf(file), text);
        return PathOf(file);
    }

    /// <summary>Each file as "name: text".</summary>
    public string[] Contents() => [.. Directory.GetFiles(Folder, "*", SearchOption.AllDirectories).Select(file => $"{Path.GetFileName(file)}: {File.ReadAllText(file)}")];

    public void Dispose() => Directory.Delete(Folder, recursive: true);
}
