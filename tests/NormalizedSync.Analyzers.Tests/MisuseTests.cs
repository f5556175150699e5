using System.Text.RegularExpressions;
using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests;

/// <summary>NSYNC005, on the runtime's types and on ours. The cases are model-labelled.</summary>
public partial class MisuseTests
{
    private const string Id = "NSYNC005";

    private static readonly string[][] s_reportedOnly = Snippet.Pairs("""
        -- A release after a wait that failed.
        try { if (await s.WaitAsync(5)) Use(s); } finally { s.Release(); } ⇒ If WaitAsync times out, the finally block still calls Release
        try { await s.WaitAsync(Token); } finally { if (s.CurrentCount == 0) s.Release(); } ⇒ is cancelled
        try { if (Ready) s.Wait(Token); } finally { s?.Release(); } ⇒ is cancelled
        var taken = false; try { Monitor.TryEnter(o, 5, ref taken); } finally { Monitor.Exit(o); } ⇒ still calls Exit
        try { if (rw.TryEnterReadLock(5)) Use(s); } finally { rw.ExitReadLock(); } ⇒ still calls ExitReadLock
        -- An ignored result.
        s.Wait(5); try { Use(s); } finally { s.Release(); } ⇒ The result of Wait is ignored
        _ = await s.WaitAsync(TimeSpan.FromSeconds(1), Token).ConfigureAwait(false); Use(s); s.Release(); ⇒ The result of WaitAsync is ignored
        try { s.WaitAsync(State).GetAwaiter().GetResult(); } finally { s.Release(); } ⇒ is ignored
        Monitor.TryEnter(o, 5); ⇒ The result of TryEnter is ignored
        gate.TryEnter(); gate.Exit(); ⇒ is ignored
        rw.TryEnterWriteLock(5); try { Use(s); } finally { rw.ExitWriteLock(); } ⇒ is ignored
        var m = new Mutex(); m.WaitOne(5); m.ReleaseMutex(); ⇒ is ignored
        var old = new Semaphore(1, 1); old.WaitOne(5); Use(s); old.Release(); ⇒ is ignored
        -- An abandoned wait.
        await Task.WhenAny(s.WaitAsync(), Work); ⇒ If WhenAny gives up first
        await Task.WhenAny([Work, s.WaitAsync(Token), Task.Delay(5)]); ⇒ stays queued
        await Task.WhenAny(new[] { s.WaitAsync(), Work }); ⇒ stays queued
        var w = s.WaitAsync(); await Task.WhenAny(w, Task.Delay(5)); if (w.IsCompleted) s.Release(); ⇒ stays queued
        var w = s.WaitAsync(); Use(s); if (await Task.WhenAny(w, Task.Delay(5)) == w) s.Release(); ⇒ stays queued
        await s.WaitAsync().WaitAsync(Token); ⇒ If WaitAsync gives up first
        Ready = s.WaitAsync().Wait(5); ⇒ If Wait gives up first
        await Task.WhenAny(mutex.EnterScopeAsync().AsTask(), Task.Delay(5)); ⇒ stays queued
        -- An await while a thread owns the lock.
        Monitor.Enter(o); await Work; Monitor.Exit(o); ⇒ on line 3 may go on on another thread, which cannot call Exit
        var taken = false; try { Monitor.Enter(o, ref taken); if (Ready) await Work; } finally { if (taken) Monitor.Exit(o); } ⇒ another thread
        if (gate.TryEnter(5)) { try { await Work; } finally { gate.Exit(); } } ⇒ another thread
        var taken = Monitor.TryEnter(o); try { if (taken) await Work; } finally { if (taken) Monitor.Exit(o); } ⇒ another thread
        rw.EnterReadLock(); try { await foreach (var n in AsyncEnumerable.Range(0, 1)) { } } finally { rw.ExitReadLock(); } ⇒ cannot call ExitReadLock
        -- A mutex, which may be named, so that no lock of ours could take its place.
        var m = new Mutex(false, Path); m.WaitOne(); await Work; m.ReleaseMutex(); ⇒ release the mutex on one thread
        using var m = new Mutex(true, Path, out var first); if (!first) return; try { await Work; } finally { m.ReleaseMutex(); } ⇒ release the mutex on one thread
        Mutex m; m = new(initiallyOwned: true); await Work; m.ReleaseMutex(); ⇒ release the mutex on one thread
        var m = new Mutex(); if (WaitHandle.WaitAny([Token.WaitHandle, m]) != 1) return; await Work; m.ReleaseMutex(); ⇒ release the mutex on one thread
        var m = new Mutex(); WaitHandle[] both = { m, Token.WaitHandle }; WaitHandle.WaitAll(both); await Work; m.ReleaseMutex(); ⇒ release the mutex on one thread
        var m = new Mutex(); await Task.Run(() => m.WaitOne()); m.ReleaseMutex(); ⇒ A thread of the pool takes this
        await Task.Factory.StartNew(() => { rw.EnterWriteLock(); }); try { Use(s); } finally { rw.ExitWriteLock(); } ⇒ A thread of the pool takes this
        -- A yield while a thread owns the lock.
        IEnumerable<int> Rows() { rw.EnterReadLock(); try { yield return 1; } finally { rw.ExitReadLock(); } } ⇒ held across the yield return on line 3
        IEnumerable<int> Rows() { lock (o) { yield return 1; yield return 2; } } ⇒ held across the yield return
        async IAsyncEnumerable<int> Rows() { await Work; lock (o) foreach (var row in new[] { 1 }) yield return row; } ⇒ held across the yield return
        -- A jump past the release.
        await s.WaitAsync(); if (Ready) return; try { Use(s); } finally { s.Release(); } ⇒ Line 3 leaves without calling Release
        await s.WaitAsync(); if (Ready) return; await Work; s.Release(); ⇒ leaves without calling Release
        if (!s.Wait(5)) return; if (Ready) throw new IOException(); s.Release(); ⇒ leaves without calling Release
        s.Wait(); if (Ready) { s.Release(); return; } if (State > 0) return; Use(s); s.Release(); ⇒ leaves without calling Release
        while (Ready) { await s.WaitAsync(); if (State > 0) continue; Use(s); s.Release(); } ⇒ leaves without calling Release
        rw.EnterReadLock(); if (Ready) return; Use(s); rw.ExitReadLock(); ⇒ leaves without calling ExitReadLock
        """);

