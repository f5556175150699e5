using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.Interleavings;

// The order of waiting readers and writers, and the hand-off to readers whose turn has come.
public partial class ReaderWriterTests
{
    [Test]
    public void A_writer_that_is_woken_and_has_yet_to_run_stops_readers_but_no_writer() => Exhaust(() => Prepare(() =>
    {
        var gate = new Gate();
        bool mayRun = false;
        gate.Enter(Mode.Read);
        SimulatedThread writer = Start("writer", gate.Write);
        Settle();
        Freeze(writer, () => mayRun);
        gate.Exit(Mode.Read);
        Check(gate.TryVisit(Mode.Read, 0) == Outcome.TimedOut && gate.TryVisit(Mode.Upgradeable, 0) == Outcome.TimedOut, "that a reader does not pass a writer");
        Check(gate.TryVisit(Mode.Write, 0) == Outcome.Succeeded, "that a running writer passes");
        mayRun = true;
        gate.CheckFree();
    }));

    [Test]
    public void The_waiting_writers_go_in_a_row_and_then_all_readers_before_a_later_writer() => Exhaust(
        () =>
        {
            var gate = new Gate();
            string order = "";
            int readers = 0;
            gate.Enter(Mode.Read);
            foreach (char mode in "WRWR")
            {
                Start($"{mode}", mode == 'W' ? Write : Read);
                Settle();
            }

            Work(2 * WaitPolicy.Turn);
            gate.Exit(Mode.Read);
            gate.CheckFree();
            Check(order == "WWRRW", $"batches, but the order was {order}");

            void Write()
            {
                gate.Enter(Mode.Write);
                order += "W";
                if (order == "WW")
                {
                    Start("later", Write);
                    Settle();
                }

                gate.Exit(Mode.Write);
            }

            void Read()
            {
                gate.Enter(Mode.Read);
                order += "R";
                readers++;
                WaitFor(() => readers == 2);
                gate.Exit(Mode.Read);
            }
        },
        preemptions: 1);

    [Test]
    public void A_reader_that_gave_up_leaves_no_turn_to_a_later_one() => Exhaust(() => Prepare(() =>
    {
        var gate = new Gate();
        gate.Enter(Mode.Read);
        Start("first writer", () =>
        {
            gate.Enter(Mode.Write);
            Check(gate.TryVisitOnAnotherThread(Mode.Read) == Outcome.TimedOut);
            WaitFor(() => World.Current.Threads[2].Activity == Activity.Done);
            gate.Exit(Mode.Write);
        });
        Settle();
        Start("quitter", () => Check(gate.TryVisit(Mode.Read, 3) == Outcome.TimedOut));
        Settle();
        gate.Exit(Mode.Read);
        JoinAll();
        gate.Enter(Mode.Read);
        Start("writer", gate.Write);
        Settle();
        Start("reader", () => Check(gate.TryVisit(Mode.Read, 3) == Outcome.TimedOut, "that a reader does not pass a writer"));
        WaitFor(() => World.Current.Threads[^1].Activity == Activity.Done);
        gate.Exit(Mode.Read);
        gate.CheckFree();
    }));

    [Test]
    public void A_reader_that_gives_up_as_it_is_handed_the_lock_takes_nothing_with_it([ValueSource(nameof(Failures))] Outcome way)
    {
        HashSet<bool> seen = [];
        Exhaust(
            () =>
            {
                var gate = new Gate();
                var quitter = new Quitter(way, timeout: 3);
                gate.Enter(Mode.Write);
                SimulatedThread reader = Start("quitter", () => seen.Add(quitter.Succeeded(gate.TryVisit(Mode.Read, quitter.Timeout, quitter.Token))));
                Settle();
                Work(2 * WaitPolicy.Turn);
                quitter.Provoke(reader);
                gate.Exit(Mode.Write);
                gate.Write();
                gate.CheckFree();
            },
            Quitter.TimeoutsFor(way),
            preemptions: 2);
        AssertSeen(seen, true, false);
    }

    [Test]
    public void A_reader_that_is_handed_the_lock_in_a_callback_keeps_no_writer_out([Values] bool callbackWrites) => Exhaust(
        () =>
        {
            var gate = new Gate();
            bool hasWritten = false;
            gate.Enter(Mode.Write);
            SimulatedThread reader = StartPumping("pumping", gate.Read);
            Settle();
            Work(2 * WaitPolicy.Turn);
            reader.Post(callbackWrites ? gate.Write : () => WaitFor(() => hasWritten));
            gate.Exit(Mode.Write);
            gate.Write();
            hasWritten = true;
            gate.CheckFree();
        },
        preemptions: 2);
}
