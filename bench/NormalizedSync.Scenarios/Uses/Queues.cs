namespace NormalizedSync.Scenarios.Uses;

/// <summary>A bounded queue of numbered items under a lock.</summary>
internal abstract class LockedQueue(Shape shape) : Use(shape)
{
    private readonly Queue<long> _items = new();
    private long _taken;

    protected LockObject Gate { get; } = new();

    public override void Check(long done, long produced)
    {
        Expect(done, _taken, "Items taken");
        Expect(produced - done, _items.Count, "Items left");
    }

    protected bool CanMove(Caller caller) => caller.Index < Shape.Producers ? _items.Count < Shape.Capacity : _items.Count > 0;

    protected Outcome Move(Caller caller)
    {
        Write(caller, Shape.Inside);
        if (caller.Index < Shape.Producers)
        {
            _items.Enqueue(_taken + _items.Count);
            return Outcome.Produced;
        }

        Expect(_taken++, _items.Dequeue(), "The next item");
        return Outcome.Done;
    }
}

internal sealed class WaitingQueue(Shape shape) : LockedQueue(shape)
{
    public override Outcome Attempt(Caller caller)
    {
        lock (Gate)
        {
            while (!CanMove(caller))
            {
                if (caller.HasEnded)
                {
                    return Outcome.Nothing;
                }

                if (!Monitor.Wait(Gate, Shape.Timeout))
                {
                    return Outcome.TimedOut;
                }
            }

            Monitor.PulseAll(Gate);
            return Move(caller);
        }
    }

    public override void Leave(Caller caller)
    {
        lock (Gate)
        {
            Monitor.PulseAll(Gate);
        }
    }
}

internal sealed class PolledQueue(Shape shape) : LockedQueue(shape)
{
    public override Outcome Attempt(Caller caller)
    {
        lock (Gate)
        {
            if (CanMove(caller))
            {
                return Move(caller);
            }
        }

        if (Shape.Yields)
        {
            Thread.Yield();
        }

        return Outcome.Nothing;
    }
}