    private static readonly string[][] s_fixable = Snippet.Pairs("""
        try { await s.WaitAsync(Token); Use(s); } finally { s.Release(); } ⇒ await s.WaitAsync(Token); try {  Use(s); } finally { s.Release(); }
        try { if (!s.Wait(5)) return; Use(s); } finally { s.Release(); } ⇒ if (!s.Wait(5)) return; try {  Use(s); } finally { s.Release(); }
        try { s.Wait(-1, Token); } catch { } finally { s.Release(); } ⇒ var entered = false; try { s.Wait(-1, Token); entered = true; } catch { } finally { if (entered) { s.Release(); } }
        try { Use(s); s.Wait(Token); } finally { s.Release(); } ⇒ var entered = false; try { Use(s); s.Wait(Token); entered = true; } finally { if (entered) { s.Release(); } }
        try { if (!gate.TryEnter()) throw null; } finally { State--; gate.Exit(); } ⇒ var entered = false; try { if (!gate.TryEnter()) throw null; entered = true; } finally { State--; if (entered) { gate.Exit(); } }
        await Task.WhenAny(s.WaitAsync(), Task.Delay(State)); ⇒ await s.WaitAsync(State);
        var w = s.WaitAsync(); if (await Task.WhenAny(w, Task.Delay(5)) != w) return; s.Release(); ⇒  if (!await s.WaitAsync(5)) return; s.Release();
        """);

