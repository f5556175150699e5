namespace NormalizedSync.Scenarios.Uses;

/// <summary>The runtime has no asynchronous lock, so this use is written as it reads before and after its migration.</summary>
internal sealed class AsyncLocking(Shape shape) : Use(shape)
{
#if MIGRATED
    private readonly NormalizedAsyncLock _gate = new();

    public override Outcome Attempt(Caller caller)
    {
        using var scope = Shape.HasTimeout ? _gate.TryEnterScope(Shape.Timeout) : _gate.EnterScope();
        if (!scope.IsEntered)
        {
            return Outcome.TimedOut;
        }

        Write(caller, Shape.Inside);
        return Outcome.Done;
    }

    public override async Task<Outcome> AttemptAsync(Caller caller)
    {
        using var scope = await (Shape.HasTimeout ? _gate.TryEnterScopeAsync(Shape.Timeout) : _gate.EnterScopeAsync());
        if (!scope.IsEntered)
        {
            return Outcome.TimedOut;
        }

        await HoldAsync(caller, isExclusive: true);
        return Outcome.Done;
    }
#else
    private readonly SemaphoreSlim _gate = new(1, 1);

    public override Outcome Attempt(Caller caller)
    {
        if (!_gate.Wait(Shape.Timeout))
        {
            return Outcome.TimedOut;
        }

        Write(caller, Shape.Inside);
        _gate.Release();
        return Outcome.Done;
    }

    public override async Task<Outcome> AttemptAsync(Caller caller)
    {
        if (!await _gate.WaitAsync(Shape.Timeout))
        {
            return Outcome.TimedOut;
        }

        await HoldAsync(caller, isExclusive: true);
        _gate.Release();
        return Outcome.Done;
    }
#endif

    public override Use Successor() => new AsyncLocking(Shape);
}
