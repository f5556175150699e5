using BenchmarkDotNet.Attributes;

namespace NormalizedSync.Benchmarks;

/// <summary>Eight tasks on one permit or lock, per wait.</summary>
[MemoryDiagnoser]
[ThreadingDiagnoser]
public class QueuedAsyncBenchmarks
{
    private const int CountPerTask = 1000;
    private const int Count = AsyncQueueing.Tasks * CountPerTask;

    private readonly AsyncGate _semaphore = new SemaphoreSlimAsyncGate();
    private readonly AsyncGate _normalized = new NormalizedAsyncGate();
    private readonly AsyncGate _normalizedLock = new NormalizedAsyncLockGate();
    private readonly AsyncGate _dotNext = new DotNextGate();
    private readonly AsyncGate _asyncKeyedLock = new AsyncKeyedLockGate();
    private readonly AsyncGate _nito = new NitoGate();
    private readonly AsyncGate _nitoLock = new NitoLockGate();
    private readonly AsyncGate _visualStudio = new VisualStudioGate();

    [Benchmark(Baseline = true, OperationsPerInvoke = Count)]
    public Task SemaphoreSlim() => AsyncQueueing.RepeatAsync(_semaphore, CountPerTask);

    [Benchmark(OperationsPerInvoke = Count)]
    public Task NormalizedSemaphoreSlim() => AsyncQueueing.RepeatAsync(_normalized, CountPerTask);

    [Benchmark(OperationsPerInvoke = Count)]
    public Task NormalizedAsyncLock() => AsyncQueueing.RepeatAsync(_normalizedLock, CountPerTask);

    [Benchmark(OperationsPerInvoke = Count)]
    public Task DotNext() => AsyncQueueing.RepeatAsync(_dotNext, CountPerTask);

    [Benchmark(OperationsPerInvoke = Count)]
    public Task AsyncKeyedLock() => AsyncQueueing.RepeatAsync(_asyncKeyedLock, CountPerTask);

    [Benchmark(OperationsPerInvoke = Count)]
    public Task NitoAsyncSemaphore() => AsyncQueueing.RepeatAsync(_nito, CountPerTask);

    [Benchmark(OperationsPerInvoke = Count)]
    public Task NitoAsyncLock() => AsyncQueueing.RepeatAsync(_nitoLock, CountPerTask);

    [Benchmark(OperationsPerInvoke = Count)]
    public Task VisualStudioThreading() => AsyncQueueing.RepeatAsync(_visualStudio, CountPerTask);
}
