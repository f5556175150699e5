using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>What a thread's stack says that it waits for.</summary>
internal sealed record StackWait(ResourceKind Kind, DumpValue Target, LockMode Mode = LockMode.Exclusive, long? Since = null, IReadOnlyList<DumpValue>? Objects = null);

/// <summary>Reads the runtime's own primitives by their private frames and fields, as of .NET 8 to 11.</summary>
internal sealed class RuntimeLayout(ClrRuntime runtime, IReadOnlyList<DumpThread> threads)
{
    public const string Semaphore = "System.Threading.SemaphoreSlim";
    public const string Task = "System.Threading.Tasks.Task";
    public const string Thread = "System.Threading.Thread";
    public const string Lock = "System.Threading.Lock";

    private const string Monitor = "System.Threading.Monitor";
    private const string ReaderWriterLock = "System.Threading.ReaderWriterLockSlim";
    private const string Event = "System.Threading.ManualResetEventSlim";

    private readonly Dictionary<ulong, DumpThread> _byAddress = threads.ToDictionary(thread => thread.Thread.Address);
    private readonly ILookup<long, DumpThread> _byManagedId = threads.ToLookup(thread => (long)thread.Thread.ManagedThreadId);
    private readonly ILookup<long, DumpThread> _byOSId = threads.ToLookup(thread => (long)thread.Thread.OSThreadId);
    private ILookup<long, Party>? _readers;

    public static StackWait? WaitOf(DumpThread thread)
    {
        // A wait for a task is built on an event, and that on a monitor, so the order matters.
        return In(Task, "SpinThenBlockingWait", ResourceKind.Task)
            ?? WaitForAll()
            ?? In(Semaphore, "WaitUntilCountOrTimeout", ResourceKind.Semaphore)
            ?? (In(ReaderWriterLock, "WaitOnEvent", ResourceKind.ReaderWriterLock) is { } wait ? wait with { Mode = Mode() } : null)
            ?? In(Event, "Wait", ResourceKind.Event)
            ?? In(Thread, "Join", ResourceKind.Thread)
            ?? InlinedJoin()
            ?? WaitForLock(thread, In(Lock, "TryEnterSlow", ResourceKind.Lock));

        StackWait? In(string type, string method, ResourceKind kind) =>
            thread.Waiting.Any(frame => frame.Type == type && frame.Name == method) && Roots(type).FirstOrDefault(root => root.Is(type)) is { IsNull: false } target ? new(kind, target) : null;

        StackWait? WaitForAll() => thread.Waiting.Any(frame => frame is { Type: Task, Name: "WaitAllBlockingCore" })
            && Roots(Task).Where(root => root.Is("System.Collections.Generic.List")).SelectMany(list => list["_items"].Elements)
                .FirstOrDefault(task => task.Is(Task) && !IsComplete(task)) is { IsNull: false } first ? new(ResourceKind.Task, first) : null;

        StackWait? InlinedJoin() => thread.Waiting.Any(frame => frame.Type == Thread && frame.Name.Contains("Join", StringComparison.Ordinal))
            && thread.Caller?.Roots.Where(root => root.Is(Thread) && InternalThread(root) != thread.Thread.Address).Distinct().ToList() is [var joined] ? new(ResourceKind.Thread, joined) : null;

        IEnumerable<DumpValue> Roots(string type) => thread.Waiting.Where(frame => frame.Type == type).SelectMany(frame => frame.Roots);

        LockMode Mode() => Calls("EnterWriteLock") ? LockMode.Write : Calls("EnterUpgradeableReadLock") ? LockMode.Upgradeable : LockMode.Read;

        bool Calls(string method) => thread.Waiting.Any(frame => frame.Name.Contains(method, StringComparison.Ordinal));
    }

    public static bool IsComplete(DumpValue task)
    {
        const int Faulted = 0x200000, Canceled = 0x400000, RanToCompletion = 0x1000000;
        return (task.Number("m_stateFlags") & (Faulted | Canceled | RanToCompletion)) != 0;
    }

