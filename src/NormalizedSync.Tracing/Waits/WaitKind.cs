namespace NormalizedSync.Tracing;

/// <summary>The table of the kinds of wait. A new kind is a row here, and the code that finds its object in one reader.</summary>
/// <param name="type">Its family, under which it is added up and written to JSON.</param>
/// <param name="noun">What a report calls it.</param>
internal sealed class WaitKind(WaitType type, string noun)
{
    public static readonly WaitKind Pulse = new(WaitType.Idle, "Monitor.Wait")
    {
        Named = "a pulse on {0}",
        Unnamed = "a pulse",
        IsWait = call => call.IsMonitor && call.Name is "Wait" or "ObjWait",
        IsRelease = call => call.IsMonitor && call.NameStarts("Pulse"),
        Advice = "A pulse that comes before the wait is lost. Wait in a loop that first tests the condition, and pulse after every change to it.",
    };

    public static readonly WaitKind Lock = new(WaitType.Lock, "lock")
    {
        IsWait = call => call.IsMonitor && ((call.NameHas("Enter") && !call.NameHas("Entered")) || call.Name == "ReenterOrWait"),
        IsRelease = call => (call.Primitive, call.Name) is ("Monitor" or "Lock", "Exit") or ("Lock+Scope", "Dispose"),
        HasOwner = true,
        Replacement = "NormalizedLock",
        Advice = "Move what the holder is doing out of the lock.",
    };

    public static readonly WaitKind Mutex = new(WaitType.Lock, "mutex")
    {
        IsWait = call => call is { Primitive: "Mutex", Name: "WaitOne" },
        IsRelease = call => call is { Primitive: "Mutex", Name: "ReleaseMutex" },
        HasOwner = true,
        Advice = "Only the thread that took a Mutex can release it, so there must be no await in between. A named one may be held by another process.",
    };

    public static readonly WaitKind ReaderWriterLock = new(WaitType.ReaderWriterLock, "reader-writer lock")
    {
        IsWait = call => (call.Primitive == "ReaderWriterLockSlim" && (call.NameHas("Enter") || call.Name is "WaitOnEvent" or "TryReadSlowly"))
            || (call.Primitive == "ReaderWriterLock" && (call.NameHas("Acquire") || call.NameHas("Upgrade"))),
        IsRelease = call => (call.Primitive is "ReaderWriterLockSlim" or "ReaderWriterLock" && (call.NameStarts("Exit") || call.NameStarts("Release")))
            || call is { Primitive: "ReaderWriterLockSlim+Scope", Name: "Dispose" },
        HasOwner = true,
        Replacement = "NormalizedReaderWriterLockSlim",
        Advice = "Move what the holder is doing out of the lock.",
    };

    public static readonly WaitKind Semaphore = new(WaitType.Semaphore, "semaphore")
    {
        IsWait = call => call.Primitive is "SemaphoreSlim" or "Semaphore" && (call.NameStarts("Wait") || call.Name == "TakeSlowly"),
        IsAsyncWait = call => call is { Primitive: "SemaphoreSlim", Name: "WaitAsync" },
        IsRelease = call => call is { Primitive: "SemaphoreSlim" or "Semaphore", Name: "Release" },
        HasOwner = true,
        Replacement = "NormalizedSemaphoreSlim",
        Advice = "Find why the holder's work does not finish, and give it a timeout, or release before it.",
    };

    public static readonly WaitKind AsyncLock = new(WaitType.AsyncLock, "async lock")
    {
        Unnamed = "an async lock",
        IsWait = call => call.Primitive == "AsyncLock" && call.NameHas("EnterScope"),
        IsAsyncWait = call => call is { Primitive: "AsyncLock", Name: "EnterScopeAsync" or "TryEnterScopeAsync" },
        IsRelease = call => call is { Primitive: "AsyncLock+Scope", Name: "Dispose" },
        HasOwner = true,
        Advice = Semaphore.Advice,
    };

