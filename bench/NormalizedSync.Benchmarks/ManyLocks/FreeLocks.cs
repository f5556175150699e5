// An entry of a free lock has completed when it returns, so its result is there to take.
#pragma warning disable CA2012

namespace NormalizedSync.Benchmarks;

internal struct Reading<TLock>() : IFreeLock
    where TLock : struct, IReaderWriterLock
{
    private TLock _gate = new();

    public void Enter(CancellationToken token) => _gate.EnterRead();

    public void Exit() => _gate.ExitRead();
}

internal readonly struct FreeSemaphoreSlim() : IFreeLock
{
    private readonly SemaphoreSlim _gate = new(1, 1);

    public void Enter(CancellationToken token) => _gate.WaitAsync(token).GetAwaiter().GetResult();

    public void Exit() => _gate.Release();
}

internal readonly struct FreeDotNextLock() : IFreeLock
{
    private readonly DotNext.Threading.AsyncExclusiveLock _gate = new();

    public void Enter(CancellationToken token) => _gate.AcquireAsync(token).GetAwaiter().GetResult();

    public void Exit() => _gate.Release();
}

internal struct FreeNormalizedLock() : IFreeLock
{
    private readonly NormalizedAsyncLock _gate = new();
    private NormalizedAsyncLock.Scope _scope;

    public void Enter(CancellationToken token) => _scope = _gate.EnterScopeAsync(token).GetAwaiter().GetResult();

    public readonly void Exit() => _scope.Dispose();
}

internal struct FreeAsyncKeyedLock() : IFreeLock
{
    private readonly AsyncKeyedLock.AsyncNonKeyedLocker _gate = new(1);
    private AsyncKeyedLock.AsyncNonKeyedLockReleaser _scope;

    public void Enter(CancellationToken token) => _scope = _gate.LockAsync(token).GetAwaiter().GetResult();

    public readonly void Exit() => _scope.Dispose();
}

internal struct FreeNitoLock() : IFreeLock
{
    private readonly Nito.AsyncEx.AsyncLock _gate = new();
    private IDisposable? _scope;

    public void Enter(CancellationToken token) => _scope = _gate.LockAsync(token).GetAwaiter().GetResult();

    public readonly void Exit() => _scope!.Dispose();
}

internal struct FreeVisualStudioLock() : IFreeLock
{
    private readonly Microsoft.VisualStudio.Threading.AsyncSemaphore _gate = new(1);
    private Microsoft.VisualStudio.Threading.AsyncSemaphore.Releaser _scope;

    public void Enter(CancellationToken token) => _scope = _gate.EnterAsync(token).GetAwaiter().GetResult();

    public readonly void Exit() => _scope.Dispose();
}
