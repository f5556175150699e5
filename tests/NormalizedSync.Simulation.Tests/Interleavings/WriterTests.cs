namespace NormalizedSync.Simulation.Interleavings;

/// <summary>The write mode of the reader-writer lock, by itself. The lock's tests cover the same protocol on the other machines.</summary>
[TestFixtureSource(nameof(OneMachine))]
public class WriterTests(Machine machine) : ExclusionTests(machine)
{
    public static Machine[] OneMachine => [Machines[1]];

    private protected override Mutex Create()
    {
        var gate = new NormalizedReaderWriterLockSlim();
        return new Mutex(gate, gate.TryEnterWriteLock, gate.ExitWriteLock, () => JoinAndCheckQueues(gate));
    }
}
