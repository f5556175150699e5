using Basic.Reference.Assemblies;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Text;
using Microsoft.CodeAnalysis.VisualBasic;
using LanguageVersion = Microsoft.CodeAnalysis.CSharp.LanguageVersion;

namespace NormalizedSync.Analyzers.Tests.Support;

/// <summary>
/// One target framework of a user's project, compiled in memory against the real library. Files of the same name in two targets are the
/// same file. A <see cref="Sandbox"/> gives it the whole product, and a <see cref="Generation"/> shows what the generator does with it.
/// </summary>
internal sealed record Target(params (string Name, string Text)[] Files)
{
    private static readonly AdhocWorkspace s_workspace = new();
    private static readonly string s_folder = Path.Combine(Path.GetTempPath(), "sandbox");

    public string Name { get; init; } = "Sample";

    /// <summary>Additional files, which the compiler hands to the rules and does not compile.</summary>
    public (string Name, string Text)[] Uncompiled { get; init; } = [];

    public string[] Defines { get; init; } = [];

    /// <summary>Lines of a global analyzer configuration.</summary>
    public string Config { get; init; } = "";

    /// <summary>The build property NormalizedSyncRouteMonitor.</summary>
    public string? Route { get; init; }

    /// <summary>The build property NormalizedSyncDirectReference.</summary>
    public bool? Direct { get; init; }

    public IEnumerable<MetadataReference> Framework { get; init; } = Net100.References.All;

    public bool HasLibrary { get; init; } = true;

    public MetadataReference[] References { get; init; } = [];

    public LanguageVersion Version { get; init; } = LanguageVersion.Latest;

    public DocumentationMode Documentation { get; init; } = DocumentationMode.Parse;

    public bool IsVisualBasic => Files[0].Name.EndsWith(".vb", StringComparison.Ordinal);

    public static Solution SolutionOf(params Target[] targets) => targets.Aggregate(s_workspace.CurrentSolution, (solution, target) => target.AddTo(solution));

    public Generation Generate(params AdditionalText[] additionalFiles) => new(this, additionalFiles);

    public MetadataReference ToReference(bool withCode = true) => MetadataReference.CreateFromImage(Generate().Emit(withCode));

    private static string Property(string name, object? value) => value is null ? "" : $"build_property.{name} = {value}\n";

    private Solution AddTo(Solution solution)
    {
        var id = ProjectId.CreateNewId();
        var kind = Files[0].Name == "Program.cs" ? OutputKind.ConsoleApplication : OutputKind.DynamicallyLinkedLibrary;
        var info = ProjectInfo.Create(id, VersionStamp.Default, $"Target{solution.ProjectIds.Count}", Name, IsVisualBasic ? LanguageNames.VisualBasic : LanguageNames.CSharp)
            .WithCompilationOptions(IsVisualBasic ? new VisualBasicCompilationOptions(kind) : new CSharpCompilationOptions(kind, allowUnsafe: true, warningLevel: 9999))
            .WithParseOptions(IsVisualBasic ? VisualBasicParseOptions.Default : new CSharpParseOptions(Version, Documentation, preprocessorSymbols: Defines))
            .WithMetadataReferences([.. Framework, .. HasLibrary ? [Product.Library] : Array.Empty<MetadataReference>(), .. References])
            .WithAnalyzerReferences([Product.Instance]);
        var config = "is_global = true\n" + Property("NormalizedSyncRouteMonitor", Route) + Property("NormalizedSyncDirectReference", Direct) + Config;
        solution = solution.AddProject(info).AddAnalyzerConfigDocument(
            DocumentId.CreateNewId(id), ".globalconfig", SourceText.From(config), filePath: Path.Combine(s_folder, $"{info.Name}.globalconfig"));
        solution = Uncompiled.Aggregate(solution, (next, file) => next.AddAdditionalDocument(DocumentId.CreateNewId(id), file.Name, file.Text, filePath: Path.Combine(s_folder, file.Name)));
        return Files.Aggregate(solution, (next, file) => next.AddDocument(DocumentId.CreateNewId(id), file.Name, file.Text, filePath: Path.Combine(s_folder, file.Name)));
    }
}
