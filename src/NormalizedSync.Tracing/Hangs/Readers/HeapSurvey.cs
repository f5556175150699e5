using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>The one walk over the whole heap, and what it collects.</summary>
internal sealed class HeapSurvey
{
    public HeapSurvey(ClrHeap heap)
    {
        var plans = new Dictionary<ulong, Action<DumpValue>?>();
        Dictionary<ulong, ulong> unused = heap.EnumerateAllocationContexts().DistinctBy(range => range.Start).ToDictionary(range => range.Start, range => range.End);
        ulong smallest = 3 * (ulong)IntPtr.Size;
        foreach (ClrSegment segment in heap.Segments)
        {
            ClrObject last = default;
            foreach (ClrObject item in segment.EnumerateObjects())
            {
                if (item.Type is not { } type || !item.IsValid)
                {
                    break;
                }

                // Asked for the fields of free space, the debugging library of .NET 8 crashes.
                last = item;
                if (!plans.TryGetValue(type.MethodTable, out Action<DumpValue>? plan))
                {
                    plans[type.MethodTable] = plan = type.IsFree ? null : PlanFor(new(item.Address, type));
                }

                plan?.Invoke(new(item.Address, type));
            }

            // ClrMD ends a walk in silence where it meets something that is no object.
            ulong end = last.IsNull ? segment.FirstObjectAddress : (last.Address + Math.Max(last.Size, smallest) + (ulong)IntPtr.Size - 1) & ~((ulong)IntPtr.Size - 1);
            while (unused.Remove(end, out ulong limit))
            {
                end = limit + smallest;
            }

            if (end + smallest < segment.End)
            {
                Unread.Add(segment.Kind);
            }
        }
    }

    /// <summary>The kinds of the segments that could not be walked to their end.</summary>
    public HashSet<GCSegmentKind> Unread { get; } = [];

    public SortedSet<string> UnknownLayouts { get; } = new(StringComparer.Ordinal);

    public List<DumpValue> Threads { get; } = [];

    public List<DumpValue> ThreadRecords { get; } = [];

    /// <summary>Those that have not completed, and whatever else carries a suspended async method.</summary>
    public List<DumpValue> Tasks { get; } = [];

    /// <summary>Those that have failed with an exception that nobody has looked at.</summary>
    public List<DumpValue> Failures { get; } = [];

    /// <summary>By the address of its task, each TaskCompletionSource that is still to be completed.</summary>
    public Dictionary<ulong, DumpValue> Sources { get; } = [];

    /// <summary>By the address of its SafeWaitHandle.</summary>
    public Dictionary<ulong, DumpValue> Handles { get; } = [];

    /// <summary>By the address of what it awaits, each task's place in the queue of a semaphore, an async lock or a channel.</summary>
    public Dictionary<ulong, FoundWait> Queued { get; } = [];

    public List<DumpValue> PoolQueues { get; } = [];

    /// <summary>False if it met a type of a version that is not known.</summary>
    public bool Try(Action read)
    {
        try
        {
            read();
            return true;
        }
        catch (UnknownLayoutException unknown)
        {
            UnknownLayouts.Add(unknown.Message);
            return false;
        }
    }

    private Action<DumpValue>? PlanFor(DumpValue sample)
    {
        Action<DumpValue>? plan = sample switch
        {
            _ when sample.Is(RuntimeLayout.Task) => AddTask,
            _ when AsyncMethods.IsBox(sample.TypeName) && sample.Has("StateMachine") => Tasks.Add,
            _ when sample.Is(RuntimeLayout.TaskSource) => AddSource,
            _ when sample.Is(RuntimeLayout.Thread) => Threads.Add,
            _ when sample.Is(RuntimeLayout.Handle) => handle => Handles[handle["_waitHandle"].Address] = handle,
            _ when sample.Is(LibraryLayout.ThreadRecord) => ThreadRecords.Add,
            _ when sample.Is(RuntimeLayout.Semaphore) || RuntimeLayout.IsChannel(sample) => queue => AddQueued(RuntimeLayout.QueuedTasks(queue)),
            _ when LibraryLayout.KindOf(sample)?.Type is WaitType.Semaphore or WaitType.AsyncLock => queue => AddQueued(LibraryLayout.QueuedTasks(queue)),
            { TypeName: "System.Threading.ThreadPoolWorkQueue" or "System.Threading.ThreadPoolWorkQueue+WorkStealingQueue" } => PoolQueues.Add,
            _ => null,
        };
        return plan is null ? null : value => Try(() => plan(value));
    }

    private void AddTask(DumpValue task) => (!RuntimeLayout.IsComplete(task) ? Tasks : RuntimeLayout.UnobservedFailure(task).IsNull ? null : Failures)?.Add(task);

    private void AddSource(DumpValue source)
    {
        if (source["_task"] is { IsNull: false } task && !RuntimeLayout.IsComplete(task))
        {
            Sources[task.Address] = source;
        }
    }

    private void AddQueued(IEnumerable<(DumpValue Awaited, FoundWait Wait)> tasks)
    {
        foreach ((DumpValue awaited, FoundWait wait) in tasks.Where(task => !task.Awaited.IsNull))
        {
            Queued[awaited.Address] = wait;
        }
    }
}
