using NormalizedSync.Simulation;

namespace NormalizedSync.Platform;

/// <summary>Each queued item is a simulated thread.</summary>
internal abstract class WorkItem
{
    protected WorkItem() => World.Current.Allocate(GetType().Name);

    public abstract void Execute();

    protected static void Run(object? item) => ((WorkItem)item!).Execute();

    protected void Queue() => World.Current.Start("pool", Execute);
}
