using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Migration;

/// <summary>Code that depends on how long a round takes, or on how often a lock changes hands.</summary>
public class TimingTests
{
    private const string Gate = "readonly object _gate = new(); readonly Queue<int> _q = new(); bool Done { get { lock (_gate) return Ready; } } "
        + "bool TryTake(out int n) { lock (_gate) return _q.TryDequeue(out n); }";

    private static readonly string[] s_counted = Snippet.Cases("""
        for (var i = 0; i < 30 && !Ready; i++) s.SpinOnce();
        var left = 30; while (!Ready) { if (--left == 0) return; s.SpinOnce(); }
        do { s.SpinOnce(); State += 1; } while (State < 30);
        var n = 0; while (n < 30) { n = n + 1; s.SpinOnce(); }
        while (Interlocked.Increment(ref State) < 30) s.SpinOnce();
        foreach (var _ in Enumerable.Range(0, 30)) s.SpinOnce();
        while (!Ready && s.Count < 30) s.SpinOnce();
        void Pause() => s.SpinOnce(); for (var i = 0; i < 30; i++) Pause();
        again: s.SpinOnce(); if (State++ < 30) goto again;
        IEnumerable<bool> Tries() { while (true) { s.SpinOnce(); yield return Ready; } } Use(Tries().Take(30));
        while (!Ready) s.SpinOnce();¶#if DEBUG¶Use(s.Count);¶#endif¶
        """);

    private static readonly string[] s_uncounted = Snippet.Cases("""
        while (!Ready) s.SpinOnce();
        for (var i = 0; i < 30; i++) { s.Reset(); while (!Ready) s.SpinOnce(); }
        while (true) { var next = State; next++; if (Interlocked.CompareExchange(ref State, next, next - 1) == next - 1) break; s.SpinOnce(); }
        var clock = Stopwatch.StartNew(); while (!Ready && clock.ElapsedMilliseconds < 30) s.SpinOnce();
        """);

    private static readonly string[] s_polls = Snippet.Cases("""
        while (true) { lock (_gate) { if (Ready) break; } }
        while (Ready) lock (_gate) { if (_q.Count > 0) Use(_q.Dequeue()); }
        for (;;) { var n = 0; lock (_gate) { if (_q.Count == 0) continue; n = _q.Dequeue(); } Use(n); }
        bool done; do { lock (_gate) done = Ready; } while (!done);
        while (!Done) { }
        while (!TryTake(out _)) Thread.SpinWait(1);
        while (!Token.IsCancellationRequested) { if (TryTake(out var n)) Use(n); }
        while (!Monitor.TryEnter(_gate)) { }
        """);

    private static readonly string[] s_works = Snippet.Cases("""
        while (Ready) lock (_gate) State++;
        for (var i = 0; i < 9; i++) lock (_gate) { if (Ready) State++; }
        while (true) { int n; lock (_gate) { if (_q.Count == 0) return; n = _q.Dequeue(); } Use(n); }
        while (TryTake(out var n)) { if (n > 0) Use(n); }
        while (!Done) Thread.Sleep(10);
        while (Ready) lock (_gate) { if (_q.Count == 0) Monitor.Wait(_gate); }
        while (Console.ReadLine() is { } line) lock (_gate) { if (line == "") State++; }
        while (!Ready) { } lock (_gate) State++;
        """);

    [TestCaseSource(nameof(s_counted))]
    public async Task A_spinner_whose_rounds_may_be_counted_is_left(string statements)
    {
        var sandbox = Sandbox.Of(Change.Explained(Snippet.CSharp(Spinning(statements))));

        Assert.That(await sandbox.ReportsAsync("NSYNC102"), Is.Empty);
        Assert.That((await sandbox.ReportsAsync("NSYNC103")).Single().GetMessage(), Does.Match("rounds|inactive"));
    }

    [TestCaseSource(nameof(s_uncounted))]
    public async Task A_spinner_that_waits_for_a_state_or_a_time_is_converted(string statements) =>
        Assert.That(await Sandbox.Of(Spinning(statements)).ReportsAsync("NSYNC102"), Has.Count.EqualTo(1));

    [TestCase("() => Ready || ++State > 30", 0)]
    [TestCase("Tired", 0)]
    [TestCase("() => State + 1 > 30", 1)]
    public async Task SpinUntil_is_left_if_its_condition_counts(string condition, int expected) =>
        Assert.That(await Sandbox.Of($"bool Tired() => State++ > 30; void M() => SpinWait.SpinUntil({condition});").ReportsAsync("NSYNC102"), Has.Count.EqualTo(expected));

    [TestCaseSource(nameof(s_polls))]
    public Task A_lock_that_is_polled_with_no_pause_is_left(string statements) => Change.AssertLeftAsync($"{Gate} void M() {{ {statements} }}", "is polled in a loop");

    [Test]
    public Task A_polled_collection_gets_no_lock_beside_it() =>
        Change.AssertLeftAsync("readonly Queue<int> _q = new(); void M() { while (Ready) lock (_q) { if (_q.TryDequeue(out var n)) Use(n); } }", "is polled in a loop");

    [TestCaseSource(nameof(s_works))]
    public async Task A_lock_in_a_loop_that_works_pauses_or_ends_is_converted(string statements) =>
        Assert.That(await Sandbox.Of($"{Gate} void M() {{ {statements} }}").ReportsAsync("NSYNC101"), Has.Count.EqualTo(1));

    private static string Spinning(string statements) => Change.Before($"void M() {{ var s = new SpinWait(); {statements} }}");
}
