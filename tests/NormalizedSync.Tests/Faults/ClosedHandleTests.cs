namespace NormalizedSync.Tests;

/// <summary>
/// A user has closed the wait handle, so the call that updates it may throw and catch an exception inside, which runs first-chance
/// handlers. A call that throws none passes too. The BCL is no oracle here: it lets the exception out.
/// </summary>
[TestFixture("Semaphore.Release")]
[TestFixture("Semaphore.Wait")]
[TestFixture("Semaphore.WaitAsync")]
[TestFixture("Event.Set")]
[TestFixture("Event.Reset")]
internal sealed class ClosedHandleTests(string call)
{
    private bool Opens => call is "Semaphore.Release" or "Event.Set";

    [SetUp]
    public void RequireHandlers() => Applies.Only(!Host.IsMono, "Mono runs no first-chance handlers");

    [Test]
    public void A_handler_can_use_the_same_primitive()
    {
        var subject = NewSubject();
        var handler = new FirstChance<ObjectDisposedException>(subject.ChangeAndChangeBack);

        Worker.Run(() => handler.During(subject.Call));

        if (!Opens)
        {
            Worker.Run(subject.Open);
        }

        Worker.Run(subject.Pass);
        Assert.That(subject.Count(), Is.EqualTo(1));
    }

    [Test]
    public void One_release_reaches_a_waiter_while_a_handler_is_blocked([Values] Obstacle obstacle)
    {
        var (block, unblock) = obstacle.Close();
        var subject = NewSubject();
        var handler = new FirstChance<ObjectDisposedException>(block);
        var waiter = Opens ? Worker.StartBlocked(subject.Pass) : null;

        var caller = Worker.Start(() => handler.During(subject.Call));
        Patience.Until(() => handler.HasStarted || caller.IsDone);
        if (waiter is null)
        {
            waiter = Worker.StartBlocked(subject.Pass);
            Worker.Run(subject.Open);
        }

        waiter.Join();
        unblock();
        caller.Join();
        Assert.That(subject.Count(), Is.EqualTo(1));
    }

    private Subject NewSubject() => call.StartsWith("Event", StringComparison.Ordinal) ? NewEvent() : NewSemaphore();

    private Subject NewEvent()
    {
        var signal = new NormalizedManualResetEventSlim(initialState: !Opens);
        signal.WaitHandle.Dispose();
        Action change = Opens ? signal.Set : signal.Reset;
        Action undo = Opens ? signal.Reset : signal.Set;
        return new(change, undo + change, signal.Wait, signal.Set, () => signal.IsSet ? 1 : 0);
    }

    private Subject NewSemaphore()
    {
        var semaphore = new NormalizedSemaphoreSlim(Opens ? 0 : 1);
        semaphore.AvailableWaitHandle.Dispose();
        Action release = () => semaphore.Release();
        Action wait = call == "Semaphore.WaitAsync" ? () => semaphore.WaitAsync().Wait() : semaphore.Wait;
        return new(Opens ? release : wait, Opens ? wait + release : release + wait, wait + release, release, () => semaphore.CurrentCount);
    }

    private sealed record Subject(Action Call, Action ChangeAndChangeBack, Action Pass, Action Open, Func<int> Count);
}