    public static readonly WaitKind Task = new(WaitType.Task, "task")
    {
        IsWait = call => (call.Primitive is "Task" or "ValueTask" && (call.NameHas("Wait") || call.Name is "get_Result" or "GetResultCore"))
            || (call.Name == "GetResult" && call.TypeStarts("System.Runtime.CompilerServices.")),
        IsRelease = call => call.Primitive == "TaskCompletionSource" && (call.NameStarts("Set") || call.NameStarts("TrySet")),
        Advice = "Complete or fail it on every path, also when a connection drops or an exception is thrown, and give the wait a timeout. "
            + "If it belongs to an async lock, that lock was entered twice or never released.",
    };

    public static readonly WaitKind SpinUntil = new(WaitType.SpinUntil, "SpinUntil")
    {
        Polls = true,
        IsWait = call => call is { Primitive: "SpinWait", Name: "SpinUntil" or "Until" },
        Advice = "Find the path that leaves the condition unmet, such as a flag that is not cleared in a finally block, and give the spin a timeout.",
    };

    public static readonly WaitKind Spin = new(WaitType.Spin, "spin loop")
    {
        Polls = true,
        IsWait = call => (call.Primitive == "SpinWait" && call.NameStarts("Spin")) || (call.Primitive == "SpinLock" && call.NameHas("Enter"))
            || (call.Primitive == "Thread" && (call.NameHas("SpinWait") || call.NameStarts("Yield"))),
        Advice = SpinUntil.Advice,
    };

    public static readonly WaitKind Sleep = new(WaitType.Sleep, "Thread.Sleep") { IsWait = call => call.Primitive == "Thread" && call.NameStarts("Sleep") };

    public static readonly WaitKind Join = new(WaitType.Idle, "thread")
    {
        Unnamed = "the end of a thread",
        IsWait = call => call.Primitive == "Thread" && call.NameStarts("Join"),
    };

    public static readonly WaitKind Event = new(WaitType.Idle, "event")
    {
        Unnamed = "an event",
        IsWait = call => call.Primitive is "WaitHandle" or "ManualResetEventSlim" or "CountdownEvent" or "Barrier" && (call.NameStarts("Wait") || call.Name is "SignalAndWait" or "AwaitSlowly"),
        IsRelease = call => call is { Primitive: "EventWaitHandle" or "ManualResetEventSlim" or "CountdownEvent" or "Barrier", Name: "Set" or "Signal" or "SignalAndWait" },
        Advice = "Signal it on every path, in a finally block, and give the wait a timeout.",
    };

    // The rest show in no one call, so only their readers know them.

    public static readonly WaitKind FullQueue = new(WaitType.Queue, "full queue")
    {
        Named = "room in {0}",
        Unnamed = "room in a queue",
        IsRelease = call => IsQueue(call) && (call.NameHas("Take") || call.NameHas("Consuming") || (call.NameHas("Read") && !call.NameStarts("get_"))),
        Advice = "Nothing takes from it. Observe the consumer's task, and complete the queue when the consumer ends, so that producers fail instead of waiting.",
    };

    public static readonly WaitKind EmptyQueue = new(WaitType.Idle, "empty queue")
    {
        Named = "an item in {0}",
        Unnamed = "an item in a queue",
        IsRelease = call => IsQueue(call) && (call.NameHas("Add") || call.NameHas("Complete") || (call.NameHas("Write") && !call.NameStarts("get_"))),
        Advice = "Complete the queue when its producer ends, in a finally block.",
    };

    public static readonly WaitKind Initializer = new(WaitType.Lock, "static constructor")
    {
        Named = "the static constructor of {0}",
        HasOwner = true,
        Advice = "Other threads cannot use a type until its static constructor has returned, so it must not wait for them. Move that work to a method or a Lazy.",
    };

