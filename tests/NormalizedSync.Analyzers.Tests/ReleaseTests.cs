using Microsoft.CodeAnalysis.Diagnostics;
using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests;

/// <summary>
/// The build compares the library with its API files, and <see cref="CatalogTests"/> the rules with their release notes.
/// These tests keep a break from passing as a removal in those files.
/// </summary>
public class ReleaseTests
{
    private const string Api = "src/NormalizedSync/PublicAPI";
    private const string Rules = "src/Analyzers/NormalizedSync.Analyzers/AnalyzerReleases";

    [Test]
    public void No_released_member_is_marked_as_removed() =>
        Assert.That(File.ReadLines(Repository.PathOf(Api + ".Unshipped.txt")).Where(line => line.Contains("*REMOVED*")), Is.Empty);

    [Test]
    public void No_released_rule_is_marked_as_removed() =>
        Assert.That(File.ReadLines(Repository.PathOf(Rules + ".Unshipped.md")), Has.None.EqualTo("### Removed Rules"));

    /// <summary>Users name it in their settings, but release notes have no place for a suppressor.</summary>
    [Test]
    public void The_released_suppression_keeps_its_id() => Assert.That(
        Product.Instance.GetAnalyzersForAllLanguages().OfType<DiagnosticSuppressor>()
            .SelectMany(suppressor => suppressor.SupportedSuppressions)
            .Select(suppression => (suppression.Id, suppression.SuppressedDiagnosticId)),
        Does.Contain(("NSYNC901", "CS0436")));
}
