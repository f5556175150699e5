namespace NormalizedSync.Tracing;

/// <summary>A method by its names in the metadata, and what it means for a thread that is in it.</summary>
internal sealed record Member
{
    private const string OurPrimitives = "NormalizedSync.Normalized";

    // Our types are named after the runtime's, so without these one table serves both.
    private static readonly string[] s_prefixes = [OurPrimitives, "System.Threading.Tasks.", "System.Threading."];

    /// <param name="type">With its namespace, and <c>+</c> before a nested type. Type arguments are dropped.</param>
    /// <param name="name">Without parameters.</param>
    public Member(string type, string name)
    {
        (Type, Name) = (type.Split('[')[0], name);
        Primitive = s_prefixes.FirstOrDefault(TypeStarts) is { } prefix ? Type[prefix.Length..].Split('`')[0] : "";
        if (TypeStarts("System.") || Primitive.Length > 0)
        {
            BlocksOn = WaitKind.BlockedIn(this);
            Acquires = WaitKind.AcquiredBy(this)?.Type ?? WaitType.None;
            Releases = WaitKind.ReleasedBy(this)?.Type ?? WaitType.None;
        }
    }

    public string Type { get; }

    public string Name { get; }

    public string Readable => MethodName.Readable(Type, Name);

    /// <summary>The type without its namespace or our prefix, such as <c>SemaphoreSlim</c>. Empty if it is no threading type.</summary>
    public string Primitive { get; }

    /// <summary>What a thread that stays in this method waits for.</summary>
    public WaitKind? BlocksOn { get; }

    public WaitType Waits => BlocksOn?.Type ?? WaitType.None;

    /// <summary>What the caller holds once this has returned, or its task has ended.</summary>
    public WaitType Acquires { get; }

    public WaitType Releases { get; }

    /// <summary>Whether it may be part of how a primitive waits.</summary>
    public bool IsThreading => TypeStarts("System.Threading.") || TypeStarts("System.Runtime.") || TypeStarts("System.Diagnostics.") || TypeStarts("Interop") || TypeStarts("NormalizedSync.") || Type == "System.Environment";

    /// <summary>NormalizedMonitor does not count: it also forwards to the runtime's monitor.</summary>
    public bool IsOurPrimitive => (TypeStarts(OurPrimitives) && Primitive != "Monitor") || TypeStarts("NormalizedSync.Waiting.");

    public bool IsMonitor => Primitive is "Monitor" or "Lock";

    public bool IsReading => NameHas("Read");

    /// <summary>Whether what waits in here waits for work, for input, for its own workers or for the program's end.</summary>
    public bool IsIdling =>
        TypeStarts("System.Collections.Concurrent.BlockingCollection") || TypeStarts("Microsoft.Extensions.Hosting.") || TypeStarts("Microsoft.AspNetCore.Hosting.WebHost")
        || Type is "Microsoft.AspNetCore.Builder.WebApplication" or "System.Diagnostics.Process" || TypeStarts("System.Linq.Parallel") || Primitive is "Parallel" or "TaskReplicator";

    public bool IsInputOutput =>
        TypeStarts("System.Net.") || TypeStarts("System.IO.File") || TypeStarts("System.IO.Strategies.") || TypeStarts("System.IO.Pipes.") || TypeStarts("System.Console")
        || Type == "System.IO.RandomAccess" || TypeStarts("System.Data.SqlClient.") || TypeStarts("Microsoft.Data.");

    public bool IsThreadPool => TypeStarts("System.Threading.PortableThreadPool") || Type == "System.Threading.ThreadPoolWorkQueue";

    /// <summary>Whether a thread in here is past the fast path, so that it waits and does not merely call a primitive.</summary>
    public bool IsSlowPath =>
        Waits is WaitType.SpinUntil or WaitType.Sleep or WaitType.Idle
        || (Waits == WaitType.Spin && (Primitive != "SpinLock" || NameStarts("Continue")))
        || (Waits != WaitType.None && (NameHas("Slow") || Name is "WaitUntilCountOrTimeout" or "WaitOnEvent" or "SpinThenBlockingWait" or "InternalWaitCore"))
        || Type is "NormalizedSync.Waiting.BlockingWait" or "NormalizedSync.Waiting.PollingWait" or "NormalizedSync.Waiting.Spinner";

    public bool TypeStarts(string prefix) => Type.StartsWith(prefix, StringComparison.Ordinal);

    public bool NameStarts(string prefix) => Name.StartsWith(prefix, StringComparison.Ordinal);

    public bool NameHas(string part) => Name.Contains(part, StringComparison.Ordinal);
}
