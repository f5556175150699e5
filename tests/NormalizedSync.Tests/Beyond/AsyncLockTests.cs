using Scope = NormalizedSync.NormalizedAsyncLock.Scope;

namespace NormalizedSync.Tests;

internal sealed partial class AsyncLockTests
{
    private readonly NormalizedAsyncLock _gate = new();
    private readonly CancellationTokenSource _source = new();

    [Test]
    public void The_name_is_kept() =>
        Assert.That((_gate.Name, new NormalizedAsyncLock(null).Name, new NormalizedAsyncLock("cache").Name), Is.EqualTo(((string?)null, (string?)null, "cache")));

    [Test]
    public void Every_entry_takes_a_free_lock_at_once()
    {
        Func<Scope>[] entries =
        [
            () => _gate.EnterScope(),
            () => _gate.TryEnterScope(0),
            () => _gate.TryEnterScope(TimeSpan.Zero),
            () => AtOnce(_gate.EnterScopeAsync()),
            () => AtOnce(_gate.TryEnterScopeAsync(0)),
            () => AtOnce(_gate.TryEnterScopeAsync(TimeSpan.Zero, _source.Token)),
            () => _gate.EnterScopeAsync().AsTask() is { IsCompleted: true } task ? task.Result : default,
        ];

        foreach (var enter in entries)
        {
            using (var scope = enter())
            {
                Assert.That(scope.IsEntered && _gate.IsHeld);
            }

            Assert.That(_gate.IsHeld, Is.False);
        }
    }

    [Test]
    public void The_holder_cannot_enter_again_and_any_thread_can_release()
    {
        var scope = _gate.EnterScope();

        Assert.That(_gate.TryEnterScope(0).IsEntered || AtOnce(_gate.TryEnterScopeAsync(0)).IsEntered, Is.False);
        Worker.Run(scope.Dispose);

        AssertFree();
    }

    [Test]
    public void A_bad_timeout_throws_from_the_call_and_takes_nothing()
    {
        Expect.OutOfRange("millisecondsTimeout", () => _gate.TryEnterScopeAsync(-2));
        Expect.OutOfRange("timeout", () => _gate.TryEnterScopeAsync(Time.Ms(-2)));

        AssertFree();
    }

    [Test]
    public void Waiters_enter_first_in_first_out([Values("tttttttt", "TTTT", "tTTttTtT", "TtTt")] string tasksAndThreads)
    {
        var order = new List<int>();
        var scope = _gate.EnterScope();
        var joins = tasksAndThreads.Select((waiter, i) => waiter == 't' ? QueueTask(i) : QueueThread(i)).ToList();

        scope.Dispose();

        joins.ForEach(join => join());
        Assert.That(order, Is.EqualTo(Enumerable.Range(0, joins.Count)));

        Action QueueTask(int i)
        {
            var visit = _gate.EnterScopeAsync().Visit(() => order.Add(i));
            return () => visit.Outcome();
        }

        Action QueueThread(int i) => Worker.StartBlocked(() =>
        {
            using var inside = _gate.EnterScope();
            order.Add(i);
        }).Join;
    }

    [Test]
    public void Threads_and_tasks_exclude_each_other()
    {
        const int Steps = 1_000;
        int count = 0;
        void Add()
        {
            int seen = count;
            Thread.SpinWait(20);
            count = seen + 1;
        }

        var tasks = Enumerable.Range(0, 3).Select(_ => Task.Run(async () =>
        {
            for (int i = 0; i < Steps; i++)
            {
                using (await _gate.EnterScopeAsync(_source.Token))
                {
                    Add();
                    await Task.Yield();
                    Add();
                }
            }

            return true;
        })).ToList();
        Worker.JoinAll(Worker.StartMany(2, () =>
        {
            for (int i = 0; i < Steps; i++)
            {
                using var scope = _gate.EnterScope();
                Add();
            }
        }));

        Assert.That(tasks.TrueForAll(task => task.Outcome()));
        Assert.That(count, Is.EqualTo(8 * Steps));
    }

    [Test]
    public void An_entry_that_is_never_awaited_holds_the_lock([Values] bool queued)
    {
        var scope = queued ? _gate.EnterScope() : default;
        _ = _gate.EnterScopeAsync(_source.Token);

        scope.Dispose();

        Assert.That(_gate.IsHeld && !_gate.TryEnterScope(0).IsEntered, "a newcomer does not pass it");
        _source.Cancel();
        Assert.That(_gate.TryEnterScopeAsync(5).Outcome().IsEntered, Is.False);
    }

    [Test]
    public void A_default_scope_and_one_that_timed_out_release_nothing()
    {
        using var held = _gate.EnterScope();
        Scope[] empty = [default, _gate.TryEnterScope(0), _gate.TryEnterScope(1), _gate.TryEnterScopeAsync(0).Outcome(), _gate.TryEnterScopeAsync(1).AsTask().Outcome()];

        Array.ForEach(empty, scope => scope.Dispose());

        Assert.That(empty.Select(scope => scope.IsEntered), Is.All.False);
        Assert.That(_gate.IsHeld);
    }

