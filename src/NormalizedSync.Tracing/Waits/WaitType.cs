namespace NormalizedSync.Tracing;

/// <summary>The families of <see cref="WaitKind"/>. Their names are the <c>kind</c> values of the JSON formats, and so are public.</summary>
internal enum WaitType
{
    None,
    Lock,
    ReaderWriterLock,
    Semaphore,
    AsyncLock,
    Task,
    SpinUntil,
    Spin,
    Sleep,

    /// <summary>Waiting for work or for a signal.</summary>
    Idle,
    Queue,
    ThreadPool,
    InputOutput,

    /// <summary>Of connections, or of other things that are lent.</summary>
    Pool,
}
