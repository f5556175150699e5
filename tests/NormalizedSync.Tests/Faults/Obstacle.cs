namespace NormalizedSync.Tests;

/// <summary>What a handler blocks on, other than the primitive that its thread is using.</summary>
internal enum Obstacle
{
    OurLock,
    OurSemaphore,
    OurEvent,
    PlainMonitor,
    KernelEvent,
}

internal static class Obstacles
{
    public static Obstacle[] All => [Obstacle.OurLock, Obstacle.OurSemaphore, Obstacle.OurEvent, Obstacle.PlainMonitor, Obstacle.KernelEvent];

    /// <summary>Returns the call that blocks, and the call with which the current thread ends that.</summary>
    public static (Action Pass, Action Open) Close(this Obstacle obstacle)
    {
        switch (obstacle)
        {
            case Obstacle.OurLock or Obstacle.PlainMonitor:
                var gate = (obstacle == Obstacle.OurLock ? LockKind.OurLock : LockKind.BclMonitor).NewLock();
                gate.Enter();
                return (() => gate.Holding(() => { }), gate.Exit);
            case Obstacle.OurSemaphore:
                var semaphore = new NormalizedSemaphoreSlim(0);
                return (semaphore.Wait, () => semaphore.Release());
            case Obstacle.OurEvent:
                var ours = new NormalizedManualResetEventSlim();
                return (ours.Wait, ours.Set);
            default:
                var kernel = new ManualResetEvent(initialState: false);
                return (() => kernel.WaitOne(), () => kernel.Set());
        }
    }
}
