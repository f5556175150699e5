namespace NormalizedSync.Scenarios;

/// <summary>Threads whose synchronization context wants to hear of every wait, as those of WPF do, compete for one lock.</summary>
internal sealed class PumpingThreads(Gate gate) : SmallProgram
{
    private PaddedLong _entries;

    public static Scenario Create(string id, Lineup lineup, Settings settings) =>
        new(id, [Trial.Of("32 threads", lineup.Monitors, gate => ProgramRuns.Throughput(new PumpingThreads(gate), 32, 250 * settings.Length * Clock.Millisecond))])
        {
            WarmUp = Trial.Of("warm-up", lineup.Monitors, gate => ProgramRuns.Throughput(new PumpingThreads(gate), 4, Clock.Millisecond)),
        };

    public override long Run(Worker worker)
    {
        SynchronizationContext.SetSynchronizationContext(new NotifiedContext());
        gate.Run(new Counting(this, worker));

        // The thread goes on to other scenarios.
        SynchronizationContext.SetSynchronizationContext(null);
        return worker.Operations;
    }

    public override void Check(long total) => Expect(total, _entries.Value, "Two threads were inside at once. Protected count");

    private readonly struct Counting(PumpingThreads shared, Worker worker) : IWorkload
    {
        public bool Outside() => worker.Next();

        public void Inside() => shared._entries.Value++;
    }

    private sealed class NotifiedContext : SynchronizationContext
    {
        public NotifiedContext() => SetWaitNotificationRequired();
    }
}
