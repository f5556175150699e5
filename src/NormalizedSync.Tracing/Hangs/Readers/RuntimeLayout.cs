using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>Reads the runtime's own primitives by their private frames and fields, as of .NET 8 to 11.</summary>
internal sealed class RuntimeLayout(ClrRuntime runtime, IReadOnlyList<DumpThread> threads, HeapSurvey heap)
{
    public const string Semaphore = "System.Threading.SemaphoreSlim";
    public const string Task = "System.Threading.Tasks.Task";
    public const string Thread = "System.Threading.Thread";
    public const string TaskSource = "System.Threading.Tasks.TaskCompletionSource";
    public const string Cancellable = Task + "+CancellationPromise";
    public const string Continuation = "System.Runtime.CompilerServices.Continuation";
    public const string Context = "System.Threading.SynchronizationContext";
    public const string Handle = "System.Threading.WaitHandle";
    public const string Queue = "System.Collections.Concurrent.BlockingCollection";
    public const string ConsoleWriter = "System.IO.TextWriter+SyncTextWriter";

    public const string Lock = "System.Threading.Lock";
    private const string Channels = "System.Threading.Channels.";
    public const string ReaderWriterLock = "System.Threading.ReaderWriterLockSlim";

    private const int Faulted = 0x200000;

    private readonly Dictionary<ulong, DumpThread> _byAddress = threads.ToDictionary(thread => thread.Thread.Address);
    private readonly ILookup<long, DumpThread> _byManagedId = threads.ToLookup(thread => (long)thread.Thread.ManagedThreadId);
    private readonly ILookup<long, DumpThread> _byOSId = threads.ToLookup(thread => (long)thread.Thread.OSThreadId);
    private ILookup<long, Party>? _readers;

    public static bool IsComplete(DumpValue task)
    {
        const int Canceled = 0x400000, RanToCompletion = 0x1000000;
        return (task.Number("m_stateFlags") & (Faulted | Canceled | RanToCompletion)) != 0;
    }

    /// <summary>Whether a delay, or a task's <c>WaitAsync</c>, has a timer.</summary>
    public static bool HasTimeout(DumpValue task) => task.Is(Task) && task.Has("_timer") && !task["_timer"].IsNull;

    /// <summary>The exception of a task that has failed, unless somebody has looked at it.</summary>
    public static DumpValue UnobservedFailure(DumpValue task) =>
        (task.Number("m_stateFlags") & Faulted) != 0 && task["m_contingentProperties"]["m_exceptionsHolder"] is { IsNull: false } holder && holder.Number("m_isHandled") == 0
            ? holder["m_faultExceptions"]["_items"].Elements.FirstOrDefault()["_exception"]
            : default;

    public static bool IsChannel(DumpValue value) => value.TypeName.StartsWith(Channels, StringComparison.Ordinal) && value.Is(Channels + "Channel");

    /// <summary>What the tasks in the queues of a semaphore or a channel await. A thread that comes to a semaphore after one of them gets a task too.</summary>
    public static IEnumerable<(DumpValue Awaited, FoundWait Wait)> QueuedTasks(DumpValue queue) => queue.Is(Semaphore)
        ? queue["m_asyncHead"].Chain("Next").Select(task => (task, new FoundWait(WaitKind.Semaphore, queue)))
        : from list in queue.Members
          where list.Name.StartsWith("_blocked", StringComparison.Ordinal) || list.Name.StartsWith("_waiting", StringComparison.Ordinal)
          from operation in list.Value.Has("_array") ? list.Value["_array"].Referents : list.Value.Chain("<Next>k__BackingField")
          select (operation, new FoundWait(list.Name.Contains("Writer", StringComparison.Ordinal) ? WaitKind.FullQueue : WaitKind.EmptyQueue, queue) { Keys = [operation] });

