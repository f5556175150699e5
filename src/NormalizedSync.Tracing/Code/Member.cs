namespace NormalizedSync.Tracing.Traces;

/// <summary>A method by its names in the metadata, and what the runtime's and the library's synchronization methods mean.</summary>
internal sealed record Member
{
    private const string OurPrimitives = "NormalizedSync.Normalized";

    // Our types are named after the runtime's, so without these one table serves both.
    private static readonly string[] s_prefixes = [OurPrimitives, "System.Threading.Tasks.", "System.Threading."];

    private readonly string _primitive;

    /// <param name="type">With its namespace, and <c>+</c> before a nested type. Type arguments are dropped.</param>
    /// <param name="name">Without parameters.</param>
    public Member(string type, string name)
    {
        (Type, Name) = (type.Split('[')[0], name);
        _primitive = s_prefixes.FirstOrDefault(TypeStarts) is { } prefix ? Type[prefix.Length..].Split('`')[0] : "";
    }

    public string Type { get; }

    public string Name { get; }

    public string Readable => MethodName.Readable(Type, Name);

    /// <summary>What a thread that stays in this method waits for.</summary>
    public WaitType Waits => _primitive switch
    {
        _ when NameHas("Async") => WaitType.None,
        "Monitor" or "Lock" when Name is "Wait" or "ObjWait" => WaitType.Idle,
        "Monitor" or "Lock" when (NameHas("Enter") && !NameHas("Entered")) || Name == "ReenterOrWait" => WaitType.Lock,
        "Mutex" when Name == "WaitOne" => WaitType.Lock,
        "ReaderWriterLockSlim" when NameHas("Enter") || Name is "WaitOnEvent" or "TryReadSlowly" => WaitType.ReaderWriterLock,
        "ReaderWriterLock" when NameHas("Acquire") || NameHas("Upgrade") => WaitType.ReaderWriterLock,
        "SemaphoreSlim" or "Semaphore" when NameStarts("Wait") || Name == "TakeSlowly" => WaitType.Semaphore,
        "AsyncLock" when NameHas("EnterScope") => WaitType.AsyncLock,
        "Task" or "ValueTask" when NameHas("Wait") || Name is "get_Result" or "GetResultCore" => WaitType.Task,
        "SpinWait" when Name is "SpinUntil" or "Until" => WaitType.SpinUntil,
        "SpinWait" when NameStarts("Spin") => WaitType.Spin,
        "SpinLock" when NameHas("Enter") => WaitType.Spin,
        "Thread" when NameHas("SpinWait") || NameStarts("Yield") => WaitType.Spin,
        "Thread" when NameStarts("Sleep") => WaitType.Sleep,
        "Thread" when NameStarts("Join") => WaitType.Idle,
        "WaitHandle" or "ManualResetEventSlim" or "CountdownEvent" or "Barrier" when NameStarts("Wait") || Name is "SignalAndWait" or "AwaitSlowly" => WaitType.Idle,
        _ => Name == "GetResult" && TypeStarts("System.Runtime.CompilerServices.") ? WaitType.Task : WaitType.None,
    };

    /// <summary>What the caller holds once this has returned, or its task has ended.</summary>
    public WaitType Acquires => (_primitive, Name, Waits) switch
    {
        ("SemaphoreSlim", "WaitAsync", _) => WaitType.Semaphore,
        ("AsyncLock", "EnterScopeAsync" or "TryEnterScopeAsync", _) => WaitType.AsyncLock,
        (_, _, WaitType.Lock or WaitType.ReaderWriterLock or WaitType.Semaphore or WaitType.AsyncLock) => Waits,
        _ => WaitType.None,
    };

