using static NormalizedSync.Tracing.Hangs.RuntimeLayout;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>Finds on a thread's stack which of the runtime's primitives it waits for.</summary>
internal sealed class StackWaits(DumpThread thread, HeapSurvey heap)
{
    private const string Event = "System.Threading.ManualResetEventSlim";

    private IEnumerable<DumpValue> Roots => thread.Waiting.SelectMany(frame => frame.Roots);

    private IEnumerable<DumpValue> CallerRoots => thread.Caller?.Roots ?? [];

    /// <summary>The outermost primitive is the one that the program called: a semaphore waits in a monitor, and a spin in a sleep.</summary>
    private WaitKind? Called => thread.Call?.Callee.BlocksOn ?? thread.Waiting.Select(frame => frame.Code.Member.BlocksOn).LastOrDefault(kind => kind is not null);

    /// <summary>Exit has the finalizer thread run the handlers of ProcessExit.</summary>
    public static bool AwaitsFinalizer(DumpThread thread) => thread.Platform.Any(frame => IsFinalizerWait(frame.Code.Member))
        || (thread is { IsInRuntime: true, Platform: [], Frames: [var top, ..] } && top.Code.CallsHere.Any(call => IsFinalizerWait(call.Callee)));

    /// <summary>Null if the thread is running. A wait for a task is built on an event, and that on a monitor, so the order matters.</summary>
    public FoundWait? Read() => (Spin() ?? (thread.IsInRuntime ? Blocked() : null)) is { } wait
        ? wait with { Keys = [.. wait.Keys, .. Roots.Where(root => root.Is(Event) || root.Is(RuntimeLayout.Semaphore))] }
        : null;

    private static bool IsFinalizerWait(Member call) => call is { Type: "System.Environment", Name: "Exit" or "_Exit" } or { Type: "System.GC", Name: "WaitForPendingFinalizers" or "_WaitForPendingFinalizers" };

    private static bool HasSyncBlock(DumpValue value)
    {
        const uint IsHashOrIndex = 0x08000000, IsHash = 0x04000000;
        return (value.Memory.Read<uint>(value.Address - sizeof(uint)) & (IsHashOrIndex | IsHash)) == IsHashOrIndex;
    }

    private FoundWait? Blocked() =>
        In(RuntimeLayout.Task, "SpinThenBlockingWait", WaitKind.Task)
        ?? ForAllTasks()
        ?? ForQueue()
        ?? In(RuntimeLayout.Semaphore, "WaitUntilCountOrTimeout", WaitKind.Semaphore)
        ?? (In(RuntimeLayout.ReaderWriterLock, "WaitOnEvent", WaitKind.ReaderWriterLock) is { } wait ? wait with { Mode = Mode() } : null)
        ?? In(Event, "Wait", WaitKind.Event)
        ?? ForThread()
        ?? ForLock()
        ?? ForPulse()
        ?? ForHandle()
        ?? (thread.Frames.Count == 0 ? null
            : Called is { HasOwner: false } kind ? new(kind)
            : new(thread.Platform.Any(frame => frame.Code.Member.IsInputOutput || frame.Type.StartsWith("System.IO.", StringComparison.Ordinal)) ? WaitKind.InputOutput : WaitKind.Unknown));

    private FoundWait? Spin()
    {
        if (In("System.Threading.CancellationTokenSource+Registrations", "WaitForCallbackToComplete", WaitKind.Callback) is { } callback)
        {
            return callback;
        }

        // SpinUntil may be in its condition, and a loop of the program's in a property that it reads.
        return thread.Frames.Take(thread.Platform.Count + 4).Any(frame => frame.Code.Member.BlocksOn == WaitKind.SpinUntil) || Called == WaitKind.SpinUntil ? new(WaitKind.SpinUntil)
            : Called == WaitKind.Spin || (!thread.IsInRuntime && thread.Frames.Skip(thread.Waiting.Count).Take(2).Any(frame => frame.Code.Code?.SpinsAt(frame.Code.From) == true)) ? new(WaitKind.Spin)
            : null;
    }

    private bool IsIn(string type, string method) => thread.Waiting.Any(frame => frame.Type == type && frame.Name.Contains(method, StringComparison.Ordinal));

    private FoundWait? In(string type, string method, WaitKind kind) =>
        IsIn(type, method) && thread.Waiting.Where(frame => frame.Type == type).SelectMany(frame => frame.Roots).FirstOrDefault(root => root.Is(type)) is { IsNull: false } target ? new(kind, target) : null;

    // It needs all of them, so any one that is stuck explains it.
    private FoundWait? ForAllTasks() => IsIn(RuntimeLayout.Task, "WaitAllBlockingCore")
        && Roots.Where(root => root.Is("System.Collections.Generic.List")).SelectMany(list => list["_items"].Elements).FirstOrDefault(task => task.Is(RuntimeLayout.Task) && !IsComplete(task)) is { IsNull: false } first
        ? new(WaitKind.Task, first)
        : null;

