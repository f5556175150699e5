using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.Interleavings;

// Allocations that fail, and handlers that re-enter at a throw.
public partial class ReaderWriterTests
{
    [Test]
    public void A_first_wait_that_runs_out_of_memory_takes_nothing_and_works_the_next_time([Values] Mode mode)
    {
        Search search = ExhaustFaults(
            () =>
            {
                var gate = new Gate();
                var quitter = new Quitter(Outcome.Canceled);
                gate.Enter(Mode.Write);
                Start("waiter", () =>
                {
                    while (AttemptOnFullHeap(() => gate.TryEnter(mode, Timeout.Infinite, quitter.Token)) != Outcome.Succeeded)
                    {
                    }

                    gate.Exit(mode);
                });
                gate.Exit(Mode.Write);
                gate.CheckFree();
            },
            failedAllocations: 2,
            preemptions: 1,
            on: Machine with { HasFreshThreads = true, Processors = 1 });
        AssertSeen(search.FailedAllocations, nameof(WeakReference), nameof(WaitQueue), nameof(ManagedSignal), nameof(ThreadWaiter), nameof(CancellationTokenRegistration));
    }

    [Test]
    public void A_read_that_cannot_set_the_bias_takes_nothing_and_its_handler_can_enter([Values] Mode inHandler)
    {
        Search search = ExhaustFaults(
            () =>
            {
                var gate = new Gate();
                gate.Enter(Mode.Read);
                gate.BiasAtTheNextOverlap();
                Start("reader", () =>
                {
                    Me.Handler = () => gate.TryVisit(inHandler, Timeout.Infinite);
                    OnFullHeap(() => gate.TryVisit(Mode.Read, Timeout.Infinite));
                    gate.Read();
                });
                gate.Exit(Mode.Read);
                gate.CheckFree();
            },
            failedAllocations: 1,
            handlers: 1);
        AssertSeen(search.FailedAllocations, typeof(int[]).Name, nameof(WaitQueue));
    }

    [Test]
    public void The_handler_of_an_interrupted_waiter_holds_up_nobody([Values] Handler handler, [Values(Mode.Read, Mode.Write)] Mode mode) => ExhaustFaults(
        () =>
        {
            var gate = new Gate();
            var quitter = new Quitter(Outcome.Interrupted);
            Mode other = mode == Mode.Read ? Mode.Write : Mode.Read;
            gate.Enter(other);
            SimulatedThread behind = null!, first = Start("first", () =>
            {
                Install(handler, () => gate.Visit(other), () => behind.Activity == Activity.Done);
                quitter.Succeeded(gate.TryVisit(mode, Timeout.Infinite));
            });
            behind = Start("behind", () => gate.Visit(other));
            Settle();
            quitter.ProvokeNow(first);
            gate.Exit(other);
            gate.CheckFree();
        },
        handlers: 1,
        preemptions: 1);

    [Test]
    public void Five_threads_with_handlers_keep_to_their_modes_on_a_full_heap() => SampleFaults(() =>
    {
        var gate = new Gate();
        gate.Enter(Mode.Read);
        foreach (Outcome way in (Outcome[])[Outcome.Interrupted, .. Failures])
        {
            var quitter = new Quitter(way);
            quitter.Provoke(Start($"{way}", () =>
            {
                Me.Handler = () => gate.TryVisit(way == Outcome.Interrupted ? Mode.Read : Mode.Write, Timeout.Infinite);
                gate.BiasAtTheNextOverlap();
                OnFullHeap(() => gate.TryVisit(Mode.Read, quitter.Timeout, quitter.Token));
                OnFullHeap(() => gate.TryVisit(Mode.Write, quitter.Timeout, quitter.Token));
                Me.Handler = null;
                OnFullHeap(() => gate.TryUpgrade(quitter.Timeout, quitter.Token));
            }));
        }

        Work(5 * Millisecond);
        gate.Exit(Mode.Read);
        gate.CheckFree();
    });
}