    /// <summary>The tasks of <c>WaitAsync</c>. A thread that comes after one of them gets a task too.</summary>
    public static IEnumerable<DumpValue> QueuedTasks(DumpValue semaphore) => semaphore["m_asyncHead"].Chain("Next");

    /// <summary>Null if the thread has ended. Managed ids are reused, so this goes by the runtime's own record of the thread.</summary>
    public DumpThread? ThreadOf(DumpValue thread) => _byAddress.GetValueOrDefault(InternalThread(thread));

    public void Describe(Resource resource)
    {
        DumpValue target = resource.Target;
        switch (resource.Kind)
        {
            case ResourceKind.Lock when target.Is(Lock) && target.Number("_owningThreadId") is not 0 and long id:
                // The id is the operating system's, and unsigned, until .NET 11.
                bool isManaged = target.Type!.GetFieldByName("_owningThreadId")!.ElementType == ClrElementType.Int32;
                resource.HeldBy(new(isManaged ? ByManagedId(id) : _byOSId[(uint)id].FirstOrDefault()?.Party ?? new(PartyKind.EndedThread)));
                break;
            case ResourceKind.Lock when MonitorOwner(runtime.Heap.GetObject(target.Address)) is { } owner:
                resource.HeldBy(new(_byAddress.GetValueOrDefault(owner)?.Party ?? new(PartyKind.EndedThread)));
                break;
            case ResourceKind.ReaderWriterLock:
                DescribeReaderWriterLock(resource);
                break;
            case ResourceKind.Semaphore:
                resource.FreePermits = target.Number("m_currentCount");
                resource.MostPermits = target.Number("m_maxCount") is not int.MaxValue and long most ? most : null;
                resource.IsSignal = resource.MostPermits is null ? null : false;
                break;
            case ResourceKind.Thread when ThreadOf(target) is { } thread:
                resource.HeldBy(new(thread.Party));
                break;
        }
    }

    private static ulong InternalThread(DumpValue thread) => (ulong)thread.Number("_DONT_USE_InternalThread");

    private static ulong? MonitorOwner(ClrObject target) => target.SyncBlock is { IsMonitorHeld: true } block ? block.HoldingThreadAddress : target.GetThinLock()?.Thread?.Address;

    private static StackWait? WaitForLock(DumpThread thread, StackWait? inLock)
    {
        List<DumpFrame> entering = [.. thread.Waiting.Where(frame => frame.Type == Monitor && frame.Name.Contains("Enter", StringComparison.Ordinal))];
        List<DumpValue> objects = [.. entering.SelectMany(frame => frame.Roots).Where(root => root != inLock?.Target).Take(1)];

        // A thread that only tries, and will back off, is in the same methods for a moment. It must not close a cycle.
        if (inLock is null)
        {
            return objects is [var target] && target.Type!.Heap.GetObject(target.Address).SyncBlock is { WaitingThreadCount: > 0 } ? new(ResourceKind.Lock, target) : null;
        }

        if (!thread.Waiting.Any(frame => frame.Type == "System.Threading.WaitHandle"))
        {
            return null;
        }

        // From .NET 11 a contended monitor is a Lock that only native data ties to its object. The caller keeps the object, to exit it.
        return entering.Count == 0 ? inLock : inLock with { Objects = objects.Count > 0 ? objects : [.. thread.Caller?.Roots.Where(HasSyncBlock).Distinct() ?? []] };
    }

    private static bool HasSyncBlock(DumpValue value)
    {
        const uint IsHashOrIndex = 0x08000000, IsHash = 0x04000000;
        return (value.Memory.Read<uint>(value.Address - sizeof(uint)) & (IsHashOrIndex | IsHash)) == IsHashOrIndex;
    }

    private Party ByManagedId(long id) => _byManagedId[id].FirstOrDefault()?.Party ?? new(PartyKind.EndedThread) { ThreadId = (int)id };

    private void DescribeReaderWriterLock(Resource resource)
    {
        DumpValue target = resource.Target;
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
