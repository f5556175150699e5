namespace NormalizedSync.Migration;

/// <summary>A reference from one project to another, and what it does with the other's packages.</summary>
/// <param name="From">The project that has the reference.</param>
/// <param name="To">The project that it names.</param>
/// <param name="IsLoaded">The assembly is only built, for something to load later.</param>
/// <param name="IsAnalyzer">That something is the compiler.</param>
/// <param name="IsPrivate">Its packages are not deployed for those who use <paramref name="From"/>.</param>
/// <param name="IsExcluded">Its packages are not even deployed for <paramref name="From"/>.</param>
internal sealed record Link(string From, string To, bool IsLoaded, bool IsAnalyzer, bool IsPrivate, bool IsExcluded)
{
    /// <summary>The metadata that <see cref="Parse"/> takes, in order. A bar follows each, and the path comes last.</summary>
    public static readonly string[] Metadata = ["ReferenceOutputAssembly", "OutputItemType", "PrivateAssets", "ExcludeAssets", "IncludeAssets"];

    public bool CarriesPackages => !(IsLoaded || IsPrivate || IsExcluded);

    public static Link Parse(string from, string fact)
    {
        static bool CoversRuntime(string assets) => assets.Split(';', StringSplitOptions.TrimEntries).Any(asset => asset.ToUpperInvariant() is "ALL" or "RUNTIME");

        var parts = fact.Split('|', Metadata.Length + 1, StringSplitOptions.TrimEntries);
        return new Link(
            from,
            parts[5].Length == 0 ? "" : Paths.Real(parts[5]),
            IsLoaded: Package.IsSame(parts[0], "false"),
            IsAnalyzer: Package.IsSame(parts[1], "Analyzer"),
            IsPrivate: CoversRuntime(parts[2]),
            IsExcluded: CoversRuntime(parts[3]) || (parts[4].Length > 0 && !CoversRuntime(parts[4])));
    }

    /// <summary>The start, and all that it leads to.</summary>
    public static HashSet<string> Closure(IEnumerable<string> start, Func<string, IEnumerable<string>> next)
    {
        var found = new HashSet<string>(Paths.Comparer);
        for (var pending = new Stack<string>(start); pending.TryPop(out var project);)
        {
            foreach (var other in found.Add(project) ? next(project) : [])
            {
                pending.Push(other);
            }
        }

        return found;
    }
}
