using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>Joins a dump's stacks and heap into who waits for what, and who holds that.</summary>
internal sealed class WaitReader
{
    private readonly ProgramCode _code;
    private readonly List<DumpThread> _threads = [];
    private readonly HeapSurvey _heap = new();
    private readonly AsyncMethods _methods;
    private readonly Dictionary<ulong, Resource> _resources = [];
    private readonly Dictionary<ulong, Party> _tasks = [];
    private readonly HashSet<Resource> _usedAsLocks = [];

    // By the address of what a task in a queue awaits: its wait. It leaves the set once a thread or a method is found to await it.
    private readonly Dictionary<ulong, Wait> _queued = [];
    private readonly HashSet<ulong> _unclaimed = [];

    public WaitReader(ClrRuntime runtime, ProgramCode code, Action<double> progress, CancellationToken token)
    {
        _code = code;
        foreach (ClrThread thread in runtime.Threads.Where(thread => thread.IsAlive))
        {
            token.ThrowIfCancellationRequested();
            _threads.Add(new(thread, code.Describe));
        }

        Dictionary<DumpThread, StackWait> waits = _threads.Select(thread => (thread, wait: WaitOf(thread))).Where(pair => pair.wait is not null).ToDictionary(pair => pair.thread, pair => pair.wait!);
        var names = new FieldNames([.. waits.Values.SelectMany(wait => wait.Objects ?? [wait.Target]).Select(value => value.Address)], HasQueuedTasks);
        names.ReadStatics(runtime, token);
        _heap.Walk(runtime.Heap, names, HasQueuedTasks, progress, token);
        _methods = new(_heap.Boxes, _threads);

        ReadQueues();
        foreach ((DumpThread thread, StackWait wait) in waits)
        {
            thread.Party.Await(wait.Kind == ResourceKind.Task ? WaitForTask(wait.Target) : new(ResourceOf(wait), wait.Mode, wait.Since));
        }

        FindQueuedMethods();
        token.ThrowIfCancellationRequested();
        Describe(new RuntimeLayout(runtime, _threads), names);
        FindPermitHolders(new PermitHolders(code, names), token);
    }

    public IReadOnlyCollection<Resource> Resources => _resources.Values;

    public IReadOnlyList<DumpThread> Threads => _threads;

    /// <summary>The types that could not be read.</summary>
    public SortedSet<string> UnknownLayouts { get; } = new(StringComparer.Ordinal);

    private StackWait? WaitOf(DumpThread thread)
    {
        StackWait? wait = null;
        if (!Try(() => wait = LibraryLayout.WaitOf(thread)))
        {
            DumpValue primitive = thread.Waiting.SelectMany(frame => frame.Roots).LastOrDefault(root => LibraryLayout.KindOf(root) is not null);
            bool awaitsPulse = thread.Waiting.Any(frame => frame.Name == "Wait" && frame.Type is "NormalizedSync.NormalizedLock" or "NormalizedSync.NormalizedMonitor");
            return !awaitsPulse && LibraryLayout.KindOf(primitive) is { } kind ? new(kind, primitive) : null;
        }

        Try(() => wait ??= RuntimeLayout.WaitOf(thread));
        return wait;
    }

    private List<(DumpValue Awaited, long? Since)> QueuedTasks(DumpValue value, int most = int.MaxValue)
    {
        List<(DumpValue, long?)> tasks = [];
        Try(() => tasks.AddRange((
            value.Is(RuntimeLayout.Semaphore) ? RuntimeLayout.QueuedTasks(value).Select(task => (task, (long?)null))
            : LibraryLayout.KindOf(value) is ResourceKind.Semaphore or ResourceKind.AsyncLock ? LibraryLayout.QueuedTasks(value)
            : []).Take(most)));
        return tasks;
    }

    private bool HasQueuedTasks(DumpValue value) => QueuedTasks(value, most: 1).Count > 0;

    private void ReadQueues()
    {
        foreach (DumpValue primitive in _heap.Queues)
        {
            Resource resource = ResourceOf(new(LibraryLayout.KindOf(primitive) ?? ResourceKind.Semaphore, primitive));
            foreach ((DumpValue awaited, long? since) in QueuedTasks(primitive).Where(task => !task.Awaited.IsNull))
            {
                _queued[awaited.Address] = new(resource, Since: since);
                _unclaimed.Add(awaited.Address);
            }
        }
    }

    private void FindQueuedMethods()
    {
        foreach (SuspendedMethod method in _methods.All.Where(method => _queued.ContainsKey(_methods.Behind(method.Awaited).Address)))
        {
            PartyOf(method);
        }

        foreach (ulong awaited in _unclaimed)
        {
            new Party(PartyKind.Task).Await(_queued[awaited]);
        }
    }

    private Resource ResourceOf(StackWait wait)
    {
        if (!_resources.TryGetValue(wait.Target.Address, out Resource? resource))
        {
            _resources[wait.Target.Address] = resource = new(wait.Kind, wait.Target);
        }

        // Of what each waiter's stack says that the object may be, the shortest list is kept.
        if (wait.Objects is { Count: > 0 } objects && (resource.Objects[0] == wait.Target || objects.Count < resource.Objects.Count))
        {
            resource.Objects = objects;
        }

        return resource;
    }

