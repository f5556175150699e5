using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>A wait as a stack or a queue shows it. <paramref name="Target"/> is null where there is no object, or it cannot be found.</summary>
internal sealed record FoundWait(WaitKind Kind, DumpValue Target = default, LockMode Mode = LockMode.Exclusive, long? Since = null)
{
    /// <summary>What the program knows it by, where that is not the target. There are several if it may be any of them.</summary>
    public IReadOnlyList<DumpValue> Objects { get; init; } = [];

    /// <summary>Further objects through which the wait can be ended.</summary>
    public IReadOnlyList<DumpValue> Keys { get; init; } = [];
}

/// <summary>A resource with its objects.</summary>
internal sealed record Subject(Resource Resource, DumpValue Target)
{
    public IReadOnlyList<DumpValue> Objects { get; set; } = [];

    public FieldName? Field { get; set; }
}

/// <summary>Joins a process's stacks and heap into a graph.</summary>
internal sealed class WaitReader
{
    private const int NewestRuntime = 11;

    private readonly ProgramCode _code;
    private readonly HeapSurvey _heap;
    private readonly List<DumpThread> _threads;
    private readonly RuntimeLayout _runtime;
    private readonly AsyncMethods _methods;
    private readonly Schedulers _schedulers;
    private readonly Dictionary<(ulong, WaitKind), Subject> _subjects = [];
    private readonly Dictionary<Party, Reach> _parties = [];

    // By the box of its outermost method, each task and its methods, innermost first.
    private readonly Dictionary<ulong, (Party Party, List<SuspendedMethod> Methods)> _tasks = [];
    private readonly HashSet<ulong> _claimed = [];

    public WaitReader(ClrRuntime runtime, ProgramCode code)
    {
        _code = code;
        _threads = [.. runtime.Threads.Where(thread => thread.IsAlive).Select(thread => new DumpThread(thread, code))];
        _heap = new(runtime.Heap);
        _runtime = new(runtime, _threads, _heap);
        _methods = new(_heap, code);
        _schedulers = new(_heap, _threads, _runtime, _methods.All);
        _heap.Threads.ForEach(thread => _heap.Try(() => _runtime.ThreadOf(thread)?.Party.Name ??= thread["_name"].Text));

        List<(DumpThread Thread, FoundWait? Wait)> waits = [.. _threads.Select(thread => (thread, WaitOf(thread)))];
        MergeMethods(waits.Where(entry => entry.Wait?.Kind == WaitKind.Task).SelectMany(entry => entry.Wait!.Keys.Prepend(entry.Wait.Target)));
        waits.ForEach(entry => AddThread(entry.Thread, entry.Wait));
        foreach ((Party party, List<SuspendedMethod> methods) in _tasks.Values)
        {
            AddTask(party, methods);
        }

        foreach ((ulong awaited, FoundWait wait) in _heap.Queued.Where(entry => !_claimed.Contains(entry.Key)))
        {
            Add(new(PartyKind.Task) { Key = awaited }, wait, mayTimeOut: false);
        }

        FindContextsOfBlockedThreads();
        Describe(runtime);
        bool isProved = _heap.Unread.Count == 0 && Reachability.Prove(runtime, [.. _parties.Values]);
        Version? version = DebuggingLibrary.VersionOf(runtime.ClrInfo, code.Root);
        Graph = new([.. _parties.Keys])
        {
            Runtime = version?.ToString(),
            QueuedWork = _schedulers.QueuedWork,
            HasMainReturned = _threads.Find(thread => thread.Party.IsMain) is { Frames: [] } && _threads.Exists(thread => thread.Party is { IsForeground: true, IsMain: false }),
        };
        NoteLimits(version, isProved);
    }

    public WaitGraph Graph { get; }

    public HeapSurvey Heap => _heap;

    public IReadOnlyList<DumpThread> Threads => _threads;

    private static ulong KeyOf(DumpThread thread, FoundWait wait) =>
        !wait.Target.IsNull ? wait.Target.Address : wait.Kind.Polls ? (ulong)thread.Party.Stack.Aggregate(0, HashCode.Combine) : thread.Thread.Address;

    private FoundWait? WaitOf(DumpThread thread)
    {
        FoundWait? wait = null;
        if (!_heap.Try(() => wait = LibraryLayout.WaitOf(thread)))
        {
            return LibraryLayout.WaitByPublicNames(thread);
        }

        return _heap.Try(() => wait ??= _runtime.WaitOf(thread)) ? wait : new(WaitKind.Unknown);
    }

