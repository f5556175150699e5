using System.Text.RegularExpressions;

namespace NormalizedSync.Package.Tests;

/// <summary>Takes samples/Shop through the migration and a watch, as docs/diagnostics.md does.</summary>
public sealed class SampleServiceTests
{
    private const string Watch = """
        var options = new NormalizedSync.ContentionWatchOptions { Threshold = TimeSpan.FromMilliseconds(100), TrackPermits = true };
        using var watch = NormalizedSync.ContentionWatch.Start(options, report => Console.WriteLine(report));

        """;

    [Test]
    public void After_migrate_a_watch_names_the_method_behind_each_of_the_four_problems()
    {
        Depth.RequireFull();
        var checkout = new Checkout();
        foreach (string file in Directory.GetFiles(Path.Combine(Feed.Repository, "samples", "Shop")))
        {
            checkout.Write(Path.GetFileName(file), File.ReadAllText(file));
        }

        checkout.Migrate("Shop.csproj").Succeeded();
        checkout.Write("Program.cs", File.ReadAllText(checkout.PathOf("Program.cs")).Replace("WebApplicationBuilder builder", Watch + "WebApplicationBuilder builder"));
        Command.Run(Child.Dotnet, checkout.Folder, "build", "-o", "bin/out").Succeeded();
        using var shop = new Child([Child.Dotnet, checkout.PathOf("bin/out/Shop.dll")]);

        string[] expected =
        [
            @"Released: lock ""Catalog\._gate"".*\n\s+at Shop\.Catalog\.Reload\(\) in .*Catalog\.cs:line",
            @"Released: reader-writer lock ""Prices\._table"".*\n\s+at Shop\.Prices\.Reprice\(\) in .*Prices\.cs:line",
            @"""Sessions\._mutex"".*\n.*was taken.*\s+at Shop\.Sessions\.RefreshAsync",
            @"""Exports\._slots"".*\n\s+a permit was taken .* ago in activity .*\n\s+at Shop\.Exports\.ExportAsync",
        ];
        Assert.That(() => Patience.Until(() => expected.All(pattern => Regex.IsMatch(shop.Output, pattern))), Throws.Nothing, () => shop.Output + shop.Errors);
    }
}
