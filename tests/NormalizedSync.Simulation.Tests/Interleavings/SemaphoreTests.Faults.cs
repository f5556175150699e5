using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.Interleavings;

// Tasks behind threads, and what failed allocations and handlers do to tasks, batches and the wait handle.
public partial class SemaphoreTests
{
    [Test]
    public void A_task_behind_a_thread_that_gives_up_is_served([ValueSource(nameof(Failures))] Outcome way)
    {
        HashSet<bool> seen = [];
        Exhaust(
            () =>
            {
                var semaphore = new NormalizedSemaphoreSlim(0);
                var quitter = new Quitter(way);
                SimulatedThread first = Start("quitter", () =>
                {
                    bool taken = quitter.Succeeded(Attempt(() => semaphore.Wait(quitter.Timeout, quitter.Token)));
                    seen.Add(taken);
                    if (taken)
                    {
                        semaphore.Release();
                    }
                });
                Task<bool> task = QueueTask(semaphore);
                quitter.Provoke(first);
                semaphore.Release();
                Check(Await(task));
                JoinAndCheckCount(semaphore, 0);
            },
            Quitter.TimeoutsFor(way));
        AssertSeen(seen, true, false);
    }

    [Test]
    public void A_batch_serves_a_task_between_two_threads_at_once_and_leaves_the_first_its_permit() => Exhaust(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0);
            SimulatedThread first = Start("first", () => Take(semaphore));
            Task<bool> task = QueueTask(semaphore);
            SimulatedThread last = Start("last", () => Take(semaphore));
            Task<bool> lastTask = QueueTask(semaphore);
            semaphore.Release(2);
            Check(task.IsCompleted && !semaphore.Wait(0), "that nobody barges while a task is in line");
            WaitFor(() => first.Activity == Activity.Done);
            Check(last.Activity != Activity.Done && !lastTask.IsCompleted);
            semaphore.Release(3);
            Check(lastTask.IsCompleted);
            JoinAndCheckCount(semaphore, 1);
        },
        preemptions: 2);

    [Test]
    public void A_task_that_cannot_be_made_takes_no_permit([Values] bool cancels)
    {
        Search search = ExhaustFaults(
            () =>
            {
                var semaphore = new NormalizedSemaphoreSlim(0);
                var quitter = new Quitter(Outcome.Canceled);
                Task<bool>? task = null;
                Start("releaser", () =>
                {
                    if (cancels)
                    {
                        quitter.ProvokeNow(null);
                    }

                    semaphore.Release();
                });
                while (!OnFullHeap(() => task = semaphore.WaitAsync(1_000, quitter.Token)))
                {
                }

                bool taken = quitter.Succeeded(Attempt(() => Await(task!)));
                Check(!World.Current.Threads.Exists(thread => thread.Activity == Activity.Timer && task!.IsCompletedSuccessfully), "that no timer is left");
                JoinAndCheckCount(semaphore, taken ? 0 : 1);
            },
            failedAllocations: 1);
        AssertSeen(
            search.FailedAllocations, nameof(WaitQueue), nameof(WeakReference), nameof(TaskCompletionSource), nameof(CancellationTokenRegistration), nameof(Timer), "TimerQueue");
    }

    [Test]
    public void A_batch_reaches_every_task_and_thread_although_completing_some_fails()
    {
        HashSet<bool> seen = [];
        ExhaustFaults(
            () =>
            {
                var semaphore = new NormalizedSemaphoreSlim(0);
                Task<bool>[] tasks = [QueueTask(semaphore), QueueTask(semaphore)];
                Start("thread", () => Take(semaphore));
                tasks = [.. tasks, QueueTask(semaphore)];
                seen.Add(OnFullHeap(() => semaphore.Release(5)));
                Check(Array.TrueForAll(tasks, task => task.IsCompletedSuccessfully));
                JoinAndCheckCount(semaphore, 1);
            },
            failedAllocations: 3);
        AssertSeen(seen, true, false);
    }

    [Test]
    public void The_handler_of_a_failed_completion_holds_up_no_thread_of_the_batch([Values] Handler handler) => ExhaustFaults(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0);
            Task<bool> task = QueueTask(semaphore);
            SimulatedThread behind = Start("behind", () => Visit(semaphore));
            Settle();
            Install(handler, () => Visit(semaphore), () => behind.Activity == Activity.Done);
            OnFullHeap(() => semaphore.Release(2));
            Check(task.IsCompletedSuccessfully);
            JoinAndCheckCount(semaphore, 1);
        },
        failedAllocations: 1,
        handlers: 2);

    [Test]
    public void A_thread_that_runs_out_of_memory_in_its_park_leaves_the_permit_to_the_task_behind([Values] Handler handler)
    {
        Search search = ExhaustFaults(
            () =>
            {
                var semaphore = new NormalizedSemaphoreSlim(0);
                Scheduler.HasOnlyPoolThreads = true;
                Task<bool> ahead = QueueTask(semaphore), task = null!;
                SimulatedThread first = Start("first", () =>
                {
                    Install(handler, () => Visit(semaphore), () => task.IsCompleted);
                    if (AttemptOnFullHeap(() => semaphore.Wait(Timeout.Infinite)) == Outcome.Succeeded)
                    {
                        semaphore.Release();
                    }
                });
                task = QueueTask(semaphore);

                // It has queued behind a task, so it parks again in the way that tells the thread pool.
                Prepare(() => semaphore.Release());
                Check(Await(ahead));
                Prepare(() => Work(5 * Millisecond));
                World.Current.Wake(first);
                semaphore.Release();
                Check(Await(task));
                semaphore.Release();
                JoinAndCheckCount(semaphore, 1);
            },
            failedAllocations: 2,
            handlers: 1);
        AssertSeen(search.FailedAllocations, "TaskToBlockOn");
    }

    [Test]
    public void A_task_behind_a_waiter_that_is_in_its_handler_is_served([Values] Handler handler) => ExhaustFaults(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0);
            Task<bool> task = null!;
            SimulatedThread first = Start("first", () =>
            {
                Install(handler, () => Visit(semaphore), () => task.IsCompleted);
                Visit(semaphore);
            });
            task = QueueTask(semaphore);
            new Quitter(Outcome.Interrupted).ProvokeNow(first);
            semaphore.Release();
            Check(Await(task));
            semaphore.Release();
            JoinAndCheckCount(semaphore, 1);
        },
        handlers: 1);

    [Test]
    public void A_handler_can_use_the_semaphore_when_a_release_finds_it_full() => ExhaustFaults(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0, 1);
            Start("waiter", () => Visit(semaphore));
            Settle();
            semaphore.Release();
            Me.Handler = () => Visit(semaphore);
            Check(TryRelease(semaphore, 2) == 0);
            JoinAndCheckCount(semaphore, 1);
        },
        handlers: 1);

    [Test]
    public void A_wait_handle_that_could_not_be_made_loses_no_wake_up_and_can_be_made_later()
    {
        Search search = ExhaustFaults(
            () =>
            {
                using var semaphore = new NormalizedSemaphoreSlim(0);
                Start("taker", () => Take(semaphore));
                Settle();
                Start("releaser", () => Check(OnFullHeap(() => semaphore.Release(2))));
                OnFullHeap(() => _ = semaphore.AvailableWaitHandle);
                JoinAndCheckCount(semaphore, 1);
                Check(semaphore.AvailableWaitHandle.WaitOne(0));
            },
            failedAllocations: 1);
        AssertSeen(search.FailedAllocations, nameof(ManualResetEvent), nameof(HandleMirror));
    }

    [Test]
    public void A_handler_for_a_wait_handle_that_is_closed_during_a_release_can_take_the_semaphore([Values] bool asynchronous) => ExhaustFaults(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0);
            WaitHandle handle = semaphore.AvailableWaitHandle;
            Start("waiter", () =>
            {
                Succeed(() => asynchronous ? Await(semaphore.WaitAsync(Timeout.Infinite)) : semaphore.Wait(Timeout.Infinite));
                semaphore.Release();
            });
            Settle();
            Start("closer", handle.Dispose);
            Me.Handler = () => Visit(semaphore);
            semaphore.Release();
            JoinAndCheckCount(semaphore, 1);
        },
        handlers: 1,
        preemptions: 1);

    [Test]
    public void Tasks_and_threads_with_handlers_conserve_two_permits_on_a_full_heap() => SampleFaults(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0, 2);
        var room = new Room(capacity: 2);
        foreach (Outcome way in Failures)
        {
            var quitter = new Quitter(way);
            quitter.Provoke(Start($"{way} thread", () => Use(() => semaphore.Wait(quitter.Timeout, quitter.Token))));
            Start($"{way} task", () => Use(() => Await(semaphore.WaitAsync(quitter.Timeout, quitter.Token))));
        }

        Work(5 * Millisecond);
        OnFullHeap(() => semaphore.Release(2));
        JoinAndCheckCount(semaphore, 2);

        void Use(Func<bool> wait)
        {
            Me.Handler = () => Visit(semaphore);
            bool taken = AttemptOnFullHeap(wait) == Outcome.Succeeded;
            Me.Handler = null;
            if (taken)
            {
                room.Visit();
                OnFullHeap(() => semaphore.Release());
            }
        }
    });

    /// <summary>Lets the threads started so far join the line, and puts a task with a continuation behind them.</summary>
    private static Task<bool> QueueTask(NormalizedSemaphoreSlim semaphore)
    {
        Task<bool> task = null!;
        Settle();
        Prepare(() => task = semaphore.WaitAsync(Timeout.Infinite));
        World.Current.AwaitedTasks.Add(task);
        return task;
    }

    /// <summary>Takes a permit and returns it, unless an exception ends the wait.</summary>
    private static void Visit(NormalizedSemaphoreSlim semaphore)
    {
        if (Attempt(() => semaphore.Wait(Timeout.Infinite)) == Outcome.Succeeded)
        {
            OnFullHeap(() => semaphore.Release());
        }
    }
}
