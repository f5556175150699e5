using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Migration;

/// <summary>NSYNC103.</summary>
public class ReasonTests
{
    private const string Id = "NSYNC103";

    private static readonly string[][] s_reports = Snippet.Pairs("""
        protected object Gate = new(); void M() { lock (Gate) { } } ⇒ lock Lock false: 'Gate' is protected (Sample.cs:3), so other code may use it
        object _gate = new(); void M() { lock (_gate) Use(_gate); } ⇒ lock Lock true: '_gate' is passed to Use (Sample.cs:3), so other code may lock it
        void M() { lock (Console.Out) { } } ⇒ lock Lock false: 'Console.Out' is declared in another assembly, so other code may lock it
        public SemaphoreSlim Slots = new(1); ⇒ new(1) Primitive false: 'Slots' is public (Sample.cs:3), so other code may use it
        SemaphoreSlim _slots = new(1); void M() => Use(_slots); ⇒ new(1) Primitive true: '_slots' is passed to Use (Sample.cs:3), so it has to stay a SemaphoreSlim
        void M() => Use(new SpinWait()); ⇒ new SpinWait() Primitive false: The new SpinWait is passed to Use (Sample.cs:3), so it has to stay a SpinWait
        void M() => new SpinWait().Reset(); ⇒ new SpinWait() Primitive false: The new SpinWait is not kept in a field or local that is declared with its type
        """);

    [TestCaseSource(nameof(s_reports))]
    public async Task A_report_names_the_thing_and_the_use_at_fault(string members, string expected)
    {
        var report = (await Sandbox.Of(Change.Explained(Snippet.CSharp(members))).ReportsAsync(Id)).Single();

        var underlined = (await report.Location.SourceTree!.GetTextAsync()).ToString(report.Location.SourceSpan);
        Assert.That($"{underlined} {report.Properties["Kind"]} {report.Properties["Private"]}: {report.GetMessage()}", Is.EqualTo(expected));
    }

    [TestCaseSource(typeof(LockObjectTests), nameof(LockObjectTests.NotConvertible))]
    public Task Every_lock_statement_that_is_left_has_a_reason(string members) => Change.AssertLeftAsync(members, "");

    [Test]
    public Task A_project_without_routing_is_a_reason() => Change.AssertLeftAsync(
        Snippet.CSharp("object _gate = new(); void M() { lock (_gate) { } }") with { Config = "build_property.NormalizedSyncRouteMonitor = false" }, "NormalizedSyncRouteMonitor");

    [Test]
    public Task A_lock_statement_in_generated_code_has_a_reason_too() => Change.AssertLeftAsync(
        new Target(("A.g.cs", "class A { readonly object _gate = new(); void M() { lock (_gate) { } } }")), "needs a change in generated code");

    [Test]
    public async Task The_rule_is_off_by_default() => Assert.That(await Sandbox.Of("void M() { lock (this) { } }").ReportsAsync(Id), Is.Empty);
}
