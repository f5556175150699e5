namespace NormalizedSync.Tracing.Hangs;

/// <summary>Finds where work that is ready to run is queued: in the thread pool, or behind a thread's synchronization context or task scheduler.</summary>
internal sealed class Schedulers
{
    /// <summary>A context may refer to the whole program. Its queue is near it.</summary>
    private const int MostObjects = 20_000;

    private readonly HashSet<ulong> _inPool = [];
    private readonly HashSet<ulong> _yielded;
    private readonly Dictionary<ulong, DumpValue> _posted = [];
    private readonly Dictionary<ulong, DumpThread> _running = [];
    private readonly List<(DumpValue Context, DumpThread Thread)> _contexts = [];

    /// <param name="heap">Has the pool's queues and the threads' objects.</param>
    /// <param name="threads">Those that are alive.</param>
    /// <param name="runtime">Ties the two.</param>
    /// <param name="methods">Those that are suspended. One that is reached through what it awaits has not been posted.</param>
    public Schedulers(HeapSurvey heap, IReadOnlyList<DumpThread> threads, RuntimeLayout runtime, IReadOnlyList<SuspendedMethod> methods)
    {
        HashSet<ulong> awaited = [.. methods.Select(method => method.Awaited.Address)];
        _yielded = [.. methods.Where(method => method.Awaited.IsNull).Select(method => method.Box.Address)];
        heap.PoolQueues.ForEach(ReadPoolQueue);
        foreach (DumpThread thread in threads)
        {
            IEnumerable<DumpFrame> runners = thread.Frames.Where(frame => !frame.Code.IsUser
                && (frame.Name is "ExecuteWithThreadLocal" or "DispatchContinuations" || (frame.Name == "MoveNext" && AsyncMethods.IsBox(frame.Type))));
            foreach (DumpValue task in runners.SelectMany(frame => frame.Roots).Where(root => root.Is(RuntimeLayout.Task) && !RuntimeLayout.IsComplete(root)))
            {
                _running.TryAdd(task.Address, thread);
                Add(task["m_taskScheduler"], thread);
            }
        }

        heap.Threads.ForEach(thread => Add(thread["_synchronizationContext"], runtime.ThreadOf(thread)));
        foreach (DumpValue context in _contexts.Select(entry => entry.Context).Distinct())
        {
            ReadContext(context, awaited);
        }

        void Add(DumpValue context, DumpThread? thread)
        {
            if (thread is not null && context.TypeName is not ("" or RuntimeLayout.Context or "System.Threading.Tasks.ThreadPoolTaskScheduler"))
            {
                _contexts.Add((context, thread));
            }
        }
    }

    public int QueuedWork { get; private set; }

    public ILookup<DumpThread, ulong> RunningTasks => field ??= _running.ToLookup(task => task.Value, task => task.Key);

    public DumpThread? ThreadRunning(DumpValue task) => _running.GetValueOrDefault(task.Address);

    public bool IsInPool(DumpValue task) => _inPool.Contains(task.Address);

    public DumpValue ContextWith(DumpValue task) => _posted.GetValueOrDefault(task.Address);

    /// <summary>The context or scheduler that the thread runs work for, or null.</summary>
    public DumpValue ContextOf(Party thread) => _contexts.Find(entry => entry.Thread.Party == thread).Context;

    public IEnumerable<Party> ThreadsOf(DumpValue context) => _contexts.Where(entry => entry.Context == context).Select(entry => entry.Thread.Party).Distinct();

    /// <summary>The context to which the thread has sent work, and whose answer it waits for.</summary>
    public DumpValue SentTo(DumpThread thread)
    {
        // Windows Forms, WPF and Avalonia also have a method of their own for it.
        DumpFrame? sending = thread.Frames.FirstOrDefault(frame => (frame.Name == "Send" && frame.Roots.Any(root => root.Is(RuntimeLayout.Context)))
            || (frame.Name == "Send" && _contexts.Exists(entry => entry.Context.TypeName == frame.Type))
            || frame is { Type: "System.Windows.Forms.Control", Name: "MarshaledInvoke" } or { Type: "System.Windows.Threading.Dispatcher" or "Avalonia.Threading.Dispatcher", Name: "Invoke" or "InvokeImpl" });
        List<DumpValue> others = sending is null ? [] : [.. _contexts.Where(entry => entry.Thread != thread && entry.Context.Is(RuntimeLayout.Context)).Select(entry => entry.Context).Distinct()];
        return others is [var only] ? only : others.Find(context => sending!.Roots.Contains(context));
    }

    // The queues' layout differs between runtimes. Whatever they lead to that is no part of a queue is a work item.
    private void ReadPoolQueue(DumpValue queue)
    {
        HashSet<ulong> seen = [queue.Address];
        for (var parts = new Queue<DumpValue>([queue]); parts.TryDequeue(out DumpValue part);)
        {
            foreach (DumpValue value in part.Referents.Where(value => seen.Add(value.Address)))
            {
                if (value.Type!.IsArray || value.TypeName.StartsWith("System.Collections.Concurrent.", StringComparison.Ordinal) || value.TypeName.StartsWith("System.Threading.ThreadPoolWorkQueue", StringComparison.Ordinal))
                {
                    parts.Enqueue(value);
                }
                else if (part.Type!.IsArray && _inPool.Add(value.Address))
                {
                    QueuedWork++;
                    _inPool.UnionWith(value.Is(RuntimeLayout.Task) ? [] : value.Referents.SelectMany(state => state.Is("System.Delegate") ? state.Referents : [state]).Select(box => box.Address));
                }
            }
        }
    }

    private void ReadContext(DumpValue context, HashSet<ulong> awaited)
    {
        HashSet<ulong> seen = [context.Address];
        for (var queue = new Queue<DumpValue>([context]); seen.Count < MostObjects && queue.TryDequeue(out DumpValue next);)
        {
            foreach (DumpValue value in next.Referents.Take(MostObjects))
            {
                // A method is posted as a delegate to its box, and a scheduler wraps that in a task. One that yields is posted as it is.
                bool isWork = value.Is(RuntimeLayout.Task) && (next.Is("System.Delegate") || _yielded.Contains(value.Address) || value["m_taskScheduler"] == context);
                if (isWork)
                {
                    _posted.TryAdd(value.Address, context);
                }

                DumpValue further = !value.Is(RuntimeLayout.Task) ? value : isWork ? value["m_stateObject"] : default;
                if (!further.IsNull && !awaited.Contains(further.Address) && !further.Is(RuntimeLayout.Thread) && seen.Add(further.Address))
                {
                    queue.Enqueue(further);
                }
            }
        }
    }
}
