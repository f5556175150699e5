namespace NormalizedSync.Scenarios.Uses;

/// <summary>With one permit the holder writes to the shared memory. With more, the holders read it and count each other.</summary>
internal sealed class Limiting(Shape shape) : Use(shape)
{
    private readonly SemaphoreSlim _permits = new(shape.Permits, shape.Permits);
    private int _holders;

    private bool IsExclusive => Shape.Permits == 1;

    public override Outcome Attempt(Caller caller)
    {
        if (!_permits.Wait(Shape.Timeout))
        {
            return Outcome.TimedOut;
        }

        CountHolders(1);
        if (IsExclusive)
        {
            Write(caller, Shape.Inside);
        }
        else
        {
            Read(caller, Shape.Inside);
        }

        return Release();
    }

    public override async Task<Outcome> AttemptAsync(Caller caller)
    {
        if (!await _permits.WaitAsync(Shape.Timeout))
        {
            return Outcome.TimedOut;
        }

        CountHolders(1);
        await HoldAsync(caller, IsExclusive);
        return Release();
    }

    public override Use Successor() => new Limiting(Shape);

    public override void Check(long done, long produced)
    {
        Expect(Shape.Permits, _permits.CurrentCount, "Free permits");
        Expect(IsExclusive ? done : 0, Writes, "Writes");
    }

    private Outcome Release()
    {
        CountHolders(-1);
        _permits.Release();
        return Outcome.Done;
    }

    private void CountHolders(int change)
    {
        if (!IsExclusive && Interlocked.Add(ref _holders, change) > Shape.Permits)
        {
            throw new MeasurementException("There were more holders than permits.");
        }
    }
}

/// <summary>One semaphore counts the items and another the room for them. The work inside is the consumer's.</summary>
internal sealed class Signalling(Shape shape) : Use(shape)
{
    private readonly SemaphoreSlim _items = new(0);
    private readonly SemaphoreSlim _room = new(shape.Capacity);

    public override Outcome Attempt(Caller caller)
    {
        bool produces = caller.Index < Shape.Producers;
        if (!(produces ? _room : _items).Wait(Shape.Timeout))
        {
            return Outcome.TimedOut;
        }

        caller.WorkAlone(produces ? default : Shape.Inside);
        (produces ? _items : _room).Release();
        return produces ? Outcome.Produced : Outcome.Done;
    }

    public override void Leave(Caller caller)
    {
        _items.Release();
        _room.Release();
    }

    public override void Check(long done, long produced)
    {
        Expect(Shape.Threads + produced - done, _items.CurrentCount, "Items left");
        Expect(Shape.Threads + Shape.Capacity + done - produced, _room.CurrentCount, "Room left");
    }
}

/// <summary>Each request makes a semaphore for its reply, begins to wait for it, works, and replies.</summary>
internal sealed class OneShot(Shape shape) : Use(shape)
{
    public override Outcome Attempt(Caller caller) => AttemptAsync(caller).GetAwaiter().GetResult();

    public override async Task<Outcome> AttemptAsync(Caller caller)
    {
        using var reply = new SemaphoreSlim(0);
        Task replied = reply.WaitAsync();
        caller.WorkAlone(Shape.Inside);
        Expect(0, replied.IsCompleted ? 1 : 0, "Replies before the release");
        reply.Release();
        await replied;
        Expect(0, reply.CurrentCount, "Replies left");
        return Outcome.Done;
    }

    public override void Check(long done, long produced)
    {
        // Each request has checked its own semaphore, and they share nothing.
    }
}
