namespace NormalizedSync.Simulation;

/// <summary>
/// The operating system's scheduler, with a queue for each processor and no priorities. A thread that wakes takes its last
/// processor or any other that is idle. If there is none, it goes to the front of the shortest queue and cuts that slice short.
/// </summary>
internal sealed class RunQueues(Machine machine)
{
    /// <summary>A thread that wakes preempts none that has run for less, as under Linux's fair scheduler.</summary>
    public const long ShortestSlice = 750_000;

    private readonly Processor[] _processors = [.. Enumerable.Range(0, machine.UsableProcessors ?? machine.Processors).Select(index => new Processor(index))];
    private readonly List<Place> _places = [];

    public int ProcessorOf(SimulatedThread thread) => PlaceOf(thread).Last!.Index;

    public bool IsQueued(SimulatedThread thread) => PlaceOf(thread).IsQueued;

    public bool IsRunning(SimulatedThread thread) => PlaceOf(thread).Last?.Thread == thread;

    public bool IsSliceOver(SimulatedThread thread) => thread.Time >= PlaceOf(thread).Last!.SliceEnd;

    /// <summary>The time that all processors together have spent running threads.</summary>
    public long BusyTime(long now) => _processors.Sum(processor => processor.BusyTime + (processor.Thread is null ? 0 : now - processor.Since));

    /// <summary>Finds a processor, or a place in a queue, for a thread that has become runnable.</summary>
    public void Arrive(SimulatedThread thread)
    {
        Place place = PlaceOf(thread);
        Processor processor = place.Last is { Thread: null } last ? last : _processors.MinBy(each => each.Thread is null ? -1 : each.Queue.Count)!;
        if (processor.Thread is null)
        {
            Dispatch(processor, thread);
            return;
        }

        place.IsQueued = true;
        processor.Queue.Insert(processor.Queue.FindLastIndex(ahead => !PlaceOf(ahead).WasPreempted) + 1, thread);
        processor.SliceEnd = Math.Min(processor.SliceEnd, processor.Since + ShortestSlice);
    }

    /// <summary>Takes the processor from a thread that blocks or ends. With an empty queue, the processor takes from the longest.</summary>
    public void Leave(SimulatedThread thread)
    {
        Processor processor = PlaceOf(thread).Last!;
        processor.BusyTime += thread.Time - processor.Since;
        processor.Since = thread.Time;
        processor.Thread = null;
        List<SimulatedThread> queue = processor.Queue.Count != 0 ? processor.Queue : _processors.MaxBy(each => each.Queue.Count)!.Queue;
        if (queue is [var next, ..])
        {
            queue.RemoveAt(0);
            Dispatch(processor, next);
        }
    }

    /// <summary>Ends the thread's slice. False if nobody waits for its processor, so that it starts another.</summary>
    public bool TryPreempt(SimulatedThread thread)
    {
        Place place = PlaceOf(thread);
        Processor processor = place.Last!;
        if (processor.Queue.Count == 0)
        {
            processor.SliceEnd = thread.Time + machine.TimeSlice;
            return false;
        }

        place.IsQueued = place.WasPreempted = true;
        processor.Queue.Add(thread);
        Leave(thread);
        return true;
    }

    private void Dispatch(Processor processor, SimulatedThread thread)
    {
        Place place = PlaceOf(thread);
        place.IsQueued = place.WasPreempted = false;
        place.Last = processor;
        processor.Thread = thread;
        processor.Since = Math.Max(processor.Since, thread.Time);
        processor.SliceEnd = processor.Since + (processor.Queue.Exists(next => !PlaceOf(next).WasPreempted) ? ShortestSlice : machine.TimeSlice);
        thread.Time = processor.Since + machine.ContextSwitchCost;
        thread.Meter.LastPause = null;
    }

    private Place PlaceOf(SimulatedThread thread)
    {
        while (_places.Count <= thread.Index)
        {
            _places.Add(new Place());
        }

        return _places[thread.Index];
    }

    private sealed class Place
    {
        public Processor? Last { get; set; }

        public bool IsQueued { get; set; }

        public bool WasPreempted { get; set; }
    }

    private sealed class Processor(int index)
    {
        public int Index => index;

        public List<SimulatedThread> Queue { get; } = [];

        public SimulatedThread? Thread { get; set; }

        /// <summary>When it last changed its thread or became idle.</summary>
        public long Since { get; set; }

        public long SliceEnd { get; set; }

        public long BusyTime { get; set; }
    }
}
