namespace NormalizedSync.Tests;

/// <summary>Counts wake-ups as the kernel sees them. Run alone, because a collection may wake threads too.</summary>
[NonParallelizable]
internal sealed class PumpingWakeUpTests
{
    private const int Threads = 16;
    private const int Releases = 5;

    [SetUp]
    public void RequireCounters()
    {
        Applies.OnLinux();
        Applies.Only(!Host.IsMono, "Mono's collector wakes every thread");
    }

    [Test]
    [OwnLock]
    public void Leaving_a_lock_wakes_few_of_sixteen_threads_that_pump()
    {
        var gate = new NormalizedLock();

        AssertWakesFew(gate.Enter, gate.Exit);
    }

    [Test]
    public void Releasing_one_permit_wakes_few_of_sixteen_threads_that_pump()
    {
        var semaphore = new NormalizedSemaphoreSlim(1);

        AssertWakesFew(semaphore.Wait, () => semaphore.Release());
    }

    private static void AssertWakesFew(Action enter, Action exit)
    {
        using var mayExit = new Semaphore(0, Threads);
        using var mayEnd = new ManualResetEvent(initialState: false);
        int entries = 0;
        enter();
        var waiters = Enumerable.Range(0, Threads).Select(_ => Worker.StartBlocked(() =>
        {
            PumpingContext.Install(() => { });
            enter();
            Interlocked.Increment(ref entries);
            mayExit.WaitOne();
            exit();
            mayEnd.WaitOne();
        })).ToList();

        var woken = new List<int>();
        for (int release = 1; release <= Releases; release++)
        {
            long[] before = Sleeps();
            (release == 1 ? exit : () => mayExit.Release())();
            Patience.Until(() => Volatile.Read(ref entries) == release);
            woken.Add(Sleeps().Where((sleeps, index) => sleeps != before[index]).Count());
        }

        mayExit.Release(Threads);
        mayEnd.Set();
        Worker.JoinAll(waiters);

        // The median, since the runtime may wake threads for reasons of its own. The thread that leaves is counted too.
        Assert.That(woken.OrderBy(count => count).ElementAt(Releases / 2), Is.AtMost(Threads / 4), string.Join(", ", woken));

        long[] Sleeps()
        {
            waiters.ForEach(waiter => waiter.AwaitBlocked());
            return [.. waiters.Select(waiter => waiter.Kernel!.Sleeps)];
        }
    }
}
