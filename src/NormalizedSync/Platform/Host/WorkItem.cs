namespace NormalizedSync.Platform;

/// <summary>Work for the thread pool. On .NET, queueing it allocates nothing.</summary>
#if NET
internal abstract unsafe class WorkItem : IThreadPoolWorkItem
#else
internal abstract unsafe class WorkItem
#endif
{
    public abstract void Execute();

    protected static void Run(object? item) => ((WorkItem)item!).Execute();

    /// <summary>Captures no execution context. The pool's locks come before the item is added, so an interrupt there is retried.</summary>
    protected void Queue() => Interrupts.Defer(this, &Add);

#if NET
    // Locally, as a task's continuation: the thread that has just released the lock has the data in its cache.
    private static bool Add(WorkItem item) => ThreadPool.UnsafeQueueUserWorkItem(item, preferLocal: true);
#else
    private static bool Add(WorkItem item) => ThreadPool.UnsafeQueueUserWorkItem(Run, item);
#endif
}
