using NormalizedSync.Diagnostics;
using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.Interleavings;

/// <summary>A watch asks a waiter for its stack, or flags a holder, while the lock changes hands.</summary>
[TestFixtureSource(nameof(ParkingMachines))]
public class SelfReportTests(Machine machine) : InterleavingFixture(machine)
{
    [Test]
    public void A_waiter_that_is_asked_as_it_goes_to_sleep_answers() => Exhaust(
        () =>
        {
            NormalizedLock gate = Held();
            SimulatedThread waiter = Start("waiter", () => Visit(gate));
            WaitFor(() => StatusOf(waiter) == WaiterStatus.Parked);
            WaitSnapshot wait = WaitSnapshot.All().Single();
            Check(wait.TryAsk(forStack: true));
            WaitFor(() => waiter.Activity is Activity.NativeWait or Activity.ManagedWait);
            Settle();
            Check(wait.StackRequest is { IsOpen: false, Stack: not null }, "an answer");
            gate.Exit();
            JoinAndCheckQueues(gate);
        },
        preemptions: 2);

    [Test]
    public void A_waiter_whose_answer_runs_a_handler_holds_up_nobody([Values] bool takesTheSame)
    {
        HashSet<bool> answered = [];
        Exhaust(
            () =>
            {
                NormalizedLock gate = Held();
                Start("first", () => Visit(gate));
                Settle();
                WaitSnapshot wait = WaitSnapshot.All().Single();
                SimulatedThread behind = Start("behind", () => Visit(gate));
                Settle();
                CallStack.Handler = takesTheSame ? () => Visit(gate) : () => WaitFor(() => behind.Activity == Activity.Done);
                wait.TryAsk(forStack: true);
                gate.Exit();
                JoinAndCheckQueues(gate);
                answered.Add(wait.StackRequest!.Stack is not null);
            },
            preemptions: 2);
        AssertSeen(answered, true, false);
    }

    [Test]
    public void A_writer_that_answers_lets_no_reader_by() => Exhaust(
        () =>
        {
            var gate = new NormalizedReaderWriterLockSlim();
            Prepare(gate.EnterReadLock);
            SimulatedThread writer = Start("writer", () => gate.EnterWriteScope().Dispose());
            WaitFor(() => StatusOf(writer) == WaiterStatus.Parked);
            Settle();
            WaitSnapshot wait = WaitSnapshot.All().Single();
            wait.TryAsk(forStack: true);
            SimulatedThread reader = Start("reader", () => Check(!gate.TryEnterReadLock(0), "a reader that is kept out"));
            WaitFor(() => reader.Activity == Activity.Done);
            Settle();
            Check(wait.StackRequest is { IsOpen: false }, "an answer");
            gate.ExitReadLock();
            JoinAndCheckQueues(gate);
        },
        preemptions: 2);

    [Test]
    public void A_reader_that_is_parked_only_behind_a_woken_one_is_not_blocked_by_the_upgrader() => Exhaust(
        () =>
        {
            var gate = new NormalizedReaderWriterLockSlim();
            Prepare(gate.EnterUpgradeableReadLock);
            Prepare(gate.EnterWriteLock);
            SimulatedThread first = Start("first reader", () => gate.EnterReadScope().Dispose());
            WaitFor(() => StatusOf(first) == WaiterStatus.Parked);
            Settle();
            gate.ExitWriteLock();
            if (gate.TryEnterWriteLock(0))
            {
                SimulatedThread second = Start("second reader", () => gate.EnterReadScope().Dispose());
                WaitFor(() => StatusOf(second) == WaiterStatus.Parked);
                gate.ExitWriteLock();
            }

            List<WaitSnapshot> waits = WaitSnapshot.All();
            Check(!waits.Exists(wait => wait.IsStillBlocked), "no reader that is blocked");
            gate.ExitUpgradeableReadLock();
            JoinAndCheckQueues(gate);
        },
        preemptions: 2);

    [Test]
    public void A_flag_that_races_with_the_release_is_refused_or_filled_out_by_the_holder_and_leaves_the_word_unguarded()
    {
        HashSet<bool> flagged = [];
        Exhaust(
            () =>
            {
                NormalizedLock gate = Held();
                ReleaseNote? note = null;
                Start("waiter", () => Visit(gate));
                Settle();
                Start("watch", () => note = ((IWaitable)gate).Queue.Flag(lastRelease: 0));
                gate.Exit();
                JoinAndCheckQueues(gate);
                Check(note is null || note.Releaser == ThreadRecord.Current, "the holder's note");
                flagged.Add(note is not null);
            },
            preemptions: 2);
        AssertSeen(flagged, true, false);
    }

    [Test]
    public void A_flagged_holder_that_captures_its_stack_in_Wait_holds_up_nobody_once_it_is_pulsed() => Exhaust(
        () =>
        {
            NormalizedLock gate = Held();
            SimulatedThread behind = null!;
            Start("pulser", () =>
            {
                gate.Enter();
                gate.Pulse();
                behind = Start("behind", () => Visit(gate));
                gate.Exit();
            });
            Settle();
            ReleaseNote? note = ((IWaitable)gate).Queue.Flag(lastRelease: 0);
            CallStack.Handler = () => WaitFor(() => behind?.Activity == Activity.Done);
            Check(gate.Wait());
            gate.Exit();
            JoinAndCheckQueues(gate);
            Check(note?.Stack is not null);
        },
        preemptions: 2);

    [Test]
    public void A_stack_that_runs_out_of_memory_loses_no_lock() => ExhaustFaults(
        () =>
        {
            NormalizedLock gate = Held();
            Start("waiter", () => OnFullHeap(() => Visit(gate)));
            Settle();
            WaitSnapshot.All().ForEach(wait => wait.TryAsk(forStack: true));
            _ = ((IWaitable)gate).Queue.Flag(lastRelease: 0);
            Check(OnFullHeap(gate.Exit), "an exit that does not throw");
            JoinAndCheckQueues(gate);
        },
        failedAllocations: 1,
        preemptions: 1);

    private static NormalizedLock Held()
    {
        var gate = new NormalizedLock();
        Prepare(gate.Enter);
        return gate;
    }

    private static void Visit(NormalizedLock gate) => gate.EnterScope().Dispose();
}
