using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.Interleavings;

// The races of reserving, and of being passed over as Away.
public abstract partial class ExclusionTests
{
    private const int LongTimeout = 60_000;

    [Test]
    public void A_reservation_that_races_a_release_and_a_barger_is_served()
    {
        HashSet<string> seen = [];
        Exhaust(() =>
        {
            Mutex mutex = Held();
            SimulatedThread waiter = Start("waiter", mutex.Visit);
            mutex.BargePastTheFirstInLine(Millisecond);
            mutex.Exit();
            bool wasReserved = mutex.IsReserved, barged = mutex.TryVisit(0, default) == Outcome.Succeeded;
            seen.Add(wasReserved && !barged ? "refused" : barged && waiter.Activity != Activity.Done ? "barged" : "");
            mutex.CheckFree();
        });
        AssertSeen(seen, "refused", "barged");
    }

    [Test]
    public void A_waiter_that_gives_up_as_it_reserves_leaves_no_reservation([ValueSource(nameof(Failures))] Outcome way)
    {
        HashSet<bool> seen = [];
        Exhaust(
            () =>
            {
                Mutex mutex = Held();
                var quitter = new Quitter(way);
                SimulatedThread first = Start("quitter", () => seen.Add(quitter.Succeeded(mutex.TryVisit(quitter.Timeout, quitter.Token))));
                Start("second", mutex.Visit);

                // Long enough that the waiter's next park is one that an interrupt ends.
                mutex.BargePastTheFirstInLine(way == Outcome.Interrupted ? 5 * Millisecond : Millisecond);
                quitter.Provoke(first);
                mutex.Exit();
                mutex.CheckFree();
            },
            Quitter.TimeoutsFor(way),
            preemptions: 2);
        AssertSeen(seen, true, false);
    }

    [Test]
    public void Nobody_gets_in_before_a_waiter_whose_reservation_stands() => Exhaust(
        () =>
        {
            Mutex mutex = Held();
            bool hasBeenIn = false;
            Start("reserver", () =>
            {
                Succeed(() => mutex.TryEnter(Timeout.Infinite, default));
                hasBeenIn = true;
                mutex.Exit();
            });
            mutex.MakeTheFirstInLineReserve();
            Start("newcomer", () => Follow(Timeout.Infinite));
            mutex.Exit();
            Follow(0);
            mutex.CheckFree();

            void Follow(int timeout)
            {
                if (Attempt(() => mutex.TryEnter(timeout, default)) == Outcome.Succeeded)
                {
                    Check(hasBeenIn, "that the reservation is honoured");
                    mutex.Exit();
                }
            }
        },
        preemptions: 2);

    [Test]
    public void A_standing_reservation_ends_with_a_waiter_that_gives_up([ValueSource(nameof(Failures))] Outcome way)
    {
        HashSet<bool> seen = [];
        Exhaust(
            () =>
            {
                Mutex mutex = Held();
                var quitter = new Quitter(way, LongTimeout);
                SimulatedThread first = Start("quitter", () => seen.Add(quitter.Succeeded(mutex.TryVisit(quitter.Timeout, quitter.Token))));
                mutex.MakeTheFirstInLineReserve();
                Start("second", mutex.Visit);
                Settle();
                quitter.Provoke(first);
                mutex.Exit();
                mutex.CheckFree();
            },
            Quitter.TimeoutsFor(way),
            preemptions: 2);
        AssertSeen(seen, true, false);
    }

    [Test]
    public void A_standing_reservation_does_not_shut_out_a_callback_of_its_own_thread() => Exhaust(() =>
    {
        Mutex mutex = Held();
        SimulatedThread pumping = StartPumping("pumping", mutex.Visit);
        mutex.MakeTheFirstInLineReserve();
        pumping.Post(mutex.Visit);
        mutex.Exit();
        mutex.CheckFree();
    });

    [Test]
    public void A_waiter_that_was_passed_over_as_away_gets_in_when_it_returns([Values] bool hadReserved) => Exhaust(
        () =>
        {
            Mutex mutex = Held();
            bool mayReturn = false;
            SimulatedThread pumping = StartPumping("pumping", mutex.Visit);
            Settle();
            if (hadReserved)
            {
                mutex.MakeTheFirstInLineReserve();
            }

            Prepare(() =>
            {
                pumping.Post(() => WaitFor(() => mayReturn));
                Settle();
                mutex.Exit();
                Check(StatusOf(pumping) == WaiterStatus.Bypassed && !mutex.IsReserved);
                Check(mutex.TryEnter(0, default));
                Start("behind", mutex.Visit);
                Settle();
            });
            mayReturn = true;
            mutex.Exit();
            mutex.CheckFree();
        },
        preemptions: 2);

    [Test]
    public void A_waiter_that_is_cancelled_while_stuck_in_a_callback_does_not_hold_up_the_next() => Exhaust(
        () =>
        {
            Mutex mutex = Held();
            var quitter = new Quitter(Outcome.Canceled);
            SimulatedThread pumping = StartPumping("pumping", () => mutex.TryVisit(Timeout.Infinite, quitter.Token)), behind = Start("behind", mutex.Visit);
            Settle();
            pumping.Post(() => WaitFor(() => behind.Activity == Activity.Done));
            Settle();
            quitter.ProvokeNow(pumping);
            mutex.Exit();
            mutex.CheckFree();
        },
        preemptions: 2);

    [Test]
    public void A_waiter_that_reserves_behind_one_that_is_away_does_not_wait_for_it() => Exhaust(() =>
    {
        Mutex mutex = Held();
        SimulatedThread pumping = StartPumping("pumping", mutex.Visit), behind = Start("behind", mutex.Visit);
        Settle();
        Prepare(() => pumping.Post(() => WaitFor(() => behind.Activity == Activity.Done)));
        mutex.MakeTheFirstInLineReserve();
        mutex.Exit();
        mutex.CheckFree();
    });

    [Test]
    public void Waits_that_are_nested_three_deep_all_get_in() => Exhaust(
        () =>
        {
            Mutex mutex = Held();
            SimulatedThread pumping = StartPumping("pumping", mutex.Visit);
            Settle();
            Prepare(() => pumping.Post(mutex.Visit));
            Start("behind", mutex.Visit);
            Settle();
            pumping.Post(mutex.Visit);
            mutex.Exit();
            mutex.CheckFree();
        },
        preemptions: 2);

    [Test]
    public void A_wait_for_another_primitive_passes_on_the_wake_up_of_the_wait_around_it() => Exhaust(
        () =>
        {
            Mutex outer = Held(), inner = Held();
            SimulatedThread pumping = StartPumping("pumping", outer.Visit), behind = Start("behind", outer.Visit);
            Settle();
            pumping.Post(inner.Visit);
            outer.Exit();
            WaitFor(() => behind.Activity == Activity.Done);
            inner.Exit();
            outer.CheckFree();
            inner.CheckFree();
        },
        preemptions: 2);
}
