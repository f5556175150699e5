using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests;

public class LongWaitFixTests
{
    private const string Id = "NSYNC001";

    internal static readonly string[][] Blocking = Snippet.Pairs("""
        SpinWait.SpinUntil(() => false, 250); ⇒ Thread.Sleep(250);
        SpinWait.SpinUntil(timeout: TimeSpan.FromSeconds(1), condition: () => { return false; }); ⇒ Thread.Sleep(TimeSpan.FromSeconds(1));
        SpinWait.SpinUntil(() => false); ⇒ Thread.Sleep(Timeout.Infinite);
        SpinWait.SpinUntil(/* never */ () => false, 2 * /* ms */ 5); ⇒ /* never */ Thread.Sleep(2 * /* ms */ 5);
        _ = SpinWait.SpinUntil(() => false, 500); ⇒ Thread.Sleep(500);
        _ = SpinWait.SpinUntil(() => Child.HasExited, 500); ⇒ _ = Child.WaitForExit(500);
        -- A lambda that runs on the pool.
        Task.Run(() => SpinWait.SpinUntil(() => Ready)); ⇒ Task.Run(async () => await Poll.UntilAsync(() => Ready));
        Use(Task.Run(() => { SpinWait.SpinUntil(() => Child.HasExited); return 1; }).Result + 1); ⇒ Use(Task.Run(async () => { await Poll.UntilAsync(() => Child.HasExited); return 1; }).Result + 1);
        Task.Run(() => SpinWait.SpinUntil(() => Child.HasExited, 5)); ⇒ Task.Run(() => Child.WaitForExit(5));
        -- Other conditions.
        SpinWait.SpinUntil(() => Child.HasExited); ⇒ Child.WaitForExit();
        Ready = SpinWait.SpinUntil(() => this.Child.HasExited, State); ⇒ Ready = this.Child.WaitForExit(State);
        SpinWait.SpinUntil(() => !Child.HasExited); ⇒ Poll.Until(() => !Child.HasExited);
        SpinWait.SpinUntil(() => Child.HasExited || Ready); ⇒ Poll.Until(() => Child.HasExited || Ready);
        var p = Child; Task.Run(() => p = new()); SpinWait.SpinUntil(() => p.HasExited); ⇒ var p = Child; Task.Run(() => p = new()); Poll.Until(() => p.HasExited);
        var t = new Thread(Use); t.Start(); SpinWait.SpinUntil(() => !t.IsAlive, 5); ⇒ var t = new Thread(Use); t.Start(); t.Join(5);
        var t = new Thread(Use); SpinWait.SpinUntil(() => !t.IsAlive); ⇒ var t = new Thread(Use); NormalizedSpinWait.SpinUntil(() => !t.IsAlive);
        SpinWait.SpinUntil(() => Work.IsCompleted); ⇒ Task.WaitAny(Work);
        Ready = !SpinWait.SpinUntil(() => Work.IsCompleted, 5); ⇒ Ready = !(Task.WaitAny(new Task[] { Work }, 5) == 0);
        if (SpinWait.SpinUntil(() => Work.IsCompleted, TimeSpan.FromDays(1))) { } ⇒ if (Task.WaitAny(new Task[] { Work }, TimeSpan.FromDays(1)) == 0) { }
        SpinWait.SpinUntil(() => Work.IsCompletedSuccessfully); ⇒ NormalizedSpinWait.SpinUntil(() => Work.IsCompletedSuccessfully);
        SpinWait.SpinUntil(() => Token.IsCancellationRequested); ⇒ NormalizedSpinWait.SpinUntil(() => Token.IsCancellationRequested);
        Use(SpinWait /* a */ .SpinUntil(() => File.Exists(Path) /* b */, millisecondsTimeout: 5)); ⇒ Use(/* a */ Poll.Until(() => File.Exists(Path) /* b */, millisecondsTimeout: 5));
        SpinWait.SpinUntil(delegate { return Ready; }, 5000); ⇒ NormalizedSpinWait.SpinUntil(delegate { return Ready; }, 5000);
        void Poll() { } Poll(); SpinWait.SpinUntil(() => File.Exists(Path)); ⇒ void Poll() { } Poll(); global::NormalizedSync.Poll.Until(() => File.Exists(Path));
        """);

