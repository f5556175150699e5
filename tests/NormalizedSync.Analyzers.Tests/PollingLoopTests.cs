using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests;

/// <summary>NSYNC004. The cases are model-labelled.</summary>
public class PollingLoopTests
{
    private const string Id = "NSYNC004";

    private static readonly string[][] s_reportedOnly = Snippet.Pairs("""
        -- A consumer that spins until there is an item.
        while (Ready) SpinWait.SpinUntil(() => q.Count > 0); ⇒ polls its queue
        while (Ready) { SpinWait.SpinUntil(() => !q.IsEmpty || !Ready); Use(q); } ⇒ polls its queue
        for (;;) { if (!SpinWait.SpinUntil(() => list.Any(), 100)) continue; Use(list); } ⇒ polls its queue
        while (Ready) NormalizedSync.NormalizedSpinWait.SpinUntil(() => q.TryDequeue(out _)); ⇒ polls its queue
        while (Ready) await NormalizedSync.Poll.UntilAsync(() => q.Count != 0, 50); ⇒ polls its queue
        -- A pump with no pause.
        while (Ready) { if (q.TryDequeue(out var n)) Use(n); } ⇒ burns a core while its queue is empty
        while (!Token.IsCancellationRequested) { while (q.TryDequeue(out var n)) await Work; } ⇒ queue is empty
        while (true) { if (!Ready) break; if (q.IsEmpty) continue; Use(q); } ⇒ queue is empty
        while (true) { int n; if (q.TryDequeue(out n) == false) continue; Use(n); } ⇒ queue is empty
        while (Ready) { lock (list) { if (list.Count > 0) Use(list[0]); } } ⇒ queue is empty
        while (Ready || !q.IsEmpty) { try { if (q.Count > 0 && q.TryDequeue(out var n)) Use(n); } catch { Use(this); } } ⇒ queue is empty
        while (!blocking.IsCompleted) { Token.ThrowIfCancellationRequested(); if (blocking.TryTake(out var n)) Use(n); } ⇒ queue is empty
        -- A pause that is none, or nearly none.
        while (Ready) { if (q.TryDequeue(out var n)) Use(n); else await Task.Delay(1); } ⇒ every tick of the timer; let the producer wake it
        while (true) { var n = State; if (n > 0) return; await Task.Yield(); } ⇒ Task.Yield burns a core; await a signal
        do { await Task.Delay(TimeSpan.Zero); } while (!Ready); ⇒ Task.Delay(0) burns a core
        while (!Ready) await Task.Delay(1).ConfigureAwait(false); ⇒ every tick
        while (!Ready) await Task.Delay(1, Token); ⇒ every tick
        while (Path == null) await Task.Yield(); ⇒ burns a core
        while (!q.TryDequeue(out var n)) await Task.Yield(); ⇒ burns a core
        """);

    private static readonly string[][] s_fixable = Snippet.Pairs("""
        while (!Ready) await Task.Yield(); ⇒ await Poll.UntilAsync(() => Ready);
        while (Ready) { /* soon */ await Task.Delay(1); } ⇒ /* soon */ await Poll.UntilAsync(() => !Ready);
        while (State != /* done */ 2) await Task.Delay(1); ⇒ await Poll.UntilAsync(() => State == /* done */ 2);
        while (State < 2 && !File.Exists(Path)) await Task.Yield(); ⇒ await Poll.UntilAsync(() => !(State < 2 && !File.Exists(Path)));
        """);

    private static readonly string[] s_silent = Snippet.Cases("""
        SpinWait.SpinUntil(() => q.Count > 0);
        while (Ready) { SpinWait.SpinUntil(() => State > 0); Use(q); }
        while (Ready) { SpinWait.SpinUntil(() => q.IsEmpty); q.Enqueue(1); }
        foreach (var n in list) SpinWait.SpinUntil(() => q.Count > 0);
        while (Ready) { SpinWait.SpinUntil(() => blocking.Count > 0, 1); Use(blocking.Take()); }
        while (q.TryDequeue(out var n)) Use(n);
        while (!q.IsEmpty) { if (q.TryDequeue(out var n)) Use(n); }
        while (q.Count > State) { if (q.TryDequeue(out var n)) Use(n); }
        while (true) { if (!q.TryDequeue(out var n)) break; Use(n); }
        while (true) { if (q.TryDequeue(out var n)) Use(n); else return; }
        while (true) { var n = 0; lock (list) { if (list.Count > 0) n = list[0]; } if (n == 0) break; }
        while (Ready) { if (q.TryDequeue(out var n)) Use(n); else Thread.Sleep(50); }
        while (Ready) { Token.WaitHandle.WaitOne(); while (q.TryDequeue(out var n)) Use(n); }
        while (!Token.WaitHandle.WaitOne(10)) { if (q.TryDequeue(out var n)) Use(n); }
        while (Ready) { if (Work.Wait(5) && q.TryDequeue(out var n)) Use(n); }
        while (Ready) { var done = Work.Wait(5); if (q.TryDequeue(out var n)) Use(done); }
        while (Ready) { if (blocking.TryTake(out var n, 100)) Use(n); }
        while (Ready) { lock (list) { while (list.Count == 0) Monitor.Wait(list); } }
        while (Ready) { if (list.Count > 0) Use(list); }
        while (!Ready) await Task.Delay(50);
        while (!Ready) { Use(this); await Task.Yield(); }
        while (Console.ReadLine() != null) await Task.Yield();
        for (var i = 0; i < 9; i++) await Task.Yield();
        while (State++ < 9) await Task.Yield();
        do { await Task.Yield(); } while (false);
        """);

    internal static IEnumerable<string> Reported => s_reportedOnly.Concat(s_fixable).Select(pair => Method(pair[0]));

    private static string Method(string statements) =>
        $"async Task M(ConcurrentQueue<int> q, List<int> list, BlockingCollection<int> blocking) {{ await Work; {statements} }}";

    [TestCaseSource(nameof(s_reportedOnly))]
    public async Task A_loop_that_needs_a_signal_is_reported_without_a_fix(string statements, string message)
    {
        var sandbox = Sandbox.Of(Method(statements));

        Assert.That((await sandbox.ReportsAsync(Id)).Single().GetMessage(), Does.Contain(message));
        Assert.That(await sandbox.ActionsAsync(Id), Is.Empty);
    }

    [TestCaseSource(nameof(s_fixable))]
    public Task A_condition_and_a_pause_become_a_poll_that_backs_off(string before, string after) => Sandbox.AssertFixesAsync(Id, Method(before), Method(after));

    [TestCaseSource(nameof(s_silent))]
    public async Task A_loop_that_works_blocks_or_ends_with_its_queue_is_silent(string statements) =>
        Assert.That(await Sandbox.Of(Method(statements)).ReportsAsync(Id), Is.Empty);

    [TestCase("Do Until Ready ¶ Await Task.Yield() ¶ Loop")]
    [TestCase("While Ready ¶ Dim n As Integer ¶ If q.TryDequeue(n) Then Console.Write(n) ¶ End While")]
    public async Task Visual_Basic_is_reported_too(string statements) => Assert.That(
        await Sandbox.Of(Snippet.VisualBasic($"Async Function M(q As Collections.Concurrent.ConcurrentQueue(Of Integer)) As Task ¶ {statements} ¶ End Function")).ReportsAsync(Id),
        Has.Count.EqualTo(1));
}
