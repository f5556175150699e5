namespace NormalizedSync;

/// <summary>What a thread or task waits for.</summary>
public enum WaitKind
{
    /// <summary>To enter a lock.</summary>
    Lock,

    /// <summary>A permit of a semaphore.</summary>
    Semaphore,

    /// <summary>An event to be set.</summary>
    Event,

    /// <summary>The condition of a <c>SpinUntil</c> call.</summary>
    SpinUntil,

    /// <summary>To enter a spin lock. Such waits appear in totals, but not in reports.</summary>
    SpinLock,

    /// <summary>A pulse, in a lock's <c>Wait</c>. The thread is idle, so only a snapshot lists it.</summary>
    Pulse,

    /// <summary>To enter a reader-writer lock, in any mode.</summary>
    ReaderWriterLock,

    /// <summary>To enter an async lock.</summary>
    AsyncLock,
}
