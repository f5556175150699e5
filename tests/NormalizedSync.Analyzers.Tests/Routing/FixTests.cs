using Microsoft.CodeAnalysis.CSharp;
using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Routing;

[Parallelizable(ParallelScope.All)]
public sealed class FixTests
{
    [TestCase("/* a */ lock ( /* b */ gate /* c */ ) /* d */ { Work(); }", "/* a */ using ( /* b */ gate.EnterScope() /* c */ ) /* d */ { Work(); }")]
    [TestCase("lock ((object)gate) Work();", "using (gate.EnterScope()) Work();")]
    [TestCase("lock (gate ?? Other.Gate) Work();", "using ((gate ?? Other.Gate).EnterScope()) Work();")]
    [TestCase("Monitor.Wait(gate /* a */, 5);", "NormalizedMonitor.Wait(gate /* a */, 5);")]
    [TestCase("Other.Gates.ForEach(System.Threading.Monitor.Enter);", "Other.Gates.ForEach(NormalizedMonitor.Enter);")]
    [TestCase("lock (gate) lock (Other.Gate) Monitor.Pulse(gate);", "using (gate.EnterScope()) using (Other.Gate.EnterScope()) NormalizedMonitor.Pulse(gate);")]
    [TestCase(
        "async Task Later() { await Task.Yield(); lock (Fixed) { Monitor.Pulse(Fixed); } } _ = Later();",
        "Fixed.Enter(); try { NormalizedMonitor.Pulse(Fixed); } finally { Fixed.Exit(); }")]
    public async Task An_unrouted_lock_is_called_directly(string body, string expected) =>
        Assert.That(Flat(await FixUnrouted(Unrouted(body + " return 0;"))), Does.Contain(Flat(expected)));

    [Test]
    public async Task Without_a_scope_the_operand_is_still_evaluated_once_and_left_on_an_exception()
    {
        var sample = Unrouted("""
            var held = gate;
            var inside = false;
            try
            {
                if (held != null)
                    // Why.
                    lock (gate) // How.
                        lock (gate = new NormalizedLock()) { inside = held.IsHeldByCurrentThread && gate.IsHeldByCurrentThread; throw new FormatException(); }
            }
            catch (FormatException) { }
            return inside && !held.IsHeldByCurrentThread && !gate.IsHeldByCurrentThread;
            """) with
        { Version = LanguageVersion.CSharp7_3 };

        var source = await FixUnrouted(sample);

        Assert.That(source, Does.Contain("// Why.").And.Contain("// How."));
        Assert.That(sample.WithText(source).Generate().Run(), Is.True);
    }

    [Test]
    public async Task SyncLock_becomes_Enter_and_Exit_and_keeps_its_comments()
    {
        var source = await FixUnrouted(Sample.VisualBasic("' Before.\nSyncLock gate ' Header.\nMonitor.Pulse(gate)\n' Last.\nEnd SyncLock ' After."));

        Assert.That(source.Split('\n', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries)[4..^2], Is.EqualTo(new[]
        {
            "' Before.", "Dim held As NormalizedLock = gate", "held.Enter() ' Header.",
            "Try", "NormalizedMonitor.Pulse(gate)", "Finally", "held.Exit()", "' Last.", "End Try ' After.",
        }));
    }

    private static Target Unrouted(string body) =>
        Sample.Running(body, "static readonly NormalizedLock Fixed = new NormalizedLock(); static void Work() { }") with { Route = "false" };

    private static string Flat(string code) => string.Concat(code.Where(c => !char.IsWhiteSpace(c)));

    /// <summary>Fixes all and asserts that the rule is then silent.</summary>
    private static async Task<string> FixUnrouted(Target sample)
    {
        // The sandbox takes any error for code that does not compile.
        var result = await Sandbox.Of(sample with { Config = "dotnet_diagnostic.NSYNC201.severity = warning" }).FixAllAsync("NSYNC201");
        Assert.That(await result.ReportsAsync("NSYNC201"), Is.Empty);
        return result.Text(sample.Files[0].Name);
    }
}
