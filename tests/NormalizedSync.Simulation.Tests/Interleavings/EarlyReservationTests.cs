using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.Interleavings;

/// <summary>A spinner that sees another thread enter goes to the front of the line, and reserves for the rest of its spin.</summary>
[TestFixtureSource(nameof(SpinningMachines))]
public class EarlyReservationTests(Machine machine) : InterleavingFixture(machine)
{
    public static Machine[] SpinningMachines => [Machines[0], Machines[3]];

    [Test]
    public void Spinners_go_to_the_front_until_the_first_in_line_has_been_overtaken_for_too_long([Values] bool tooLong) => Exhaust(() => Prepare(() =>
    {
        var stage = new Stage();
        SimulatedThread early = stage.StartSpinner("early", stage.Mutex.Visit);
        stage.PassOverTheSpinners();
        SimulatedThread sleeper = Start("sleeper", stage.Mutex.Visit);
        Settle();
        stage.Resume(early);
        WaitFor(() => early.Meter.Parks != 0);
        Check(stage.HaveReserved.Contains(early), "that the first spinner reserves");
        Check(FirstInLine(stage.Gate)?.ThreadId == sleeper.Id && !stage.Mutex.IsReserved, "that a spinner goes to the back to sleep");
        Work(WaitPolicy.ReserveAfter * (tooLong ? 11 : 8) / 10);
        SimulatedThread late = stage.StartSpinner("late", stage.Mutex.Visit);
        Freeze(sleeper, () => late.Meter.Parks != 0);
        stage.PassOverTheSpinners();
        stage.Resume(late);
        WaitFor(() => late.Meter.Parks != 0);
        Check(stage.HaveReserved.Contains(late) != tooLong, "that overtaking ends at the bound");
        stage.Mutex.Exit();
        stage.Mutex.CheckFree();
    }));

    [Test]
    public void An_early_reservation_that_races_a_release_and_a_barger_loses_no_wake_up()
    {
        HashSet<string> seen = [];
        Exhaust(
            () =>
            {
                var stage = new Stage();
                SimulatedThread spinner = stage.StartSpinnerBeforeASleeper(stage.Mutex.Visit);
                stage.Mutex.Exit();
                bool barged = stage.Mutex.TryVisit(0, default) == Outcome.Succeeded;
                stage.Mutex.CheckFree();
                seen.Add(!stage.HaveReserved.Contains(spinner) ? "took it at once" : spinner.Meter.Parks != 0 ? "slept" : barged ? "" : "handed off");
            },
            preemptions: 2);
        AssertSeen(seen, "took it at once", "slept", "handed off");
    }

    [Test]
    public void A_spinner_that_gives_up_as_it_reserves_does_not_hold_up_the_sleeper([Values(Outcome.TimedOut, Outcome.Canceled)] Outcome way)
    {
        HashSet<(bool Reserved, bool Entered)> seen = [];
        Exhaust(
            () =>
            {
                var stage = new Stage();
                var quitter = new Quitter(way, timeout: 1);
                bool entered = false;
                SimulatedThread spinner = stage.StartSpinnerBeforeASleeper(() => entered = quitter.Succeeded(stage.Mutex.TryVisit(quitter.Timeout, quitter.Token)));
                quitter.ProvokeNow(spinner);
                Work(way == Outcome.TimedOut ? Millisecond : 0);
                stage.Mutex.Exit();
                stage.Mutex.CheckFree();
                seen.Add((stage.HaveReserved.Contains(spinner), entered));
            },
            preemptions: 2);
        AssertSeen(seen, (true, true), (true, false));
    }

    /// <summary>A lock that the main thread holds, with a spin of a few polls.</summary>
    private sealed class Stage
    {
        /// <summary>The poll before this pause has noted the lock's entries, and the next compares them.</summary>
        private const int PauseToStopAt = 2;

        private readonly HashSet<SimulatedThread> _stopped = [];

        public Stage()
        {
            Mutex = new Mutex(Gate, Gate.TryEnter, Gate.Exit, () => JoinAndCheckQueues(Gate));
            Prepare(() => Check(Mutex.TryEnter(0, default)));
            Cpu.AfterPause = () =>
            {
                SimulatedThread me = Me;
                if (me.Meter.Pauses == PauseToStopAt && _stopped.Contains(me))
                {
                    WaitFor(() => !_stopped.Contains(me));
                }
                else if (me.Meter.Parks == 0 && me.Local is ThreadRecord { Waiter.HasReserved: true })
                {
                    Check(FirstInLine(Gate)?.ThreadId == me.Id, "a reservation only from the front");
                    HaveReserved.Add(me);
                }
            };
        }

        public NormalizedLock Gate { get; } = new(null, new SpinPolicy(Nanoseconds.ToTimeSpan(Tuning.SpinTime * 5 / 2), TimeSpan.Zero));

        public Mutex Mutex { get; }

        /// <summary>The threads that have spun with a reservation before they first slept.</summary>
        public HashSet<SimulatedThread> HaveReserved { get; } = [];

        public SimulatedThread StartSpinner(string name, Action body)
        {
            SimulatedThread spinner = Start(name, body);
            _stopped.Add(spinner);
            return spinner;
        }

        public void PassOverTheSpinners() => Mutex.BargePastTheFirstInLine(0);

        public void Resume(SimulatedThread spinner) => _stopped.Remove(spinner);

        /// <summary>The spinner is about to find that it was passed over, and another thread is parked.</summary>
        public SimulatedThread StartSpinnerBeforeASleeper(Action body)
        {
            SimulatedThread spinner = StartSpinner("spinner", body);
            PassOverTheSpinners();
            Start("sleeper", Mutex.Visit);
            Settle();
            Resume(spinner);
            return spinner;
        }
    }
}
