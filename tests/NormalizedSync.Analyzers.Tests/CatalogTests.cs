using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests;

/// <summary>Keeps the rules, their release notes and their pages in step.</summary>
public partial class CatalogTests
{
    private static IEnumerable<DiagnosticDescriptor> Rules =>
        Product.Instance.GetAnalyzersForAllLanguages().SelectMany(analyzer => analyzer.SupportedDiagnostics).DistinctBy(rule => rule.Id);

    [Test]
    public void The_release_notes_list_every_rule_as_it_is()
    {
        // A later row for a rule is a change, whose first columns are the new values.
        var listed = Directory.GetFiles(Path.Combine(AppContext.BaseDirectory, "Releases")).Order()
            .SelectMany(File.ReadLines)
            .Where(line => line.StartsWith("NSYNC", StringComparison.Ordinal))
            .Select(line => line.Split(" | "))
            .GroupBy(row => row[0], (_, rows) => string.Join(" | ", rows.Last()[..3]));

        Assert.That(listed, Is.EquivalentTo(Rules.Select(rule => $"{rule.Id} | {rule.Category} | {(rule.IsEnabledByDefault ? rule.DefaultSeverity.ToString() : "Disabled")}")));
    }

    [Test]
    public void Only_lost_exclusion_and_the_first_releases_warnings_can_break_a_build() => Assert.That(
        Rules.Where(rule => rule is { IsEnabledByDefault: true, DefaultSeverity: > DiagnosticSeverity.Info }).Select(rule => rule.Id),
        Is.EquivalentTo(["NSYNC001", "NSYNC002", "NSYNC201", "NSYNC202", "NSYNC205", "NSYNC206"]));

    [Test]
    public void Every_rule_links_to_a_page_that_exists() =>
        Assert.That(Rules.Select(rule => PageOf(rule.HelpLinkUri.Split("/docs/rules/")[1])), Has.All.Matches<string>(File.Exists));

    [Test]
    public async Task A_pages_bad_example_is_reported_and_its_good_one_is_not([Values("NSYNC001", "NSYNC002", "NSYNC003", "NSYNC004", "NSYNC005", "NSYNC006", "NSYNC101", "NSYNC102", "NSYNC104")] string id)
    {
        var examples = Example().Matches(await File.ReadAllTextAsync(PageOf(id + ".md")))
            .Select(match => Sandbox.Of(Snippet.File($"using NormalizedSync; class Example {{\n{match.Groups[1].Value}}}")))
            .ToList();

        Assert.That(await examples[0].ReportsAsync(id), Is.Not.Empty);
        Assert.That(await examples[1].ReportsAsync(id), Is.Empty);
    }

    private static string PageOf(string file) => Path.Combine(AppContext.BaseDirectory, "Pages", file);

    [GeneratedRegex("```csharp(.*?)```", RegexOptions.Singleline)]
    private static partial Regex Example();
}