    public WaitType Releases => (_primitive, Name) switch
    {
        ("Monitor" or "Lock", "Exit") or ("Lock+Scope", "Dispose") or ("Mutex", "ReleaseMutex") => WaitType.Lock,
        ("ReaderWriterLockSlim" or "ReaderWriterLock", _) when NameStarts("Exit") || NameStarts("Release") => WaitType.ReaderWriterLock,
        ("ReaderWriterLockSlim+Scope", "Dispose") => WaitType.ReaderWriterLock,
        ("SemaphoreSlim" or "Semaphore", "Release") => WaitType.Semaphore,
        ("AsyncLock+Scope", "Dispose") => WaitType.AsyncLock,
        _ => WaitType.None,
    };

    /// <summary>Whether it may be part of how a primitive waits.</summary>
    public bool IsThreading => TypeStarts("System.Threading.") || TypeStarts("System.Runtime.") || TypeStarts("System.Diagnostics.") || TypeStarts("Interop") || TypeStarts("NormalizedSync.") || Type == "System.Environment";

    /// <summary>NormalizedMonitor does not count: it also forwards to the runtime's monitor.</summary>
    public bool IsOurPrimitive => (TypeStarts(OurPrimitives) && _primitive != "Monitor") || TypeStarts("NormalizedSync.Waiting.");

    public bool IsMonitor => _primitive is "Monitor" or "Lock";

    public bool IsReading => NameHas("Read");

    /// <summary>Whether what waits in here waits for work, for input, for its own workers or for the program's end.</summary>
    public bool IsIdling =>
        TypeStarts("System.Collections.Concurrent.BlockingCollection") || TypeStarts("Microsoft.Extensions.Hosting.") || TypeStarts("Microsoft.AspNetCore.Hosting.WebHost")
        || Type is "Microsoft.AspNetCore.Builder.WebApplication" or "System.Diagnostics.Process" || TypeStarts("System.Linq.Parallel") || _primitive is "Parallel" or "TaskReplicator";

    public bool IsInputOutput =>
        TypeStarts("System.Net.") || TypeStarts("System.IO.File") || TypeStarts("System.IO.Strategies.") || TypeStarts("System.IO.Pipes.") || TypeStarts("System.Console")
        || Type == "System.IO.RandomAccess" || TypeStarts("System.Data.SqlClient.") || TypeStarts("Microsoft.Data.");

    public bool IsThreadPool => TypeStarts("System.Threading.PortableThreadPool") || Type == "System.Threading.ThreadPoolWorkQueue";

    /// <summary>Whether a thread in here is past the fast path, so that it waits and does not merely call a primitive.</summary>
    private bool IsSlowPath =>
        Waits is WaitType.SpinUntil or WaitType.Sleep or WaitType.Idle
        || (Waits == WaitType.Spin && (_primitive != "SpinLock" || NameStarts("Continue")))
        || (Waits != WaitType.None && (NameHas("Slow") || Name is "WaitUntilCountOrTimeout" or "WaitOnEvent" or "SpinThenBlockingWait" or "InternalWaitCore"))
        || Type is "NormalizedSync.Waiting.BlockingWait" or "NormalizedSync.Waiting.PollingWait" or "NormalizedSync.Waiting.Spinner";

    /// <summary>Whether a sample in here shows a wait.</summary>
    public bool ShowsWait(StackSource source) => source == StackSource.ExternalSample

        // A slow path that is often taken gets inlined. What is left to show the wait is that the thread has left managed code.
        ? IsSlowPath || Waits is WaitType.Semaphore or WaitType.ReaderWriterLock or WaitType.Task

        // While the sampler is stopping the threads, the monitor sends even an uncontended entry down its slow path.
        : IsSlowPath && !(Type == "System.Threading.Monitor" && Waits == WaitType.Lock);

    public bool TypeStarts(string prefix) => Type.StartsWith(prefix, StringComparison.Ordinal);

    public bool NameStarts(string prefix) => Name.StartsWith(prefix, StringComparison.Ordinal);

    private bool NameHas(string part) => Name.Contains(part, StringComparison.Ordinal);
}