    // A method that one other method awaits, and nobody else, is a frame of that one's stack.
    private void MergeMethods(IEnumerable<DumpValue> blockedOn)
    {
        Dictionary<SuspendedMethod, SuspendedMethod?> callees = _methods.All.ToDictionary(method => method, method => _methods.MethodOf(_methods.Links(method.Awaited)[^1]), (IEqualityComparer<SuspendedMethod>)ReferenceEqualityComparer.Instance);
        HashSet<ulong> shared = [
            .. callees.Values.OfType<SuspendedMethod>().GroupBy(callee => callee.Box.Address).Where(same => same.Count() > 1).Select(same => same.Key),
            .. blockedOn.Concat(_heap.Tasks.Where(task => _methods.Links(task).Count == 1).SelectMany(_methods.PartsOf)).Select(task => _methods.MethodOf(_methods.Links(task)[^1])?.Box.Address ?? 0)];
        HashSet<ulong> inner = [.. callees.Values.OfType<SuspendedMethod>().Select(callee => callee.Box.Address).Where(box => !shared.Contains(box))], merged = [];

        // Methods that only await each other have no outermost one, so any will do.
        foreach (SuspendedMethod outermost in _methods.All.OrderBy(method => inner.Contains(method.Box.Address)).Where(method => !merged.Contains(method.Box.Address)))
        {
            List<SuspendedMethod> methods = [];
            for (SuspendedMethod? next = outermost; next is not null && (methods.Count == 0 || inner.Contains(next.Box.Address)) && merged.Add(next.Box.Address); next = callees[next])
            {
                methods.Add(next);
            }

            methods.Reverse();
            List<Frame> frames = [.. methods.SelectMany(method => method.Frames).Where(frame => !frame.IsPlumbing).Select(frame => frame.Code)];
            DumpValue awaited = methods[0].Awaited;

            // A channel uses one object for all the awaits of a reader, and counts them.
            long turn = awaited.Has("_currentId") ? awaited.Number("_currentId") : 0;
            _tasks[outermost.Box.Address] = (new(PartyKind.Task)
            {
                Stack = _code.Describe(frames),
                IsUsers = frames.Exists(frame => frame.Origin == Origin.User),
                Key = methods[0].Box.Address,
                Place = HashCode.Combine(awaited.Address, turn, frames.FirstOrDefault()?.From),
            }, methods);
        }
    }

    private void AddThread(DumpThread thread, FoundWait? wait)
    {
        Party party = thread.Party;
        _parties[party] = new(party, thread.Roots.Concat(RuntimeLayout.UnreportedRoots(thread)), [.. _schedulers.RunningTasks[thread], .. LibraryLayout.WaiterOf(thread)], []);
        if (wait is null)
        {
            return;
        }

        if (wait.Kind.Type is WaitType.Idle or WaitType.Task or WaitType.Semaphore && _schedulers.SentTo(thread) is { IsNull: false } context)
        {
            wait = new(WaitKind.Context, context);
        }

        bool mayTimeOut = wait.Kind switch
        {
            { Type: WaitType.Spin or WaitType.SpinUntil } => thread.Call?.HasTimeout == true,
            _ when wait.Kind == WaitKind.Initializer || (wait.Kind == WaitKind.Lock && thread.Call is null) => false,
            _ => thread.MayTimeOut || (LibraryLayout.KindOf(wait.Target) is not null && thread.Call?.Parameters.Contains("System.Threading.CancellationToken") == true),
        };
        if (wait.Kind == WaitKind.Task && !wait.Target.IsNull)
        {
            AwaitTask(party, wait.Target, mayTimeOut, wait.Keys);
            return;
        }

        Resource resource = Add(party, wait.Target.IsNull ? wait with { Keys = [] } : wait, mayTimeOut, KeyOf(thread, wait));
        resource.IsDeliberate = thread.Call is { } call && (wait.Kind == WaitKind.Sleep ? call.IsEndless : wait.Kind == WaitKind.Event && call.IsOnNewObject);
        resource.Name ??= wait.Kind == WaitKind.Initializer ? _runtime.InitializerFor(thread)?.Type
            : wait.Kind == WaitKind.Join ? StackWaits.AwaitsFinalizer(thread) ? "the finalizer thread" : null
            : wait.Target.IsNull && wait.Kind.Type != WaitType.Task ? thread.Call?.Field : null;
        if (_runtime.HolderFor(thread, wait) is { } holder)
        {
            resource.HeldBy(holder);
        }
    }

