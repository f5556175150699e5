using System.Runtime.CompilerServices;

namespace NormalizedSync.Diagnostics.Tests;

public sealed class AsyncLockTests : Stage, IDisposable
{
    private CancellationTokenSource _end = new();

    /// <summary>A task that stayed in a queue would show in the reports of later tests.</summary>
    [TearDown]
    public void CancelWaiters()
    {
        _end.Cancel();
        _end = new();
    }

    public void Dispose() => _end.Dispose();

    [Test]
    public void Tasks_and_threads_behind_an_entry_that_was_never_awaited_give_one_report_that_names_its_line()
    {
        var gate = new NormalizedAsyncLock("session");
        int line = LineOf(gate.EnterScopeAsync());
        _ = gate.EnterScopeAsync(_end.Token);
        _ = gate.EnterScopeAsync(_end.Token).AsTask();
        Run("thread", () => gate.EnterScope());
        Seen("session", 3);
        Watch();
        ContentionReport report = SettledReports().Single();

        Assert.That((report.Kind, report.WaiterCount), Is.EqualTo((WaitKind.AsyncLock, 3)));
        Assert.That(report.ToString(), Does.Contain("1 thread and 2 tasks").And.Contain("async lock \"session\""));
        AssertNames(report, line);
    }

    [Test]
    public void Every_way_to_take_a_free_lock_records_its_caller([Range(0, 5)] int way)
    {
        var gate = new NormalizedAsyncLock("taken");
        int line = way switch
        {
            0 => LineOf(gate.EnterScopeAsync()),
            1 => LineOf(gate.TryEnterScopeAsync(0)),
            2 => LineOf(gate.TryEnterScopeAsync(TimeSpan.Zero)),
            3 => LineOf(gate.EnterScope()),
            4 => LineOf(gate.TryEnterScope(0)),
            _ => LineOf(gate.TryEnterScope(TimeSpan.Zero)),
        };
        _ = gate.EnterScopeAsync(_end.Token);

        AssertNames(Seen("taken"), line);
    }

    [Test]
    public void A_report_names_the_waiter_that_got_the_lock_and_neither_the_last_holder_nor_one_that_failed([Values] bool onThread)
    {
        var gate = new NormalizedAsyncLock("passed on");
        var first = gate.EnterScope(default, "Earlier", "/src/Earlier.cs", 1);
        Worker? thread = onThread ? Run("heir", () => gate.EnterScope(default, "Inherit", "/src/Heir.cs", 47_110)) : null;
        _ = onThread ? default : gate.EnterScopeAsync(default, "Inherit", "/src/Heir.cs", 47_110);
        Seen("passed on");
        _ = gate.EnterScopeAsync(_end.Token);

        first.Dispose();
        thread?.Join();
        gate.TryEnterScope(0, default, "Refused", "/src/Refused.cs", 2);

        Assert.That(Seen("passed on").ToString(), Does.Contain("Inherit").And.Contain("Heir.cs").And.Contain("47110").And.Not.Contain("Earlier").And.Not.Contain("Refused"));
    }

    [Test]
    public void A_thread_that_took_the_lock_and_ended_is_not_blamed_since_another_may_release_it()
    {
        var gate = new NormalizedAsyncLock("handed over");
        Run("opener", () => gate.EnterScope()).Join();
        _ = gate.EnterScopeAsync(_end.Token);

        Assert.That(Seen("handed over", when: report => report.WaitTime > Threshold).Cause, Is.Not.AnyOf(ContentionCause.OwnerEnded, ContentionCause.Deadlock));
    }

    private static int LineOf<T>(T _, [CallerLineNumber] int line = 0) => line;

    private static void AssertNames(ContentionReport report, int line, [CallerMemberName] string member = "") =>
        Assert.That(report.ToString(), Does.Contain(member).And.Contain("AsyncLockTests.cs").And.Match($@"\b{line}\b"));
}
