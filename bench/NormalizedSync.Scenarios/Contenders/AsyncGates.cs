namespace NormalizedSync.Scenarios;

/// <summary>Asynchronous mutual exclusion. As with <see cref="Gate"/>, the loop is the contender's own.</summary>
public abstract class AsyncGate
{
    /// <summary>Takes the permit <paramref name="count"/> times, and yields to the thread pool while holding it, so that the others queue.</summary>
    public abstract Task RunAsync(int count, AsyncSection section, CancellationToken token);

    /// <summary>Takes the permit and gives it back at once, <paramref name="count"/> times.</summary>
    public abstract Task RunFreeAsync(int count, CancellationToken token);
}

public sealed class SemaphoreSlimAsyncGate : AsyncGate, IDisposable
{
    private readonly SemaphoreSlim _semaphore = new(1, 1);

    public override async Task RunAsync(int count, AsyncSection section, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            await _semaphore.WaitAsync(token);
            long entered = section.Enter();
            await Task.Yield();
            section.Leave(entered);
            _semaphore.Release();
        }
    }

    public override async Task RunFreeAsync(int count, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            await _semaphore.WaitAsync(token);
            _semaphore.Release();
        }
    }

    public void Dispose() => _semaphore.Dispose();
}

public sealed class NormalizedAsyncGate : AsyncGate, IDisposable
{
    private readonly NormalizedSemaphoreSlim _semaphore = new(1, 1);

    public override async Task RunAsync(int count, AsyncSection section, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            await _semaphore.WaitAsync(token);
            long entered = section.Enter();
            await Task.Yield();
            section.Leave(entered);
            _semaphore.Release();
        }
    }

    public override async Task RunFreeAsync(int count, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            await _semaphore.WaitAsync(token);
            _semaphore.Release();
        }
    }

    public void Dispose() => _semaphore.Dispose();
}

public sealed class NormalizedAsyncLockGate : AsyncGate
{
    private readonly NormalizedAsyncLock _gate = new();

    public override async Task RunAsync(int count, AsyncSection section, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            using var scope = await _gate.EnterScopeAsync(token);
            long entered = section.Enter();
            await Task.Yield();
            section.Leave(entered);
        }
    }

    public override async Task RunFreeAsync(int count, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            using var scope = await _gate.EnterScopeAsync(token);
        }
    }
}
