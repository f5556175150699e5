using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;
using NormalizedSync.Analyzers.Routing;
using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Routing;

[Parallelizable(ParallelScope.All)]
public sealed class RoutingDecisionTests
{
    private static Target Doing(string body) => Sample.Of($"class C {{ void M(object ordinary) {{ {body} }} }}");

    [TestCase("NormalizedSync.NormalizedLock gate;")]
    [TestCase("var gate = new NormalizedSync.NormalizedLock();")]
    [TestCase("var gates = new List<NormalizedSync.NormalizedLock>();")]
    [TestCase("lock (Other.Gate) { }")]
    [TestCase("var gate = Other.Gate; Action later = () => { lock ((object)(gate)) { } };")]
    [TestCase("Monitor.Enter(Other.Gate);")]
    [TestCase("System.Threading.Monitor\n.TryEnter(millisecondsTimeout: 0, obj: Other.Gate);")]
    [TestCase("Other.Gates.ForEach(Monitor.Enter);")]
    public void A_transitive_consumer_that_names_or_locks_the_lock_is_routed(string body) => Assert.That(Doing(body).Generate().IsRouted);

    [TestCase("global using static System.Threading.Monitor;", "Enter(Other.Gate);")]
    [TestCase("global using Gatekeeper = System.Threading.Monitor;", "Gatekeeper.Enter(Other.Gate);")]
    public void A_call_through_another_files_global_using_is_found(string directive, string body) => Assert.That(Doing(body).And(directive).Generate().IsRouted);

    [TestCase("lock (ordinary) Monitor.Pulse(ordinary);")]
    [TestCase("using (Other.Gate.EnterScope()) { }")]
    [TestCase("NormalizedSync.NormalizedMonitor.Enter(Other.Gate);")]
    [TestCase("new NormalizedSync.NormalizedSemaphoreSlim(1).Wait();")]
    [TestCase("/* NormalizedLock */ Console.Write(\"NormalizedLock lock (Other.Gate)\");")]
    [TestCase("int NormalizedLock = 1; Console.Write(NormalizedLock);")]
    [TestCase("\n#if NEVER\nlock (Other.Gate) { }\n#endif\n")]
    public void Any_other_transitive_consumer_compiles_as_before(string body)
    {
        var result = Doing(body).Generate();

        Assert.That(result.IsRouted, Is.False);
        Assert.That(result.GeneratorDiagnostics.Concat(result.Analyze()), Is.Empty);
    }

    [TestCase("lock (Made.Gate) { }")]
    [TestCase("Monitor.Pulse(Made.Gate);")]
    [TestCase("Monitor.TryEnter(Made.Gate, 10);")]
    public void Locking_what_another_generator_declares_is_routed(string body)
    {
        var result = Doing(body).Generate().Beside("static class Made { public static NormalizedSync.NormalizedLock Gate; }");

        Assert.That(result.IsRouted);
        Assert.That(result.Analyze(), Is.Empty);
    }

    [TestCase("", true, ExpectedResult = true)]
    [TestCase("", false, ExpectedResult = false)]
    [TestCase("TRUE", false, ExpectedResult = true)]
    [TestCase(" false ", true, ExpectedResult = false)]
    [TestCase("off", true, ExpectedResult = true)]
    [TestCase("on", false, ExpectedResult = false)]
    public bool The_property_wins_over_a_direct_reference_unless_its_value_is_bad(string route, bool direct) =>
        (Doing("") with { Route = route, Direct = direct }).Generate().IsRouted;

    [Test]
    public void A_project_that_cannot_see_the_library_is_left_alone()
    {
        var result = (Doing("lock (ordinary) { }").WithOnly() with { Route = "true" }).Generate();

        Assert.That(result.IsRouted, Is.False);
        Assert.That(result.Analyze(), Is.Empty);
    }

