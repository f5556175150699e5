using NormalizedSync.Platform;
using NormalizedSync.Waiting;
using Entry = NormalizedSync.NormalizedAsyncLock.Entry;
using Scope = NormalizedSync.NormalizedAsyncLock.Scope;

namespace NormalizedSync.Simulation.Interleavings;

/// <summary>Its threads wait as the semaphore's do, whose tests cover their barging.</summary>
[TestFixtureSource(nameof(ParkingMachines))]
public class AsyncLockTests(Machine machine) : InterleavingFixture(machine)
{
    [Test]
    public void Two_tasks_and_a_thread_exclude_each_other() => Exhaust(
        () =>
        {
            var gate = new Gate();
            Start("task", () => gate.VisitAsync());
            Start("thread", () => gate.Visit());
            gate.VisitAsync();
            gate.CheckFree();
        },
        preemptions: 2);

    [Test]
    public void Tasks_and_threads_enter_in_the_order_in_which_they_queued_while_a_task_waits([Values] bool taskFirst, [Values] bool newcomerIsTask) => Exhaust(
        () =>
        {
            var gate = new Gate();
            Scope held = gate.Hold();
            List<int> order = [];
            Arrive(0, taskFirst);
            Settle();
            Arrive(1, !taskFirst);
            Settle();
            Arrive(2, newcomerIsTask);
            gate.Exit(held);
            gate.CheckFree();
            Check(order is [0, 1, 2], "first in, first out");

            void Arrive(int place, bool isTask) => Start($"caller {place}", () => gate.Visit(isTask, ended: _ => order.Add(place)));
        },
        preemptions: 1);

    [Test]
    public void A_release_that_races_the_end_of_a_task_does_not_lose_the_lock([Values(Outcome.TimedOut, Outcome.Canceled)] Outcome way, [Values] bool hasQueued) =>
        RaceAQuitter(way, isTask: true, hasQueued);

    [Test]
    public void A_release_that_races_the_end_of_a_thread_does_not_lose_the_lock([ValueSource(nameof(Failures))] Outcome way) =>
        RaceAQuitter(way, isTask: false, hasQueued: true);

    [Test]
    public void A_scope_that_is_disposed_twice_never_releases_the_next_holder([Values] bool atOnce, [Values] bool nextIsTask, [Values] bool hasQueued) => Exhaust(
        () =>
        {
            var gate = new Gate();
            Scope held = gate.Hold();
            Start("next", () => gate.Visit(nextIsTask));
            if (hasQueued)
            {
                Settle();
            }

            gate.Room.Leave();
            if (atOnce)
            {
                Start("disposer", held.Dispose);
            }
            else
            {
                held.Dispose();
            }

            held.Dispose();
            gate.CheckFree();
        },
        preemptions: 2);

    [Test]
    public void A_scope_that_is_disposed_twice_at_once_lets_in_only_the_first_of_a_convoy() => Exhaust(() =>
    {
        var gate = new Gate();
        Scope held = gate.Lock.EnterScope();
        Entry[] entries = [];
        Prepare(() => entries = [.. Enumerable.Range(0, 3).Select(_ => gate.Lock.EnterScopeAsync())]);
        Start("disposer", held.Dispose);
        held.Dispose();
        JoinAll();
        for (int next = 0; next < entries.Length; next++)
        {
            Check(entries[next].IsCompleted && !entries.Skip(next + 1).Any(later => later.IsCompleted), "one holder");
            entries[next].GetResult().Dispose();
        }

        gate.CheckFree();
    });

    [Test]
    public void A_continuation_that_is_registered_as_the_lock_is_granted_runs_once_on_the_pool()
    {
        HashSet<string> seen = [];
        Exhaust(() =>
        {
            var gate = new Gate();
            Scope held = gate.Hold();
            Entry entry = default;
            Prepare(() => entry = gate.Lock.EnterScopeAsync().ConfigureAwait(false));
            Start("releaser", held.Dispose);
            int runs = 0;
            bool wasCompleted = entry.IsCompleted;
            entry.UnsafeOnCompleted(() =>
            {
                Check(Me.Name == "pool" && ++runs == 1);
                entry.GetResult().Dispose();
            });
            seen.Add(wasCompleted ? "granted before" : World.Current.Threads[^1].Name == "pool" ? "granted meanwhile" : "granted after");
            gate.CheckFree();
            Check(runs == 1, "that the continuation runs");
        });
        AssertSeen(seen, "granted before", "granted meanwhile", "granted after");
    }

