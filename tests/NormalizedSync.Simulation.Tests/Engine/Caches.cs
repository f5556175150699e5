using System.Runtime.CompilerServices;

namespace NormalizedSync.Simulation;

/// <summary>
/// Which processors have a copy of each cache line of the objects that a scenario shares. An object's fields begin on a
/// line of their own, so that no result depends on where the allocator has put it. All other memory is always at hand.
/// </summary>
internal sealed class Caches(long fetchCost)
{
    private const int LineSize = 64;

    private readonly List<(object Target, long Size, Line[] Lines)> _shared = [];

    public void Share(object target)
    {
        long size = SizeOfFields(target.GetType());
        _shared.Add((target, size, [.. Enumerable.Range(0, (int)((size + LineSize - 1) / LineSize)).Select(_ => new Line())]));
    }

    /// <summary>When an access that begins now has its line. Writes take turns. Reads overlap, and wait only for a write.</summary>
    public long Reach<T>(ref T location, bool writes, int processor, long now)
    {
        if (Find(ref Unsafe.As<T, byte>(ref location)) is not { } line)
        {
            return now;
        }

        UInt128 mine = UInt128.One << processor;
        if (writes ? line.Copies == mine : (line.Copies & mine) != 0)
        {
            return now;
        }

        long arrival = Math.Max(now, writes ? line.LastArrival : line.LastWrite) + fetchCost;
        line.Copies = writes ? mine : line.Copies | mine;
        line.LastWrite = writes ? arrival : line.LastWrite;
        line.LastArrival = Math.Max(line.LastArrival, arrival);
        return arrival;
    }

    private static long SizeOfFields(Type type)
    {
        // The first call allocates for reflection too.
        GC.KeepAlive(RuntimeHelpers.GetUninitializedObject(type));
        long before = GC.GetAllocatedBytesForCurrentThread();
        GC.KeepAlive(RuntimeHelpers.GetUninitializedObject(type));
        return GC.GetAllocatedBytesForCurrentThread() - before - (2 * nint.Size);
    }

    private Line? Find(ref byte location)
    {
        foreach ((object target, long size, Line[] lines) in _shared)
        {
            long offset = Unsafe.ByteOffset(ref Unsafe.As<StrongBox<byte>>(target).Value, ref location);
            if (offset >= 0 && offset < size)
            {
                return lines[offset / LineSize];
            }
        }

        return null;
    }

    private sealed class Line
    {
        /// <summary>A bit for each processor.</summary>
        public UInt128 Copies { get; set; }

        public long LastWrite { get; set; }

        public long LastArrival { get; set; }
    }
}