    [TestCase("Page.razor", "@code { void M() { lock(Other.Gate) { } } }", ExpectedResult = true)]
    [TestCase("Page.CSHTML", "@lock (Model.Gate) { <p/> }", ExpectedResult = true)]
    [TestCase("_Imports.razor", "@using static System.Threading.Monitor", ExpectedResult = true)]
    [TestCase("Page.razor", "<p>Please lock the door. The clock (left) is slow.</p>", ExpectedResult = false)]
    [TestCase("Page.razor", null, ExpectedResult = false)]
    [TestCase("Notes.txt", "lock (Other.Gate) { }", ExpectedResult = false)]
    public bool A_Razor_file_that_may_lock_turns_routing_on(string path, string text) =>
        Doing("").Generate(new AdditionalFile(path, text)).IsRouted;

    [TestCase("Sample", ExpectedResult = true)]
    [TestCase("Somebody", ExpectedResult = false)]
    public bool Only_a_friend_of_a_routed_assembly_needs_its_own_Monitor(string friend)
    {
        var routed = (Sample.Of($"[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"{friend}\")]") with { Name = "Routed", Direct = true }).ToReference();

        var result = (Doing("lock (ordinary) Monitor.Pulse(ordinary);") with { References = [routed] }).Generate();

        Assert.That(result.Analyze(), Is.Empty);
        return result.IsRouted;
    }

    [Test]
    public void A_Visual_Basic_friend_still_sees_one_Monitor()
    {
        var routed = (Sample.Of("[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"Sample\")]") with { Name = "Routed", Direct = true }).ToReference();

        var result = (Sample.VisualBasic("SyncLock ordinary\nMonitor.Pulse(ordinary)\nEnd SyncLock") with { References = [routed] }).Generate();

        Assert.That(result.Analyze(), Is.Empty);
        Assert.That(result.Emit(), Is.Not.Empty);
    }

    [Test]
    public void Visual_Basic_is_never_routed() => Assert.That((Sample.VisualBasic("") with { Route = "true" }).Generate().IsRouted, Is.False);

    [TestCase(true, "")]
    [TestCase(false, "")]
    [TestCase(true, "false")]
    public void An_unrelated_edit_does_not_rerun_an_output_that_an_editor_needs(bool direct, string route)
    {
        var first = (Sample.Running("lock (gate) return 0;").And("class Unrelated { }") with { Direct = direct, Route = route }).Generate();
        var edited = first.Input.ReplaceSyntaxTree(first.Input.SyntaxTrees.Last(), first.Parse("class Unrelated { void M() { lock (this) { } } }"));

        var second = first.Driver.RunGenerators(edited).GetRunResult();

        var reasons = second.Results[0].TrackedOutputSteps[WellKnownGeneratorOutputs.SourceOutput].SelectMany(step => step.Outputs).Select(output => output.Reason);
        Assert.That(reasons, Is.Not.Empty.And.All.EqualTo(IncrementalStepRunReason.Cached));
    }

    [Test]
    public void An_edit_that_starts_or_stops_locking_changes_the_decision()
    {
        var first = Doing("").Generate();

        var driver = first.Driver.RunGenerators(first.Input.AddSyntaxTrees(first.Parse("class D { D() { lock (Other.Gate) { } } }")));
        Assert.That(driver.GetRunResult().GeneratedTrees, Is.Not.Empty);
        Assert.That(driver.RunGenerators(first.Input).GetRunResult().GeneratedTrees, Is.Empty);
    }

    [Test]
    public void The_check_of_the_compiler_tells_whose_Monitor_a_lock_calls()
    {
        var routed = (Doing("") with { Direct = true }).Generate();

        Assert.That(CompilerCheck.CallsRuntimeMonitor(routed.Input, routed.Monitor, default), Is.False);
        Assert.That(CompilerCheck.CallsRuntimeMonitor(routed.Input, routed.Monitor.Replace("namespace System.Threading", "namespace Ignored"), default), Is.True);
    }

    private sealed class AdditionalFile(string path, string text) : AdditionalText
    {
        public override string Path => path;

        public override SourceText GetText(CancellationToken cancellationToken = default) => text is null ? null : SourceText.From(text);
    }
}
