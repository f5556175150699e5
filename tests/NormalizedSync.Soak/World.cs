namespace NormalizedSync.Soak;

/// <summary>What outlives the phases: the primitives under test, a token that is never cancelled, and the counts.</summary>
internal sealed class World
{
    private volatile Phase? _phase;

    public World() => Workloads =
    [
        new LockWorkload(this, SpinPolicy.Default),
        new LockWorkload(this, SpinPolicy.NoSpin),
        new QueueWorkload(this),
        new SemaphoreWorkload(this, permits: 1, SpinPolicy.Default),
        new SemaphoreWorkload(this, permits: 3, SpinPolicy.NoSpin),
        new ReaderWriterWorkload(this, LockRecursionPolicy.NoRecursion, SpinPolicy.Default, readsPerWrite: 1000),
        new ReaderWriterWorkload(this, LockRecursionPolicy.SupportsRecursion, SpinPolicy.Default, readsPerWrite: 50),
        new ReaderWriterWorkload(this, LockRecursionPolicy.NoRecursion, SpinPolicy.NoSpin, readsPerWrite: 2),
        new ReplyWorkload(this),
        new AsyncLockWorkload(this),
        new EventWorkload(this),
        new SpinWorkload(this),
    ];

    public IWorkload[] Workloads { get; }

    public Tally Tally { get; } = new();

    public CancellationToken LongLivedToken { get; } = new CancellationTokenSource().Token;

    public void Begin(Phase phase) => _phase = phase;

    public void EndPhaseIfOverdue() => _phase?.EndIfOverdue();

    public void Check(bool invariant, string violation)
    {
        if (!invariant)
        {
            Fail(violation);
        }
    }

    /// <summary>Prints the state and ends the process. It takes none of the locks under test, since they may be the trouble.</summary>
    public void Fail(string violation)
    {
        string report = string.Join(Environment.NewLine, [$"FAILED: {violation}", .. Workloads.Select(workload => $"  {workload}"), $"{_phase}"]);

        // A new thread, since this one may have an interrupt pending.
        new Thread(() =>
        {
            Console.WriteLine(report);
            Environment.Exit(1);
        }).Start();
        while (true)
        {
            Thread.Yield();
        }
    }
}