    private void AddTask(Party party, List<SuspendedMethod> methods)
    {
        _parties[party] = new(party, [], [.. methods.Select(method => method.Box.Address)], []);
        (DumpValue box, DumpValue awaited) = (methods[0].Box, methods[0].Awaited);
        bool mayTimeOut = methods.Skip(1).Any(method => _methods.Links(method.Awaited).Exists(RuntimeLayout.HasTimeout));
        bool isReady = awaited.Is(RuntimeLayout.Task) && RuntimeLayout.IsComplete(awaited);
        bool mayBeReady = isReady || (!awaited.Is(RuntimeLayout.Task) && !_heap.Queued.ContainsKey(awaited.Address) && _methods.MethodOf(awaited) is null);
        if ((mayBeReady ? Scheduled(box) : null) is { } scheduled)
        {
            Add(party, scheduled, mayTimeOut);
        }
        else if (isReady || awaited.IsNull)
        {
            Add(party, new(isReady ? WaitKind.Context : WaitKind.Unknown), mayTimeOut, box.Address);
        }
        else
        {
            AwaitTask(party, awaited, mayTimeOut, [.. methods.Skip(1).SelectMany(method => _methods.Links(method.Awaited)).Where(link => link.TypeName == RuntimeLayout.Cancellable)]);
        }
    }

    private FoundWait? Scheduled(DumpValue task) =>
        _schedulers.IsInPool(task) ? new(WaitKind.Pool) : _schedulers.ContextWith(task) is { IsNull: false } context ? new(WaitKind.Context, context) : null;

    private void AwaitTask(Party party, DumpValue task, bool mayTimeOut, IReadOnlyList<DumpValue> keys)
    {
        List<DumpValue> links = _methods.Links(task);
        (task, keys) = (links[^1], [.. keys.Where(key => !key.Is(RuntimeLayout.Task) || key.TypeName == RuntimeLayout.Cancellable), .. links.Where(link => link.TypeName == RuntimeLayout.Cancellable)]);
        mayTimeOut |= links.Exists(RuntimeLayout.HasTimeout);
        Party? worker = _methods.MethodOf(task) is { } method ? _tasks.GetValueOrDefault(method.Box.Address).Party : _schedulers.ThreadRunning(task)?.Party;
        List<DumpValue> parts = [.. _methods.PartsOf(task)];
        if (worker is null && parts.Count == 0)
        {
            _claimed.Add(task.Address);
            FoundWait wait = _heap.Queued.GetValueOrDefault(task.Address) ?? Scheduled(task) ?? _runtime.WaitFor(task);
            Resource promise = Add(party, wait with { Keys = [.. wait.Keys, .. keys] }, mayTimeOut);
            promise.IsDeliberate = wait.Kind == WaitKind.Delay && !RuntimeLayout.HasTimeout(task);
            return;
        }

        Resource work = Add(party, new(WaitKind.Task) { Keys = keys }, mayTimeOut, task.Address);
        if (work.IsWork)
        {
            return;
        }

        (work.IsWork, work.NeedsOne) = (true, AsyncMethods.IsAny(task));
        foreach (DumpValue part in parts)
        {
            // A part that is no method and that no thread runs gets a party that stands for its wait.
            DumpValue inner = _methods.Links(part)[^1];
            Party? doer = _methods.MethodOf(inner) is { } partMethod ? _tasks.GetValueOrDefault(partMethod.Box.Address).Party : _schedulers.ThreadRunning(inner)?.Party;
            if (doer is null)
            {
                AwaitTask(doer = new(PartyKind.Task) { Key = part.Address }, part, mayTimeOut: work.NeedsOne, []);
            }

            work.HeldBy(new(doer));
        }

        if (worker is not null)
        {
            work.HeldBy(new(worker));
        }
    }

    private Resource Add(Party party, FoundWait wait, bool mayTimeOut, ulong? key = null)
    {
        if (!_subjects.TryGetValue((key ?? wait.Target.Address, wait.Kind), out Subject? subject))
        {
            _subjects[(key ?? wait.Target.Address, wait.Kind)] = subject = new(new(wait.Kind) { Address = wait.Target.Address, IsWork = wait.Kind == WaitKind.Join }, wait.Target);
        }

        // Of what each waiter's stack says that the object may be, the shortest list is kept.
        if (wait.Objects.Count > 0 && (subject.Objects.Count == 0 || wait.Objects.Count < subject.Objects.Count))
        {
            subject.Objects = wait.Objects;
        }

        party.Await(new(subject.Resource, wait.Mode, wait.Since, mayTimeOut));

        // Only its source can complete a task, so the task itself is no key.
        bool hasKeys = wait.Kind == WaitKind.Task || (wait is { Target.IsNull: false, Kind.Polls: false } && wait.Kind != WaitKind.Join
            && (wait.Kind.Type is WaitType.Idle or WaitType.Semaphore or WaitType.AsyncLock or WaitType.Queue || wait.Kind == WaitKind.Delay));
        IEnumerable<DumpValue> own = wait.Kind == WaitKind.Task && wait.Objects.Count > 0 ? wait.Objects : [wait.Target, .. wait.Objects];
        _parties[party] = (_parties.GetValueOrDefault(party) ?? new(party, [], [], [])) with { Keys = hasKeys ? [.. own.Concat(wait.Keys).Where(value => !value.IsNull)] : [] };
        return subject.Resource;
    }

