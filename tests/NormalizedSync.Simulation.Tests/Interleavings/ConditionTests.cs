namespace NormalizedSync.Simulation.Interleavings;

[TestFixtureSource(nameof(Machines))]
public partial class ConditionTests(Machine machine) : InterleavingFixture(machine)
{
    [Test]
    public void A_pulse_that_follows_the_wait_is_not_lost() => Exhaust(
        () =>
        {
            var monitor = new Monitor();
            bool ready = false;
            Start("waiter", () => monitor.Lock(() => Check(ready || monitor.Wait() == Outcome.Succeeded)));
            monitor.Lock(() =>
            {
                ready = true;
                monitor.Gate.Pulse();
            });
            JoinAndCheckQueues(monitor.Gate);
        },
        spuriousWakes: 1);

    [Test]
    public void One_pulse_reaches_only_the_first_of_two_waiters() => Exhaust(() =>
    {
        var monitor = new Monitor();
        int pulses = 0;
        StartMany(2, "waiter", index => monitor.Lock(() => Check(monitor.Wait() == Outcome.Succeeded && pulses > index)));
        Settle();
        for (int round = 0; round < 2; round++)
        {
            monitor.Lock(() =>
            {
                pulses++;
                monitor.Gate.Pulse();
            });
        }

        JoinAndCheckQueues(monitor.Gate);
    });

    [Test]
    public void PulseAll_reaches_a_parked_and_an_arriving_waiter() => Exhaust(() =>
    {
        var monitor = new Monitor();
        bool ready = false;
        Start("parked", AwaitReady);
        Settle();
        Start("arriving", AwaitReady);
        monitor.Lock(() =>
        {
            ready = true;
            monitor.Gate.PulseAll();
        });
        JoinAndCheckQueues(monitor.Gate);

        void AwaitReady() => monitor.Lock(() => Check(ready || monitor.Wait() == Outcome.Succeeded));
    });

    [Test]
    public void A_pulse_is_never_spent_on_a_waiter_that_gives_up([ValueSource(nameof(Failures))] Outcome way)
    {
        HashSet<bool> seen = [];
        Exhaust(
            () =>
            {
                var monitor = new Monitor();
                var quitter = new Quitter(way);
                bool firstWasPulsed = false, secondCameLater = false;
                SimulatedThread first = Start("first", () => monitor.Lock(() =>
                {
                    // If it took the pulse, it sends another for the second.
                    firstWasPulsed = quitter.Succeeded(monitor.Wait(quitter.Timeout, quitter.Token));
                    if (firstWasPulsed)
                    {
                        monitor.Gate.Pulse();
                    }
                }));
                Start("second", () => monitor.Lock(() => secondCameLater = monitor.Wait() == Outcome.Succeeded && firstWasPulsed));
                Settle();
                quitter.Provoke(first);
                monitor.Lock(monitor.Gate.Pulse);
                JoinAndCheckQueues(monitor.Gate);
                Check(secondCameLater == firstWasPulsed, "one waiter for each pulse");
                seen.Add(firstWasPulsed);
            },
            Quitter.TimeoutsFor(way));
        AssertSeen(seen, true, false);
    }

    [Test]
    public void An_interrupt_is_thrown_or_stays_pending_and_the_recursion_is_restored() => Exhaust(() =>
    {
        var monitor = new Monitor();
        Outcome outcome = default;
        SimulatedThread waiter = Start("waiter", () => monitor.Lock(() =>
        {
            monitor.Gate.Enter();
            outcome = monitor.Wait();
            monitor.Gate.Exit();
            Check(monitor.Gate.IsHeldByCurrentThread);
        }));
        Settle();
        Start("interrupter", waiter.Interrupt);
        monitor.Lock(monitor.Gate.Pulse);
        JoinAndCheckQueues(monitor.Gate);
        Check(waiter.TakeInterrupt() == (outcome == Outcome.Succeeded));
    });