    /// <summary>Whatever looks like an object in the registers and the innermost frames of a thread that runs. The JIT reports those only at some instructions.</summary>
    public static IEnumerable<ulong> UnreportedRoots(DumpThread thread)
    {
        const int MostBytes = 2048;
        ClrRuntime runtime = thread.Thread.Runtime;
        byte[] bytes = new byte[2 * MostBytes];
        if (thread.IsInRuntime || thread.Raw.Count == 0 || !runtime.DataTarget.DataReader.GetThreadContext(thread.Thread.OSThreadId, 0, bytes.AsSpan(0, MostBytes)))
        {
            return [];
        }

        ulong top = thread.Raw[0].StackPointer;
        _ = runtime.DataTarget.DataReader.Read(top, bytes.AsSpan(MostBytes, (int)Math.Min(MostBytes, thread.Raw.Take(3).Last().StackPointer - top)));
        return MemoryMarshal.Cast<byte, nuint>(bytes).ToArray().Select(word => (ulong)word)
            .Where(word => runtime.Heap.GetSegmentByAddress(word) is not null).Select(word => runtime.Heap.FindPreviousObjectOnSegment(word + 1)).Where(found => !DumpValue.Of(found).IsNull).Select(found => found.Address);
    }

    /// <summary>The wait for something that is awaited, and that is no method, stands in no queue and is not running.</summary>
    public FoundWait WaitFor(DumpValue awaited) => awaited switch
    {
        _ when heap.Sources.TryGetValue(awaited.Address, out DumpValue source) => new(WaitKind.Task, awaited) { Objects = [source] },
        _ when awaited.Is(Task + "+DelayPromise") => new(WaitKind.Delay, awaited),
        { TypeName: "System.Threading.PeriodicTimer+State" } => new(WaitKind.Tick, awaited),

        // Its source has been collected, or it was never started.
        { TypeName: Task } when !IsComplete(awaited) && awaited["m_taskScheduler"].IsNull => new(WaitKind.Task, awaited),
        _ when awaited.TypeName.StartsWith("System.IO.", StringComparison.Ordinal) || new Member(awaited.TypeName, "").IsInputOutput => new(WaitKind.InputOutput, awaited),
        _ => new(WaitKind.Unknown, awaited),
    };

    public FoundWait? WaitOf(DumpThread thread) => InitializerFor(thread) is not null ? new(WaitKind.Initializer) : new StackWaits(thread, heap).Read();

    /// <summary>The other thread's static constructor that this one waits for. The runtime blocks it in native code, with no object to see.</summary>
    public (string Type, DumpThread Thread)? InitializerFor(DumpThread thread)
    {
        bool mayWait = thread.Platform is [{ Type: "System.Runtime.CompilerServices.InitHelpers" }, ..] or [{ Name: "RunClassConstructor" }, ..]
            || (thread.Platform.Count == 0 && thread.Call is null && thread.Raw is [{ FrameName: "HelperMethodFrame" or "PrestubMethodFrame" or "DynamicHelperFrame" or "ExternalMethodFrame" }, ..]);
        List<(string Type, DumpThread Thread)> running = !mayWait ? [] : [..
            from other in threads
            where other != thread
            from frame in other.Frames
            where frame.Name == ".cctor"
            select (MethodName.Readable(frame.Type, "").TrimEnd('.'), other)];
        Frame? site = thread.Frames.ElementAtOrDefault(thread.Platform.Count)?.Code;
        return running.OrderByDescending(entry => site?.Member.Readable.StartsWith(entry.Type + ".", StringComparison.Ordinal) == true || site?.Code?.Mentions(entry.Type) == true).Cast<(string, DumpThread)?>().FirstOrDefault();
    }

    /// <summary>Who ends a wait that has no object to ask.</summary>
    public Hold? HolderFor(DumpThread thread, FoundWait wait) =>
        wait.Kind == WaitKind.Initializer ? new(InitializerFor(thread)!.Value.Thread.Party)
        : wait.Kind == WaitKind.Join && StackWaits.AwaitsFinalizer(thread) && threads.FirstOrDefault(other => other.Thread.IsFinalizer && other != thread) is { } finalizer ? new(finalizer.Party)
        : null;