    private FoundWait? ForQueue() => In(RuntimeLayout.Semaphore, "WaitUntilCountOrTimeout", WaitKind.Semaphore) is { Target: var permits }
        && thread.Frames.Take(thread.Platform.Count + 1).SelectMany(frame => frame.Roots).FirstOrDefault(root => root.Is(Queue) && (root["_freeNodes"] == permits || root["_occupiedNodes"] == permits)) is { IsNull: false } queue
        ? new(queue["_freeNodes"] == permits ? WaitKind.FullQueue : WaitKind.EmptyQueue, queue)
        : null;

    private FoundWait? ForThread()
    {
        if (!IsIn(RuntimeLayout.Thread, "Join"))
        {
            return AwaitsFinalizer(thread) ? new(WaitKind.Join) : null;
        }

        // From .NET 11 it waits for an event of the thread's. Before, an inlined call leaves the thread only with its caller.
        List<DumpValue> candidates = [.. Roots.Where(root => root.Is(RuntimeLayout.Thread)).Take(1)];
        candidates.AddRange(heap.Threads.Where(other => other.Has("_joinEvent") && other["_joinEvent"]["_waitHandle"] is { IsNull: false } handle && Roots.Contains(handle)));
        return new(WaitKind.Join, candidates.Count > 0 ? candidates[^1]
            : CallerRoots.Where(root => root.Is(RuntimeLayout.Thread) && InternalThread(root) != thread.Thread.Address).Distinct().ToList() is [var only] ? only : default);
    }

    private FoundWait? ForLock()
    {
        FoundWait? inLock = In(RuntimeLayout.Lock, "TryEnterSlow", WaitKind.Lock);
        bool isEntering = IsIn("System.Threading.Monitor", "Enter");
        List<DumpValue> objects = [.. thread.Waiting.Where(frame => frame.Type == "System.Threading.Monitor").SelectMany(frame => frame.Roots).Where(root => root != inLock?.Target).Take(1)];

        // A thread that only tries, and will back off, is in the same methods for a moment. It must not close a cycle.
        if (inLock is null)
        {
            // Before .NET 9 a synchronized method enters with no frame of the monitor's.
            IEnumerable<DumpValue> candidates = isEntering ? objects : thread.Waiting.Count == 0 ? CallerRoots : [];
            return candidates.FirstOrDefault(value => value.Type!.Heap.GetObject(value.Address).SyncBlock is { WaitingThreadCount: > 0 } block && block.HoldingThreadAddress != thread.Thread.Address)
                is { IsNull: false } target ? new(WaitKind.Lock, target) : null;
        }

        // From .NET 11 a contended monitor is a Lock that only native data ties to its object. The caller keeps the object, to exit it.
        return !IsIn(Handle, "Wait") ? new(WaitKind.Unknown) : !isEntering ? inLock : inLock with { Objects = objects.Count > 0 ? objects : [.. CallerRoots.Where(HasSyncBlock).Distinct()] };
    }

    private FoundWait? ForPulse() => In("System.Threading.Condition", "Wait", WaitKind.Pulse) is not null
        ? CallerRoots.Where(HasSyncBlock).Distinct().ToList() is [var first, ..] objects ? new(WaitKind.Pulse, first) { Objects = objects } : new(WaitKind.Pulse)
        : IsIn("System.Threading.Monitor", "Wait") ? new(WaitKind.Pulse, Roots.FirstOrDefault(HasSyncBlock))
        : null;

    // On Windows another process may set a handle by its name. Thread objects are always reachable, so as keys they rule out a proof.
    private FoundWait? ForHandle()
    {
        List<DumpValue> handles = !IsIn(Handle, "Wait") ? [] : [.. Roots.SelectMany(root => root.Type!.IsArray ? root.Referents : [root])
            .Select(root => heap.Handles.GetValueOrDefault(root.Address)).Where(handle => !handle.IsNull).Distinct()];
        return handles switch
        {
            [] => null,
            _ when handles.Find(handle => handle.Is("System.Threading.Mutex")) is { IsNull: false } mutex => new(WaitKind.Mutex, mutex),
            _ => new(handles is [var only] && only.Is("System.Threading.Semaphore") ? WaitKind.Semaphore : WaitKind.Event, handles[0])
            {
                Objects = handles,
                Keys = [.. handles.Select(handle => handle["_waitHandle"]), .. OperatingSystem.IsWindows() ? heap.Threads : []],
            },
        };
    }

    private LockMode Mode() => IsIn(RuntimeLayout.ReaderWriterLock, "EnterWriteLock") ? LockMode.Write : IsIn(RuntimeLayout.ReaderWriterLock, "EnterUpgradeableReadLock") ? LockMode.Upgradeable : LockMode.Read;
}
