namespace NormalizedSync.Simulation.Interleavings;

[TestFixtureSource(nameof(ParkingMachines))]
public partial class EventTests(Machine machine) : InterleavingFixture(machine)
{
    [Test]
    public void Set_releases_two_arriving_waiters() => Exhaust(() =>
    {
        var signal = new NormalizedManualResetEventSlim();
        StartMany(2, "waiter", _ =>
        {
            Pass(signal);
            Check(signal.IsSet);
        });
        signal.Set();
        JoinAndCheckQueues(signal);
    });

    [Test]
    public void Set_releases_parked_waiters_even_if_a_reset_follows_at_once() => Exhaust(
        () =>
        {
            var signal = new NormalizedManualResetEventSlim();
            StartMany(2, "waiter", _ => Pass(signal));
            Settle();
            signal.Set();
            signal.Reset();
            JoinAndCheckQueues(signal);
            Check(!signal.IsSet);
        },
        spuriousWakes: 1);

    [Test]
    public void A_waiter_whose_callback_waits_elsewhere_gets_a_Set_that_is_reset_at_once() => Exhaust(() =>
    {
        NormalizedManualResetEventSlim signal = new(), elsewhere = new();
        SimulatedThread pumping = StartPumping("pumping", () => Pass(signal));
        Settle();
        pumping.Post(() => Pass(elsewhere));
        signal.Set();
        signal.Reset();
        elsewhere.Set();
        JoinAndCheckQueues(signal);
        JoinAndCheckQueues(elsewhere);
    });

    [Test]
    public void One_Set_does_not_release_a_thread_that_saw_it_and_reset_the_event() => Exhaust(() =>
    {
        var signal = new NormalizedManualResetEventSlim();
        Start("parked", () => Pass(signal));
        Settle();
        Start("resetter", () =>
        {
            Pass(signal);
            signal.Reset();
            Check(!signal.Wait(3));
        });
        signal.Set();
        JoinAndCheckQueues(signal);
    });

    [Test]
    public void A_waiter_that_gives_up_does_not_hide_another_from_Set([ValueSource(nameof(Failures))] Outcome way)
    {
        HashSet<bool> seen = [];
        Exhaust(
            () =>
            {
                var signal = new NormalizedManualResetEventSlim();
                var quitter = new Quitter(way);
                SimulatedThread first = Start("quitter", () => seen.Add(quitter.Succeeded(Attempt(() => signal.Wait(quitter.Timeout, quitter.Token)))));
                Start("second", () => Pass(signal));
                Settle();
                quitter.Provoke(first);
                signal.Set();
                JoinAndCheckQueues(signal);
            },
            Quitter.TimeoutsFor(way));
        AssertSeen(seen, true, false);
    }

    [Test]
    public void A_pumping_waiter_and_its_callback_are_both_released() => Exhaust(() =>
    {
        var signal = new NormalizedManualResetEventSlim();
        StartPumping("pumping", () => Pass(signal)).Post(() => Pass(signal));
        signal.Set();
        JoinAndCheckQueues(signal);
    });

    [Test]
    public void The_wait_handle_ends_up_as_the_event_does([Values] bool initialState, [Values] bool attachedBefore)
    {
        HashSet<bool> seen = [];
        Exhaust(() =>
        {
            using var signal = new NormalizedManualResetEventSlim(initialState);
            WaitHandle? handle = attachedBefore ? signal.WaitHandle : null;
            Start("setter", signal.Set);
            Start("resetter", signal.Reset);
            handle ??= signal.WaitHandle;
            JoinAll();
            Check(handle.WaitOne(0) == signal.IsSet);
            seen.Add(signal.IsSet);
        });
        AssertSeen(seen, true, false);
    }

    [Test]
    public void A_ring_of_five_threads_passes_a_signal_round_twice() => Sample(() =>
    {
        NormalizedManualResetEventSlim[] signals = [.. Enumerable.Range(0, 5).Select(index => new NormalizedManualResetEventSlim(index == 0))];
        int turn = 0;
        StartMany(signals.Length, "member", index =>
        {
            for (int round = 0; round < 2; round++)
            {
                while (Attempt(() => signals[index].Wait(index % 2 == 0 ? Timeout.Infinite : 3)) != Outcome.Succeeded)
                {
                }

                Check(turn++ % signals.Length == index);
                signals[index].Reset();
                signals[(index + 1) % signals.Length].Set();
            }
        });
        Array.ForEach(signals, JoinAndCheckQueues);
    });

    private static void Pass(NormalizedManualResetEventSlim signal) => Succeed(() => signal.Wait(Timeout.Infinite));
}
