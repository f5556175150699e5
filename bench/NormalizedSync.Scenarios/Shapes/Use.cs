namespace NormalizedSync.Scenarios.Shapes;

public enum Outcome
{
    /// <summary>A useful operation. No other outcome counts toward a figure.</summary>
    Done,

    /// <summary>An item was made, which counts once it is taken.</summary>
    Produced,

    Nothing,
    TimedOut,
}

/// <summary>The primitives and the shared state of one run of a shape.</summary>
public abstract class Use(Shape shape)
{
    private long _writes;

    protected Shape Shape { get; } = shape;

    protected long Writes => Volatile.Read(ref _writes);

    /// <summary>One attempt at an operation.</summary>
    public abstract Outcome Attempt(Caller caller);

    public virtual Task<Outcome> AttemptAsync(Caller caller) => Task.FromResult(Attempt(caller));

    /// <summary>Wakes whoever depends on a caller that has seen the end. Nothing else does, so a lost wake-up shows as a hang.</summary>
    public virtual void Leave(Caller caller)
    {
    }

    /// <summary>What takes over when <see cref="Shape.Life"/> is up.</summary>
    public virtual Use Successor() => this;

    /// <summary>Throws unless the shared state agrees with what the callers counted.</summary>
    public virtual void Check(long done, long produced) => Expect(done, Writes, "Operations");

    protected static void Expect(long expected, long actual, string what) => MeasurementException.ThrowIfDifferent(expected, actual, what);

    /// <summary>Works on the shared memory, and throws if someone wrote meanwhile.</summary>
    protected void Read(Caller caller, Work work)
    {
        long before = Writes;
        caller.WorkOnShared(work, writes: false);
        Expect(before, Writes, "Writes during a read");
    }

    /// <inheritdoc cref="Read"/>
    protected void Write(Caller caller, Work work)
    {
        long before = Writes;
        caller.WorkOnShared(work, writes: true);
        EndWrite(before);
    }

    protected void EndWrite(long before)
    {
        Expect(before, Writes, "Writes during a write");
        _writes = before + 1;
    }

    /// <summary>The work of a task that holds the primitive, and that may await meanwhile.</summary>
    protected async Task HoldAsync(Caller caller, bool isExclusive)
    {
        long before = Writes;
        if (Shape.Yields)
        {
            await Task.Yield();
        }

        if (Shape.Inside.SleepMilliseconds > 0)
        {
            await Task.Delay(caller.HasEnded ? 0 : Shape.Inside.SleepMilliseconds);
        }
        else
        {
            caller.WorkOnShared(Shape.Inside, writes: isExclusive);
        }

        if (isExclusive)
        {
            EndWrite(before);
        }
    }
}
