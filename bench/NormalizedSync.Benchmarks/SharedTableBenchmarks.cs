using BenchmarkDotNet.Attributes;

namespace NormalizedSync.Benchmarks;

/// <summary>Several threads on a dictionary under a reader-writer lock, per operation of any of them.</summary>
[MemoryDiagnoser]
[ThreadingDiagnoser]
public class SharedTableBenchmarks
{
    private const int Count = 800_000;

    private readonly ReaderWriterGate _runtime = ReaderWriterGate.Of(new RuntimeReaderWriter());
    private readonly ReaderWriterGate _normalized = ReaderWriterGate.Of(new NormalizedReaderWriter());
    private readonly ReaderWriterGate _dotNextSpin = ReaderWriterGate.Of(new DotNextSpinReaderWriter());
    private readonly ReaderWriterGate _dotNextAsync = ReaderWriterGate.Of(new DotNextAsyncReaderWriter());

    [Params(0, 0.001, 0.05, 1)]
    public double WriteShare { get; set; }

    [Params(2, 4, 16)]
    public int Threads { get; set; }

    [Benchmark(Baseline = true, OperationsPerInvoke = Count)]
    public void ReaderWriterLockSlim() => Run(_runtime);

    [Benchmark(OperationsPerInvoke = Count)]
    public void NormalizedReaderWriterLockSlim() => Run(_normalized);

    [Benchmark(OperationsPerInvoke = Count)]
    public void DotNextSpin() => Run(_dotNextSpin);

    [Benchmark(OperationsPerInvoke = Count)]
    public void DotNextAsync() => Run(_dotNextAsync);

    private void Run(ReaderWriterGate gate) => SharedTable.Repeat(gate, Threads, WriteShare, Count / Threads);
}