    [Test]
    public void Of_two_awaits_of_one_entry_exactly_one_gets_the_lock() => Exhaust(
        () =>
        {
            var gate = new Gate();
            Scope held = gate.Hold();
            Entry entry = default;
            Prepare(() => entry = gate.Lock.EnterScopeAsync().ConfigureAwait(false));
            int entered = 0, refused = 0;
            StartMany(2, "awaiter", _ => entry.UnsafeOnCompleted(() =>
            {
                WaitFor(() => HasEnded(entry));
                try
                {
                    entry.GetResult().Dispose();
                    entered++;
                }
                catch (InvalidOperationException)
                {
                    refused++;
                }
            }));
            gate.Exit(held);
            gate.CheckFree();
            Check((entered, refused) == (1, 1), "one holder");
        },
        preemptions: 1);

    [Test]
    public void A_late_callback_does_not_end_the_next_wait([Values(Outcome.TimedOut, Outcome.Canceled)] Outcome way)
    {
        HashSet<(bool Entered, bool Reused)> seen = [];
        Exhaust(
            () =>
            {
                var gate = new Gate();
                var quitter = new Quitter(way);
                Scope held = gate.Hold();
                Entry first = gate.Lock.TryEnterScopeAsync(quitter.Timeout, quitter.Token);
                Waiter? waiter = FirstInLine(gate.Lock);
                quitter.Provoke(null);
                held.Dispose();
                WaitFor(() => HasEnded(first));
                bool entered = quitter.Succeeded(Attempt(() => (held = first.GetResult()).IsEntered));
                held = entered ? held : gate.Lock.EnterScope();
                Entry second = gate.Lock.EnterScopeAsync();
                seen.Add((entered, FirstInLine(gate.Lock) == waiter));
                JoinAll();
                Check(!second.IsCompleted, "that the second entry still waits");
                held.Dispose();
                second.GetResult().Dispose();
                gate.CheckFree();
            },
            Quitter.TimeoutsFor(way));

        // Where unregistering waits for a running callback, a cancellation never prevents the reuse.
        AssertSeen(seen, (false, false), (true, way == Outcome.Canceled && Machine.IsFramework), (true, way == Outcome.Canceled));
    }

    /// <summary>As in a caller that registers a continuation only to be woken, and also polls.</summary>
    [Test]
    public void A_waiter_is_not_reused_before_its_continuation_has_run() => Exhaust(() =>
    {
        var gate = new Gate();
        Scope held = gate.Hold();
        int firstRuns = 0, secondRuns = 0;
        Entry first = gate.Lock.EnterScopeAsync().ConfigureAwait(false);
        first.UnsafeOnCompleted(() => firstRuns++);
        held.Dispose();
        held = first.GetResult();
        Entry second = gate.Lock.EnterScopeAsync().ConfigureAwait(false);
        second.UnsafeOnCompleted(() => secondRuns++);
        JoinAll();
        Check((firstRuns, secondRuns) == (1, 0), "that each continuation belongs to its own wait");
        held.Dispose();
        second.GetResult().Dispose();
        gate.CheckFree();
        Check((firstRuns, secondRuns) == (1, 1));
    });

    [Test]
    public void A_first_wait_that_runs_out_of_memory_takes_nothing_and_works_the_next_time([Values] bool isTask)
    {
        Search search = ExhaustFaults(
            () =>
            {
                var gate = new Gate();
                Scope held = gate.Hold();
                var quitter = new Quitter(Outcome.Canceled);
                Start("waiter", () =>
                {
                    Me.Handler = () => OnFullHeap(() => gate.VisitAsync());
                    OnFullHeap(() => gate.Visit(isTask, 60_000, token: quitter.Token));
                    gate.Visit(isTask);
                });
                gate.Exit(held);
                gate.CheckFree();
            },
            failedAllocations: 2,
            handlers: 1,
            preemptions: 1,
            on: Machine with { HasFreshThreads = true });
        AssertSeen(search.FailedAllocations, nameof(WaitQueue), nameof(CancellationTokenRegistration), nameof(Continuation), isTask ? nameof(Timer) : nameof(ThreadWaiter));
    }

