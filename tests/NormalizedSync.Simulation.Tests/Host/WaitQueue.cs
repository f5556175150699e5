using NormalizedSync.Simulation;

namespace NormalizedSync.Waiting;

// A semaphore does not publish its queue with Atomic.Publish, where other allocations can fail.
internal sealed partial class WaitQueue
{
    public readonly bool IsAllocated = Allocate();

    private static bool Allocate()
    {
        if (World.IsInside)
        {
            World.Current.Allocate(nameof(WaitQueue));
        }

        return true;
    }
}
