using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.Interleavings;

// With several tasks queued, a release and a join take short paths.
public partial class SemaphoreTests
{
    [Test]
    public void Releases_that_race_a_join_serve_a_convoy_in_order_and_each_task_once([Values(1, 2)] int batch) => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        Task<bool> first = QueueTask(semaphore), second = QueueTask(semaphore);
        Start("releaser", () => Check(semaphore.Release() == 0 || second.IsCompleted));
        Start("other releaser", () => semaphore.Release(batch));
        Task<bool> third = semaphore.WaitAsync(Timeout.Infinite);
        JoinAll();
        Check(first.IsCompleted && second.IsCompleted && third.IsCompleted == (batch == 2), "a task for each permit, in order");
        semaphore.Release();
        Check(Await(third));
        JoinAndCheckCount(semaphore, batch - 1);
    });

    [Test]
    public void Releases_that_race_for_the_last_two_tasks_leave_the_fast_paths_open() => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        Task<bool> first = QueueTask(semaphore), second = QueueTask(semaphore);
        StartMany(2, "releaser", _ => semaphore.Release());
        Check(Await(first) && Await(second));
        JoinAndCheckCount(semaphore, 0);
    });

    [Test]
    public void A_task_that_gives_up_in_a_convoy_strands_neither_a_permit_nor_another_task([Values(Outcome.TimedOut, Outcome.Canceled)] Outcome way, [Values] bool isFirst)
    {
        HashSet<bool> seen = [];
        Exhaust(
            () =>
            {
                var semaphore = new NormalizedSemaphoreSlim(0);
                var quitter = new Quitter(way);
                Task<bool> other = isFirst ? null! : QueueTask(semaphore);
                Start("quitter", () =>
                {
                    bool hasEntered = quitter.Succeeded(Attempt(() => Await(semaphore.WaitAsync(quitter.Timeout, quitter.Token))));
                    seen.Add(hasEntered);
                    if (hasEntered)
                    {
                        semaphore.Release();
                    }
                });
                if (isFirst)
                {
                    Settle();
                    other = QueueTask(semaphore);
                }

                quitter.Provoke(null);
                semaphore.Release();
                Check(Await(other));
                semaphore.Release();
                JoinAndCheckCount(semaphore, 1);
            },
            Quitter.TimeoutsFor(way),
            preemptions: 2);
        AssertSeen(seen, true, false);
    }

    [Test]
    public void A_thread_at_the_head_of_a_convoy_is_served_before_the_tasks() => Exhaust(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0);
            Task<bool>[] tasks = [];
            Start("thread", () =>
            {
                Take(semaphore);
                Check(!tasks[0].IsCompleted, "the order of arrival");
                semaphore.Release(2);
            });
            Settle();
            tasks = [QueueTask(semaphore), QueueTask(semaphore)];
            semaphore.Release();
            Check(!semaphore.Wait(0), "that nobody barges");
            Check(Await(tasks[1]) && tasks[0].IsCompleted);
            JoinAndCheckCount(semaphore, 0);
        },
        preemptions: 2);

    [Test]
    public void A_release_to_a_convoy_answers_a_watch() => Exhaust(() => Prepare(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        _ = (QueueTask(semaphore), QueueTask(semaphore));
        ReleaseNote note = ((IWaitable)semaphore).Queue.Flag(lastRelease: 0)!;
        semaphore.Release();
        Check(note.Releaser == ThreadRecord.Current, "the holder's note");
        semaphore.Release();
        JoinAndCheckCount(semaphore, 0);
    }));
}