    public static readonly WaitKind Callback = new(WaitType.Idle, "cancellation callback")
    {
        Polls = true,
        Advice = "Disposing a CancellationTokenRegistration waits for its running callback. Dispose it outside the lock, or call Unregister, which does not wait.",
    };

    public static readonly WaitKind Context = new(WaitType.Task, "synchronization context")
    {
        Named = "its turn on {0}",
        Unnamed = "its turn on a synchronization context or a scheduler",
        Advice = "The work was posted to a thread that is blocked. Await instead of blocking that thread, and post to it instead of sending while you hold a lock.",
    };

    public static readonly WaitKind Pool = new(WaitType.ThreadPool, "thread pool")
    {
        Unnamed = "a thread of the pool",
        Advice = "Await instead of blocking: a blocked thread of the pool cannot run the work that would release it.",
    };

    public static readonly WaitKind Lender = new(WaitType.Pool, "pool") { HasOwner = true };

    public static readonly WaitKind Delay = new(WaitType.Sleep, "Task.Delay") { Unnamed = "Task.Delay" };

    public static readonly WaitKind Tick = new(WaitType.Sleep, "timer") { Named = "the next tick of {0}" };

    public static readonly WaitKind InputOutput = new(WaitType.InputOutput, "input or output")
    {
        Unnamed = "input or output",
        Named = "input or output in {0}",
        Advice = "See why the other end does not answer or read, and give the call a timeout.",
    };

    /// <summary>What a report shows with its stack, and does not explain.</summary>
    public static readonly WaitKind Unknown = new(WaitType.None, "unknown wait")
    {
        Named = "{0}, which this tool cannot follow",
        Unnamed = "something that this tool cannot explain",
    };

    /// <summary>The kinds that a call shows. The first row that fits counts.</summary>
    private static readonly WaitKind[] s_calls = [Pulse, Lock, Mutex, ReaderWriterLock, Semaphore, AsyncLock, Task, SpinUntil, Spin, Sleep, Join, Event];

    public WaitType Type => type;

    public string Noun => noun;

    /// <summary>What follows "waits for", with {0} for the object's name.</summary>
    public string Named { get; private init; } = "{0}";

    public string Unnamed { get; private init; } = "a " + noun;

    /// <summary>Whether its waiter keeps waking up.</summary>
    public bool Polls { get; private init; }

    /// <summary>Whether it is taken and given back, so that a wait for it is contention. A wait for any other kind may be idle.</summary>
    public bool HasOwner { get; private init; }

    /// <summary>This library's type for it.</summary>
    public string? Replacement { get; private init; }

    /// <summary>What to do about a wait that does not end.</summary>
    public string Advice { get; private init; } = "";

    /// <summary>Whether a call may end somebody's wait.</summary>
    public Func<Member, bool> IsRelease { get; private init; } = _ => false;

    private Func<Member, bool> IsWait { get; init; } = _ => false;

    private Func<Member, bool> IsAsyncWait { get; init; } = _ => false;

    /// <summary>What a thread that stays in this method waits for.</summary>
    public static WaitKind? BlockedIn(Member call) => call.NameHas("Async") ? null : Array.Find(s_calls, kind => kind.IsWait(call));

    /// <summary>What the caller holds once this has returned, or its task has ended.</summary>
    public static WaitKind? AcquiredBy(Member call) => Array.Find(s_calls, kind => kind.IsAsyncWait(call)) ?? (BlockedIn(call) is { HasOwner: true } kind ? kind : null);

    public static WaitKind? ReleasedBy(Member call) => Array.Find(s_calls, kind => kind.HasOwner && kind.IsRelease(call));

    public static WaitKind Of(WaitType type) => Array.Find(s_calls, kind => kind.Type == type) ?? Array.Find([FullQueue, Lender], kind => kind.Type == type) ?? Unknown;

    public override string ToString() => noun;

    private static bool IsQueue(Member call) => call.TypeStarts("System.Collections.Concurrent.BlockingCollection") || call.TypeStarts("System.Threading.Channels.");
}
