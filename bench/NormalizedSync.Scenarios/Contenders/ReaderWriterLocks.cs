// The rule does not see that a struct is disposable.
#pragma warning disable CA1001

namespace NormalizedSync.Scenarios;

/// <summary>Always a struct, so that its calls are compiled into the loop that makes them.</summary>
public interface IReaderWriterLock : IDisposable
{
    void EnterRead();

    void ExitRead();

    void EnterWrite();

    void ExitWrite();
}

public readonly struct RuntimeReaderWriter() : IReaderWriterLock
{
    private readonly ReaderWriterLockSlim _gate = new();

    public void EnterRead() => _gate.EnterReadLock();

    public void ExitRead() => _gate.ExitReadLock();

    public void EnterWrite() => _gate.EnterWriteLock();

    public void ExitWrite() => _gate.ExitWriteLock();

    public void Dispose() => _gate.Dispose();
}

public readonly struct NormalizedReaderWriter() : IReaderWriterLock
{
    private readonly NormalizedReaderWriterLockSlim _gate = new();

    public void EnterRead() => _gate.EnterReadLock();

    public void ExitRead() => _gate.ExitReadLock();

    public void EnterWrite() => _gate.EnterWriteLock();

    public void ExitWrite() => _gate.ExitWriteLock();

    public void Dispose() => _gate.Dispose();
}
