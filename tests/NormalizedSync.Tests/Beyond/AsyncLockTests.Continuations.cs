using System.Collections.Concurrent;

namespace NormalizedSync.Tests;

internal sealed partial class AsyncLockTests
{
    public enum Awaiting
    {
        Plainly,
        InContext,
        OutOfContext,
        AsTask,
    }

    [Test]
    public void A_continuation_never_runs_inside_a_release_or_a_cancellation([Values] Awaiting way, [Values] bool cancelled)
    {
        var scope = _gate.EnterScope();
        var resumed = Worker.Run(() => Observe(way, () => Thread.CurrentThread));

        var ender = Worker.Start(cancelled ? _source.Cancel : scope.Dispose);

        ender.Join();
        Assert.That(resumed.Outcome(), Is.Not.SameAs(ender.Thread));
    }

    [Test]
    public void A_continuation_is_posted_to_its_context_even_by_a_thread_in_that_context(
        [Values(Awaiting.Plainly, Awaiting.InContext)] Awaiting way, [Values] bool cancelled) => Worker.Run(() =>
    {
        var context = new QueueingContext();
        SynchronizationContext.SetSynchronizationContext(context);
        var scope = _gate.EnterScope();
        var resumed = Observe(way, () => Thread.CurrentThread);

        (cancelled ? _source.Cancel : new Action(scope.Dispose))();

        Assert.That(resumed.IsCompleted, Is.False);
        context.RunOne();
        Assert.That(resumed.Outcome(), Is.SameAs(Thread.CurrentThread));
    });

    [Test]
    public void A_context_that_never_runs_holds_up_no_entry_that_has_left_it([Values(Awaiting.OutOfContext, Awaiting.AsTask)] Awaiting way) => Worker.Run(() =>
    {
        SynchronizationContext.SetSynchronizationContext(new DeadContext());
        var scope = _gate.EnterScope();
        var resumed = Observe(way, () => SynchronizationContext.Current);

        scope.Dispose();

        Assert.That(resumed.Outcome(), Is.Null);
    });

    [Test]
    public void A_continuation_resumes_on_its_scheduler_unless_told_not_to([Values(Awaiting.Plainly, Awaiting.InContext, Awaiting.OutOfContext)] Awaiting way)
    {
        var scheduler = new ConcurrentExclusiveSchedulerPair().ExclusiveScheduler;
        var scope = _gate.EnterScope();
        var resumed = Task.Factory.StartNew(() => Observe(way, () => TaskScheduler.Current), default, TaskCreationOptions.None, scheduler).Outcome();

        scope.Dispose();

        Assert.That(resumed.Outcome(), Is.SameAs(way == Awaiting.OutOfContext ? TaskScheduler.Default : scheduler));
    }

    [Test]
    public void OnCompleted_flows_the_callers_execution_context_even_if_the_entry_has_ended([Values("free", "granted", "queued")] string state) => Worker.Run(() =>
    {
        var local = new AsyncLocal<string> { Value = "entering" };
        var seen = new TaskCompletionSource<string>();
        var scope = state == "free" ? default : _gate.EnterScope();
        var awaiter = _gate.EnterScopeAsync().GetAwaiter();
        if (state == "granted")
        {
            scope.Dispose();
        }

        local.Value = "awaiting";
        awaiter.OnCompleted(() => seen.SetResult(local.Value));
        local.Value = "releasing";
        scope.Dispose();

        Assert.That(seen.Task.Outcome(), Is.EqualTo("awaiting"));
        Assert.That(awaiter.GetResult().IsEntered);
    });

    [Test]
    public void A_continuation_that_is_attached_during_the_release_runs_once()
    {
        int runs = 0, rounds = 0;
        foreach (int round in Race.Rounds())
        {
            var scope = _gate.EnterScope();
            var awaiter = _gate.EnterScopeAsync().GetAwaiter();

            Race.Run(round, scope.Dispose, () => awaiter.UnsafeOnCompleted(() => Interlocked.Increment(ref runs)));

            rounds++;
            Patience.Until(() => Volatile.Read(ref runs) >= rounds);
            awaiter.GetResult().Dispose();
        }

        Assert.That(runs, Is.EqualTo(rounds));
    }

    [Test]
    public void A_continuation_that_its_context_refuses_still_runs_and_releases() => Worker.Run(() =>
    {
        SynchronizationContext.SetSynchronizationContext(new QueueingContext { FirstFailure = new ObjectDisposedException("window") });
        var scope = _gate.EnterScope();
        var resumed = Observe(Awaiting.Plainly, () => Thread.CurrentThread.IsThreadPoolThread);

        scope.Dispose();

        Assert.That(resumed.Outcome(), Is.True);
        _gate.EnterScope().Dispose();
    });

