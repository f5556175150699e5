namespace NormalizedSync.Tests;

internal sealed partial class SemaphoreSlimTests
{
    [Test]
    public void An_immediate_result_is_a_completed_task()
    {
        var semaphore = side.NewSemaphore(2);

        Task[] waits = [semaphore.WaitAsync(), semaphore.WaitAsync(1000, _source.Token)];

        Assert.That(waits.Select(wait => wait.Status), Is.All.EqualTo(TaskStatus.RanToCompletion));
        Assert.That(semaphore.CurrentCount, Is.Zero);
    }

    [Test]
    public void Async_waiters_are_served_first_in_first_out()
    {
        Task[] waits = [.. Enumerable.Range(0, 12).Select(i => i % 2 == 0 ? _empty.WaitAsync() : _empty.WaitAsync(int.MaxValue, _source.Token))];

        for (int i = 0; i < waits.Length; i++)
        {
            _empty.Release();

            Assert.That(waits[i].FinalStatus(), Is.EqualTo(TaskStatus.RanToCompletion));
            Assert.That(waits.Count(wait => wait.IsCompleted), Is.EqualTo(i + 1));
        }
    }

    [Test]
    public void Release_hands_the_permit_straight_to_an_async_waiter()
    {
        var wait = _empty.WaitAsync();

        Assert.That(_empty.Release(), Is.Zero);

        Assert.That(_empty.CurrentCount, Is.Zero);
        Assert.That(_empty.Wait(0), Is.False);
        Assert.That(wait.FinalStatus(), Is.EqualTo(TaskStatus.RanToCompletion));
    }

    [Test]
    public void A_cancelled_waiter_leaves_the_order_of_the_others_intact([Range(0, 2)] int position)
    {
        var waits = Enumerable.Range(0, 3).Select(i => _empty.WaitAsync(i == position ? _source.Token : default)).ToList();

        _source.Cancel();
        Assert.That(waits[position].FinalStatus(), Is.EqualTo(TaskStatus.Canceled));
        waits.RemoveAt(position);
        _empty.Release();

        Assert.That(waits[0].FinalStatus(), Is.EqualTo(TaskStatus.RanToCompletion));
        Assert.That(waits[1].IsCompleted, Is.False);
    }

    [Test]
    public void Queued_threads_and_tasks_are_served_in_arrival_order([Values("TAA", "ATA", "AATT", "TATA")] string arrivals)
    {
        Applies.Only(side == Side.Ours || Host.IsLinux, "only Linux tells a queued thread from one in the Sleep(0) of the BCL's spin");
        var served = arrivals.Select(Func<bool> (kind) =>
        {
            var task = kind == 'A' ? _empty.WaitAsync() : null;
            var thread = kind == 'T' ? Worker.StartBlocked(_empty.Wait) : null;
            return () => task?.IsCompleted ?? thread!.IsDone;
        }).ToList();

        for (int i = 0; i < served.Count; i++)
        {
            _empty.Release();

            Patience.Until(() => served.Count(isServed => isServed()) > i);
            Assert.That(served.Select(isServed => isServed()), Is.EqualTo(served.Select((_, position) => position <= i)));
        }
    }

    [Test]
    public void Behind_a_task_each_release_is_handed_straight_to_the_next_waiter([Values("ATA", "ATT", "AATTA", "A-T")] string arrivals)
    {
        Applies.Only(side == Side.Ours || Host.IsLinux, "only Linux tells a queued thread from one in the Sleep(0) of the BCL's spin");
        Applies.ToBclFrom(8, side);
        var semaphore = side.NewSemaphore(0, 1);
        var served = new List<Func<bool>>();
        foreach (char kind in arrivals)
        {
            var task = kind == 'A' ? semaphore.WaitAsync() : null;
            var thread = kind != 'A' ? Worker.StartBlocked(semaphore.Wait) : null;
            served.Add(() => task?.IsCompleted ?? thread!.IsDone);

            // The task leaves, and the next thread queues behind a thread that was behind it.
            Assert.That(kind != '-' || semaphore.Release() == 0);
        }

        int[] counts = [.. arrivals.Replace("-", "").Select(_ => semaphore.Release() + semaphore.CurrentCount + (semaphore.Wait(0) ? 1 : 0))];

        Assert.That(counts, Is.All.Zero);
        Patience.Until(() => served.TrueForAll(isServed => isServed()));
    }

    [Test]
    public void A_continuation_that_blocks_does_not_hold_up_Release([Values] bool withToken)
    {
        var wait = _empty.WaitAsync(withToken ? _source.Token : default);

        AssertContinuationRunsElsewhere(wait, () => _empty.Release());
    }

    [Test]
    public void A_continuation_that_blocks_does_not_hold_up_Cancel()
    {
        Applies.ToBclFrom(8, side);

        AssertContinuationRunsElsewhere(_empty.WaitAsync(_source.Token), _source.Cancel);
    }

    [Test]
    public void A_wait_does_not_post_to_the_callers_context()
    {
        var waits = Worker.Run(() =>
        {
            SynchronizationContext.SetSynchronizationContext(new DeadContext());
            return new[] { _empty.WaitAsync(int.MaxValue), _empty.WaitAsync(1), _empty.WaitAsync(int.MaxValue, _source.Token) };
        });

        _source.Cancel();
        Assert.That(waits[2].FinalStatus(), Is.EqualTo(TaskStatus.Canceled));
        Assert.That(waits[1].Outcome(), Is.False);
        _empty.Release();
        Assert.That(waits[0].Outcome());
    }

    [Test]
    public void A_long_chain_of_releasing_continuations_does_not_grow_the_stack()
    {
        var chain = Task.WhenAll(Enumerable.Range(0, 20_000).Select(async _ =>
        {
            await _empty.WaitAsync().ConfigureAwait(false);
            _empty.Release();
        }));

        _empty.Release();

        Assert.That(chain.FinalStatus(), Is.EqualTo(TaskStatus.RanToCompletion));
        Assert.That(_empty.CurrentCount, Is.EqualTo(1));
    }

    private static void AssertContinuationRunsElsewhere(Task wait, Action complete)
    {
        var returned = new Flag();
        var continuation = wait.ContinueWith(_ => returned.Await(), default, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default);

        Worker.Run(complete);
        returned.Raise();

        Assert.That(continuation.FinalStatus(), Is.EqualTo(TaskStatus.RanToCompletion));
    }
}
