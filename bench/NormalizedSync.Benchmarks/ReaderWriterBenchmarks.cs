using BenchmarkDotNet.Attributes;
using BenchmarkDotNet.Configs;

namespace NormalizedSync.Benchmarks;

/// <summary>One thread on a reader-writer lock, through the same loop that the tool times.</summary>
[MemoryDiagnoser]
[GroupBenchmarksBy(BenchmarkLogicalGroupRule.ByParams)]
public class ReaderWriterBenchmarks
{
    private const int Count = 10_000;

    private readonly ReaderWriterGate _runtime = ReaderWriterGate.Of(new RuntimeReaderWriter());
    private readonly ReaderWriterGate _normalized = ReaderWriterGate.Of(new NormalizedReaderWriter());
    private readonly ReaderWriterGate _dotNextSpin = ReaderWriterGate.Of(new DotNextSpinReaderWriter());
    private readonly ReaderWriterGate _dotNextAsync = ReaderWriterGate.Of(new DotNextAsyncReaderWriter());

    [Params(Access.Read, Access.Write)]
    public Access Mode { get; set; }

    [Benchmark(Baseline = true, OperationsPerInvoke = Count)]
    public void ReaderWriterLockSlim() => Uncontended.Repeat(_runtime, Mode, Count);

    [Benchmark(OperationsPerInvoke = Count)]
    public void NormalizedReaderWriterLockSlim() => Uncontended.Repeat(_normalized, Mode, Count);

    [Benchmark(OperationsPerInvoke = Count)]
    public void DotNextSpin() => Uncontended.Repeat(_dotNextSpin, Mode, Count);

    [Benchmark(OperationsPerInvoke = Count)]
    public void DotNextAsync() => Uncontended.Repeat(_dotNextAsync, Mode, Count);
}