    private Wait WaitForTask(DumpValue task)
    {
        task = _methods.Behind(task);
        if (_queued.TryGetValue(task.Address, out Wait? queued))
        {
            _unclaimed.Remove(task.Address);
            return queued;
        }

        if (!_resources.TryGetValue(task.Address, out Resource? resource))
        {
            resource = ResourceOf(new(ResourceKind.Task, task));
            resource.IsComplete = task.Is(RuntimeLayout.Task) && RuntimeLayout.IsComplete(task);
            if ((_methods.Innermost(task) is { } method ? PartyOf(method) : _methods.ThreadRunning(task)) is { } party)
            {
                resource.HeldBy(new(party));
            }
        }

        return new(resource);
    }

    private Party PartyOf(SuspendedMethod innermost)
    {
        if (!_tasks.TryGetValue(innermost.Box.Address, out Party? party))
        {
            _tasks[innermost.Box.Address] = party = new(PartyKind.Task, () => [.. _methods.WithCallers(innermost).Select(_code.Describe)]);
            if (!innermost.Awaited.IsNull)
            {
                party.Await(WaitForTask(innermost.Awaited));
                NoteUse(party, _code.Of(innermost.MoveNext));
            }
        }

        return party;
    }

    private void Describe(RuntimeLayout runtime, FieldNames names)
    {
        var library = new LibraryLayout(runtime, _heap.ThreadRecords);
        _heap.Threads.ForEach(thread => Try(() => runtime.ThreadOf(thread)?.Party.Name = thread["_name"].Text));
        foreach (Resource resource in _resources.Values.Where(resource => resource.Kind != ResourceKind.Task))
        {
            resource.Field = resource.Objects.All(value => names[value] is not null) ? string.Join(" or ", resource.Objects.Select(value => names[value])) : null;
            bool isOurs = LibraryLayout.KindOf(resource.Target) == resource.Kind;
            if (isOurs)
            {
                Try(() => library.Describe(resource));
            }

            // With the library switched off, its lock is entered through the runtime's monitor.
            if (!isOurs || resource is { Kind: ResourceKind.Lock, Holders: [] })
            {
                Try(() => runtime.Describe(resource));
            }
        }

        // The same field of several objects.
        foreach (Resource resource in _resources.Values.Where(resource => resource.Field is not null).GroupBy(resource => resource.Field).Where(same => same.Count() > 1).SelectMany(same => same))
        {
            resource.Field += $" at 0x{resource.Target.Address:x}";
        }

        foreach (DumpThread thread in _threads.Where(thread => thread.Party.Wait?.Resource.Kind == ResourceKind.Semaphore))
        {
            NoteUse(thread.Party, _code.Of(thread.Caller?.Method));
        }
    }

    private void NoteUse(Party waiter, MethodCode? code)
    {
        if (code?.Regions.Any(region => region.Acquire.Callee.Acquires == WaitType.Semaphore) == true)
        {
            _usedAsLocks.Add(waiter.Wait!.Resource);
        }
    }

    private void FindPermitHolders(PermitHolders permits, CancellationToken token)
    {
        Dictionary<ulong, Resource> contended = _resources.Values
            .Where(resource => resource is { Kind: ResourceKind.Semaphore or ResourceKind.AsyncLock, IsSignal: not true })
            .ToDictionary(resource => resource.Target.Address);
        if (contended.Count == 0)
        {
            return;
        }

        foreach (SuspendedMethod method in _methods.All)
        {
            token.ThrowIfCancellationRequested();
            Func<Party> party = () => PartyOf(_methods.Innermost(method.Box)!);
            Try(() => Add(PermitHolders.Locals(method).Select(LibraryLayout.LockHeldBy).Distinct(), ResourceKind.AsyncLock, () => new(party())));
            Add(permits.HeldBy(method), ResourceKind.Semaphore, () => new(party(), InferredFrom: _code.Describe(method).Method));
        }

        foreach (DumpThread thread in _threads)
        {
            foreach (DumpFrame frame in thread.Frames.Where(frame => !frame.IsPlumbing))
            {
                Add(permits.HeldBy(frame), ResourceKind.Semaphore, () => new(thread.Party, InferredFrom: _code.Describe(frame.Method, 0).Method));
            }
        }

        foreach (Resource resource in contended.Values)
        {
            resource.IsSignal ??= resource.Holders.Count == 0 && !_usedAsLocks.Contains(resource);
        }

        void Add(IEnumerable<DumpValue> held, ResourceKind kind, Func<Hold> hold)
        {
            foreach (Resource resource in held.Select(value => contended.GetValueOrDefault(value.Address)).OfType<Resource>().Where(resource => resource.Kind == kind))
            {
                resource.HeldBy(hold());
            }
        }
    }

    private bool Try(Action read)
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
}
