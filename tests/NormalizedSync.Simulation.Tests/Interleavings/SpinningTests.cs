using NormalizedSync.Platform;

namespace NormalizedSync.Simulation.Interleavings;

[TestFixtureSource(nameof(ParkingMachines))]
public class SpinningTests(Machine machine) : InterleavingFixture(machine)
{
    [Test]
    public void Three_threads_exclude_each_other_with_a_spin_lock([Values] bool tracked) => Exhaust(() => ContendForSpinLock(3, tracked));

    [Test]
    public void Six_threads_exclude_each_other_with_a_spin_lock() => Sample(() => ContendForSpinLock(6, tracked: true));

    [Test]
    public void The_flag_of_a_spin_lock_is_exact_when_the_wait_gives_up([Values(Outcome.TimedOut, Outcome.Interrupted)] Outcome way)
    {
        HashSet<bool> seen = [];
        Exhaust(
            () =>
            {
                var spinLock = default(NormalizedSpinLock);
                bool held = false, taken = false;
                spinLock.Enter(ref held);
                var quitter = new Quitter(way);
                quitter.Provoke(Start("waiter", () => quitter.Succeeded(Attempt(() =>
                {
                    spinLock.TryEnter(way == Outcome.TimedOut ? 1 : Timeout.Infinite, ref taken);
                    return taken;
                }))));
                spinLock.Exit();
                JoinAll();
                Check(spinLock.IsHeld == taken);
                seen.Add(taken);
            },
            timeouts: 2);
        AssertSeen(seen, true, false);
    }

    [Test]
    public void SpinUntil_returns_true_exactly_if_the_condition_did_and_then_stops_calling_it(
        [Values(Outcome.Succeeded, Outcome.TimedOut, Outcome.Canceled, Outcome.Interrupted)] Outcome way) => Exhaust(
        () =>
        {
            bool flag = false, sawTrue = false;
            var quitter = new Quitter(way);
            quitter.Provoke(Start("waiter", () =>
                Check(quitter.Succeeded(Attempt(() => NormalizedSpinWait.SpinUntil(Condition, quitter.Timeout, quitter.Token))) == sawTrue)));
            Atomic.Write(ref flag, true);

            bool Condition()
            {
                Check(!sawTrue);
                return sawTrue = Atomic.Read(ref flag);
            }
        },
        timeouts: 2);

    private static void ContendForSpinLock(int threads, bool tracked)
    {
        var spinLock = new NormalizedSpinLock(tracked);
        var room = new Room();
        StartMany(threads, "rival", index =>
        {
            bool taken = false;
            spinLock.Enter(ref taken);
            Check(taken);
            room.Visit();
            spinLock.Exit(useMemoryBarrier: index % 2 == 0);
        });
        JoinAll();
        Check(!spinLock.IsHeld);
    }
}
