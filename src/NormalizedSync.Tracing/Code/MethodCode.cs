using System.Reflection.Metadata;

namespace NormalizedSync.Tracing;

/// <summary>A field or a property that the IL loads. <paramref name="Owner"/> is the one that it was loaded from, as in <c>account.Gate</c>.</summary>
internal sealed record Field(string DeclaringType, string Variable, string Type, bool IsStatic, Field? Owner)
{
    public string Name { get; } = MethodName.Readable(DeclaringType, Variable);

    /// <summary>Whether it is a local or a parameter, which the compiler has moved to a class of its own.</summary>
    public bool IsVariable => DeclaringType.Contains('<', StringComparison.Ordinal);
}

/// <summary>A call in a method's IL.</summary>
/// <param name="Offset">Of the instruction.</param>
/// <param name="Callee">What is called.</param>
/// <param name="Token">The callee's token if it is in the same module, or else 0.</param>
/// <param name="Receiver">The field or property that holds the primitive, if the IL shows it.</param>
/// <param name="IsEndless">Whether the last argument is <see cref="Timeout.Infinite"/>.</param>
internal sealed record Call(int Offset, Member Callee, int Token, Field? Receiver, bool IsEndless)
{
    public string? Field => Receiver?.Name;

    /// <summary>The types of the parameters, if the call may block.</summary>
    public IReadOnlyList<string> Parameters { get; init; } = [];

    /// <summary>The type of the result, if the call gets an awaiter or ends an async method.</summary>
    public string Result { get; init; } = "";

    public bool HasTimeout => !IsEndless && Parameters.Any(type => type is "System.Int32" or "System.TimeSpan");

    /// <summary>Whether it is made on an object that nothing else can have, as in <c>new ManualResetEvent(false).WaitOne()</c>.</summary>
    public bool IsOnNewObject { get; init; }
}

/// <summary>The IL, from <paramref name="Start"/> to before <paramref name="End"/>, that runs while something is held.</summary>
internal sealed record HeldRegion(Call Acquire, int Start, int End);

/// <summary>What a method's IL says about its waits.</summary>
internal sealed class MethodCode(ModuleCode module, int token, Member member, CallReader reader, ExceptionRegion[] handlers)
{
    public ModuleCode Module => module;

    public int Token => token;

    public Member Member => member;

    public IReadOnlyList<Call> Calls => reader.Calls;

    public IReadOnlyList<HeldRegion> Regions { get; } = FindRegions(reader.Calls, handlers);

    public int EndOfFirstLoop => reader.Loops[0].End;

    public bool IsInLoop(int offset) => reader.Loops.Exists(loop => loop.Start <= offset && offset <= loop.End);

    /// <summary>Whether it uses a member of the type with this readable name.</summary>
    public bool Mentions(string type) => reader.Fields.Concat(Calls.Select(call => call.Callee.Readable)).Any(name => name.StartsWith(type + ".", StringComparison.Ordinal));

    public bool Loads(string field) => reader.Fields.Contains(field);

    /// <summary>Whether this is in a loop that does nothing but read. Where the offset is not known, every loop must be such.</summary>
    public bool SpinsAt(int offset) => reader.Loops.FindAll(loop => offset < 0 || (loop.Start <= offset && offset <= loop.End)) is [_, ..] loops
        && (offset < 0 ? loops.TrueForAll(OnlyReads) : loops.Exists(OnlyReads));

    /// <summary>The first await after this offset, or -1.</summary>
    public int AwaitAfter(int offset) => reader.Awaits.Values.Where(at => at > offset).DefaultIfEmpty(-1).Min();

    /// <summary>Where an async method is suspended while its state machine has this state.</summary>
    public int? OffsetOfAwait(int state) => reader.Awaits.TryGetValue(state, out int offset) ? offset : null;

    /// <summary>What the method holds here. What it acquires with a task is its own only after the await that follows.</summary>
    public IEnumerable<HeldRegion> HeldAt(int offset) => Regions.Where(region => region.Start <= offset && offset < region.End
        && (!region.Acquire.Callee.NameHas("Async") || offset > AwaitAfter(region.Acquire.Offset)));

    public bool IsInFinally(int offset) =>
        handlers.Any(handler => handler.Kind == ExceptionRegionKind.Finally && handler.HandlerOffset <= offset && offset < handler.HandlerOffset + handler.HandlerLength);

    // A finally block follows its try block in the IL, so acquires and releases nest like brackets.
    private static List<HeldRegion> FindRegions(List<Call> calls, ExceptionRegion[] handlers)
    {
        List<HeldRegion> regions = [];
        List<Call> open = [];
        foreach (Call call in calls)
        {
            if (call.Callee.Acquires != WaitType.None)
            {
                open.Add(call);
            }
            else if (open.FindLast(acquire => acquire.Callee.Acquires == call.Callee.Releases && (call.Field is null || acquire.Field is null || acquire.Field == call.Field)) is { } acquire)
            {
                _ = open.Remove(acquire);
                ExceptionRegion guard = Array.Find(handlers, handler =>
                    handler.Kind == ExceptionRegionKind.Finally && handler.HandlerOffset > acquire.Offset
                    && handler.HandlerOffset <= call.Offset && call.Offset < handler.HandlerOffset + handler.HandlerLength);
                regions.Add(guard.TryLength > 0
                    ? new(acquire, Math.Max(acquire.Offset + 1, guard.TryOffset), guard.TryOffset + guard.TryLength)
                    : new(acquire, acquire.Offset + 1, call.Offset));
            }
        }

        return regions;
    }

    private bool OnlyReads((int Start, int End) loop) => !reader.Work.Exists(offset => loop.Start <= offset && offset <= loop.End)
        && Calls.Where(call => loop.Start <= call.Offset && call.Offset <= loop.End).All(call => call.Callee.NameStarts("get_") || call.Callee.Waits == WaitType.Spin
            || call.Callee is { Primitive: "Volatile" or "Interlocked" or "Thread", Name: "Read" or "Exchange" or "CompareExchange" or "MemoryBarrier" });
}