    internal static readonly string[][] Async = Snippet.Pairs("""
        SpinWait.SpinUntil(() => false, 250); ⇒ await Task.Delay(250);
        SpinWait.SpinUntil(() => Work.IsCompleted); ⇒ await Task.WhenAny(Work);
        SpinWait.SpinUntil(() => Child.HasExited); ⇒ await Poll.UntilAsync(() => Child.HasExited);
        if (!SpinWait.SpinUntil(() => File.Exists(Path), 5)) { } ⇒ if (!await Poll.UntilAsync(() => File.Exists(Path), 5)) { }
        Path = SpinWait.SpinUntil(() => File.Exists(Path), 5).ToString(); ⇒ Path = (await Poll.UntilAsync(() => File.Exists(Path), 5)).ToString();
        _ = SpinWait.SpinUntil(() => false, 250); ⇒ await Task.Delay(250);
        SpinWait.SpinUntil(() => Ready); ⇒ await Poll.UntilAsync(() => Ready);
        SpinWait.SpinUntil(() => Token.IsCancellationRequested); ⇒ await Poll.UntilAsync(() => Token.IsCancellationRequested);
        SpinWait.SpinUntil(() => Ready, 5000); ⇒ NormalizedSpinWait.SpinUntil(() => Ready, 5000);
        -- Where an await would not compile, or would leave a lock on another thread.
        lock (this) { SpinWait.SpinUntil(() => false, 250); } ⇒ lock (this) { Thread.Sleep(250); }
        using (new MemoryStream()) SpinWait.SpinUntil(() => false, 250); ⇒ using (new MemoryStream()) Thread.Sleep(250);
        using var s = new MemoryStream(); SpinWait.SpinUntil(() => false, 250); ⇒ using var s = new MemoryStream(); Thread.Sleep(250);
        Monitor.Enter(this); SpinWait.SpinUntil(() => File.Exists(Path), 5); ⇒ Monitor.Enter(this); Poll.Until(() => File.Exists(Path), 5);
        var s = Path.AsSpan(); SpinWait.SpinUntil(() => false, 5); State = s.Length; ⇒ var s = Path.AsSpan(); Thread.Sleep(5); State = s.Length;
        try { } catch when (SpinWait.SpinUntil(() => File.Exists(Path), 5)) { } ⇒ try { } catch when (Poll.Until(() => File.Exists(Path), 5)) { }
        Action a = () => SpinWait.SpinUntil(() => false, 5); ⇒ Action a = () => Thread.Sleep(5);
        unsafe { SpinWait.SpinUntil(() => File.Exists(Path), 5); } ⇒ unsafe { Poll.Until(() => File.Exists(Path), 5); }
        """);

    private static IEnumerable<string> EveryLongWait =>
        LongWaitTests.SlowConditions.Select(pair => LongWaitTests.Waiting(pair[0])).Concat(LongWaitTests.LongWaits.Select(pair => pair[0]));

    [TestCaseSource(nameof(Blocking))]
    public Task The_first_fix_is_the_best_one_that_keeps_the_meaning(string before, string after) =>
        AssertFixesAsync($"void M() {{ {before} }}", $"void M() {{ {after} }}");

    [TestCaseSource(nameof(Async))]
    public Task Async_code_awaits_where_it_safely_can(string before, string after) =>
        AssertFixesAsync($"async Task M() {{ await Work; {before} }}", $"async Task M() {{ await Work; {after} }}");

    [Test]
    public Task A_line_comment_in_what_is_removed_moves_above() => AssertFixesAsync(
        "void M()\n{\n    SpinWait.SpinUntil(\n        () => false, // just wait\n        5);\n}",
        "void M()\n{\n    // just wait\n    Thread.Sleep(5);\n}");

