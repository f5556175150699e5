using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeActions;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.Diagnostics;

namespace NormalizedSync.Analyzers.Tests.Support;

/// <summary>A solution with the whole product in it: generator, suppressor, rules and fixes.</summary>
internal sealed class Sandbox(Solution solution)
{
    private List<Diagnostic>? _diagnostics;

    public static Sandbox Of(params Target[] targets) => new(Target.SolutionOf(targets));

    public static Sandbox Of(string members) => Of(Snippet.CSharp(members));

    /// <summary>Checks that the first fix turns some members into others, and clears the diagnostic.</summary>
    public static async Task AssertFixesAsync(string id, string before, string after)
    {
        var sandbox = Of(before);

        var result = await sandbox.ApplyAsync((await sandbox.ActionsAsync(id))[0]);

        Assert.That(result.Members(), Is.EqualTo(after));
        Assert.That(await result.ReportsAsync(id), Is.Empty);
    }

    /// <summary>The text of a file, which must be the same in every target.</summary>
    public string Text(string file = "Sample.cs") => Documents().Where(document => document.Name == file).Select(TextOf).Distinct().Single();

    /// <summary>The members that <see cref="Snippet.CSharp"/> wrapped.</summary>
    public string Members() => Text().Split("\n{\n", 2)[1][..^"\n}\n".Length];

    /// <summary>What one rule reports on code that compiles.</summary>
    public async Task<List<Diagnostic>> ReportsAsync(string id)
    {
        var all = await DiagnosticsAsync();
        Assert.That(all.Where(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error), Is.Empty, "The code must compile.");
        return all.FindAll(diagnostic => diagnostic.Id == id);
    }

    /// <summary>Everything that the compiler and the rules report. A rule or a generator that throws fails the test.</summary>
    public async Task<List<Diagnostic>> DiagnosticsAsync()
    {
        if (_diagnostics is null)
        {
            _diagnostics = [];
            foreach (var project in solution.Projects)
            {
                var compilation = (await project.GetCompilationAsync())!;
                _diagnostics.AddRange(await compilation.WithAnalyzers(Product.Instance.GetAnalyzers(project.Language), project.AnalyzerOptions).GetAllDiagnosticsAsync());
            }

            _diagnostics = [.. _diagnostics.Where(diagnostic => !diagnostic.IsSuppressed).OrderBy(diagnostic => diagnostic.Location.SourceSpan.Start)];
            Assert.That(_diagnostics.Where(diagnostic => diagnostic.Id is "AD0001" or "CS8785").Select(diagnostic => diagnostic.Descriptor.Description.ToString()), Is.Empty);
        }

        return _diagnostics;
    }

    public async Task<List<CodeAction>> ActionsAsync(Diagnostic diagnostic)
    {
        var actions = new List<CodeAction>();
        foreach (var fix in Product.Fixes.Where(fix => fix.FixableDiagnosticIds.Contains(diagnostic.Id)))
        {
            await fix.RegisterCodeFixesAsync(new CodeFixContext(DocumentOf(diagnostic), diagnostic, (action, _) => actions.Add(action), CancellationToken.None));
        }

        return actions;
    }

    public async Task<List<CodeAction>> ActionsAsync(string id) => await ActionsAsync((await ReportsAsync(id))[0]);

    /// <summary>Fixes the whole solution as <c>dotnet format</c> does.</summary>
    public async Task<Sandbox> FixAllAsync(string id, int choice = 0)
    {
        var reports = await ReportsAsync(id);
        Assert.That(reports, Is.Not.Empty, $"{id} must be reported.");
        var fix = Product.Fixes.Single(provider => provider.FixableDiagnosticIds.Contains(id));
        var key = (await ActionsAsync(reports[0])).ElementAtOrDefault(choice)?.EquivalenceKey;
        var context = new FixAllContext(DocumentOf(reports[0]), fix, FixAllScope.Solution, key, [id], new Reported(reports, solution), CancellationToken.None);
        return await ApplyAsync((await fix.GetFixAllProvider()!.GetFixAsync(context))!);
    }

    /// <summary>Applies an action, and checks that the result compiles with no new warning and has every comment.</summary>
    public async Task<Sandbox> ApplyAsync(CodeAction action)
    {
        var result = new Sandbox((await action.GetOperationsAsync(CancellationToken.None)).OfType<ApplyChangesOperation>().Single().ChangedSolution);
        var known = (await DiagnosticsAsync()).Select(diagnostic => diagnostic.Id).ToHashSet();
        var added = (await result.DiagnosticsAsync()).Where(diagnostic => diagnostic.Severity >= DiagnosticSeverity.Warning && !known.Contains(diagnostic.Id));
        Assert.That(added, Is.Empty, TextOf(result.Documents().First()));
        Assert.That(result.Comments(), Is.EquivalentTo(Comments()));
        return result;
    }

    private static string TextOf(Document document) => document.GetTextAsync().Result.ToString();

    private IEnumerable<Document> Documents() => solution.Projects.SelectMany(project => project.Documents);

    private Document DocumentOf(Diagnostic diagnostic) => solution.GetDocument(diagnostic.Location.SourceTree)!;

    private List<string> Comments() =>
    [
        .. Documents().SelectMany(document => document.GetSyntaxRootAsync().Result!.DescendantTrivia())
            .Select(trivia => trivia.ToFullString().Trim())
            .Where(text => text.StartsWith('/')),
    ];

    private sealed class Reported(List<Diagnostic> reports, Solution solution) : FixAllContext.DiagnosticProvider
    {
        public override Task<IEnumerable<Diagnostic>> GetAllDiagnosticsAsync(Project project, CancellationToken cancellationToken) =>
            Task.FromResult(reports.Where(report => solution.GetDocument(report.Location.SourceTree)!.Project.Id == project.Id));

        public override Task<IEnumerable<Diagnostic>> GetDocumentDiagnosticsAsync(Document document, CancellationToken cancellationToken) =>
            Task.FromResult(reports.Where(report => solution.GetDocumentId(report.Location.SourceTree) == document.Id));

        public override Task<IEnumerable<Diagnostic>> GetProjectDiagnosticsAsync(Project project, CancellationToken cancellationToken) =>
            Task.FromResult(Enumerable.Empty<Diagnostic>());
    }
}
