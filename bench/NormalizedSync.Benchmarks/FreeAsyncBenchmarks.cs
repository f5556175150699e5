using BenchmarkDotNet.Attributes;

namespace NormalizedSync.Benchmarks;

/// <summary>An asynchronous wait for a permit or lock that is free, and its release.</summary>
[MemoryDiagnoser]
[ThreadingDiagnoser]
public class FreeAsyncBenchmarks
{
    private readonly CancellationTokenSource _source = new();
    private readonly SemaphoreSlim _semaphore = new(1, 1);
    private readonly NormalizedSemaphoreSlim _normalized = new(1);
    private readonly NormalizedAsyncLock _normalizedLock = new();
    private readonly DotNext.Threading.AsyncExclusiveLock _dotNext = new();
    private readonly AsyncKeyedLock.AsyncNonKeyedLocker _asyncKeyedLock = new(1);
    private readonly Nito.AsyncEx.AsyncSemaphore _nito = new(1);
    private readonly Nito.AsyncEx.AsyncLock _nitoLock = new();
    private readonly Microsoft.VisualStudio.Threading.AsyncSemaphore _visualStudio = new(1);

    [Benchmark(Baseline = true)]
    public async ValueTask SemaphoreSlim()
    {
        await _semaphore.WaitAsync(_source.Token);
        _semaphore.Release();
    }

    [Benchmark]
    public async ValueTask NormalizedSemaphoreSlim()
    {
        await _normalized.WaitAsync(_source.Token);
        _normalized.Release();
    }

    [Benchmark]
    public async ValueTask NormalizedAsyncLock() => (await _normalizedLock.EnterScopeAsync(_source.Token)).Dispose();

    [Benchmark]
    public async ValueTask DotNext()
    {
        await _dotNext.AcquireAsync(_source.Token);
        _dotNext.Release();
    }

    [Benchmark]
    public async ValueTask AsyncKeyedLock() => (await _asyncKeyedLock.LockAsync(_source.Token)).Dispose();

    [Benchmark]
    public async ValueTask NitoAsyncSemaphore()
    {
        await _nito.WaitAsync(_source.Token);
        _nito.Release();
    }

    [Benchmark]
    public async ValueTask NitoAsyncLock() => (await _nitoLock.LockAsync(_source.Token)).Dispose();

    [Benchmark]
    public async ValueTask VisualStudioThreading() => (await _visualStudio.EnterAsync(_source.Token)).Dispose();
}
