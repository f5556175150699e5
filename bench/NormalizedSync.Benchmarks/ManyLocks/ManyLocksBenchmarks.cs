using BenchmarkDotNet.Attributes;

namespace NormalizedSync.Benchmarks;

/// <summary>Whether an entry and its exit cost more among many locks. Each kind of lock is its own baseline.</summary>
[MemoryDiagnoser]
public abstract class ManyLocksBenchmarks
{
    private const int Thousand = 1000;
    private const int Million = 1_000_000;

    private readonly CancellationTokenSource _source = new();
    private LockSet? _set;

    public IEnumerable<string> Names => Kinds.Keys;

    [ParamsSource(nameof(Names))]
    public string Kind { get; set; } = "";

    private protected abstract Dictionary<string, Func<int, LockSet>> Kinds { get; }

    [GlobalSetup(Target = nameof(OneLock))]
    public void CreateOne() => Create(1);

    [GlobalSetup(Target = nameof(ThousandHeld))]
    public void CreateThousand() => Create(Thousand);

    [GlobalSetup(Targets = [nameof(OneOfAMillion), nameof(MillionInTurn)])]
    public void CreateMillion() => Create(Million);

    [Benchmark(Baseline = true, OperationsPerInvoke = Thousand)]
    public void OneLock() => _set!.TakeInTurn(locks: 1, Thousand, _source.Token);

    [Benchmark(OperationsPerInvoke = Thousand)]
    public void OneOfAMillion() => _set!.TakeInTurn(locks: 1, Thousand, _source.Token);

    /// <summary>They do not fit the processor's caches, so a lock's size counts too.</summary>
    [Benchmark(OperationsPerInvoke = Million)]
    public void MillionInTurn() => _set!.TakeInTurn(locks: Million, Million, _source.Token);

    [Benchmark(OperationsPerInvoke = Thousand)]
    public void ThousandHeld() => _set!.HoldAll(_source.Token);

    // Each lock is used once, so that whatever it or the thread keeps from a use exists.
    private void Create(int size)
    {
        _set = Kinds[Kind](size);
        _set.TakeInTurn(size, size, _source.Token);
    }
}

/// <summary>In read mode, for which a lock must remember its holders.</summary>
public class ManyReaderWriterLocksBenchmarks : ManyLocksBenchmarks
{
    private protected override Dictionary<string, Func<int, LockSet>> Kinds { get; } = new()
    {
        ["Runtime"] = LockSet.Of<Reading<RuntimeReaderWriter>>(),
        ["NormalizedSync"] = LockSet.Of<Reading<NormalizedReaderWriter>>(),
        [DotNextSpinReaderWriter.Name] = LockSet.Of<Reading<DotNextSpinReaderWriter>>(),
        [DotNextAsyncReaderWriter.Name] = LockSet.Of<Reading<DotNextAsyncReaderWriter>>(),
    };
}

public class ManyAsyncLocksBenchmarks : ManyLocksBenchmarks
{
    private protected override Dictionary<string, Func<int, LockSet>> Kinds { get; } = new()
    {
        ["SemaphoreSlim"] = LockSet.Of<FreeSemaphoreSlim>(),
        ["NormalizedSync"] = LockSet.Of<FreeNormalizedLock>(),
        ["DotNext"] = LockSet.Of<FreeDotNextLock>(),
        ["AsyncKeyedLock"] = LockSet.Of<FreeAsyncKeyedLock>(),
        ["Nito.AsyncEx"] = LockSet.Of<FreeNitoLock>(),
        ["VS.Threading"] = LockSet.Of<FreeVisualStudioLock>(),
    };
}
