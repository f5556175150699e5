using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace NormalizedSync.Migration;

/// <summary>A target that the build compiled, with its compiler's arguments.</summary>
internal sealed class Target : Description
{
    private const string VersionOption = "/langversion:";

    private readonly string[] _supplied;

    public Target(string factsFile)
        : base(factsFile)
    {
        GeneratedFolder = Path.ChangeExtension(factsFile, null);
        Arguments = CSharpCommandLineParser.Default.Parse(File.ReadLines(GeneratedFolder + ".arguments").Select(WithKnownVersion), Folder, sdkDirectory: null);
        _supplied = [.. Facts["PackageFolder"].Concat(Facts["Intermediate"]).Append(GeneratedFolder).Select(Paths.Real)];
    }

    public CSharpCommandLineArguments Arguments { get; }

    /// <summary>Holds the output of the source generators.</summary>
    public string GeneratedFolder { get; }

    public string Folder => Path.GetDirectoryName(Fact("Project"))!;

    public override IEnumerable<string> Files =>
        Arguments.SourceFiles.Select(file => file.Path).Concat(Directory.GetFiles(GeneratedFolder, "*.cs", SearchOption.AllDirectories));

    public IEnumerable<string> Assemblies => Arguments.MetadataReferences.Select(reference => Path.GetFullPath(reference.Reference, Folder));

    public IEnumerable<string> Configurations => Facts["Configurations"];

    public bool IsSdkStyle => Flag("IsSdk");

    public bool IsTest => Flag("IsTest");

    /// <summary>Whether its output folder gets the packages that it needs.</summary>
    public bool IsProgram => IsTest || Arguments.CompilationOptions.OutputKind is OutputKind.ConsoleApplication or OutputKind.WindowsApplication;

    /// <summary>The assembly that it builds.</summary>
    public string Output => Fact("Output")!;

    /// <summary>Where <c>dotnet run</c> would start it, if not in the current directory.</summary>
    public string? WorkingDirectory => Fact("WorkingDirectory") is { } folder ? Path.GetFullPath(folder, Folder) : null;

    /// <summary>Its version of .NET or .NET Core, or null for any other framework.</summary>
    public Version? CoreVersion => Fact("CoreVersion") is { } version ? new(version) : null;

    /// <summary>Whether it says that it is an analyzer or a source generator.</summary>
    public bool IsCompilerExtension => Flag("IsExtension");

    /// <summary>Whether its NuGet package lists no dependencies.</summary>
    public bool HidesDependencies => Flag("HidesDependencies");

    /// <summary>The manifest of its NuGet package, if that is written by hand.</summary>
    public string? Nuspec => Fact("Nuspec");

    /// <summary>Whether a new file in <see cref="Folder"/> is compiled without being listed.</summary>
    public bool FindsSources => Fact("FindsSources") is not null;

    /// <summary>Its own reference to the package.</summary>
    public Link? Reference => Fact("Reference") is { } fact ? Link.Parse(Project, fact) : null;

    public bool HasReference => Reference is not null;

    public bool HasGlobalReference => HasReference && Flag("GlobalReference");

    /// <summary>The Directory.Packages.props, if versions are managed centrally.</summary>
    public string? CentralFile => Fact("CentralFile");

    public string? CentralVersion => Fact("CentralVersion");

    /// <summary>The version that the project has chosen already, if any.</summary>
    public string? ChosenVersion => HasReference ? RestoredVersion : CentralVersion;

    /// <summary>The version of the package that it gets, also through another reference.</summary>
    public string? RestoredVersion =>
        Assemblies.Where(IsLibrary).Where(library => IsSupplied(Paths.Real(library))).Select(library => new FileInfo(library).Directory?.Parent?.Parent?.Name).FirstOrDefault();

    /// <summary>The package's build for this framework, in NuGet's cache.</summary>
    public string? Library => Facts["PackageFolder"]
        .Select(folder => Path.Combine(Package.FolderIn(folder), "lib", Fact("Build") ?? "", Package.Id + ".dll"))
        .FirstOrDefault(File.Exists);

    public static bool IsLibrary(string reference) => Path.GetFileName(reference) == Package.Id + ".dll";

    /// <summary>Whether the build or a package supplies the file, so that a change to it would not last.</summary>
    public bool IsSupplied(string file) => _supplied.Any(file.IsUnder);

    // Most files of a later C# use nothing new. One that does fails to parse, and that is reported.
    private static string WithKnownVersion(string argument) =>
        argument.StartsWith(VersionOption, StringComparison.Ordinal) && !LanguageVersionFacts.TryParse(argument[VersionOption.Length..], out _) ? VersionOption + "preview" : argument;
}
