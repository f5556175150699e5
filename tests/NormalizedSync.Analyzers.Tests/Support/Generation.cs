using System.Collections.Immutable;
using System.Runtime.Loader;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Diagnostics;
using Microsoft.CodeAnalysis.Emit;
using Microsoft.CodeAnalysis.VisualBasic;
using NormalizedSync.Analyzers.Routing;

namespace NormalizedSync.Analyzers.Tests.Support;

/// <summary>One run of the generator on a target. It has a driver of its own, since a workspace hides the generator's errors and steps.</summary>
internal sealed class Generation
{
    /// <summary>Unnecessary usings, missing doc comments and unused fields say nothing about routing.</summary>
    private static readonly string[] s_noise = ["CS8019", "CS8933", "CS1591", "CS0169", "CS0414", "CS0649", "BC50000", "BC50001"];

    private readonly Project _project;

    public Generation(Target target, AdditionalText[] additionalFiles)
    {
        _project = Target.SolutionOf(target).Projects.Single().WithAnalyzerReferences([]);
        Input = _project.GetCompilationAsync().Result!;

        var generators = Product.Instance.GetGeneratorsForAllLanguages();
        var options = _project.AnalyzerOptions.AnalyzerConfigOptionsProvider;
        var tracking = new GeneratorDriverOptions(IncrementalGeneratorOutputKind.None, trackIncrementalGeneratorSteps: true);
        GeneratorDriver driver = target.IsVisualBasic
            ? VisualBasicGeneratorDriver.Create(generators, [.. additionalFiles], (VisualBasicParseOptions)_project.ParseOptions!, options, tracking)
            : CSharpGeneratorDriver.Create(generators, additionalFiles, (CSharpParseOptions)_project.ParseOptions!, options, tracking);
        Driver = driver.RunGeneratorsAndUpdateCompilation(Input, out var output, out var diagnostics);
        (Compilation, GeneratorDiagnostics) = (output, diagnostics);
        Assert.That(Driver.GetRunResult().Results[0].Exception, Is.Null);
    }

    public Compilation Input { get; }

    public GeneratorDriver Driver { get; }

    public Compilation Compilation { get; private set; }

    public ImmutableArray<Diagnostic> GeneratorDiagnostics { get; }

    public string? Monitor => Driver.GetRunResult().GeneratedTrees.SingleOrDefault(tree => tree.FilePath.EndsWith("Monitor.g.cs", StringComparison.Ordinal))?.ToString();

    public bool IsRouted => Monitor is not null;

    public SyntaxTree Parse(string source, string path = "") => CSharpSyntaxTree.ParseText(source, (CSharpParseOptions)_project.ParseOptions!, path);

    /// <summary>Adds the output of another generator, which is part of the compilation but was hidden from ours.</summary>
    public Generation Beside(string generated)
    {
        Compilation = Compilation.AddSyntaxTrees(Parse(generated, "Other.g.cs"));
        return this;
    }

    /// <summary>What the compiler and the routing analyzers report, after suppression.</summary>
    public Diagnostic[] Analyze() =>
    [
        .. Compilation
            .WithAnalyzers([new UnroutedLockAnalyzer(), new ExclusionAnalyzer(), new MonitorConflictSuppressor()], _project.AnalyzerOptions)
            .GetAllDiagnosticsAsync().Result
            .Where(diagnostic => !diagnostic.IsSuppressed && !s_noise.Contains(diagnostic.Id))
            .OrderBy(diagnostic => diagnostic.Location.SourceSpan.Start),
    ];

    public byte[] Emit(bool withCode = true)
    {
        using var image = new MemoryStream();
        var options = new EmitOptions(metadataOnly: !withCode, includePrivateMembers: withCode);
        Assert.That(Compilation.Emit(image, options: options).Diagnostics.Where(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error), Is.Empty);
        return image.ToArray();
    }

    /// <summary>The result of <c>Program.Run</c>.</summary>
    public object Run() =>
        new AssemblyLoadContext(null, isCollectible: true).LoadFromStream(new MemoryStream(Emit())).GetType("Program")!.GetMethod("Run")!.CreateDelegate<Func<object>>()();
}