    [Test]
    public async Task Every_offered_fix_compiles_and_clears_the_warning()
    {
        var sandbox = Sandbox.Of(string.Join('\n', EveryLongWait.Select((members, index) => $"public partial class Case{index} : Sample {{ {members.Replace("Sample()", $"Case{index}()")} }}")));
        var titles = new HashSet<string>();
        foreach (var report in await sandbox.ReportsAsync(Id))
        {
            foreach (var action in (await sandbox.ActionsAsync(report)).Where(action => titles.Add(action.Title)))
            {
                Assert.That(await (await sandbox.ApplyAsync(action)).ReportsAsync(Id), Has.Count.EqualTo(EveryLongWait.Count() - 1), action.Title);
            }
        }

        var result = await sandbox.FixAllAsync(Id);
        foreach (var left in await result.ReportsAsync(Id))
        {
            Assert.That((await result.ActionsAsync(left)).Select(action => action.Title), Has.All.StartsWith("Use await"));
        }

        Assert.That(await result.ReportsAsync("NSYNC006"), Is.Empty, "No fix may only rename a call that needs more.");
    }

    [TestCase("void M() { while (!SpinWait.SpinUntil(() => false, 9)) State++; }", "use Thread.Sleep")]
    [TestCase("void M() => SpinWait.SpinUntil(() => { State++; return false; }, 9);", "use Thread.Sleep")]
    [TestCase("void M() => SpinWait.SpinUntil(() =>\n#if OTHER\nReady ||\n#endif\nfalse, 5);", "use Thread.Sleep")]
    [TestCase("async Task M() { await Work; lock (this) SpinWait.SpinUntil(() => Ready); }", "use await Poll.UntilAsync")]
    [TestCase("Task M() => Task.Factory.StartNew(() => SpinWait.SpinUntil(() => File.Exists(Path)));", "use await Poll.UntilAsync")]
    [TestCase("Task M() => Task.Run((Action)(() => SpinWait.SpinUntil(() => Ready)));", "use await Poll.UntilAsync")]
    [TestCase("Task M() => Task.Run(() => { SpinWait.SpinUntil(() => Ready); return Work; });", "use await Poll.UntilAsync")]
    public async Task Where_no_fix_would_remove_the_reason_there_is_only_advice(string members, string advice)
    {
        var sandbox = Sandbox.Of(members);

        Assert.That((await sandbox.ReportsAsync(Id)).Single().GetMessage(), Does.EndWith(advice));
        Assert.That(await sandbox.ActionsAsync(Id), Is.Empty);
    }

    [TestCase("CancellationToken t", "t.WaitHandle.WaitOne(5)")]
    [TestCase("CancellationTokenSource t", "t.Token.WaitHandle.WaitOne(5)")]
    public async Task A_tokens_handle_is_the_second_choice(string parameter, string expected)
    {
        var result = await Sandbox.Of($"bool M({parameter}) => SpinWait.SpinUntil(() => t.IsCancellationRequested, 5);").FixAllAsync(Id, choice: 1);

        Assert.That(result.Members(), Is.EqualTo($"bool M({parameter}) => {expected};"));
    }

    [Test]
    public async Task Runtime_types_are_qualified_where_the_file_does_not_import_them()
    {
        var result = await Sandbox.Of(new Target(("A.cs", "using static System.Threading.SpinWait;\nclass A { void M() => SpinUntil(() => false, 5); }"))).FixAllAsync(Id);

        Assert.That(result.Text("A.cs"), Is.EqualTo("class A { void M() => System.Threading.Thread.Sleep(5); }"));
    }

    [Test]
    public async Task Without_the_library_only_the_runtimes_waits_are_offered()
    {
        var actions = await Sandbox.Of(Snippet.CSharp(LongWaitTests.Waiting("| Child.HasExited")) with { HasLibrary = false }).ActionsAsync(Id);

        Assert.That(actions.Select(action => action.Title), Is.EqualTo(["Use Process.WaitForExit (with no timeout, also waits for redirected output to end)"]));
    }

    private static Task AssertFixesAsync(string before, string after) => Sandbox.AssertFixesAsync(Id, before, after);
}