    [Test]
    public void An_interrupt_inside_Post_reaches_the_releasing_thread_later_and_the_continuation_its_context() => Worker.Run(() =>
    {
        var context = new QueueingContext { FirstFailure = new ThreadInterruptedException() };
        SynchronizationContext.SetSynchronizationContext(context);
        var scope = _gate.EnterScope();
        var resumed = Observe(Awaiting.Plainly, () => Thread.CurrentThread);

        scope.Dispose();

        Assert.Throws<ThreadInterruptedException>(() => Thread.Sleep(Timeout.Infinite));
        context.RunOne();
        Assert.That(resumed.Outcome(), Is.SameAs(Thread.CurrentThread));
    });

    [Test]
    public void A_second_await_of_a_pending_entry_throws_and_the_first_still_enters()
    {
        var scope = _gate.EnterScope();
        var entry = _gate.EnterScopeAsync();
        var (first, second) = (entry.Visit(), entry.Visit());

        Expect.Throws<InvalidOperationException>(() => second.Outcome());
        scope.Dispose();

        Assert.That(first.Outcome());
        AssertFree();
    }

    [Test]
    public void Of_two_racing_awaits_of_one_entry_one_enters_and_the_other_throws()
    {
        foreach (int round in Race.Rounds())
        {
            var scope = _gate.EnterScope();
            var entry = _gate.EnterScopeAsync();
            var visits = new Task<bool>[2];

            Race.Run(round, () => visits[0] = entry.Visit(), () => visits[1] = entry.Visit());
            scope.Dispose();

            Assert.That(visits.Select(visit => visit.FinalStatus()), Is.EquivalentTo([TaskStatus.RanToCompletion, TaskStatus.Faulted]));
            AssertFree();
        }
    }

    [Test]
    public void An_entry_that_did_not_wait_gives_its_scope_once()
    {
        var entry = _gate.EnterScopeAsync();
        using (entry.GetResult())
        {
            Expect.Throws<InvalidOperationException>(() => entry.Visit().Outcome());
        }

        Expect.Throws<InvalidOperationException>(() => entry.Visit().Outcome());
        AssertFree();
    }

    [Test]
    public void A_second_AsTask_fails_and_the_first_still_enters()
    {
        var scope = _gate.EnterScope();
        var entry = _gate.EnterScopeAsync();
        var (first, second) = (entry.AsTask(), entry.AsTask());

        scope.Dispose();

        Assert.That(second.Exception?.InnerException, Is.TypeOf<InvalidOperationException>());
        Assert.That(first.Outcome().IsEntered);
    }

    [Test]
    public void An_entry_whose_blocking_GetResult_was_interrupted_does_not_keep_the_lock()
    {
        var scope = _gate.EnterScope();
        var entry = _gate.EnterScopeAsync();
        var blocked = Worker.StartBlocked(() => entry.GetResult());
        blocked.Thread.Interrupt();
        Assert.That(blocked.Failure(), Is.TypeOf<ThreadInterruptedException>());

        scope.Dispose();

        Assert.That(_gate.EnterScopeAsync().AsTask().Outcome().IsEntered);
    }

    /// <summary>Starts an entry, and calls <paramref name="look"/> in its continuation, whether it was granted or cancelled.</summary>
    private async Task<T> Observe<T>(Awaiting way, Func<T> look)
    {
        var entry = _gate.EnterScopeAsync(_source.Token);
        if (way == Awaiting.AsTask)
        {
            return await entry.AsTask().ContinueWith(_ => look(), default, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default).ConfigureAwait(false);
        }

        try
        {
            using var scope = way == Awaiting.Plainly ? await entry : await entry.ConfigureAwait(way == Awaiting.InContext);
            return look();
        }
        catch (OperationCanceledException)
        {
            return look();
        }
    }

    private sealed class QueueingContext : SynchronizationContext
    {
        private readonly ConcurrentQueue<Action> _posted = new();

        public Exception? FirstFailure { get; set; }

        public override void Post(SendOrPostCallback d, object? state)
        {
            if (FirstFailure is { } failure)
            {
                FirstFailure = null;
                throw failure;
            }

            _posted.Enqueue(() => d(state));
        }

        public void RunOne()
        {
            Action? posted = null;
            Patience.Until(() => _posted.TryDequeue(out posted));
            posted!();
        }
    }
}