    /// <summary>Null if the thread has ended. Managed ids are reused, so this goes by the runtime's own record of the thread.</summary>
    public DumpThread? ThreadOf(DumpValue thread) => _byAddress.GetValueOrDefault(InternalThread(thread));

    public void Describe(Resource resource, DumpValue target)
    {
        switch (resource.Kind.Type)
        {
            // Before .NET 11 a mutex's owner is known only to native code. From then on its handle is a GC handle.
            case WaitType.Lock when resource.Kind == WaitKind.Mutex:
                DumpValue waitable = !heap.Threads.Exists(thread => thread.Has("_waitInfo")) ? default
                    : DumpValue.Of(runtime.Heap.GetObject(target.Memory.ReadPointer((ulong)target["_waitHandle"].Number("handle"))));
                if (waitable.Has("_ownershipInfo") && ThreadOf(waitable["_ownershipInfo"]["_thread"]) is { } holder)
                {
                    resource.HeldBy(new(holder.Party));
                }

                break;
            case WaitType.Lock when target.Is(Lock) && target.Number("_owningThreadId") is not 0 and long id:
                // The id is the operating system's, and unsigned, until .NET 11.
                bool isManaged = target.Type!.GetFieldByName("_owningThreadId")!.ElementType == ClrElementType.Int32;
                resource.HeldBy(new(isManaged ? ByManagedId(id) : _byOSId[(uint)id].FirstOrDefault()?.Party ?? new(PartyKind.EndedThread)));
                break;
            case WaitType.Lock when MonitorOwner(runtime.Heap.GetObject(target.Address)) is { } owner:
                resource.HeldBy(new(_byAddress.GetValueOrDefault(owner)?.Party ?? new(PartyKind.EndedThread)));
                break;
            case WaitType.ReaderWriterLock when target.Is(ReaderWriterLock):
                DescribeReaderWriterLock(resource, target);
                break;
            case WaitType.Semaphore when target.Is(Semaphore):
                resource.FreePermits = target.Number("m_currentCount");
                resource.MostPermits = target.Number("m_maxCount") is not int.MaxValue and long most ? most : null;
                break;
            case WaitType.Idle when resource.Kind == WaitKind.Callback:
                resource.HeldBy(new(ByManagedId(target.Number("ThreadIDExecutingCallbacks"))));
                break;
            case WaitType.Idle when resource.Kind == WaitKind.Join && ThreadOf(target) is { } thread:
                resource.HeldBy(new(thread.Party));
                break;
        }
    }

    public static ulong InternalThread(DumpValue thread) => (ulong)thread.Number("_DONT_USE_InternalThread");

    private static ulong? MonitorOwner(ClrObject target) => target.SyncBlock is { IsMonitorHeld: true } block ? block.HoldingThreadAddress : target.GetThinLock()?.Thread?.Address;

    private Party ByManagedId(long id) => _byManagedId[id].FirstOrDefault()?.Party ?? new(PartyKind.EndedThread) { ThreadId = (int)id };

    private void DescribeReaderWriterLock(Resource resource, DumpValue target)
    {
        if (target.Number("_writeLockOwnerId") is > 0 and long writer)
        {
            resource.HeldBy(new(ByManagedId(writer), LockMode.Write));
            return;
        }

        if (target.Number("_upgradeLockOwnerId") is > 0 and long upgrader)
        {
            resource.HeldBy(new(ByManagedId(upgrader), LockMode.Upgradeable));
        }

        _readers ??= (
            from thread in threads
            from count in DumpValue.Of(thread.Static(target.As(ReaderWriterLock)!, "t_rwc")?.ReadObject(thread.Thread) ?? default).Chain("next")
            where count.Number("readercount") > 0
            select (Id: count.Number("lockID"), thread.Party)).ToLookup(read => read.Id, read => read.Party);
        foreach (Party reader in _readers[target.Number("_lockID")])
        {
            resource.HeldBy(new(reader, LockMode.Read));
        }
    }
}
