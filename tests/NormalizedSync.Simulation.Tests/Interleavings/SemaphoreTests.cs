namespace NormalizedSync.Simulation.Interleavings;

[TestFixtureSource(nameof(ParkingMachines))]
public partial class SemaphoreTests(Machine machine) : ExclusionTests(machine)
{
    [Test]
    public void Two_releases_reach_two_parked_waiters() => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        StartMany(2, "waiter", _ => Take(semaphore));
        Settle();
        Start("releaser", () => semaphore.Release());
        semaphore.Release();
        JoinAndCheckCount(semaphore, 0);
    });

    [Test]
    public void Further_releases_reach_those_behind_a_woken_thread_that_never_answers([Values] bool asBatch, [Values] bool firstPermitIsTaken) => Exhaust(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0);
            SimulatedThread[] waiters = StartMany(3, "waiter", _ => Take(semaphore));
            Settle();
            Freeze(waiters[0], () => waiters[1].Activity == Activity.Done && (firstPermitIsTaken || waiters[2].Activity == Activity.Done));
            semaphore.Release();
            Check(!firstPermitIsTaken || semaphore.Wait(0));
            if (asBatch)
            {
                semaphore.Release(2);
            }
            else
            {
                semaphore.Release();
                semaphore.Release();
            }

            if (firstPermitIsTaken)
            {
                WaitFor(() => waiters[0].Activity == Activity.Done);
                semaphore.Release();
            }

            JoinAndCheckCount(semaphore, 0);
        },
        preemptions: 2);

    [Test]
    public void Two_racing_releases_reach_the_waiter_behind_a_woken_thread_that_never_answers() => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        SimulatedThread[] waiters = StartMany(2, "waiter", _ => Take(semaphore));
        Settle();
        Freeze(waiters[0], () => waiters[1].Activity == Activity.Done);
        Start("releaser", () => semaphore.Release());
        semaphore.Release();
        JoinAndCheckCount(semaphore, 0);
    });

    [Test]
    public void A_batch_that_began_before_anybody_waited_reaches_the_waiter_behind_a_woken_thread([Values] bool hasQueue) => Exhaust(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0);
            Prepare(() => _ = hasQueue ? ((Waiting.IWaitable)semaphore).Queue : null);
            Start("releaser", () =>
            {
                SimulatedThread first = Start("first", () => Take(semaphore));
                WaitFor(() => IsParkedOrDone(first));
                SimulatedThread second = Start("second", () => Take(semaphore));
                WaitFor(() => IsParkedOrDone(second));
                if (first.Activity is Activity.NativeWait or Activity.ManagedWait)
                {
                    Freeze(first, () => second.Activity == Activity.Done);
                }

                semaphore.Release();
            });
            semaphore.Release(2);
            JoinAndCheckCount(semaphore, 1);

            static bool IsParkedOrDone(SimulatedThread thread) => thread.Activity is Activity.NativeWait or Activity.ManagedWait or Activity.Done;
        },
        preemptions: 1);

    [Test]
    public void A_batch_reaches_a_parked_and_an_arriving_waiter([Values] bool pumps) => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        World.Current.Start("parked", () => Take(semaphore), pumps);
        Settle();
        Start("arriving", () => Take(semaphore));
        semaphore.Release(3);
        JoinAndCheckCount(semaphore, 1);
    });

    [Test]
    public void A_permit_for_a_waiter_that_gives_up_is_taken_or_stays_free([ValueSource(nameof(Failures))] Outcome way)
    {
        HashSet<bool> seen = [];
        Exhaust(
            () =>
            {
                var semaphore = new NormalizedSemaphoreSlim(0);
                var quitter = new Quitter(way);
                bool taken = false;
                SimulatedThread waiter = Start("waiter", () => taken = quitter.Succeeded(Attempt(() => semaphore.Wait(quitter.Timeout, quitter.Token))));
                Settle();
                quitter.Provoke(waiter);
                semaphore.Release(2);
                JoinAll();
                JoinAndCheckCount(semaphore, taken ? 1 : 2);
                seen.Add(taken);
            },
            Quitter.TimeoutsFor(way));
        AssertSeen(seen, true, false);
    }

    [Test]
    public void An_interrupted_waiter_loses_no_permit_when_the_count_is_full() => Exhaust(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0, 2);
            Outcome outcome = default;
            SimulatedThread waiter = Start("waiter", () => outcome = Attempt(() => semaphore.Wait(Timeout.Infinite)));
            Settle();
            waiter.Interrupt();
            int added = TryRelease(semaphore, 2) + TryRelease(semaphore, 1);
            JoinAll();
            JoinAndCheckCount(semaphore, outcome == Outcome.Succeeded ? added - 1 : added);
            Check(waiter.TakeInterrupt() == (outcome == Outcome.Succeeded), "that the interrupt is thrown or stays pending");
        },
        timeouts: 1);

    [Test]
    public void Racing_releases_never_take_the_count_above_its_maximum() => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0, 2);
        int[] added = new int[2];
        Start("waiter", () => Take(semaphore));
        Settle();
        StartMany(2, "releaser", index =>
        {
            added[index] = TryRelease(semaphore, index + 1);
            Check(semaphore.CurrentCount <= 2);
        });
        JoinAll();
        JoinAndCheckCount(semaphore, added.Sum() - 1);
    });

    /// <summary>While a woken waiter has yet to run, some releases go through the queue and the others past it.</summary>
    [Test]
    public void Releases_that_race_for_the_last_free_place_do_not_both_take_it([Range(1, 4)] int earlier) => Exhaust(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0, earlier + 1);
            Start("waiter", () => Take(semaphore));
            Settle();
            Prepare(() =>
            {
                for (int release = 0; release < earlier; release++)
                {
                    semaphore.Release();
                }
            });
            Start("releaser", Release);
            Release();

            void Release()
            {
                TryRelease(semaphore, 1);
                Check(semaphore.CurrentCount <= earlier + 1);
            }
        },
        preemptions: 2);

    [Test]
    public void A_task_and_a_thread_that_arrive_together_are_both_served() => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        Start("task", () =>
        {
            Succeed(() => Await(semaphore.WaitAsync(Timeout.Infinite)));
            semaphore.Release();
        });
        Start("thread", () =>
        {
            Take(semaphore);
            semaphore.Release();
        });
        semaphore.Release();
        JoinAndCheckCount(semaphore, 1);
    });

    [Test]
    public void Queued_tasks_and_threads_are_served_in_order_and_nobody_barges_past_a_task([Values] bool taskFirst) => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        Task? task = null;
        Prepare(() =>
        {
            task = taskFirst ? semaphore.WaitAsync() : null;
            Start("thread", () =>
            {
                Take(semaphore);
                Check(task!.IsCompleted == taskFirst, "the order of arrival");
                semaphore.Release();
            });
            Settle();
            task ??= semaphore.WaitAsync();
        });
        Start("barger", () =>
        {
            if (semaphore.Wait(0))
            {
                semaphore.Release();
                Check(taskFirst, "no barging while a task is queued");
            }
        });
        semaphore.Release();
        WaitFor(() => task!.IsCompleted);
        if (taskFirst)
        {
            semaphore.Release();
        }

        JoinAndCheckCount(semaphore, taskFirst ? 1 : 0);
    });

    [Test]
    public void A_release_that_races_the_end_of_a_task_loses_no_permit([Values(Outcome.TimedOut, Outcome.Canceled)] Outcome way)
    {
        HashSet<bool> seen = [];
        Exhaust(
            () =>
            {
                var semaphore = new NormalizedSemaphoreSlim(0);
                var quitter = new Quitter(way);
                quitter.Provoke(null);
                Start("releaser", () => semaphore.Release());
                bool taken = quitter.Succeeded(Attempt(() => Await(semaphore.WaitAsync(quitter.Timeout, quitter.Token))));
                JoinAndCheckCount(semaphore, taken ? 0 : 1);
                seen.Add(taken);
            },
            Quitter.TimeoutsFor(way),
            spuriousWakes: Quitter.TimeoutsFor(way));
        AssertSeen(seen, true, false);
    }

    [Test]
    public void A_thread_behind_a_task_that_gives_up_is_served([Values(Outcome.TimedOut, Outcome.Canceled)] Outcome way) => Exhaust(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0);
            var quitter = new Quitter(way);
            Task<bool> task = null!;
            Prepare(() => task = semaphore.WaitAsync(quitter.Timeout, quitter.Token));
            Start("thread", () => Take(semaphore));
            Settle();
            quitter.Provoke(null);
            semaphore.Release();
            if (quitter.Succeeded(Attempt(() => Await(task))))
            {
                semaphore.Release();
            }

            JoinAndCheckCount(semaphore, 0);
        },
        Quitter.TimeoutsFor(way));

    [Test]
    public void A_thread_behind_a_task_is_handed_its_permit_so_no_release_finds_the_count_full([Values] bool yields) => Exhaust(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0, 1);
            Task first = semaphore.WaitAsync();
            SimulatedThread thread = Start("thread", () => Take(semaphore));
            Settle();
            Task last = semaphore.WaitAsync();
            Check(TryRelease(semaphore, 1) + TryRelease(semaphore, 1) + TryRelease(semaphore, 1) == 3, "that every release is accepted");
            JoinAndCheckCount(semaphore, 0);
            Check(first.IsCompleted && last.IsCompleted);
        },
        preemptions: 2,
        on: Machine with { Yields = yields });

    [Test]
    public void A_release_reaches_a_task_behind_any_number_of_woken_threads() => Exhaust(() => Prepare(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        SimulatedThread[] threads = StartMany(Waiting.WaitPolicy.MostSpinners + 1, "thread", _ => Take(semaphore));
        Settle();
        Task task = semaphore.WaitAsync();
        Array.ForEach(threads, _ => semaphore.Release());
        semaphore.Release();
        Check(task.IsCompleted, "a hand-off inside the release");
        JoinAndCheckCount(semaphore, 0);
    }));

    [Test]
    public void A_thread_that_is_handed_a_permit_in_a_callback_holds_up_nobody([Values] bool callbackTakes) => Exhaust(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0);
            bool isThrough = false;
            _ = semaphore.WaitAsync();
            SimulatedThread pumping = StartPumping("pumping", Visit);
            Settle();
            pumping.Post(callbackTakes ? Visit : () => WaitFor(() => isThrough));
            semaphore.Release(2);
            Visit();
            isThrough = true;
            JoinAndCheckCount(semaphore, 1);

            void Visit()
            {
                Take(semaphore);
                semaphore.Release();
            }
        },
        preemptions: 2);

    [Test]
    public void Threads_that_yield_before_and_behind_a_task_are_all_served() => Exhaust(
        () =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0);
            Task task = semaphore.WaitAsync();
            StartMany(2, "thread", _ => Take(semaphore));
            Work(Millisecond);
            semaphore.Release(2);
            semaphore.Release();
            JoinAndCheckCount(semaphore, 0);
            Check(task.IsCompleted);
        },
        timeouts: 2,
        preemptions: 1,
        on: Machine with { Yields = true });

    [Test]
    public void A_late_cancellation_does_not_end_the_next_task() => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        var quitter = new Quitter(Outcome.Canceled);
        Task first = semaphore.WaitAsync(quitter.Token);
        quitter.Provoke(null);
        semaphore.Release();
        Task second = semaphore.WaitAsync();
        JoinAll();
        Check(first.IsCanceled ? second.IsCompletedSuccessfully : first.IsCompletedSuccessfully && !second.IsCompleted);
    });

    [Test]
    public void A_task_behind_a_waiter_that_is_stuck_in_a_callback_is_served() => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        SimulatedThread pumping = StartPumping("pumping", () =>
        {
            Take(semaphore);
            semaphore.Release();
        });
        Settle();
        Task task = semaphore.WaitAsync();
        pumping.Post(() => WaitFor(() => task.IsCompleted));
        semaphore.Release();
        WaitFor(() => task.IsCompleted);
        semaphore.Release();
        JoinAndCheckCount(semaphore, 1);
    });

    [Test]
    public void The_wait_handle_ends_up_signalled_exactly_if_a_permit_is_free([Values(1, 2)] int permits, [Values] bool attachedBefore) => Exhaust(() =>
    {
        using var semaphore = new NormalizedSemaphoreSlim(0);
        WaitHandle? handle = attachedBefore ? semaphore.AvailableWaitHandle : null;
        Start("taker", () => Take(semaphore));
        Start("releaser", () => semaphore.Release(permits));
        handle ??= semaphore.AvailableWaitHandle;
        JoinAndCheckCount(semaphore, permits - 1);
        Check(handle.WaitOne(0) == permits > 1);
    });

    [Test]
    public void A_wait_handle_that_is_made_during_disposal_ends_up_closed() => Exhaust(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(1);
        var handles = new WaitHandle?[2];
        StartMany(2, "asker", index =>
        {
            try
            {
                handles[index] = semaphore.AvailableWaitHandle;
            }
            catch (ObjectDisposedException)
            {
            }
        });
        semaphore.Dispose();
        JoinAll();
        Check(Array.TrueForAll(handles, handle => handle is null || handle.SafeWaitHandle.IsClosed));
        Check(handles[0] is null || handles[1] is null || handles[0] == handles[1]);
    });

    [Test]
    public void Tasks_and_threads_of_all_kinds_conserve_two_permits() => Sample(() =>
    {
        using var semaphore = new NormalizedSemaphoreSlim(0, 2);
        var room = new Room(capacity: 2);
        StartPumping("pumping", () => Visit(Outcome.Succeeded, asynchronous: false)).Post(() => Visit(Outcome.Succeeded, asynchronous: false));
        foreach (Outcome way in new[] { Outcome.Succeeded, Outcome.TimedOut, Outcome.Canceled })
        {
            Start($"{way} task", () => Visit(way, asynchronous: true));
            Start($"{way} thread", () => Visit(way, asynchronous: false));
        }

        Start("releaser", () => semaphore.Release(2));
        WaitHandle handle = null!;
        Start("observer", () => handle = semaphore.AvailableWaitHandle);
        JoinAndCheckCount(semaphore, 2);
        Check(handle.WaitOne(0));

        void Visit(Outcome way, bool asynchronous)
        {
            var quitter = new Quitter(way);
            quitter.Provoke(Me);
            if (quitter.Succeeded(Attempt(() =>
                asynchronous ? Await(semaphore.WaitAsync(quitter.Timeout, quitter.Token)) : semaphore.Wait(quitter.Timeout, quitter.Token))))
            {
                room.Enter();
                Work(Millisecond / 2);
                room.Leave();
                semaphore.Release();
            }
        }
    });

    private protected override Mutex Create()
    {
        var semaphore = new NormalizedSemaphoreSlim(1, 1);
        return new Mutex(semaphore, semaphore.Wait, () => semaphore.Release(), () => JoinAndCheckCount(semaphore, 1));
    }

    private static void Take(NormalizedSemaphoreSlim semaphore) => Succeed(() => semaphore.Wait(Timeout.Infinite));

    /// <summary>Returns the permits added.</summary>
    private static int TryRelease(NormalizedSemaphoreSlim semaphore, int permits)
    {
        try
        {
            semaphore.Release(permits);
            return permits;
        }
        catch (SemaphoreFullException)
        {
            return 0;
        }
    }

    private static bool Await(Task<bool> task)
    {
        World.Current.AwaitedTasks.Add(task);
        WaitFor(() => task.IsCompleted);
        return task.GetAwaiter().GetResult();
    }

    private static void JoinAndCheckCount(NormalizedSemaphoreSlim semaphore, int expected)
    {
        JoinAndCheckQueues(semaphore);
        Check(semaphore.CurrentCount == expected, "that permits are conserved");
    }
}