    private static readonly string[] s_right = Snippet.Cases("""
        await s.WaitAsync(Token); try { await Work; } finally { s.Release(); }
        try { await s.WaitAsync(); } finally { s.Release(); }
        try { s.Wait(Timeout.Infinite, CancellationToken.None); } finally { s.Release(); }
        try { await s.WaitAsync(Timeout.InfiniteTimeSpan, default); } finally { s.Release(); }
        var held = false; try { await s.WaitAsync(Token); held = true; } finally { if (held) s.Release(); }
        var held = false; try { held = await s.WaitAsync(5); } finally { if (held) { s.Release(); } }
        SemaphoreSlim held = null; try { await s.WaitAsync(Token); held = s; } finally { held?.Release(); }
        try { await s.WaitAsync(Token); } finally { other.Release(); }
        try { await all[0].WaitAsync(Token); } finally { all[1].Release(); }
        try { if (!s.Wait(0)) await s.WaitAsync(); } finally { s.Release(); }
        try { while (!s.Wait(100)) State++; } finally { s.Release(); }
        s.Wait(); try { if (s.Wait(0)) s.Release(); } finally { s.Release(); }
        try { await s.WaitAsync(Token); try { Use(s); } finally { s.Release(); } } finally { Use(s); }
        try { _ = Task.Run(() => s.Wait(Token)); } finally { s.Release(); }
        var taken = false; try { Monitor.TryEnter(o, 5, ref taken); } finally { if (taken) Monitor.Exit(o); }
        try { rw.TryEnterWriteLock(5); } finally { if (rw.IsWriteLockHeld) rw.ExitWriteLock(); }
        Action refused = () => gate.TryEnter(-2);
        -- Signals.
        while (Ready) { await s.WaitAsync(1000); Use(s); }
        while (Ready) { s.Wait(1000); if (State > 0) s.Release(); }
        s.Wait(0); s.Release();
        if (Ready) s.Wait(5); else s.Release();
        lock (o) Monitor.Wait(o, 5);
        _ = s.WaitAsync(); s.Release();
        using var scope = await mutex.TryEnterScopeAsync(5); Ready = scope.IsEntered;
        using (await mutex.EnterScopeAsync(Token)) await Work;
        -- Races that look after the loser.
        await Task.WhenAny(s.WaitAsync());
        await Task.WhenAll(s.WaitAsync(), Work);
        s.WaitAsync().Wait();
        var w = s.WaitAsync(); await Task.WhenAny(w, Task.Delay(5)); await w;
        var w = s.WaitAsync(); if (await Task.WhenAny(w, Work) != w) _ = w.ContinueWith(_ => s.Release());
        var w = s.WaitAsync(); while (await Task.WhenAny(w, Task.Delay(5)) != w) State++;
        using var stop = new CancellationTokenSource(); await Task.WhenAny(s.WaitAsync(stop.Token), Work); stop.Cancel();
        -- Jumps that leak nothing.
        if (!await s.WaitAsync(5)) return; try { if (Ready) return; } finally { s.Release(); }
        var held = s.Wait(5); if (!held) throw new TimeoutException(); Use(s); s.Release();
        if (s.Wait(5)) Use(s); else return; Use(s); s.Release();
        try { await s.WaitAsync(Token); } catch (OperationCanceledException) { return; } try { Use(s); } finally { s.Release(); }
        s.Wait(); if (Ready) { s.Release(); return; } Use(s); s.Release();
        s.Wait(); for (var i = 0; i < 2; i++) { if (Ready) break; } Use(s); s.Release();
        s.Wait(); try { if (Ready) return; Use(s); } catch { s.Release(); throw; }
        s.Wait(); if (ThreadPool.QueueUserWorkItem(Use)) return; s.Release();
        s.Wait(); if (Ready) { _ = Work.ContinueWith(_ => s.Release()); return; } Use(s); s.Release();
        -- Mutexes and iterators that stay on one thread.
        var m = new Mutex(); await Task.Run(() => { m.WaitOne(); m.ReleaseMutex(); });
        using var m = new Mutex(false, Path, out var first); if (first) await Work;
        using var m = new Mutex(true, Path, out var first); if (!first) { await Work; return; } m.ReleaseMutex();
        await Task.Run(() => s.Wait()); s.Release();
        IEnumerable<int> Rows() { lock (o) { if (Ready) yield break; } yield return 1; }
        IEnumerable<int> Rows() { s.Wait(); try { yield return 1; } finally { s.Release(); } }
        -- Awaits while the lock is not held.
        Monitor.Enter(o); try { Use(s); } finally { Monitor.Exit(o); } await Work; Monitor.Enter(o); Monitor.Exit(o);
        while (!Monitor.TryEnter(o)) await Work; Monitor.Exit(o);
        while (true) { if (gate.TryEnter()) break; await Work; } gate.Exit();
        var taken = Monitor.TryEnter(o); if (!taken) { await Work; return; } Monitor.Exit(o);
        if (Ready) gate.Enter(); else await Work; if (Ready) gate.Exit();
        Monitor.Enter(o); _ = Task.Run(async () => await Work); Monitor.Exit(o);
        """);

    internal static IEnumerable<string> Reported => s_reportedOnly.Concat(s_fixable).Select(pair => Method(pair[0]));

