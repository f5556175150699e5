using System.Security.Cryptography;
using Microsoft.CodeAnalysis.Diagnostics;
using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests;

/// <summary>
/// The build compares the library with its API files, and <see cref="CatalogTests"/> the rules with their release notes.
/// These tests keep a break from passing by an edit of those files.
/// </summary>
public class ReleaseTests
{
    private const string Api = "src/NormalizedSync/PublicAPI";
    private const string Rules = "src/Analyzers/NormalizedSync.Analyzers/AnalyzerReleases";

    [TestCase(Api + ".Shipped.txt", "b75ea2a048d94272")]
    [TestCase(Rules + ".Shipped.md", "b132158ed53cb345")]
    public void The_record_of_what_is_released_is_unchanged(string file, string sha256) => Assert.That(
        Convert.ToHexStringLower(SHA256.HashData(File.ReadAllBytes(Repository.PathOf(file)))),
        Does.StartWith(sha256),
        "Additions belong in the Unshipped file. Only a release changes this one, and its hash here.");

    [Test]
    public void No_released_member_is_marked_as_removed() =>
        Assert.That(File.ReadLines(Repository.PathOf(Api + ".Unshipped.txt")).Where(line => line.Contains("*REMOVED*")), Is.Empty);

    [Test]
    public void No_released_rule_is_marked_as_removed_or_changed() =>
        Assert.That(File.ReadLines(Repository.PathOf(Rules + ".Unshipped.md")).Where(line => line.StartsWith('#')), Is.All.EqualTo("### New Rules"));

    /// <summary>Users name it in their settings, but release notes have no place for a suppressor.</summary>
    [Test]
    public void The_released_suppression_keeps_its_id() => Assert.That(
        Product.Instance.GetAnalyzersForAllLanguages().OfType<DiagnosticSuppressor>()
            .SelectMany(suppressor => suppressor.SupportedSuppressions)
            .Select(suppression => (suppression.Id, suppression.SuppressedDiagnosticId)),
        Does.Contain(("NSYNC901", "CS0436")));
}