    [Test]
    public void A_pulse_is_kept_while_a_callback_waits_on_another_lock() => Exhaust(() =>
    {
        Monitor outer = new(), inner = new();
        bool innerPulsed = false;
        SimulatedThread pumping = StartPumping("pumping", () => outer.Lock(() => Check(outer.Wait() == Outcome.Succeeded)));
        pumping.Post(() => inner.Lock(() => Check(innerPulsed || (inner.Wait() == Outcome.Succeeded && innerPulsed))));
        Settle();
        outer.Lock(outer.Gate.Pulse);
        inner.Lock(() =>
        {
            innerPulsed = true;
            inner.Gate.Pulse();
        });
        JoinAndCheckQueues(outer.Gate);
        JoinAndCheckQueues(inner.Gate);
    });

    [Test]
    public void A_callback_can_take_the_lock_on_which_its_thread_awaits_a_pulse() => Exhaust(() =>
    {
        var monitor = new Monitor();
        SimulatedThread pumping = StartPumping("pumping", () => monitor.Lock(() => Check(monitor.Wait() == Outcome.Succeeded)));
        Settle();
        pumping.Post(() => monitor.Lock(() => { }));
        monitor.Lock(monitor.Gate.Pulse);
        JoinAndCheckQueues(monitor.Gate);
    });

    [Test]
    public void A_pulse_for_a_waiter_whose_callback_throws_goes_to_the_next([Values] bool whileReacquiring) => Exhaust(() =>
    {
        var monitor = new Monitor();
        SimulatedThread pumping = StartPumping("pumping", () => monitor.Lock(() =>
        {
            if (monitor.Wait() == Outcome.Succeeded)
            {
                monitor.Gate.Pulse();
            }
        }));
        Start("next", () => monitor.Lock(() => monitor.Wait()));
        Settle();
        monitor.Lock(() =>
        {
            monitor.Gate.Pulse();
            if (whileReacquiring)
            {
                // An interrupt after the pulse ends the first part of the wait, and leaves the thread waiting for the lock.
                pumping.Interrupt();
                Settle();
            }

            pumping.Post(() => throw new OperationCanceledException());
        });
        JoinAndCheckQueues(monitor.Gate);
    });

    [Test]
    public void A_bounded_queue_with_five_threads_delivers_every_item() => Sample(() =>
    {
        var monitor = new Monitor();
        int queued = 0, delivered = 0;
        StartMany(2, "producer", _ => Move(3, () => queued == 0, () => queued++));
        StartMany(2, "consumer", index => Move(2, () => queued == 1, Take, timeout: index == 0 ? 3 : Timeout.Infinite));
        Move(2, () => queued == 1, Take);
        JoinAndCheckQueues(monitor.Gate);
        Check(delivered == 6 && queued == 0);

        void Take() => (queued, delivered) = (queued - 1, delivered + 1);

        void Move(int items, Func<bool> mayMove, Action move, int timeout = Timeout.Infinite)
        {
            for (int item = 0; item < items; item++)
            {
                monitor.Lock(() =>
                {
                    while (!mayMove())
                    {
                        monitor.Wait(timeout);
                    }

                    move();
                    Work(Millisecond / 4);
                    monitor.Gate.PulseAll();
                });
            }
        }
    });

    /// <summary>A lock that checks its own exclusion, also across a wait.</summary>
    private sealed class Monitor
    {
        private readonly Room _room = new();

        public NormalizedLock Gate { get; } = new();

        public void Lock(Action body)
        {
            Succeed(() => Gate.TryEnter(Timeout.Infinite));
            _room.Enter();
            body();
            _room.Leave();
            Gate.Exit();
        }

        public Outcome Wait(int timeout = Timeout.Infinite, CancellationToken token = default)
        {
            _room.Leave();
            Outcome outcome = Attempt(() => Gate.Wait(timeout, token));
            Check(Gate.IsHeldByCurrentThread, "that a wait ends with the lock held");
            _room.Enter();
            return outcome;
        }
    }
}
