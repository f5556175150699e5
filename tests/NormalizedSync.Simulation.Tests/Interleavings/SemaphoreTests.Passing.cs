using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.Interleavings;

// Tasks pass threads that enter in a tight loop.
public partial class SemaphoreTests
{
    [Test]
    public void Tasks_that_pass_looping_threads_keep_their_own_order_and_strand_nobody()
    {
        HashSet<bool> seen = [];
        Exhaust(
            () =>
            {
                NormalizedSemaphoreSlim semaphore = HeldAfterATask();
                SimulatedThread[] threads = StartMany(2, "looping", _ => AsLooping(() => Visit(semaphore)));
                Task<bool> first = QueueTask(semaphore), second = QueueTask(semaphore);
                semaphore.Release();
                Check(Await(first) && !second.IsCompleted);
                semaphore.Release();
                Check(Await(second));
                seen.Add(Array.Exists(threads, thread => StatusOf(thread) == WaiterStatus.Parked));
                semaphore.Release();
                JoinAndCheckCount(semaphore, 1);
            },
            preemptions: 2);
        AssertSeen(seen, true);
    }

    [Test]
    public void A_looping_thread_that_gives_up_while_tasks_join_strands_nobody([ValueSource(nameof(Failures))] Outcome way) => Exhaust(
        () =>
        {
            NormalizedSemaphoreSlim semaphore = HeldAfterATask();
            var quitter = new Quitter(way);
            SimulatedThread thread = Start("quitter", () => AsLooping(() =>
            {
                if (quitter.Succeeded(Attempt(() => semaphore.Wait(quitter.Timeout, quitter.Token))))
                {
                    semaphore.Release();
                }
            }));
            Start("looping", () => AsLooping(() => Visit(semaphore)));
            Task<bool> first = QueueTask(semaphore);
            quitter.Provoke(thread);
            Task<bool> second = semaphore.WaitAsync(Timeout.Infinite);
            semaphore.Release();
            Check(Await(first));
            semaphore.Release();
            Check(Await(second));
            semaphore.Release();
            JoinAndCheckCount(semaphore, 1);
        },
        Quitter.TimeoutsFor(way),
        preemptions: 1);

    [Test]
    public void A_burst_of_tasks_passes_a_looping_thread_only_by_a_few() => Exhaust(
        () =>
        {
            NormalizedSemaphoreSlim semaphore = HeldAfterATask();
            Task<bool>[] tasks = [];
            StartMany(2, "looping", _ => AsLooping(() =>
            {
                Take(semaphore);
                Check(tasks.Count(task => task.IsCompleted) <= 16, "a bound on those who pass");
                semaphore.Release();
            }));
            Settle();
            Prepare(() => tasks = [.. Enumerable.Range(0, 30).Select(_ => semaphore.WaitAsync(Timeout.Infinite))]);
            semaphore.Release();
            Array.ForEach(tasks, task => Check(Await(task) && semaphore.Release() == 0));
            JoinAndCheckCount(semaphore, 1);
        },
        preemptions: 0);

    [Test]
    public void A_task_passes_no_ordinary_thread_that_came_after_a_looping_one() => Exhaust(
        () =>
        {
            NormalizedSemaphoreSlim semaphore = HeldAfterATask();
            Task<bool> task = null!;
            StartMany(3, "looping", _ => AsLooping(() => Visit(semaphore)));
            Settle();
            Start("ordinary", () =>
            {
                Take(semaphore);
                Check(!task.IsCompleted, "the order of arrival");
                semaphore.Release();
            });
            task = QueueTask(semaphore);
            semaphore.Release();
            Check(Await(task));
            semaphore.Release();
            JoinAndCheckCount(semaphore, 1);
        },
        preemptions: 0);

    private static NormalizedSemaphoreSlim HeldAfterATask()
    {
        var semaphore = new NormalizedSemaphoreSlim(1, 1);
        Prepare(() =>
        {
            Take(semaphore);
            WaitQueue queue = ((IWaitable)semaphore).Queue;
            Task<bool> task = semaphore.WaitAsync(Timeout.Infinite);
            semaphore.Release();
            Check(task.IsCompleted && queue.LetsTasksPass);
        });
        return semaphore;
    }

    /// <summary>Gives the thread the record of one that has long been doing nothing else.</summary>
    private static void AsLooping(Action body)
    {
        Prepare(() =>
        {
            ref Restriction.Pace pace = ref ThreadRecord.Current.Pace;
            pace.BeginWait(Now);
            (pace.MostlyWaits, pace.TimePerEntry) = (true, 1);
        });
        body();
    }
}
