namespace NormalizedSync.Simulation.Interleavings;

[TestFixtureSource(nameof(Machines))]
public class LockTests(Machine machine) : ExclusionTests(machine)
{
    [Test]
    public void The_machine_decides_how_a_waiter_spins_and_parks() => Exhaust(() => Prepare(() =>
    {
        Mutex mutex = Held();
        SimulatedThread waiter = Start("waiter", mutex.Visit);
        Settle();
        Check(waiter.Activity == (Machine.HasAddressWait ? Activity.NativeWait : Activity.ManagedWait));
        Check((waiter.Meter.Pauses > 0) == (Machine.Processors > 1));
        mutex.Exit();
    }));

    [Test]
    public void Threads_in_their_first_call_exclude_each_other_through_the_lock_statement() => Exhaust(
        () =>
        {
            var gate = new NormalizedLock();
            var room = new Room();
            Start("rival", LockTwice);
            LockTwice();
            JoinAndCheckQueues(gate);

            void LockTwice()
            {
                bool taken = false;
                NormalizedMonitor.Enter(gate, ref taken);
                Check(taken);
                room.Enter();
                gate.EnterScope().Dispose();
                room.Leave();
                NormalizedMonitor.Exit(gate);
                Check(!gate.IsHeldByCurrentThread);
            }
        },
        on: Machine with { HasFreshThreads = true });

    private protected override Mutex Create()
    {
        var gate = new NormalizedLock();
        return new Mutex(gate, gate.TryEnter, gate.Exit, () => JoinAndCheckQueues(gate));
    }
}
