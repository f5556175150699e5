using System.Text.RegularExpressions;
using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Migration;

/// <summary>Cases that show a conversion in place: «old→new» is replaced, «→new» is added, and «object» becomes NormalizedLock. ¶ ends a line.</summary>
internal static partial class Change
{
    public static string Before(string marked) => Mark().Replace(marked, "$1").Replace("¶", "\n");

    public static string After(string marked) => Mark().Replace(marked, mark => mark.Groups[2].Success ? mark.Groups[2].Value : "NormalizedLock").Replace("¶", "\n");

    public static Target Explained(Target target) => target with { Config = target.Config + "\ndotnet_diagnostic.NSYNC103.severity = suggestion" };

    /// <summary>Checks the text that the fix writes, that nothing was said to be left, and that a second run finds nothing.</summary>
    public static async Task AssertAsync(string id, string marked)
    {
        var sandbox = Sandbox.Of(Explained(Snippet.Whole(Before(marked))));

        var result = await sandbox.FixAllAsync(id);

        Assert.That(result.Members(), Is.EqualTo(After(marked)));
        Assert.That(await sandbox.ReportsAsync("NSYNC103"), Is.Empty);
        Assert.That(await result.ReportsAsync("NSYNC103"), Is.Empty);
        Assert.That(await result.ReportsAsync(id), Is.Empty);
    }

    /// <summary>The same for a change of type alone, whatever names the fields get.</summary>
    public static async Task AssertRetypesAsync(string id, string marked, Func<string, string> rename)
    {
        var sandbox = Sandbox.Of(Explained(Snippet.CSharp(Before(marked))));

        var result = await sandbox.FixAllAsync(id);

        Assert.That(Name().Replace(result.Members(), ""), Is.EqualTo(Mark().Replace(marked, mark => rename(mark.Groups[1].Value))));
        Assert.That(await sandbox.ReportsAsync("NSYNC103"), Is.Empty);
        Assert.That(await result.ReportsAsync(id), Is.Empty);
    }

    /// <summary>Checks that no lock is converted, and that each lock statement says why, the first with <paramref name="reason"/>.</summary>
    public static async Task AssertLeftAsync(Target target, string reason)
    {
        var sandbox = Sandbox.Of(Explained(target));

        var reasons = (await sandbox.ReportsAsync("NSYNC103")).FindAll(report => report.Properties["Kind"] == "Lock");

        Assert.That(await sandbox.ReportsAsync("NSYNC101"), Is.Empty);
        Assert.That(reasons, Has.Count.EqualTo(target.Files.Sum(file => Lock().Count(Inactive().Replace(file.Text, "")))));
        Assert.That(reasons.Select(report => report.GetMessage()).FirstOrDefault() ?? "", Does.Contain(reason));
    }

    public static Task AssertLeftAsync(string members, string reason) => AssertLeftAsync(Snippet.Whole(Before(members)), reason);

    [GeneratedRegex("«([^»→]*)(?:→([^»]*))?»")]
    private static partial Regex Mark();

    [GeneratedRegex(@"((, (maxCount: )?int\.MaxValue|(?<=\()false(?=, ""))?, (name: )?)?""Sample\.[\w.]+""(?!\) \{ \})|\(""Sample\.[\w.]+""\)(?= \{ \})")]
    private static partial Regex Name();

    [GeneratedRegex(@"\block \(")]
    private static partial Regex Lock();

    [GeneratedRegex("#if DEBUG.*?#e", RegexOptions.Singleline)]
    private static partial Regex Inactive();
}
