namespace NormalizedSync.Tests;

/// <summary>A thread that enters modes of a reader-writer lock, one after the other, and keeps them until it is told to leave.</summary>
internal sealed class Holder
{
    private readonly Flag _entered = new();
    private readonly Flag _dismissed = new();
    private readonly Worker _worker;

    private Holder(IReaderWriterLock gate, string modes) => _worker = Worker.Start(() =>
    {
        gate.Enter(modes);
        _entered.Raise();
        _dismissed.Await();
        gate.Exit(modes);
    });

    public static Holder Inside(IReaderWriterLock gate, string modes) => new Holder(gate, modes).AwaitInside();

    /// <summary>Asks the lock too, since Mono's sleeps a few times before it queues a thread. Before .NET 10 an upgrade is in no count.</summary>
    public static Holder Queued(IReaderWriterLock gate, string modes)
    {
        int before = gate.Waiting().Length;
        var holder = new Holder(gate, modes).AssertQueued();
        Patience.Until(() => modes.Length == 1 ? gate.Waiting().Length > before : gate.Available() == "");
        return holder;
    }

    public Holder AwaitInside()
    {
        Patience.Until(() => _entered.IsRaised() || _worker.IsDone, "the thread holds the lock");
        if (!_entered.IsRaised())
        {
            _worker.Join();
        }

        return this;
    }

    public Holder AssertQueued()
    {
        _worker.AwaitBlocked();
        Assert.That(_entered.IsRaised(), Is.False, "the thread has entered where it should wait");
        return this;
    }

    /// <summary>Waits until the thread has entered, exited and ended.</summary>
    public void Leave()
    {
        _dismissed.Raise();
        _worker.Join();
    }
}
