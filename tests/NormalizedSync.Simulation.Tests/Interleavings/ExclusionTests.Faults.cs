using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.Interleavings;

// Allocations that fail, and handlers that re-enter at a throw.
public abstract partial class ExclusionTests
{
    [Test]
    public void A_first_wait_that_runs_out_of_memory_takes_nothing_and_works_the_next_time()
    {
        Search search = ExhaustFaults(
            () =>
            {
                Mutex mutex = Held();
                var quitter = new Quitter(Outcome.Canceled);
                Start("waiter", () =>
                {
                    while (!OnFullHeap(() => Check(mutex.TryEnter(Timeout.Infinite, quitter.Token))))
                    {
                    }

                    Check(OnFullHeap(mutex.Exit), "an exit that allocates nothing");
                });
                Check(OnFullHeap(mutex.Exit), "an exit that allocates nothing");
                mutex.CheckFree();
            },
            failedAllocations: 2,
            on: Machine with { HasFreshThreads = true });
        AssertSeen(search.FailedAllocations, nameof(WeakReference), nameof(WaitQueue), nameof(ManagedSignal), nameof(ThreadWaiter), nameof(CancellationTokenRegistration));
    }

    [Test]
    public void A_nested_wait_that_runs_out_of_memory_leaves_the_outer_one_whole() => ExhaustFaults(
        () =>
        {
            Mutex mutex = Held();
            var quitter = new Quitter(Outcome.Canceled);
            SimulatedThread pumping = StartPumping("pumping", mutex.Visit);
            Start("behind", mutex.Visit);
            Settle();
            pumping.Post(() => OnFullHeap(() => mutex.TryVisit(Timeout.Infinite, quitter.Token)));
            mutex.Exit();
            mutex.CheckFree();
        },
        failedAllocations: 1,
        preemptions: 1);

    [Test]
    public void The_handler_of_an_interrupted_waiter_holds_up_nobody([Values] Handler handler, [Values] bool hadReserved)
    {
        HashSet<WaiterStatus?> seen = [];
        ExhaustFaults(
            () =>
            {
                Mutex mutex = Held();
                var quitter = new Quitter(Outcome.Interrupted);
                SimulatedThread behind = null!, first = Start("first", () =>
                {
                    Install(handler, mutex.Visit, () => behind.Activity == Activity.Done);
                    Me.Handler = (() => seen.Add(StatusOf(Me))) + Me.Handler;
                    quitter.Succeeded(mutex.TryVisit(Timeout.Infinite, default));
                });
                behind = Start("behind", mutex.Visit);
                Settle();
                if (hadReserved)
                {
                    mutex.MakeTheFirstInLineReserve();
                }

                quitter.ProvokeNow(first);
                mutex.Exit();
                mutex.CheckFree();
            },
            handlers: 1);

        // A thread that has reserved gets time to answer, in which its handler starts.
        AssertSeen(seen, WaiterStatus.Parked, WaiterStatus.Awake, hadReserved ? WaiterStatus.Awake : WaiterStatus.Bypassed);
    }

    [Test]
    public void On_Mono_a_handler_that_waits_in_the_library_holds_up_nobody([Values(Handler.TakesTheSame, Handler.TakesAnother)] Handler handler) => ExhaustFaults(
        () =>
        {
            ManagedSignal.IsMono = true;
            Mutex mutex = Held();
            SimulatedThread behind = null!, first = Start("first", () =>
            {
                Install(handler, mutex.Visit, () => behind.Activity == Activity.Done);
                mutex.TryVisit(Timeout.Infinite, default);
            });
            behind = Start("behind", mutex.Visit);
            mutex.MakeTheFirstInLineReserve();
            first.Interrupt();
            mutex.Exit();
            mutex.CheckFree();
        },
        handlers: 1,
        preemptions: 1);

    [Test]
    public void The_handler_of_a_cancelled_waiter_holds_up_nobody([Values] Handler handler) => ExhaustFaults(
        () =>
        {
            Mutex mutex = Held();
            var quitter = new Quitter(Outcome.Canceled);
            SimulatedThread behind = null!, first = Start("first", () =>
            {
                Install(handler, mutex.Visit, () => behind.Activity == Activity.Done);
                quitter.Succeeded(mutex.TryVisit(Timeout.Infinite, quitter.Token));
            });
            behind = Start("behind", mutex.Visit);
            Settle();
            quitter.ProvokeNow(first);
            mutex.Exit();
            mutex.CheckFree();
        },
        handlers: 1,
        preemptions: 1);

    [Test]
    public void The_handler_of_a_failed_allocation_can_wait_for_the_same_primitive() => ExhaustFaults(
        () =>
        {
            Mutex mutex = Held();
            var quitter = new Quitter(Outcome.Canceled);
            Start("waiter", () =>
            {
                Me.Handler = () => mutex.TryVisit(Timeout.Infinite, quitter.Token);
                OnFullHeap(() => mutex.TryVisit(Timeout.Infinite, quitter.Token));
                mutex.Visit();
            });
            mutex.Exit();
            mutex.CheckFree();
        },
        failedAllocations: 2,
        handlers: 1,
        on: Machine with { HasFreshThreads = true });

    [Test]
    public void Five_threads_with_handlers_exclude_each_other_on_a_full_heap() => SampleFaults(() =>
    {
        Mutex mutex = Held();
        foreach (Outcome way in (Outcome[])[Outcome.Interrupted, .. Failures])
        {
            var quitter = new Quitter(way);
            quitter.Provoke(Start($"{way}", () =>
            {
                Me.Handler = () => mutex.TryVisit(Timeout.Infinite, default);
                OnFullHeap(() => mutex.TryVisit(quitter.Timeout, quitter.Token));
                OnFullHeap(() => mutex.TryVisit(quitter.Timeout, quitter.Token));
            }));
        }

        Work(5 * Millisecond);
        mutex.RetakeAndHoldPastTheBound();
        mutex.Visit();
        mutex.CheckFree();
    });
}
