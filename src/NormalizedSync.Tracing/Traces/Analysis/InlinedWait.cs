namespace NormalizedSync.Tracing.Traces;

/// <summary>
/// A wait of the program's that has no frame of the program's. Guided by its profile, the JIT inlines a hot delegate
/// into the platform's code that calls it, such as the loop of <c>Parallel.For</c>, and no event says which one it was.
/// It also inlines into a compiled expression, which is how ASP.NET Core calls a minimal API's handler.
/// </summary>
internal static class InlinedWait
{
    public static readonly Member CompiledExpression = new("System.Linq.Expressions.Expression", "lambda_method");

    /// <summary>Null unless the stack waits in a method of the platform's whose IL calls a delegate and has no such wait, and the program has code that may be it.</summary>
    public static ThreadStack? Read(CodeMap code, ReadOnlySpan<ulong> addresses, StackSource source, bool isOnPool)
    {
        (ulong Address, Frame Frame)[] frames = [.. addresses.ToArray().Select(address => (address, code.Find(address)!)).Where(each => each.Item2 is not null)];
        Member[] platform = [.. frames.TakeWhile(each => !each.Frame.IsUser).Select(each => each.Frame.Member)];
        int first = Array.FindIndex(platform, member => member.Waits is not (WaitType.None or WaitType.Idle));
        Member[] primitive = first < 0 ? [] : [.. platform.Skip(first).TakeWhile(IsPartOfPrimitive)];
        int caller = Math.Max(first, 0) + primitive.Length;

        // Before .NET 9 the monitor has no frame of its own.
        Member? call = primitive.LastOrDefault(member => member.Waits != WaitType.None);
        WaitType type = call?.Waits ?? (source == StackSource.ContentionEvent ? WaitType.Lock : WaitType.None);
        bool waits = source is StackSource.WaitEvent or StackSource.ContentionEvent || platform.Take(caller).Any(member => member.ShowsWait(source));
        if (!waits || type is WaitType.None or WaitType.Idle or WaitType.Spin || caller >= platform.Length)
        {
            return null;
        }

        bool isExpression = platform[caller] == CompiledExpression;
        if (!(isExpression || (code.FindCompiled(frames[caller].Address) is { Code: { } il } host
                && !Reaches(il.Module, host.CallsHere, callee => callee.Waits == type) && Reaches(il.Module, host.CallsHere, callee => callee.Name == "Invoke")))
            || code.Suspects(type, wasHot: !isExpression) is not [_, ..] suspects)
        {
            return null;
        }

        Frame? only = isExpression && suspects.Length == 1 ? suspects[0] : null;
        return new()
        {
            Type = type,
            Site = only?.Location ?? new(platform[caller].Readable),
            SiteAddress = frames[caller].Address,
            Call = only?.CallsHere.First().Callee.Readable ?? (call is null or { IsMonitor: true, IsOurPrimitive: false } ? "Monitor.Enter" : call.Readable),
            Receiver = only?.CallsHere.First().Receiver,
            Callers = new([.. frames.Where(each => each.Frame.IsUser).Take(1).Select(each => new CodeLocation(each.Frame.Member.Readable))]),
            Suspects = only is null ? [.. suspects.Select(suspect => suspect.Location)] : [],
            IsOurs = primitive.Any(member => member.IsOurPrimitive),
            IsOnPool = isOnPool,
            IsInLoop = true,
        };
    }

    private static bool IsPartOfPrimitive(Member member) =>
        member.Waits != WaitType.None || member.TypeStarts("NormalizedSync.") || member.TypeStarts("System.Runtime.CompilerServices.TaskAwaiter");

    private static bool Reaches(ModuleCode module, IEnumerable<Call> calls, Func<Member, bool> wanted, int depth = Frame.InliningDepth) => calls.Any(call =>
        wanted(call.Callee) || (depth > 0 && call.Token != 0 && module.Method(call.Token) is { } callee && Reaches(module, callee.Calls, wanted, depth - 1)));
}
