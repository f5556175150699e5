using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Routing;

/// <summary>NSYNC206. The cases are model-labelled.</summary>
[Parallelizable(ParallelScope.All)]
public sealed class UnreadScopeTests
{
    [TestCase("using (await gate.TryEnterScopeAsync(5)) { }")]
    [TestCase("using var scope = gate.TryEnterScope(TimeSpan.Zero);")]
    [TestCase("using (var scope = await gate.TryEnterScopeAsync(5).ConfigureAwait(false)) { }")]
    [TestCase("using (gate?.TryEnterScope(5)) { }")]
    [TestCase("var scope = gate.TryEnterScope(5); try { } finally { scope.Dispose(); }")]
    [TestCase("var entry = gate.TryEnterScopeAsync(5).AsTask(); using (await entry) { }")]
    [TestCase("using IDisposable scope = gate.TryEnterScope(5);")]
    [TestCase("_ = gate.TryEnterScopeAsync(5);")]
    [TestCase("gate.EnterScopeAsync();")]
    [TestCase("await gate.EnterScopeAsync().ConfigureAwait(false);")]
    [TestCase("gate.EnterScope();")]
    [TestCase("var forgotten = await gate.EnterScopeAsync();")]
    [TestCase("_kept = gate.TryEnterScope(5); _kept.Dispose();")]
    [TestCase("using (await Enter()) { } async Task<NormalizedAsyncLock.Scope> Enter() => await gate.TryEnterScopeAsync(5);")]
    [TestCase("Func<Task> later = async () => { using (await gate.TryEnterScopeAsync(5)) { } };")]
    public void A_scope_that_is_dropped_or_that_nobody_reads_is_an_error(string body) => Assert.That(Errors(body), Is.EqualTo(new[] { "NSYNC206" }));

    [TestCase("using var scope = await gate.TryEnterScopeAsync(5); if (!scope.IsEntered) return;")]
    [TestCase("using var scope = gate.TryEnterScope(5); if (scope is { IsEntered: false }) return;")]
    [TestCase("_ = (await gate.TryEnterScopeAsync(5)).IsEntered;")]
    [TestCase("using var scope = gate.TryEnterScope(5); Check(scope); static bool Check(NormalizedAsyncLock.Scope scope) => scope.IsEntered;")]
    [TestCase("_kept = gate.TryEnterScope(5); Func<bool> later = () => _kept.IsEntered;")]
    [TestCase("using var scope = await gate.EnterScopeAsync(); using (var inner = gate.EnterScope()) { } var last = gate.EnterScope(); last.Dispose();")]
    [TestCase("_kept = await gate.EnterScopeAsync(); new NormalizedLock().EnterScope().Dispose();")]
    [TestCase("Shared = gate.TryEnterScope(5);")]
    [TestCase("using (gate.TryEnterScope(Timeout.Infinite)) using (await gate.EnterScopeAsync()) { }")]
    [TestCase("Action refused = () => gate.TryEnterScope(-2);")]
    public void A_scope_that_may_be_read_or_cannot_time_out_is_not(string body) => Assert.That(Errors(body), Is.Empty);

    [TestCase("", 1)]
    [TestCase("If Not scope.IsEntered Then Return", 0)]
    public void Visual_Basic_gets_it(string test, int errors) =>
        Assert.That(Sample.VisualBasic($"Using scope = New NormalizedAsyncLock().TryEnterScope(5)\n{test}\nEnd Using").Errors(), Has.Length.EqualTo(errors));

    [Test]
    public void Visual_Basic_can_keep_a_scope_in_a_Using() => Assert.That(Sample.VisualBasic("Using scope = New NormalizedAsyncLock().EnterScope()\nEnd Using").Errors(), Is.Empty);

    private static IEnumerable<string> Errors(string body) => (Sample.Of($$"""
        using NormalizedSync;
        class C
        {
            NormalizedAsyncLock.Scope _kept;
            public NormalizedAsyncLock.Scope Shared;
            async Task M(NormalizedAsyncLock gate) { await Task.Yield(); {{body}} }
        }
        """) with
    { References = [] }).Errors().Select(error => error.Id);
}
