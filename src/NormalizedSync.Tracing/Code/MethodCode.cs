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

    public bool IsInLoop(int offset) => reader.Loops.Exists(loop => loop.Start <= offset && offset <= loop.End);

    /// <summary>Where an async method is suspended while its state machine has this state.</summary>
    public int? OffsetOfAwait(int state) => reader.Awaits.TryGetValue(state, out int offset) ? offset : null;

    /// <summary>What the method holds here. What it acquires with a task is its own only after the await that follows.</summary>
    public IEnumerable<HeldRegion> HeldAt(int offset) => Regions.Where(region => region.Start <= offset && offset < region.End
        && (!region.Acquire.Callee.NameHas("Async") || offset > reader.Awaits.Values.Where(at => at > region.Acquire.Offset).DefaultIfEmpty(-1).Min()));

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
}