    [Test]
    public void The_handler_of_an_interrupted_thread_holds_up_no_task([Values] Handler handler) => ExhaustFaults(
        () =>
        {
            var gate = new Gate();
            Scope held = gate.Hold();
            bool isThrough = false;
            SimulatedThread first = Start("first", () =>
            {
                Install(handler, () => gate.Visit(), () => isThrough);
                gate.Visit();
            });
            Start("behind", () => gate.VisitAsync(ended: _ => isThrough = true));
            Settle();
            new Quitter(Outcome.Interrupted).ProvokeNow(first);
            gate.Exit(held);
            gate.CheckFree();
        },
        handlers: 1,
        preemptions: 1);

    [Test]
    public void Tasks_and_threads_of_all_kinds_exclude_each_other_on_a_full_heap() => SampleFaults(() =>
    {
        var gate = new Gate();
        Scope held = gate.Hold();
        foreach (Outcome way in Failures)
        {
            var quitter = new Quitter(way);
            quitter.Provoke(Start($"{way} thread", () =>
            {
                Me.Handler = () => gate.Visit();
                OnFullHeap(() => gate.Visit(isTask: false, quitter.Timeout, token: quitter.Token));
            }));
            Start($"{way} task", () => OnFullHeap(() => gate.VisitAsync(quitter.Timeout, _ => OnFullHeap(() => gate.VisitAsync()), quitter.Token)));
        }

        Work(5 * Millisecond);
        gate.Exit(held);
        held.Dispose();
        gate.CheckFree();
    });

    private static bool HasEnded(Entry entry)
    {
        bool hasEnded = false;
        World.Current.Unscheduled(() => hasEnded = entry.IsCompleted);
        return hasEnded;
    }

    private void RaceAQuitter(Outcome way, bool isTask, bool hasQueued)
    {
        HashSet<bool> seen = [];
        Exhaust(
            () =>
            {
                var gate = new Gate();
                var quitter = new Quitter(way);
                Scope held = gate.Hold();
                SimulatedThread first = Start("quitter", () => gate.Visit(isTask, quitter.Timeout, outcome => seen.Add(quitter.Succeeded(outcome)), quitter.Token));
                if (hasQueued)
                {
                    Start("behind", () => gate.VisitAsync());
                    Settle();
                }

                quitter.Provoke(first);
                gate.Exit(held);
                gate.CheckFree();
            },
            Quitter.TimeoutsFor(way),
            preemptions: 2);
        AssertSeen(seen, true, false);
    }

    /// <summary>A lock that checks its own exclusion, and that every wait ends once.</summary>
    private sealed class Gate
    {
        private int _pending;

        public NormalizedAsyncLock Lock { get; } = new();

        public Room Room { get; } = new();

        public Scope Hold()
        {
            Scope scope = Lock.EnterScope();
            Room.Enter();
            return scope;
        }

        public void Exit(Scope scope)
        {
            Room.Leave();
            Check(Lock.IsHeld, "that only its holder releases the lock");
            Check(OnFullHeap(scope.Dispose), "a release that allocates nothing");
        }

        /// <summary>Calls <paramref name="ended"/> with the outcome, inside the lock if that was entered.</summary>
        public void Visit(bool isTask = false, int timeout = Timeout.Infinite, Action<Outcome>? ended = null, CancellationToken token = default)
        {
            if (isTask)
            {
                VisitAsync(timeout, ended, token);
            }
            else
            {
                Finish(() => Lock.TryEnterScope(timeout, token), ended);
            }
        }

        /// <summary>Does what the compiler makes of an <c>await</c>, so it may return before the visit.</summary>
        public void VisitAsync(int timeout = Timeout.Infinite, Action<Outcome>? ended = null, CancellationToken token = default)
        {
            Entry entry = Lock.TryEnterScopeAsync(timeout, token).ConfigureAwait(false);
            if (entry.IsCompleted)
            {
                Finish(entry.GetResult, ended);
                return;
            }

            _pending++;
            entry.UnsafeOnCompleted(() =>
            {
                Check(Me.Name == "pool", "a continuation on the pool");
                _pending--;
                Finish(entry.GetResult, ended);
            });
        }

        public void CheckFree()
        {
            JoinAndCheckQueues(Lock);
            Check(_pending == 0, "that every continuation runs once");
            Check(!Lock.IsHeld, "free at the end");
        }

        private void Finish(Func<Scope> enter, Action<Outcome>? ended)
        {
            Scope scope = default;
            Outcome outcome = Attempt(() => (scope = enter()).IsEntered);
            if (scope.IsEntered)
            {
                Room.Enter();
            }

            ended?.Invoke(outcome);
            if (scope.IsEntered)
            {
                Exit(scope);
            }
        }
    }
}
