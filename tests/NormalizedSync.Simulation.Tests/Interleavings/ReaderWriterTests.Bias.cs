namespace NormalizedSync.Simulation.Interleavings;

// Readers that count themselves in slots, against the writers that end that.
public partial class ReaderWriterTests
{
    [Test]
    public void A_biased_read_that_races_the_revocation_is_counted_or_backs_out([Values] bool upgrades)
    {
        HashSet<Route> seen = [];
        Exhaust(() =>
        {
            Gate gate = Gate.Biased(seen);
            Start("writer", upgrades ? gate.Upgrade : gate.Write);
            gate.Read();
            gate.CheckFree();
        });
        AssertSeen(seen, Route.Slot, Route.Word);
    }

    [Test]
    public void A_reader_that_backs_out_of_a_slot_and_one_that_leaves_it_keep_the_count()
    {
        HashSet<Route> seen = [];
        Exhaust(
            () =>
            {
                Gate gate = Gate.Biased(seen);
                gate.Enter(Mode.Read);
                Start("reader", gate.Read);
                Start("writer", gate.Write);
                gate.Exit(Mode.Read);
                gate.CheckFree();
            },
            preemptions: 2);
        AssertSeen(seen, Route.Slot, Route.Word);
    }

    [Test]
    public void Two_readers_that_meet_in_one_slot_are_both_counted()
    {
        HashSet<Route> routes = [];
        HashSet<bool> movedOn = [];
        Exhaust(() =>
        {
            Gate gate = Gate.Biased(routes);
            Start("reader", gate.Read);
            gate.Enter(Mode.Read);
            JoinAll();
            movedOn.Add(Platform.CurrentThread.ReaderSlot != 0 || Waiting.ThreadRecord.Current.Reads.PreferredSlot != 0);
            Check(gate.TryVisitOnAnotherThread(Mode.Write) == Outcome.TimedOut);
            gate.Exit(Mode.Read);
            gate.CheckFree();
        });
        AssertSeen(movedOn, true, false);
        Assert.That(routes, Is.EquivalentTo([Route.Slot]));
    }

    [Test]
    public void A_bias_that_is_set_as_a_writer_arrives_or_joins_the_line_does_not_shut_it_out([Values] bool upgrades)
    {
        HashSet<Route> seen = [];
        Exhaust(
            () =>
            {
                var gate = new Gate { Routes = seen };
                gate.Enter(Mode.Read);
                gate.BiasAtTheNextOverlap();
                Start("reader", () =>
                {
                    gate.Read();
                    gate.Read();
                });
                Start("writer", upgrades ? gate.Upgrade : gate.Write);
                gate.Exit(Mode.Read);
                gate.CheckFree();
            },
            preemptions: 2);
        AssertSeen(seen, Route.Slot, Route.Word);
    }

    [Test]
    public void A_reader_whose_count_was_moved_leaves_rightly_when_the_bias_is_back()
    {
        HashSet<Route> seen = [];
        Exhaust(
            () =>
            {
                Gate gate = Gate.Biased();
                gate.Enter(Mode.Read);
                Check(gate.TryVisitOnAnotherThread(Mode.Write) == Outcome.TimedOut && !gate.IsBiased);
                gate.BiasAtTheNextOverlap();
                Check(gate.TryVisitOnAnotherThread(Mode.Read) == Outcome.Succeeded && gate.IsBiased);
                gate.Routes = seen;
                Start("reader", gate.Read);
                Start("writer", () => gate.TryVisit(Mode.Write, 0));
                gate.Exit(Mode.Read);
                gate.CheckFree();
            },
            preemptions: 2);
        AssertSeen(seen, Route.Slot, Route.Word);
    }
}