    // A context's queue may be native, or out of reach. But a method that a blocked thread called has captured that thread's context.
    private void FindContextsOfBlockedThreads()
    {
        foreach (Party thread in _threads.Select(thread => thread.Party).Where(thread => !_schedulers.ContextOf(thread).IsNull))
        {
            foreach (Resource resource in thread.Through().Select(party => party.Wait?.Resource).OfType<Resource>().Where(resource => resource is { Address: 0, Holders: [] } && resource.Kind == WaitKind.Context))
            {
                resource.HeldBy(new(thread, InferredFrom: thread.Stack.Skip(1).FirstOrDefault()?.Method ?? "its caller"));
            }
        }
    }

    private void Describe(ClrRuntime runtime)
    {
        List<Subject> things = [.. _subjects.Values.Where(subject => !subject.Target.IsNull && subject.Resource.Kind != WaitKind.Delay)];
        things.ForEach(subject => subject.Objects = subject.Objects.Count > 0 ? subject.Objects : [subject.Target]);
        ILookup<Party, DumpFrame> frames = _threads.SelectMany(thread => thread.Frames.Select(frame => (thread.Party, Frame: frame)))
            .Concat(_tasks.Values.SelectMany(task => task.Methods.SelectMany(method => method.Frames).SelectMany(frame => _methods.WithIterators(frame)).Select(frame => (task.Party, Frame: frame))))
            .Where(entry => entry.Frame.Code.IsUser).ToLookup(entry => entry.Party, entry => entry.Frame);
        var names = new FieldNames(
            runtime,
            _code,
            [.. things.Where(subject => subject.Resource.Waiters.Exists(party => party.IsUsers || frames.Contains(party) || party.Holds.Count > 0) || !subject.Resource.IsSignal).SelectMany(subject => subject.Objects).Select(value => value.Address)],
            frames.SelectMany(party => party).SelectMany(frame => frame.Roots).Concat(_parties.Values.SelectMany(reach => reach.Roots).Concat(runtime.EnumerateHandles().Where(handle => handle.IsStrong).Select(handle => handle.Object.Address))
                .Select(address => DumpValue.Of(runtime.Heap.GetObject(address)))));
        var library = new LibraryLayout(_runtime, _heap.ThreadRecords);
        foreach (Subject subject in things)
        {
            (Resource resource, DumpValue target) = subject;
            string? given = null;
            bool isOurs = LibraryLayout.KindOf(target) == resource.Kind;
            _heap.Try(() => given = isOurs ? library.Describe(resource, target) : null);

            // With the library switched off, its lock is entered through the runtime's monitor.
            if (!isOurs || (resource.Kind == WaitKind.Lock && resource.Holders.Count == 0))
            {
                _heap.Try(() => _runtime.Describe(resource, target));
            }

            foreach (Party thread in resource.Kind == WaitKind.Context ? _schedulers.ThreadsOf(target) : [])
            {
                resource.HeldBy(new(thread));
            }

            subject.Field = subject.Objects is [var only] ? names[only] : null;
            resource.Name = resource.IsWork || resource.Kind == WaitKind.Callback ? null : Names.Of(subject, names, given);
        }

        _heap.Try(() => new Inferences(_code, names, frames).Draw(things, _heap.Failures));
    }

    private void NoteLimits(Version? runtime, bool isProved)
    {
        if (_heap.UnknownLayouts.Count > 0 || runtime?.Major > NewestRuntime)
        {
            string unknown = _heap.UnknownLayouts.Count > 0 ? string.Join(", ", _heap.UnknownLayouts) : ".NET";
            Graph.Gaps.Add($"This tool does not know the process's version of {unknown}, so holders, tasks and cycles may be missing. Use the tool of the same version as the package, or a newer one for a newer .NET.");
        }

        if (_methods.HasUnnamed)
        {
            Graph.Warnings.Add("Some async methods have no state machine, and the runtime does not name them, so they are missing from these stacks.");
        }

        if (!isProved)
        {
            Graph.Warnings.Add("The heap is too large or too busy to work out whether anything can still end the signals and awaits below.");
        }
    }
}
