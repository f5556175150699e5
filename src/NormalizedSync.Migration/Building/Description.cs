namespace NormalizedSync.Migration;

/// <summary>One C# project for one target framework and configuration, as Capture.targets described it.</summary>
internal class Description(string factsFile)
{
    public string Project => field ??= Paths.Real(Fact("Project")!);

    public string Name => Path.GetFileName(Fact("Project")!);

    public string Framework => Fact("Framework") ?? "";

    public string Configuration => Fact("Configuration") ?? "";

    /// <summary>Whether the package has a build for this framework.</summary>
    public bool IsSupported => Fact("Build") is not null;

    public IEnumerable<Link> Links => Facts["ProjectReference"].Select(fact => Link.Parse(Project, fact));

    /// <summary>The files that a build would compile.</summary>
    public virtual IEnumerable<string> Files => Facts["Compile"];

    protected ILookup<string, string> Facts { get; } =
        File.ReadLines(factsFile).Select(line => line.Split('=', 2)).Where(pair => pair.Length == 2).ToLookup(pair => pair[0], pair => pair[1]);

    protected string? Fact(string name) => Facts[name].FirstOrDefault();

    protected bool Flag(string name) => Facts[name].Any(value => Package.IsSame(value, "true"));
}
