namespace NormalizedSync.Scenarios.Uses;

internal sealed class Locking(Shape shape) : Use(shape)
{
    private readonly LockObject _gate = new();

    public override Outcome Attempt(Caller caller)
    {
        if (Shape.HasTimeout)
        {
            return AttemptInTime(caller);
        }

        lock (_gate)
        {
            Write(caller, Shape.Inside);
        }

        return Outcome.Done;
    }

    public override Use Successor() => new Locking(Shape);

    private Outcome AttemptInTime(Caller caller)
    {
        if (!Monitor.TryEnter(_gate, Shape.Timeout))
        {
            return Outcome.TimedOut;
        }

        try
        {
            Write(caller, Shape.Inside);
            return Outcome.Done;
        }
        finally
        {
            Monitor.Exit(_gate);
        }
    }
}

internal sealed class SpinLocking(Shape shape) : Use(shape)
{
    private SpinLock _gate = new(enableThreadOwnerTracking: false);

    public override Outcome Attempt(Caller caller)
    {
        bool taken = false;
        if (Shape.HasTimeout)
        {
            _gate.TryEnter(Shape.Timeout, ref taken);
        }
        else
        {
            _gate.Enter(ref taken);
        }

        if (!taken)
        {
            return Outcome.TimedOut;
        }

        Write(caller, Shape.Inside);
        _gate.Exit();
        return Outcome.Done;
    }

    public override Use Successor() => new SpinLocking(Shape);
}
