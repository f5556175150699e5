using System.Collections.Immutable;
using System.Reflection;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeActions;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.Diagnostics;
using NormalizedSync.Analyzers.Migration;
using NormalizedSync.CodeFixes;

namespace NormalizedSync.Migration;

/// <summary>Runs the package's analyzers and fixes.</summary>
internal static class Rules
{
    public const string LockObject = LockObjectAnalyzer.Id;

    /// <summary>Says why a lock or a primitive is not converted.</summary>
    public const string Explanation = LeftAloneAnalyzer.Id;

    /// <summary>The rules that a migration fixes. The fixes of the others change how code waits.</summary>
    public static readonly string[] Fixed = [LockObject, PrimitiveAnalyzer.Id];

    // The rules from 201 check routing, which exists only in a real build.
    private static readonly ImmutableArray<DiagnosticAnalyzer> s_analyzers =
    [
        .. Create<DiagnosticAnalyzer>(typeof(LockObjectAnalyzer).Assembly)
            .Where(analyzer => analyzer.SupportedDiagnostics.Any(rule => !rule.Id.StartsWith("NSYNC2", StringComparison.Ordinal))),
    ];

    private static readonly CodeFixProvider[] s_fixes = [.. Create<CodeFixProvider>(typeof(ConversionFix).Assembly)];

    public static bool IsBug(Site site) => site.Diagnostic.Descriptor.Category == "Reliability";

    public static async Task<ImmutableArray<Diagnostic>> AnalyzeAsync(Project project, CancellationToken cancellationToken)
    {
        var compilation = (await project.GetCompilationAsync(cancellationToken))!;
        var found = await compilation.WithAnalyzers(s_analyzers, project.AnalyzerOptions).GetAnalyzerDiagnosticsAsync(cancellationToken);
        return found.FirstOrDefault(diagnostic => diagnostic.Id == "AD0001") is { } crash ? throw new InvalidOperationException(crash.ToString()) : found;
    }

    /// <summary>The best fix on which all projects that compile the file agree, or null.</summary>
    public static async Task<CodeAction?> BestFixAsync(Site site, CancellationToken cancellationToken)
    {
        CodeAction? best = null;
        await FixOf(site).RegisterCodeFixesAsync(new CodeFixContext(site.Document, site.Diagnostic, (action, _) => best ??= action, cancellationToken));
        return best;
    }

    /// <summary>Applies the best fix at each of the sites, which are of one rule.</summary>
    public static async Task<Solution> FixAsync(IReadOnlyList<Site> sites, CancellationToken cancellationToken)
    {
        var fix = FixOf(sites[0]);
        var context = new FixAllContext(sites[0].Document, fix, FixAllScope.Solution, null, [sites[0].Diagnostic.Id], new Found(sites), cancellationToken);
        var action = (await fix.GetFixAllProvider()!.GetFixAsync(context))!;
        return (await action.GetOperationsAsync(cancellationToken)).OfType<ApplyChangesOperation>().SingleOrDefault()?.ChangedSolution ?? context.Solution;
    }

    private static CodeFixProvider FixOf(Site site) => s_fixes.Single(fix => fix.FixableDiagnosticIds.Contains(site.Diagnostic.Id));

    private static IEnumerable<T> Create<T>(Assembly assembly) =>
        assembly.GetExportedTypes().Where(type => !type.IsAbstract && type.IsAssignableTo(typeof(T))).Select(Activator.CreateInstance).Cast<T>();

    private sealed class Found(IReadOnlyList<Site> sites) : FixAllContext.DiagnosticProvider
    {
        public override Task<IEnumerable<Diagnostic>> GetAllDiagnosticsAsync(Project project, CancellationToken cancellationToken) => Where(site => site.Document.Project == project);

        public override Task<IEnumerable<Diagnostic>> GetDocumentDiagnosticsAsync(Document document, CancellationToken cancellationToken) => Where(site => site.Document == document);

        public override Task<IEnumerable<Diagnostic>> GetProjectDiagnosticsAsync(Project project, CancellationToken cancellationToken) => Where(_ => false);

        private Task<IEnumerable<Diagnostic>> Where(Func<Site, bool> belongs) => Task.FromResult(sites.Where(belongs).Select(site => site.Diagnostic));
    }
}
