using System.IO.Enumeration;

namespace NormalizedSync.Migration;

internal static class Paths
{
    private static readonly StringComparison s_comparison = OperatingSystem.IsLinux() ? StringComparison.Ordinal : StringComparison.OrdinalIgnoreCase;

    public static StringComparer Comparer { get; } = StringComparer.FromComparison(s_comparison);

    public static bool IsUnder(this string file, string folder) =>
        file.StartsWith(Path.TrimEndingDirectorySeparator(Path.GetFullPath(folder)) + Path.DirectorySeparatorChar, s_comparison);

    public static bool IsProject(string file) => Path.GetExtension(file).ToUpperInvariant() is ".CSPROJ" or ".VBPROJ" or ".FSPROJ";

    /// <summary>The full path with no symbolic link in it. A file must have one name, or the projects that share it would not be asked to agree.</summary>
    public static string Real(string path)
    {
        path = Path.TrimEndingDirectorySeparator(Path.GetFullPath(path));
        if (Path.GetDirectoryName(path) is not { } folder)
        {
            return path;
        }

        var entry = new FileInfo(Path.Combine(Real(folder), Path.GetFileName(path)));
        return entry.LinkTarget is null ? entry.FullName : Real(entry.ResolveLinkTarget(returnFinalTarget: true)!.FullName);
    }

    /// <summary>The folder, then each one around it.</summary>
    public static IEnumerable<string> Upward(string folder)
    {
        for (var level = folder; level is not null; level = Path.GetDirectoryName(level))
        {
            yield return level;
        }
    }

    /// <summary>The files and folders below a folder. It enters no link, hidden folder or output of a build.</summary>
    public static IEnumerable<FileSystemInfo> Walk(string folder, int depth = int.MaxValue, Func<string, bool>? enters = null) =>
        new FileSystemEnumerable<FileSystemInfo>(folder, (ref entry) => entry.ToFileSystemInfo(), new() { RecurseSubdirectories = true, MaxRecursionDepth = depth, AttributesToSkip = 0 })
        {
            ShouldRecursePredicate = (ref entry) => entry.FileName is not (['.', ..] or "bin" or "obj" or "node_modules")
                && !entry.Attributes.HasFlag(FileAttributes.ReparsePoint) && enters?.Invoke(entry.ToFullPath()) != false,
        };

    /// <summary>The files in a folder itself, or none if it cannot be read.</summary>
    public static string[] FilesIn(string folder) => Directory.GetFiles(folder, "*", new EnumerationOptions());

    /// <summary>The files in a project's folder that are not in a folder of another project.</summary>
    public static IEnumerable<string> OfProject(string project) =>
        Walk(Path.GetDirectoryName(project)!, enters: folder => !FilesIn(folder).Any(IsProject)).OfType<FileInfo>().Select(file => file.FullName);
}
