namespace NormalizedSync.Simulation.Interleavings;

/// <summary>What holds for the lock, a semaphore with one permit and the write mode alike.</summary>
public abstract partial class ExclusionTests(Machine machine) : InterleavingFixture(machine)
{
    [Test]
    public void Two_threads_that_enter_twice_exclude_each_other() => Exhaust(() => Contend(threads: 2, visits: 2));

    [Test]
    public void Three_threads_exclude_each_other() => Exhaust(() => Contend(threads: 3, visits: 1));

    [Test]
    public void A_wait_survives_a_spurious_wake_and_the_move_to_managed_parking() => Exhaust(
        () =>
        {
            Mutex mutex = Held();
            Start("waiter", mutex.Visit);
            mutex.Exit();
            mutex.CheckFree();
        },
        timeouts: 1,
        spuriousWakes: 1);

    [Test]
    public void A_newcomer_and_a_parked_waiter_both_get_in() => Exhaust(() =>
    {
        Mutex mutex = Held();
        Start("waiter", mutex.Visit);
        Settle();
        Start("newcomer", mutex.Visit);
        mutex.Exit();
        mutex.CheckFree();
    });

    [Test]
    public void A_spinner_and_a_newcomer_that_race_for_a_release_exclude_each_other() => Exhaust(() =>
    {
        Mutex mutex = Held();
        SimulatedThread spinner = Start("spinner", mutex.Visit);
        WaitFor(() => spinner.HasStarted);
        mutex.Exit();
        Start("newcomer", mutex.Visit);
        mutex.CheckFree();
    });

    [Test]
    public void An_overdue_waiter_gets_in_and_the_next_is_woken_in_turn()
    {
        HashSet<bool> barged = [];
        Exhaust(() =>
        {
            Mutex mutex = Held();
            Start("first", mutex.Visit);
            Start("second", mutex.Visit);
            Settle();
            barged.Add(mutex.RetakeAndHoldPastTheBound());
            mutex.CheckFree();
        });
        AssertSeen(barged, true, false);
    }

    [Test]
    public void A_waiter_that_gives_up_as_it_arrives_takes_nothing_with_it([ValueSource(nameof(Failures))] Outcome way) => ExhaustQuitting(way, quit =>
    {
        Mutex mutex = Held();
        Action provoke = quit(mutex);
        provoke();
        mutex.Exit();
        mutex.CheckFree();
    });

    [Test]
    public void A_wake_up_for_a_waiter_that_gives_up_is_passed_on([ValueSource(nameof(Failures))] Outcome way) => ExhaustQuitting(way, quit =>
    {
        Mutex mutex = Held();
        Action provoke = quit(mutex);
        Start("second", mutex.Visit);
        Settle();
        provoke();
        mutex.Exit();
        mutex.CheckFree();
    });

    [Test]
    public void An_overdue_waiter_that_gives_up_does_not_hold_up_the_next([ValueSource(nameof(Failures))] Outcome way) => ExhaustQuitting(way, quit =>
    {
        Mutex mutex = Held();
        Action provoke = quit(mutex);
        Start("second", mutex.Visit);
        mutex.MakeTheFirstInLineOverdue();
        provoke();
        mutex.Exit();
        mutex.CheckFree();
    });

    [Test]
    public void A_pumping_waiter_and_its_callback_both_get_in([Values] bool overdue) => Exhaust(() =>
    {
        Mutex mutex = Held();
        SimulatedThread pumping = StartPumping("pumping", mutex.Visit);
        if (overdue)
        {
            mutex.MakeTheFirstInLineOverdue();
        }

        pumping.Post(mutex.Visit);
        mutex.Exit();
        mutex.CheckFree();
    });

    [Test]
    public void A_waiter_behind_one_that_is_stuck_in_a_callback_gets_in([Values] bool overdue) => Exhaust(() =>
    {
        Mutex mutex = Held();
        SimulatedThread pumping = StartPumping("pumping", mutex.Visit), behind = Start("behind", mutex.Visit);
        if (overdue)
        {
            mutex.MakeTheFirstInLineOverdue();
        }
        else
        {
            Settle();
        }

        pumping.Post(() => WaitFor(() => behind.Activity == Activity.Done));
        mutex.Exit();
        mutex.CheckFree();
    });

    [Test]
    public void A_callback_that_throws_leaves_the_queue_whole() => Exhaust(() =>
    {
        Mutex mutex = Held();
        SimulatedThread pumping = StartPumping("pumping", () => mutex.TryVisit(Timeout.Infinite, default));
        Start("behind", mutex.Visit);
        Settle();
        pumping.Post(() => throw new OperationCanceledException());
        mutex.Exit();
        mutex.CheckFree();
    });

    [Test]
    public void Six_threads_of_all_kinds_exclude_each_other() => Sample(() =>
    {
        Mutex mutex = Create();
        StartMany(2, "greedy", _ =>
        {
            Succeed(() => mutex.TryEnter(Timeout.Infinite, default));
            mutex.RetakeAndHoldPastTheBound();
        });
        StartPumping("pumping", mutex.Visit).Post(mutex.Visit);
        foreach (Outcome way in Failures)
        {
            var quitter = new Quitter(way);
            quitter.Provoke(Start($"{way}", () =>
            {
                quitter.Succeeded(mutex.TryVisit(quitter.Timeout, quitter.Token));
                quitter.Succeeded(mutex.TryVisit(quitter.Timeout, quitter.Token));
            }));
        }

        mutex.CheckFree();
    });

    private protected abstract Mutex Create();

    private protected Mutex Held()
    {
        Mutex mutex = Create();
        Check(mutex.TryEnter(0, default));
        return mutex;
    }

    private void Contend(int threads, int visits)
    {
        Mutex mutex = Create();
        StartMany(threads - 1, "rival", _ => Visit());
        Visit();
        mutex.CheckFree();

        void Visit()
        {
            for (int visit = 0; visit < visits; visit++)
            {
                mutex.Visit();
            }
        }
    }

    /// <summary>The scenario is given a way to start a waiter that gives up, which returns the way to provoke that.</summary>
    private void ExhaustQuitting(Outcome way, Action<Func<Mutex, Action>> scenario)
    {
        HashSet<Outcome> seen = [];
        Exhaust(() => scenario(StartQuitter), Quitter.TimeoutsFor(way));
        AssertSeen(seen, Outcome.Succeeded, way);

        Action StartQuitter(Mutex mutex)
        {
            var quitter = new Quitter(way);
            SimulatedThread thread = Start("quitter", () => seen.Add(quitter.Succeeded(mutex.TryVisit(quitter.Timeout, quitter.Token)) ? Outcome.Succeeded : way));
            return () => quitter.Provoke(thread);
        }
    }
}
