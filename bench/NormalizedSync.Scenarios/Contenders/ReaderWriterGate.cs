namespace NormalizedSync.Scenarios;

public enum Access
{
    None,
    Read,
    Write,
}

/// <summary>What a thread does under a reader-writer lock. Always a struct, as an <see cref="IWorkload"/> is.</summary>
public interface IReadWriteWorkload
{
    /// <summary>The mode of the next operation, or <see cref="Access.None"/> to stop.</summary>
    Access NextAccess();

    void Read();

    void Write();
}

public abstract class ReaderWriterGate
{
    public abstract T Run<T>(T workload)
        where T : struct, IReadWriteWorkload;

    public static ReaderWriterGate Of<TLock>(TLock gate)
        where TLock : struct, IReaderWriterLock => new Loop<TLock>(gate);

    /// <summary>The JIT compiles it anew for each struct, so the contenders share no code and no profile.</summary>
    private sealed class Loop<TLock>(TLock gate) : ReaderWriterGate, IDisposable
        where TLock : struct, IReaderWriterLock
    {
        private TLock _gate = gate;

        public override T Run<T>(T workload)
        {
            for (Access access; (access = workload.NextAccess()) != Access.None;)
            {
                if (access == Access.Read)
                {
                    _gate.EnterRead();
                    try
                    {
                        workload.Read();
                    }
                    finally
                    {
                        _gate.ExitRead();
                    }
                }
                else
                {
                    _gate.EnterWrite();
                    try
                    {
                        workload.Write();
                    }
                    finally
                    {
                        _gate.ExitWrite();
                    }
                }
            }

            return workload;
        }

        public void Dispose() => _gate.Dispose();
    }
}
