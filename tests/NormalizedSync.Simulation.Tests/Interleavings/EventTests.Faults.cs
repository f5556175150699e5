using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.Interleavings;

// Allocations that fail, and handlers that re-enter at a throw.
public partial class EventTests
{
    [Test]
    public void A_wait_that_runs_out_of_memory_works_the_next_time_and_Set_allocates_nothing()
    {
        Search search = ExhaustFaults(
            () =>
            {
                var signal = new NormalizedManualResetEventSlim();
                var quitter = new Quitter(Outcome.Canceled);
                Start("waiter", () =>
                {
                    while (AttemptOnFullHeap(() => signal.Wait(Timeout.Infinite, quitter.Token)) != Outcome.Succeeded)
                    {
                    }

                    Check(signal.IsSet);
                });
                Check(OnFullHeap(signal.Set));
                JoinAndCheckQueues(signal);
            },
            failedAllocations: 2,
            on: Machine with { HasFreshThreads = true });
        AssertSeen(search.FailedAllocations, nameof(WeakReference), nameof(WaitQueue), nameof(ManagedSignal), nameof(CancellationTokenRegistration));
    }

    [Test]
    public void The_handler_of_an_interrupted_waiter_holds_up_nobody([Values] Handler handler) => ExhaustFaults(
        () =>
        {
            var signal = new NormalizedManualResetEventSlim();
            var quitter = new Quitter(Outcome.Interrupted);
            SimulatedThread behind = null!, first = Start("first", () =>
            {
                Install(handler, () => Pass(signal), () => behind.Activity == Activity.Done);
                quitter.Succeeded(Attempt(() => signal.Wait(Timeout.Infinite)));
            });
            behind = Start("behind", () => Pass(signal));
            Settle();
            quitter.ProvokeNow(first);
            signal.Set();
            JoinAndCheckQueues(signal);
        },
        handlers: 1);

    [Test]
    public void A_wait_handle_that_could_not_be_made_can_be_made_later_and_follows_the_event()
    {
        Search search = ExhaustFaults(
            () =>
            {
                using var signal = new NormalizedManualResetEventSlim();
                WaitHandle? inHandler = null;
                Start("setter", () => Check(OnFullHeap(signal.Set)));
                Me.Handler = () => OnFullHeap(() => inHandler = signal.WaitHandle);
                OnFullHeap(() => _ = signal.WaitHandle);
                WaitHandle handle = signal.WaitHandle;
                JoinAndCheckQueues(signal);
                Check(handle.WaitOne(0) && (inHandler ?? handle) == handle);
            },
            failedAllocations: 2,
            handlers: 1);
        AssertSeen(search.FailedAllocations, nameof(WaitQueue), nameof(ManualResetEvent), nameof(HandleMirror));
    }

    [Test]
    public void A_handler_for_a_wait_handle_that_is_closed_during_Set_holds_up_nobody([Values] Handler handler) => ExhaustFaults(
        () =>
        {
            var signal = new NormalizedManualResetEventSlim();
            WaitHandle handle = signal.WaitHandle;
            SimulatedThread waiter = Start("waiter", () => Pass(signal));
            Settle();
            Start("closer", handle.Dispose);
            Install(handler, signal.Set, () => waiter.Activity == Activity.Done);
            signal.Set();
            JoinAndCheckQueues(signal);
        },
        handlers: 1,
        preemptions: 1);
}
