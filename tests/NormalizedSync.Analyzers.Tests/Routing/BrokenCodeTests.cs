using Microsoft.CodeAnalysis;
using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Routing;

[Parallelizable(ParallelScope.All)]
public sealed class BrokenCodeTests
{
    private static readonly Target CSharp = Sample.Of("""
        using static System.Threading.Monitor;
        /// <see cref="Monitor.Wait(object)"/>
        class C : Guard<NormalizedSync.NormalizedLock> {
            void M(dynamic d) {
                lock ((object)Other.Gate) { Monitor.Wait(obj: Other.Gate, 1); Exit(Other.Gate); }
                foreach (object o in Other.Gates) d.Run(Other.Gate ?? o, Other.Gate is object { } p);
                (object a, object[] b) = (Other.Gate, [.. Other.Gates]);
                Other.Gates.ForEach(Monitor.Enter); Other.TakeGeneric(new Guard<NormalizedSync.NormalizedLock>(new()));
            }
        }
        """);

    private static readonly Target Basic = Sample.VisualBasic("""
        SyncLock CObj(gate)
        Monitor.Wait(gate, 1)
        For Each o As Object In Other.Gates
        ordinary.Run(If(gate, o), AddressOf Monitor.Enter)
        Next
        End SyncLock
        """);

    [TestCase(LanguageNames.CSharp, "")]
    [TestCase(LanguageNames.CSharp, "false")]
    [TestCase(LanguageNames.VisualBasic, "")]
    public void Code_cut_off_at_any_token_or_missing_it_makes_nothing_throw(string language, string route)
    {
        var sample = (language == LanguageNames.CSharp ? CSharp : Basic) with { Route = route, Config = "normalized_sync.analyzers_skipped = true" };
        var source = sample.Files[0].Text;
        var tokens = System.Text.RegularExpressions.Regex.Matches(source, @"\w+|\S").Where(token => sample.IsVisualBasic || token.Index >= Sample.Usings.Length);

        foreach (var broken in tokens.SelectMany(token => new[] { source[..token.Index], source.Remove(token.Index, token.Length) }))
        {
            // Generate asserts that the generator did not throw; AD0001 stands for an analyzer that did.
            Assert.That(sample.WithText(broken).Generate().Analyze().Where(diagnostic => diagnostic.Id == "AD0001"), Is.Empty, broken);
        }
    }

    [Test]
    public void A_project_with_no_framework_references_makes_nothing_throw() =>
        Assert.That((CSharp with { Framework = [], Direct = true }).Generate().Analyze().Select(diagnostic => diagnostic.Id), Does.Not.Contain("AD0001"));
}
