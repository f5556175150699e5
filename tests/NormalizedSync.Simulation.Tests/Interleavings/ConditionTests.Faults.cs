using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.Interleavings;

// Allocations that fail, and handlers that re-enter at a throw.
public partial class ConditionTests
{
    [Test]
    public void A_wait_that_runs_out_of_memory_ends_with_the_lock_held_as_often_as_before([ValueSource(nameof(Failures))] Outcome way)
    {
        Search search = ExhaustFaults(
            () =>
            {
                var monitor = new Monitor();
                var quitter = new Quitter(way);
                Start("waiter", () => monitor.Lock(() =>
                {
                    quitter.Provoke(Me);
                    monitor.Gate.Enter();
                    OnFullHeap(() => Check(monitor.Wait(quitter.Timeout, quitter.Token) is var outcome && (outcome == way || outcome == Outcome.OutOfMemory)));
                    monitor.Gate.Exit();
                    Check(monitor.Gate.IsHeldByCurrentThread);
                }));
                monitor.Lock(() => { });
                JoinAndCheckQueues(monitor.Gate);
            },
            failedAllocations: 1,
            timeouts: Quitter.TimeoutsFor(way));
        AssertSeen(search.FailedAllocations, nameof(WaitQueue), nameof(ManagedSignal), nameof(ThreadWaiter));
    }

    [Test]
    public void A_pulse_for_a_waiter_that_runs_out_of_memory_goes_to_the_next()
    {
        HashSet<Outcome> seen = [];
        ExhaustFaults(
            () =>
            {
                var monitor = new Monitor();
                SimulatedThread first = Start("first", () => monitor.Lock(() => OnFullHeap(() => seen.Add(WaitAndPassOn(monitor)))));
                Start("next", () => monitor.Lock(() => Check(monitor.Wait() == Outcome.Succeeded)));
                Settle();
                new Quitter(Outcome.Interrupted).ProvokeNow(first);
                monitor.Lock(() => Check(OnFullHeap(monitor.Gate.Pulse), "a pulse that allocates nothing"));
                JoinAndCheckQueues(monitor.Gate);
            },
            failedAllocations: 1);
        AssertSeen(seen, Outcome.Succeeded, Outcome.Interrupted, Outcome.OutOfMemory);
    }

    [Test]
    public void The_handler_of_an_interrupted_wait_for_a_pulse_holds_up_nobody([Values] Handler handler)
    {
        HashSet<WaiterStatus?> seen = [];
        ExhaustFaults(
            () =>
            {
                var monitor = new Monitor();
                SimulatedThread behind = null!, first = Start("first", () => monitor.Lock(() =>
                {
                    // The last throw comes with the lock held, where nobody can get through.
                    bool isHeld = false;
                    Install(handler, () => VisitUnlessHeld(monitor), () => isHeld || behind.Activity == Activity.Done);
                    Me.Handler = Note + Me.Handler;
                    monitor.Wait();

                    void Note()
                    {
                        isHeld = monitor.Gate.IsHeldByCurrentThread;
                        seen.Add(StatusOf(Me));
                    }
                }));
                Settle();
                monitor.Lock(() =>
                {
                    behind = Start("behind", () => monitor.Lock(() => { }));
                    new Quitter(Outcome.Interrupted).ProvokeNow(first);
                    monitor.Gate.Pulse();
                });
                JoinAndCheckQueues(monitor.Gate);
            },
            handlers: 2,
            preemptions: 1);
        AssertSeen(seen, WaiterStatus.AwaitingPulse, WaiterStatus.Parked, WaiterStatus.Bypassed, WaiterStatus.Granted);
    }

    [Test]
    public void On_Mono_a_waiter_that_is_pulsed_while_its_handler_waits_holds_up_nobody() => ExhaustFaults(
        () =>
        {
            ManagedSignal.IsMono = true;
            var monitor = new Monitor();
            SimulatedThread? behind = null;
            SimulatedThread first = Start("first", () => monitor.Lock(() =>
            {
                Install(Handler.TakesAnother, () => { }, () => behind?.Activity == Activity.Done);
                Action takeAnother = Me.Handler!;
                Me.Handler = () => (monitor.Gate.IsHeldByCurrentThread ? null : takeAnother)?.Invoke();
                monitor.Wait();
            }));
            Settle();
            new Quitter(Outcome.Interrupted).ProvokeNow(first);
            WaitFor(() => first.Activity != Activity.Runnable);
            monitor.Lock(() =>
            {
                monitor.Gate.Pulse();
                behind = Start("behind", () => monitor.Lock(() => { }));
                Settle();
            });
            JoinAndCheckQueues(monitor.Gate);
        },
        handlers: 1,
        preemptions: 1);

    [Test]
    public void A_handler_can_wait_for_a_pulse_on_the_lock_that_its_thread_waits_on() => ExhaustFaults(
        () =>
        {
            var monitor = new Monitor();
            bool ready = false;
            SimulatedThread waiter = Start("waiter", () => monitor.Lock(() =>
            {
                monitor.Gate.Enter();
                Me.Handler = () =>
                {
                    if (!monitor.Gate.IsHeldByCurrentThread)
                    {
                        monitor.Lock(() => Check(ready || monitor.Wait() == Outcome.Succeeded));
                    }
                };
                monitor.Wait();
                monitor.Gate.Exit();
                Check(monitor.Gate.IsHeldByCurrentThread);
            }));
            Settle();
            new Quitter(Outcome.Interrupted).ProvokeNow(waiter);
            monitor.Lock(() =>
            {
                ready = true;
                monitor.Gate.PulseAll();
            });
            JoinAndCheckQueues(monitor.Gate);
        },
        handlers: 1);

    private static Outcome WaitAndPassOn(Monitor monitor)
    {
        Outcome outcome = monitor.Wait();
        if (outcome == Outcome.Succeeded)
        {
            monitor.Gate.Pulse();
        }

        return outcome;
    }

    private static void VisitUnlessHeld(Monitor monitor)
    {
        if (monitor.Gate.IsHeldByCurrentThread)
        {
            monitor.Gate.EnterScope().Dispose();
        }
        else
        {
            monitor.Lock(() => { });
        }
    }
}
