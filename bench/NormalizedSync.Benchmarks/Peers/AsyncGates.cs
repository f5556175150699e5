namespace NormalizedSync.Benchmarks;

internal sealed class DotNextGate : AsyncGate, IDisposable
{
    private readonly DotNext.Threading.AsyncExclusiveLock _gate = new();

    public override async Task RunAsync(int count, AsyncSection section, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            await _gate.AcquireAsync(token);
            long entered = section.Enter();
            await Task.Yield();
            section.Leave(entered);
            _gate.Release();
        }
    }

    public override async Task RunFreeAsync(int count, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            await _gate.AcquireAsync(token);
            _gate.Release();
        }
    }

    public void Dispose() => _gate.Dispose();
}

internal sealed class AsyncKeyedLockGate : AsyncGate, IDisposable
{
    private readonly AsyncKeyedLock.AsyncNonKeyedLocker _gate = new(1);

    public override async Task RunAsync(int count, AsyncSection section, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            using var releaser = await _gate.LockAsync(token);
            long entered = section.Enter();
            await Task.Yield();
            section.Leave(entered);
        }
    }

    public override async Task RunFreeAsync(int count, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            using var releaser = await _gate.LockAsync(token);
        }
    }

    public void Dispose() => _gate.Dispose();
}

internal sealed class NitoGate : AsyncGate
{
    private readonly Nito.AsyncEx.AsyncSemaphore _gate = new(1);

    public override async Task RunAsync(int count, AsyncSection section, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            await _gate.WaitAsync(token);
            long entered = section.Enter();
            await Task.Yield();
            section.Leave(entered);
            _gate.Release();
        }
    }

    public override async Task RunFreeAsync(int count, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            await _gate.WaitAsync(token);
            _gate.Release();
        }
    }
}

internal sealed class NitoLockGate : AsyncGate
{
    private readonly Nito.AsyncEx.AsyncLock _gate = new();

    public override async Task RunAsync(int count, AsyncSection section, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            using var scope = await _gate.LockAsync(token);
            long entered = section.Enter();
            await Task.Yield();
            section.Leave(entered);
        }
    }

    public override async Task RunFreeAsync(int count, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            using var scope = await _gate.LockAsync(token);
        }
    }
}

internal sealed class VisualStudioGate : AsyncGate, IDisposable
{
    private readonly Microsoft.VisualStudio.Threading.AsyncSemaphore _gate = new(1);

    public override async Task RunAsync(int count, AsyncSection section, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            using var releaser = await _gate.EnterAsync(token);
            long entered = section.Enter();
            await Task.Yield();
            section.Leave(entered);
        }
    }

    public override async Task RunFreeAsync(int count, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            using var releaser = await _gate.EnterAsync(token);
        }
    }

    public void Dispose() => _gate.Dispose();
}
