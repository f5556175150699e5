namespace NormalizedSync.Migration;

/// <summary>The projects of the repository that the build left out. A change to a file that one of them compiles would break it.</summary>
internal sealed class Surroundings
{
    // Outside a repository the folder may be anything, such as a home folder.
    private const int LevelsUp = 3;
    private const int LevelsDown = 4;

    private readonly List<(string Name, string Target)> _symbolicLinks;

    public Surroundings(string folder, IEnumerable<string> built, IEnumerable<string> known)
    {
        var around = Paths.Upward(folder).TakeWhile(level => level == folder || Path.GetDirectoryName(level) is not null).ToList();
        var repository = around.Find(level => Path.Exists(Path.Combine(level, ".git")));
        var root = repository ?? around.Take(LevelsUp + 1).Where((level, rank) => rank <= 1 || Paths.FilesIn(level).Any(IsAtTop)).Last();
        var entries = Paths.Walk(root, repository is null ? LevelsDown : int.MaxValue).Where(entry => Paths.IsProject(entry.Name) || IsLink(entry)).ToList();
        _symbolicLinks = [.. entries.Where(entry => IsLink(entry) && Leads(entry)).Select(entry => (entry.FullName, Paths.Real(entry.FullName)))];
        Projects = [.. entries.Where(entry => !IsLink(entry)).Select(entry => entry.FullName).Union(known).Except(built, Paths.Comparer).Select(file => new OtherProject(file))];
    }

    public IReadOnlyList<OtherProject> Projects { get; }

    /// <summary>One of the projects that compiles the file, under any of its names.</summary>
    public OtherProject? SharerOf(string file)
    {
        var names = _symbolicLinks.Where(link => file == link.Target || file.IsUnder(link.Target)).Select(link => link.Name + file[link.Target.Length..]).Append(file).ToList();
        return Projects.FirstOrDefault(project => names.Exists(project.Compiles));
    }

    private static bool IsAtTop(string file) => Input.IsSolutionFile(file) || Path.GetFileName(file) == "Directory.Build.props";

    private static bool IsLink(FileSystemInfo entry) => entry.LinkTarget is not null;

    private static bool Leads(FileSystemInfo link)
    {
        try
        {
            return Path.Exists(Paths.Real(link.FullName));
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            // It goes round in a circle, or to a place that is closed to us.
            return false;
        }
    }
}
