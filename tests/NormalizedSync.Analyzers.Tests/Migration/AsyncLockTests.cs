using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Migration;

public class AsyncLockTests
{
    private const string Id = "NSYNC104";
    private const string Field = """readonly «SemaphoreSlim→NormalizedAsyncLock» _gate = new(«1, 1→"Sample._gate"»);""";
    private const string Plain = "async Task M() { «→using (»await _gate.«WaitAsync→EnterScopeAsync»()«; try→)» { await Work; }« finally { _gate.Release(); }→» }";

    internal static readonly string[] Convertible = Snippet.Cases($$"""
        {{Field}} {{Plain}}
        readonly «SemaphoreSlim→NormalizedAsyncLock» _gate; Sample() { _gate = new «SemaphoreSlim(1)→NormalizedAsyncLock("Sample._gate")»; } {{Plain}}
        static «NormalizedSync.NormalizedSemaphoreSlim→NormalizedAsyncLock» _gate = new(«1, 1, →»"mine"); {{Plain}}
        {{Field}} {{Plain}} void N() { «→using (»this._gate.«Wait→EnterScope»(Token)«; try→)» { State++; }« finally { _gate.Release(); }→» }
        {{Field}} async Task M()¶{¶    «→using (»await _gate.«WaitAsync→EnterScopeAsync»(Token).ConfigureAwait(false)«;¶¶    try→)» // why¶    {¶    }«¶    finally¶    {¶        _gate.Release();¶    }→»¶}
        {{Field}} async Task M() { «→var gateScope = »await _gate.«WaitAsync→EnterScopeAsync»(); try { } catch { } finally { «_gate.Release→gateScope.Dispose»(); } «→var gateScope2 = »await _gate.«WaitAsync→EnterScopeAsync»(); try { } finally { «_gate.Release→gateScope2.Dispose»(); State++; } }
        {{Field}} async Task M() { «→var gateScope = »await _gate.«WaitAsync→EnterScopeAsync»(); try { } finally { /* always */ «_gate.Release→gateScope.Dispose»(); } }
        {{Field}} async Task M(object o) { «→var gateScope = »await _gate.«WaitAsync→EnterScopeAsync»(o is CancellationToken t ? t : t = Token); try { } finally { «_gate.Release→gateScope.Dispose»(); } Use(t); }
        {{Field}} «SemaphoreSlim→NormalizedAsyncLock» Gate = new(«1→"Sample.Gate"»); async Task M() { «→var gateScope = »await _gate.«WaitAsync→EnterScopeAsync»(); try { } catch { } finally { «_gate.Release→gateScope.Dispose»(); } «→var gateScope2 = »await Gate.«WaitAsync→EnterScopeAsync»(); try { } catch { } finally { «Gate.Release→gateScope2.Dispose»(); } }
        void N() { var _gate = new «SemaphoreSlim(1)→NormalizedAsyncLock()»; _ = M(); {{Plain}} }
        """);

    private static readonly string[] s_otherUses = Snippet.Cases("""
        void N() => _gate.Release();
        void N() => _gate.Dispose();
        int N() => _gate.CurrentCount;
        public SemaphoreSlim Gate => _gate;
        Sample(int n) { _gate = new(n); }
        const int Permits = 1; Sample() { _gate = new(Permits); }
        Sample() { _gate = new(1, 2); }
        Sample() { _gate = new(0, 1); }
        async Task N() { await _gate.WaitAsync(5); try { } finally { _gate.Release(); } }
        void N() { _gate.WaitAsync(); try { } finally { _gate.Release(); } }
        async Task N() { await _gate.WaitAsync(); State++; try { } finally { _gate.Release(); } }
        async Task N() { try { await _gate.WaitAsync(); } finally { _gate.Release(); } }
        async Task N() { await _gate.WaitAsync(); try { } finally { if (Ready) _gate.Release(); } }
        async Task N() { await _gate.WaitAsync(); try { } finally { _gate.Release(2); } }
        async Task N() { await _gate.WaitAsync(); try { _gate.Release(); } finally { _gate.Release(); } }
        async Task N(Sample other) { await _gate.WaitAsync(); try { } finally { other._gate.Release(); } }
        async Task N() { await _gate.WaitAsync().ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing); try { } finally { _gate.Release(); } }
        async Task N() { await _gate.WaitAsync();¶#if DEBUG¶return;¶#endif¶try { } finally { _gate.Release(); } }
        void N() {¶#if DEBUG¶_gate.Release();¶#endif¶}
        """);

    [TestCaseSource(nameof(Convertible))]
    public Task A_semaphore_that_is_used_as_a_lock_becomes_the_async_lock(string marked) => Change.AssertAsync(Id, marked);

    [TestCaseSource(nameof(s_otherUses))]
    public async Task Any_other_use_keeps_the_semaphore(string use) => Assert.That(await Sandbox.Of(Change.Before($"{Field} {Plain} {use}")).ReportsAsync(Id), Is.Empty);

    [Test]
    public async Task A_semaphore_that_no_task_waits_for_is_not_offered() => Assert.That(
        await Sandbox.Of(Change.Before(Field) + " void M() { _gate.Wait(); try { } finally { _gate.Release(); } }").ReportsAsync(Id), Is.Empty);
}
