namespace NormalizedSync.Soak;

internal sealed class AsyncLockWorkload(World world) : IAsyncWorkload
{
    private readonly NormalizedAsyncLock _gate = new();
    private readonly Room _room = new(world, capacity: 1);

    /// <summary>A scope that has been disposed. Only the holder touches the field, and disposes it once more.</summary>
    private NormalizedAsyncLock.Scope _stale;

    public bool Step(Choices choices)
    {
        NormalizedAsyncLock.Scope scope = default;
        bool polls = choices.Next(16) == 0;
        return choices.Wait(choices.AnyTimeout(), (timeout, token) => (scope = polls ? Poll(_gate.TryEnterScopeAsync(timeout, token)) : _gate.TryEnterScope(timeout, token)).IsEntered)
            && Use(choices, scope);
    }

    public async Task<bool> StepAsync(Choices choices)
    {
        NormalizedAsyncLock.Scope scope = default;
        bool entered = await choices.WaitAsync(choices.AnyTimeout(), async (timeout, token) =>
        {
            var entry = _gate.TryEnterScopeAsync(timeout, token);
            scope = choices.Next(4) == 0 ? await entry.AsTask() : await entry;
            return scope.IsEntered;
        });
        if (entered && choices.Next(8) == 0)
        {
            await Task.Yield();
        }

        return entered && Use(choices, scope);
    }

    public void CheckAtRest()
    {
        world.Check(!_gate.IsHeld, "the async lock is held at rest");
        using var scope = _gate.TryEnterScope(0);
        world.Check(scope.IsEntered, "the async lock cannot be entered at rest");
    }

    public override string ToString() => $"async lock: {(_gate.IsHeld ? "held" : "free")}, {_room}";

    /// <summary>The async entry of a thread that can be interrupted, which also puts tasks between threads in the queue.</summary>
    private static NormalizedAsyncLock.Scope Poll(NormalizedAsyncLock.Entry entry)
    {
        var awaiter = entry.GetAwaiter();
        while (!awaiter.IsCompleted)
        {
            try
            {
                Thread.Sleep(1);
            }
            catch (ThreadInterruptedException)
            {
                // Walking away from the entry would leave the lock held for good.
            }
        }

        return awaiter.GetResult();
    }

    private bool Use(Choices choices, NormalizedAsyncLock.Scope scope)
    {
        try
        {
            Unstoppable.Run(world, _stale.Dispose);
            _stale = scope;
            world.Check(_gate.IsHeld, "a stale scope released the async lock");
            _room.Visit(choices);
            return true;
        }
        finally
        {
            Unstoppable.Run(world, scope.Dispose);
        }
    }
}
