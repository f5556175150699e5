// The rule does not see that a struct is disposable.
#pragma warning disable CA1001

namespace NormalizedSync.Benchmarks;

/// <summary>It has no owner and no queue: a waiter spins and sleeps.</summary>
internal struct DotNextSpinReaderWriter : IReaderWriterLock
{
    public const string Name = "DotNext spin";

#pragma warning disable CS0618 // DotNext has made it obsolete, but still ships it, and it is the peer with the least to do.
    private DotNext.Threading.ReaderWriterSpinLock _gate;
#pragma warning restore CS0618

    public void EnterRead() => _gate.EnterReadLock();

    public void ExitRead() => _gate.ExitReadLock();

    public void EnterWrite() => _gate.EnterWriteLock();

    public void ExitWrite() => _gate.ExitWriteLock();

    public readonly void Dispose()
    {
    }
}

/// <summary>The blocking entries of DotNext's asynchronous lock. With no timeout they return only with the lock.</summary>
internal readonly struct DotNextAsyncReaderWriter() : IReaderWriterLock
{
    public const string Name = "DotNext async";

    private readonly DotNext.Threading.AsyncReaderWriterLock _gate = new();

    public void EnterRead() => _gate.TryEnterReadLock(Timeout.InfiniteTimeSpan);

    public void ExitRead() => _gate.Release();

    public void EnterWrite() => _gate.TryEnterWriteLock(Timeout.InfiniteTimeSpan);

    public void ExitWrite() => _gate.Release();

    public void Dispose() => _gate.Dispose();
}
