namespace NormalizedSync.Simulation.Interleavings;

// The first task of a semaphore that has no queue yet.
public partial class SemaphoreTests
{
    [Test]
    public void A_lone_task_that_races_two_releases_takes_one_permit([Values(1, 2)] int batch) => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        Start("releaser", () => semaphore.Release());
        Start("other releaser", () => semaphore.Release(batch));
        Check(Await(semaphore.WaitAsync(Timeout.Infinite)));
        JoinAndCheckCount(semaphore, batch);
    });

    [Test]
    public void A_lone_task_stays_ahead_of_whoever_makes_the_queue([Values] bool asynchronous) => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0, 1);
        Task<bool> lone = QueueTask(semaphore);
        Start("second", () =>
        {
            Succeed(() => asynchronous ? Await(semaphore.WaitAsync(Timeout.Infinite)) : semaphore.Wait(Timeout.Infinite));
            semaphore.Release();
        });
        Check(semaphore.Release() == 0 && lone.IsCompleted, "that the first release goes to the lone task");
        semaphore.Release();
        JoinAndCheckCount(semaphore, 1);
    });

    [Test]
    public void A_task_that_is_about_to_wait_alone_is_served_although_a_queue_is_being_made() => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        Start("thread", () => Take(semaphore));
        Start("releaser", () => semaphore.Release(2));
        Check(Await(semaphore.WaitAsync(Timeout.Infinite)));
        JoinAndCheckCount(semaphore, 0);
    });

    [Test]
    public void Too_many_permits_leave_a_lone_task_waiting() => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0, 1);
        Task<bool> lone = QueueTask(semaphore);
        Check(TryRelease(semaphore, 2) == 0 && !lone.IsCompleted && semaphore.CurrentCount == 0);
        semaphore.Release();
        Check(lone.IsCompleted);
        JoinAndCheckCount(semaphore, 0);
    });

    [Test]
    public void A_release_that_races_a_lone_task_needs_no_memory() => ExhaustFaults(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0);
            Task<bool>? task = null;
            Start("waiter", () => OnFullHeap(() => task = semaphore.WaitAsync(Timeout.Infinite)));
            Check(OnFullHeap(() => semaphore.Release(2)), "that a release allocates nothing");
            JoinAll();
            Check(task?.IsCompleted != false);
            JoinAndCheckCount(semaphore, task is null ? 2 : 1);
        },
        failedAllocations: 1);
}