    [Test]
    public void Disposing_a_scope_again_or_a_copy_of_it_never_releases_a_later_holder([Values] bool handedOver)
    {
        var stale = new List<Scope>();
        var scope = _gate.EnterScope();
        for (int i = 0; i < 300; i++)
        {
            var queued = handedOver ? _gate.EnterScopeAsync() : default;
            scope.Dispose();
            scope.Dispose();
            stale.Add(scope);
            scope = (handedOver ? queued : _gate.EnterScopeAsync()).Outcome();

            stale.ForEach(copy => copy.Dispose());

            Assert.That(_gate.IsHeld);
        }

        scope.Dispose();
        stale.ForEach(copy => copy.Dispose());
        AssertFree();
    }

    [Test]
    public void Two_copies_that_are_disposed_together_admit_one_waiter()
    {
        foreach (int round in Race.Rounds())
        {
            var scope = _gate.EnterScope();
            var (first, second) = (_gate.EnterScopeAsync(), _gate.EnterScopeAsync());

            Race.Run(round, scope.Dispose, scope.Dispose);

            using (first.Outcome())
            {
                Assert.That(second.GetAwaiter().IsCompleted, Is.False);
            }

            second.Outcome().Dispose();
        }
    }

    [Test]
    public void A_second_GetResult_throws_and_harms_neither_the_holder_nor_a_later_waiter()
    {
        var scope = _gate.EnterScope();
        var spent = _gate.EnterScopeAsync();
        var awaiter = spent.GetAwaiter();
        scope.Dispose();
        scope = spent.Outcome();
        Expect.Throws<InvalidOperationException>(() => awaiter.GetResult());

        // A later waiter may reuse what the spent entry refers to.
        var later = _gate.EnterScopeAsync();
        Expect.Throws<InvalidOperationException>(() => awaiter.GetResult());
        Assert.That(later.GetAwaiter().IsCompleted, Is.False);
        scope.Dispose();
        Expect.Throws<InvalidOperationException>(() => awaiter.GetResult());

        later.Outcome().Dispose();
        AssertFree();
    }

    [Test]
    public void A_cancelled_entry_throws_only_when_awaited_and_its_task_is_cancelled([Values] bool cancelledFirst)
    {
        var scope = cancelledFirst ? default : _gate.EnterScope();
        if (cancelledFirst)
        {
            _source.Cancel();
        }

        var (entry, task) = (_gate.EnterScopeAsync(_source.Token), _gate.EnterScopeAsync(_source.Token).AsTask());
        _source.Cancel();

        Expect.CancelledBy(Expect.Thrown(() => entry.Outcome()), _source.Token);
        Assert.That(task.FinalStatus(), Is.EqualTo(TaskStatus.Canceled));
        Expect.CancelledBy(Expect.Thrown(() => task.Outcome()), _source.Token);
        scope.Dispose();
        AssertFree();
    }

    [Test]
    public void The_token_and_the_timeout_of_a_finished_wait_do_not_reach_the_next_one()
    {
        var scope = _gate.EnterScope();
        var finished = _gate.TryEnterScopeAsync(20, _source.Token);
        scope.Dispose();
        scope = finished.Outcome() is { IsEntered: true } granted ? granted : _gate.EnterScope();
        var next = _gate.EnterScopeAsync();

        _source.Cancel();
        Assert.That(_gate.TryEnterScopeAsync(40).Outcome().IsEntered, Is.False);

        Assert.That(next.GetAwaiter().IsCompleted, Is.False);
        scope.Dispose();
        Assert.That(next.Outcome().IsEntered);
    }

    [Test]
    public void A_release_that_races_a_cancellation_never_loses_the_lock([Values] bool followed)
    {
        foreach (int round in Race.Rounds())
        {
            var source = new CancellationTokenSource();
            var scope = _gate.EnterScope();
            var racer = _gate.EnterScopeAsync(source.Token).Visit();
            var next = followed ? _gate.EnterScopeAsync().Visit() : Task.FromResult(true);

            Race.Run(round, scope.Dispose, source.Cancel);

            Assert.That(racer.FinalStatus() == TaskStatus.Canceled || racer.Outcome());
            Assert.That(next.Outcome());
            AssertFree();
        }
    }

    [Test]
    public void A_release_that_races_a_timeout_never_loses_the_lock([Values] bool onThread)
    {
        foreach (int round in Race.Rounds())
        {
            var scope = _gate.EnterScope();
            Action wait = onThread ? () => _gate.TryEnterScope(1).Dispose() : () => _gate.TryEnterScopeAsync(1).Visit().Outcome();

            // The release moves from well before the timeout to after a late timer.
            Race.Run(round, wait, () =>
            {
                var clock = System.Diagnostics.Stopwatch.StartNew();
                while (clock.Elapsed < Time.Ms(0.8 + (round * 7 % 50 * (onThread ? 0.01 : 0.08))))
                {
                    Thread.Yield();
                }

                scope.Dispose();
            });

            AssertFree();
        }
    }

    private static Scope AtOnce(NormalizedAsyncLock.Entry entry)
    {
        Assert.That(entry.GetAwaiter().IsCompleted);
        return entry.Outcome();
    }

    private void AssertFree()
    {
        Assert.That(_gate.IsHeld, Is.False);
        using var scope = _gate.TryEnterScope(0);
        Assert.That(scope.IsEntered && !_gate.TryEnterScope(0).IsEntered, "the lock admits exactly one");
    }
}
