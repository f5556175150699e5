using System.Text.RegularExpressions;

namespace NormalizedSync.Migration;

/// <summary>Finds the projects from which the library would not reach the running program. Such a project would build, and fail at its first lock.</summary>
internal sealed partial class Deployment
{
    private readonly Dictionary<string, string> _causes = new(Paths.Comparer);
    private readonly List<Link> _links = [];

    /// <param name="baseline">The build.</param>
    /// <param name="others">The projects that it left out.</param>
    /// <param name="filesOf">The source files of a target.</param>
    public Deployment(Baseline baseline, IReadOnlyList<OtherProject> others, Func<Target, IEnumerable<TextFile>> filesOf)
    {
        bool Says(Target target, Regex words) => filesOf(target).Any(file => words.IsMatch(file.Text));
        IEnumerable<TextFile> FilesIn(string project) => baseline.Targets.Where(target => target.Project == project).SelectMany(filesOf);

        // A project that compiles all the other's locks itself gets the package whenever the other does, and passes it on.
        bool BringsPackage(Link link) => !_links.Exists(next => next.From == link.To && !next.IsLoaded)
            && !FilesIn(link.To).ExceptBy(FilesIn(link.From).Select(file => file.Path), file => file.Path).Any(file => Convertible().IsMatch(file.Text));

        var targets = baseline.Targets;
        _links.AddRange(targets.Concat(baseline.Unbuilt).SelectMany(target => target.Links).Union(others.SelectMany(other => other.Links)));
        var programs = targets.Where(target => target.IsProgram).Select(target => target.Project)
            .Concat(others.Where(other => other.IsProgram).Select(other => other.File)).ToHashSet(Paths.Comparer);
        var libraries = targets.Where(target => !target.IsProgram).ToList();
        foreach (var library in libraries)
        {
            var extends = library.IsCompilerExtension || (library.Assemblies.Any(IsOfTheBuildTools) && Says(library, ExtensionPoint()));
            Block(library.Project, extends ? $"the compiler or MSBuild loads {library.Name} without its packages"
                : library.HidesDependencies ? $"{library.Name} sets SuppressDependenciesWhenPacking"
                : null);
        }

        foreach (var link in _links)
        {
            var (from, to) = (Path.GetFileName(link.From), Path.GetFileName(link.To));
            var cause = link.IsAnalyzer ? $"the compiler loads {to} for {from} without its packages"
                : link.IsLoaded ? (programs.Contains(link.To) ? null : $"{from} has {to} built as a plugin, which is loaded without its packages")
                : link.IsExcluded ? $"{from} excludes the runtime assets of {to}"
                : targets.Any(user => user.Project == link.From && user is { IsSdkStyle: false, IsProgram: true }) ? $"{from} is not SDK-style, so it may not get the packages of {to}"
                : link.IsPrivate && (!programs.Contains(link.From) || _links.Exists(user => user.To == link.From)) && !BringsPackage(link)
                    ? $"{from} has PrivateAssets on its reference to {to}"
                : null;
            Block(link.To, cause, host: link.IsAnalyzer || link.CarriesPackages ? null : link.From);
        }

        foreach (var user in targets)
        {
            var used = Used([user.Project]);
            var bare = user.Assemblies.Where(assembly => !user.IsSupplied(assembly)).Select(Path.GetFileNameWithoutExtension)
                .Except(targets.Where(target => used.Contains(target.Project)).Select(target => target.Arguments.CompilationName)).ToHashSet();
            foreach (var library in libraries.Where(library => bare.Contains(library.Arguments.CompilationName)))
            {
                Block(library.Project, $"{user.Name} references the assembly of {library.Name} as a file", host: user.Project);
            }
        }

        var hosts = targets.Where(target => target is { IsProgram: true, IsTest: false }).ToList();
        var deployed = Used(hosts.Select(host => host.Project));
        if (targets.FirstOrDefault(target => deployed.Contains(target.Project) && Says(target, Loading())) is { } loader)
        {
            foreach (var library in libraries.Where(library => !deployed.Contains(library.Project)))
            {
                _causes.TryAdd(library.Project, $"no program references {library.Name}, and {loader.Name} loads assemblies by their path, as it would a plugin");
            }
        }
    }

    /// <summary>The projects, and those that use them.</summary>
    public HashSet<string> WithUsers(IEnumerable<string> projects) => Link.Closure(projects, project => _links.Where(link => link.To == project).Select(link => link.From));

    /// <summary>Why the target must not come to need the library, or null. One that has the package needs it already, since its locks are routed.</summary>
    public string? ObstacleOf(Target target) => target.Reference switch
    {
        null when _causes.TryGetValue(target.Project, out var cause) =>
            $"{Package.Id}.dll would not reach the running program from {target.Name}: {cause}. If you deploy that file yourself, add the package to the project first",
        not null when target.HasGlobalReference =>
            $"{target.Name} has {Package.Id} as a GlobalPackageReference, which gives code no types and is not passed on. Make it a PackageReference",
        { } own when own.IsExcluded || (own.IsPrivate && !target.IsProgram) || !target.Assemblies.Any(Target.IsLibrary) =>
            $"{target.Name} limits the assets of its reference to {Package.Id}, so the library would not reach the running program. Remove that limit",
        _ => null,
    };

    private static bool IsOfTheBuildTools(string assembly) => Path.GetFileName(assembly) is "Microsoft.CodeAnalysis.dll" or "Microsoft.Build.Framework.dll";

    private HashSet<string> Used(IEnumerable<string> projects) =>
        Link.Closure(projects, project => _links.Where(link => link.From == project && !link.IsLoaded).Select(link => link.To));

    /// <summary>Blocks a project and all that it uses, except what the host that runs it deploys by a reference of its own.</summary>
    private void Block(string project, string? cause, string? host = null)
    {
        IEnumerable<string> Carried(string user) => _links.Where(link => link.From == user && link.CarriesPackages).Select(link => link.To);

        foreach (var affected in cause is null ? [] : Used([project]).Except(Link.Closure(host is null ? [] : [host], Carried)))
        {
            _causes.TryAdd(affected, cause!);
        }
    }

    [GeneratedRegex(@"\b(lock\s*\(|(Lock|Monitor|SpinWait|SpinLock|\w+Slim)\b)")]
    private static partial Regex Convertible();

    [GeneratedRegex(@"\b(I(Incremental|Source)Generator|Diagnostic(Analyzer|Suppressor)|Code(Fix|Refactoring)Provider|Microsoft\.Build\.(Framework|Utilities))\b")]
    private static partial Regex ExtensionPoint();

    [GeneratedRegex(@"\bAssembly\.(Unsafe)?Load(From|File)\b|\bAssembly\.Load\(\s*File\.|\b(LoadFromAssemblyPath|LoadFromStream|CreateInstanceFrom|DirectoryCatalog|CreateFromAssemblyFile)\(")]
    private static partial Regex Loading();
}