    [TestCaseSource(nameof(s_reportedOnly))]
    public async Task A_misuse_whose_remedy_is_a_decision_is_reported_without_a_fix(string statements, string message)
    {
        var sandbox = Sandbox.Of(OnBoth(statements));

        var reports = await sandbox.ReportsAsync(Id);

        Assert.That(reports.Select(report => report.GetMessage()), Has.Exactly(2).Items.And.All.Contains(message));
        Assert.That(await sandbox.ActionsAsync(Id), Is.Empty);
    }

    [TestCaseSource(nameof(s_fixable))]
    public async Task The_fix_does_what_the_code_meant(string before, string after)
    {
        var result = await Sandbox.Of(OnBoth(before)).FixAllAsync(Id);

        Assert.That(result.Members(), Is.EqualTo(OnBoth(after)));
        Assert.That(await result.ReportsAsync(Id), Is.Empty);
    }

    [TestCaseSource(nameof(s_right))]
    public async Task Code_that_can_be_right_is_silent(string statements) => Assert.That(await Sandbox.Of(OnBoth(statements)).ReportsAsync(Id), Is.Empty);

    [TestCase("NormalizedLock", "gate.Enter(Token)", "gate.Exit()")]
    [TestCase("NormalizedReaderWriterLockSlim", "gate.EnterUpgradeableReadLock(Token)", "gate.ExitUpgradeableReadLock()")]
    public Task Our_cancellable_locks_are_checked_too(string type, string enter, string exit) => Sandbox.AssertFixesAsync(
        Id,
        $"void M(NormalizedSync.{type} gate)\n{{\n    try\n    {{\n        {enter};\n        State++;\n    }}\n    finally {{ {exit}; }}\n}}",
        $"void M(NormalizedSync.{type} gate)\n{{\n    {enter};\n    try\n    {{\n        State++;\n    }}\n    finally {{ {exit}; }}\n}}");

    [Test]
    public async Task Fix_all_gives_each_wait_its_own_flag_and_keeps_the_layout()
    {
        var result = await Sandbox.Of("""
            void M(SemaphoreSlim s)
            {
                try
                {
                    s.Wait(Token); // Slow.
                }
                finally
                {
                    // Next.
                    s.Release();
                }
                try { s.Wait(Token); } catch { } finally { s.Release(); }
            }
            """.ReplaceLineEndings("\n")).FixAllAsync(Id);

        Assert.That(result.Members(), Is.EqualTo("""
            void M(SemaphoreSlim s)
            {
                var entered = false;
                try
                {
                    s.Wait(Token); // Slow.
                    entered = true;
                }
                finally
                {
                    // Next.
                    if (entered)
                    {
                        s.Release();
                    }
                }
                var entered2 = false;
                try { s.Wait(Token); entered2 = true; } catch { } finally { if (entered2) { s.Release(); } }
            }
            """.ReplaceLineEndings("\n")));
    }

    [TestCase("Try ¶ Await s.WaitAsync(t) ¶ Finally ¶ s.Release() ¶ End Try", 1)]
    [TestCase("Try ¶ Await s.WaitAsync(t) ¶ Ready = True ¶ Finally ¶ If Ready Then s.Release() ¶ End Try", 0)]
    [TestCase("s.Wait(5) ¶ s.Release()", 1)]
    [TestCase("Monitor.Enter(s) ¶ Await Task.Delay(5) ¶ Monitor.Exit(s)", 1)]
    [TestCase("Await Task.WhenAny(s.WaitAsync(), Task.Delay(5))", 1)]
    public async Task Visual_Basic_is_checked_too(string statements, int expected) => Assert.That(
        await Sandbox.Of(Snippet.VisualBasic($"Async Function M(s As SemaphoreSlim, t As CancellationToken) As Task ¶ {statements} ¶ End Function")).ReportsAsync(Id),
        Has.Count.EqualTo(expected));

    private static string Method(string statements) =>
        "async Task M(SemaphoreSlim s, SemaphoreSlim other, SemaphoreSlim[] all, object o, Lock gate, ReaderWriterLockSlim rw, NormalizedSync.NormalizedAsyncLock mutex) "
        + $"{{ await Work; {statements} }}";

    private static string OnBoth(string statements) => $"{Method(statements)} {RuntimeType().Replace(Method(statements), "NormalizedSync.Normalized$0")}";

    [GeneratedRegex(@"\b(SemaphoreSlim|Lock|ReaderWriterLockSlim|Monitor)\b")]
    private static partial Regex RuntimeType();
}
