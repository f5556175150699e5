using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>A method on a stack, with the objects that it keeps alive.</summary>
internal sealed record DumpFrame(ClrMethod Method, ulong InstructionPointer, IReadOnlyList<DumpValue> Roots)
{
    public string Type { get; } = Method.Type is null ? "" : Names.Plain(Method.Type);

    public string Name => Method.Name ?? "";

    /// <summary>Of the call: the instruction pointer is the address after it, which may belong to the next statement.</summary>
    public int ILOffset => Math.Max(0, Method.GetILOffset(InstructionPointer - 1));

    /// <summary>Whether it is part of how threads wait and run tasks. That includes the Monitor that routing generates.</summary>
    public bool IsPlumbing =>
        Type.StartsWith("System.Threading.", StringComparison.Ordinal) || Type.StartsWith("System.Runtime.CompilerServices.", StringComparison.Ordinal)
        || Type is "" or "ILStubClass" || Type.StartsWith("Interop+", StringComparison.Ordinal) || LibraryLayout.Declares(Type);
}

/// <summary>A living thread and its stack.</summary>
internal sealed class DumpThread
{
    public DumpThread(ClrThread thread, Func<ClrMethod, int, CodeLocation> describe)
    {
        Thread = thread;
        ILookup<ulong, DumpValue> roots = thread.EnumerateStackRoots()
            .Where(root => !root.IsInterior && root.Object.IsValid)
            .ToLookup(root => root.StackFrame?.StackPointer ?? 0, root => DumpValue.Of(root.Object));
        Frames = [.. thread.EnumerateStackTrace().Where(frame => frame.Method is not null).Select(frame => new DumpFrame(frame.Method!, frame.InstructionPointer, [.. roots[frame.StackPointer]]))];
        Waiting = [.. Frames.TakeWhile(frame => frame.IsPlumbing && frame is not ({ Type: "System.Threading.ExecutionContext" or "System.Threading.Thread+StartHelper" } or { Name: "StartCallback" }))];

        // Of the plumbing, a reader needs only the name of the method that the program called.
        IEnumerable<CodeLocation> shown = Waiting.TakeLast(1).Select(frame => new CodeLocation(MethodName.Readable(frame.Type, frame.Name)))
            .Concat(Frames.Where(frame => !frame.IsPlumbing).Select(frame => describe(frame.Method, frame.ILOffset)));
        Party = new(thread.State.HasFlag(ClrThreadState.TS_TPWorkerThread) ? PartyKind.PoolThread : PartyKind.Thread, () => WithoutStubs(shown))
        {
            ThreadId = thread.ManagedThreadId,
            OSThreadId = thread.OSThreadId,
        };
    }

    public ClrThread Thread { get; }

    public Party Party { get; }

    /// <summary>Innermost first.</summary>
    public IReadOnlyList<DumpFrame> Frames { get; }

    /// <summary>The plumbing at the top of the stack: the wait that the thread is in, if any.</summary>
    public IReadOnlyList<DumpFrame> Waiting { get; }

    /// <summary>The method that called the wait.</summary>
    public DumpFrame? Caller => Frames.ElementAtOrDefault(Waiting.Count);

    /// <summary>Null until the thread has touched the type's thread statics.</summary>
    public ClrThreadStaticField? Static(ClrType type, string name) =>
        (type.ThreadStaticFields.FirstOrDefault(field => field.Name == name) ?? throw new UnknownLayoutException(Names.Plain(type))) is var field && field.IsInitialized(Thread) ? field : null;

    // An async method that has not yet been suspended is on the stack twice: its body, and the stub that started it.
    private static List<CodeLocation> WithoutStubs(IEnumerable<CodeLocation> frames)
    {
        List<CodeLocation> all = [.. frames];
        return [.. all.Where((frame, index) => index == 0 || frame.Line is not null || all[index - 1].Line is null || frame.Method != all[index - 1].Method)];
    }
}
