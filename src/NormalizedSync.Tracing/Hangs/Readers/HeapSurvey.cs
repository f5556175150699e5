using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>The one walk over the heap, and what it collects.</summary>
internal sealed class HeapSurvey
{
    public List<DumpValue> Threads { get; } = [];

    public List<DumpValue> ThreadRecords { get; } = [];

    /// <summary>The objects that carry an async method's state machine once it has been suspended.</summary>
    public List<DumpValue> Boxes { get; } = [];

    /// <summary>The semaphores and async locks that have tasks in their queues.</summary>
    public List<DumpValue> Queues { get; } = [];

    public void Walk(ClrHeap heap, FieldNames names, Func<DumpValue, bool> hasQueuedTasks, Action<double> progress, CancellationToken token)
    {
        const int ObjectsPerCheck = 1 << 16;
        var plans = new Dictionary<ulong, (List<DumpValue>? List, ClrInstanceField[] Fields)>();
        double total = heap.Segments.Sum(segment => (double)segment.Length), before = 0;
        long count = 0;
        foreach (ClrSegment segment in heap.Segments)
        {
            foreach (ClrObject item in segment.EnumerateObjects())
            {
                if (++count % ObjectsPerCheck == 0)
                {
                    token.ThrowIfCancellationRequested();
                    progress((before + (item.Address - segment.Start)) / total);
                }

                // Asked for the fields of free space, the debugging library of .NET 8 crashes.
                if (item.Type is not { IsFree: false } type)
                {
                    continue;
                }

                var value = new DumpValue(item.Address, type);
                if (!plans.TryGetValue(type.MethodTable, out var plan))
                {
                    plans[type.MethodTable] = plan = (ListFor(value), FieldNames.FieldsOf(type));
                }

                if (plan.List is { } list && (list != Queues || hasQueuedTasks(value)))
                {
                    list.Add(value);
                }

                names.Read(value, plan.Fields);
            }

            before += segment.Length;
        }
    }

    private List<DumpValue>? ListFor(DumpValue value) =>
        value.Is(RuntimeLayout.Thread) ? Threads
        : value.Is(LibraryLayout.ThreadRecord) ? ThreadRecords
        : value.Is(RuntimeLayout.Semaphore) || LibraryLayout.KindOf(value) is ResourceKind.Semaphore or ResourceKind.AsyncLock ? Queues
        : AsyncMethods.IsBox(value.TypeName) && value.Has("StateMachine") ? Boxes
        : null;
}
