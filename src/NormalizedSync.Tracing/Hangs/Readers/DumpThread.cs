using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>A method on a stack or a suspended one, with the objects that it keeps alive. <paramref name="Locals"/> are those that are known to be its variables.</summary>
internal sealed record DumpFrame(Frame Code, IReadOnlyList<DumpValue> Roots, IReadOnlyList<DumpValue> Locals)
{
    public string Type => Code.Member.Type;

    public string Name => Code.Member.Name;

    /// <summary>Whether it is part of how threads wait and run tasks. That includes the Monitor that routing generates.</summary>
    public bool IsPlumbing => !Code.IsUser && (Code.Member.IsThreading || Type is "" or "ILStubClass");
}

/// <summary>A living thread and its stack.</summary>
internal sealed class DumpThread
{
    public DumpThread(ClrThread thread, ProgramCode code)
    {
        Thread = thread;
        Raw = [.. thread.EnumerateStackTrace()];
        List<ClrStackRoot> all = [.. thread.EnumerateStackRoots().Where(root => root.Object.IsValid)];
        ILookup<ulong, DumpValue> roots = all.Where(root => !root.IsInterior).ToLookup(root => root.StackFrame?.StackPointer ?? 0, root => DumpValue.Of(root.Object));
        Roots = [.. all.Select(root => root.Object.Address)];

        // The runtime's own frames name a method that is being prepared or called, and have no address in it.
        List<ClrStackFrame> methods = [.. Raw.Where(frame => frame.Method is not null)];
        Frames = [.. methods.Select(frame => new DumpFrame(code.FrameAt(frame.Method!, frame.Kind == ClrStackFrameKind.Runtime ? 0 : frame.InstructionPointer), [.. roots[frame.StackPointer]], []))];
        Platform = [.. Frames.TakeWhile(frame => !frame.Code.IsUser)];
        Waiting = [.. Platform.TakeWhile(frame => frame.IsPlumbing && frame is not ({ Type: "System.Threading.ExecutionContext" or "System.Threading.Thread+StartHelper" } or { Name: "StartCallback" }))];

        List<Frame> stack = Pinned();
        bool isWorking = thread.State.HasFlag(ClrThreadState.TS_TPWorkerThread) && Frames.Any(frame => frame.Code.IsUser || frame is { Type: "System.Threading.ThreadPoolWorkQueue", Name: "Dispatch" });
        Party = new(isWorking ? PartyKind.PoolThread : PartyKind.Thread)
        {
            ThreadId = thread.ManagedThreadId,
            OSThreadId = thread.OSThreadId,
            Name = thread.IsFinalizer ? "finalizer" : null,
            IsMain = thread.ManagedThreadId == 1,
            IsForeground = !thread.State.HasFlag(ClrThreadState.TS_Background),
            Duty = Calls("System.AppContext", "OnProcessExit") || Calls("System.AppDomain", "OnProcessExit") ? Duty.Exit
                : thread.IsFinalizer ? Frames.Any(frame => frame.Name == "Finalize") ? Duty.Finalizer : Frames.Any(frame => frame.Code.IsUser) ? Duty.Exit : Duty.None
                : WritesToConsole ? Duty.Console : Duty.None,
            Stack = code.Describe(stack),

            // Only a program starts a thread on a primitive's own method, as in new Thread(signal.Wait).
            IsUsers = Frames.Any(frame => frame.Code.Origin == Origin.User) || (Waiting is [.., { Code.Member.BlocksOn: not null }] && Frames.All(frame => frame.IsPlumbing)),
            IsInContinuation = stack.SkipWhile(frame => !frame.IsUser).SkipWhile(frame => frame.Member.Name != "RunContinuations")
                .FirstOrDefault(frame => frame.IsUser)?.Code?.Calls.Any(call => WaitKind.Task.IsRelease(call.Callee)) == true,
            Key = thread.OSThreadId,

            // A thread that runs is in the same place for as long as its innermost method has not returned.
            Place = methods.Skip(Platform.Count).Select((frame, index) => index == 0 && !IsInRuntime ? frame.StackPointer : frame.InstructionPointer ^ frame.StackPointer).Aggregate(0, HashCode.Combine),
        };
    }

    public ClrThread Thread { get; }

    public Party Party { get; }

    public IReadOnlyList<ClrStackFrame> Raw { get; }

    public IReadOnlyList<ulong> Roots { get; }

    /// <summary>Innermost first.</summary>
    public IReadOnlyList<DumpFrame> Frames { get; }

    /// <summary>The platform's frames at the top of the stack.</summary>
    public IReadOnlyList<DumpFrame> Platform { get; }

    /// <summary>The plumbing at the top of those: the wait that the thread is in, if any.</summary>
    public IReadOnlyList<DumpFrame> Waiting { get; }

    /// <summary>The method that called the wait.</summary>
    public DumpFrame? Caller => Frames.ElementAtOrDefault(Waiting.Count);

    /// <summary>The instruction with which the program began the wait, if it called the primitive itself.</summary>
    public Call? Call { get; private set; }

    /// <summary>Whether it has left managed code, for the runtime's or the system's.</summary>
    public bool IsInRuntime => Raw is [{ Kind: ClrStackFrameKind.Runtime }, ..];

    /// <summary>True also where the call cannot be seen.</summary>
    public bool MayTimeOut => Call?.HasTimeout ?? (Caller is { Type: var type, Name: var name } && type.StartsWith(RuntimeLayout.Queue, StringComparison.Ordinal)
        ? Platform[^1].Name.StartsWith("Try", StringComparison.Ordinal)
        : Waiting is not [.., { Name: "GetResult" or "HandleNonSuccessAndDebuggerNotification" or "get_Result" or "GetResultCore" }]);

    private bool WritesToConsole => Platform is [{ Type: "Interop+Sys" or "Interop+Kernel32" or "" or "ILStubClass" }, ..]
        && Platform.Any(frame => (frame.Type.StartsWith("System.Console", StringComparison.Ordinal) || frame.Type == RuntimeLayout.ConsoleWriter) && frame.Name.StartsWith("Write", StringComparison.Ordinal));

    public bool Calls(string type, string method) => Frames.Any(frame => frame.Name == method && frame.Type == type);

    /// <summary>Null until the thread has touched the type's thread statics.</summary>
    public ClrThreadStaticField? Static(ClrType type, string name) =>
        (type.ThreadStaticFields.FirstOrDefault(field => field.Name == name) ?? throw new UnknownLayoutException(Names.Plain(type))) is var field && field.IsInitialized(Thread) ? field : null;

    // Each of the program's frames is pinned to its call, which puts inlined methods back. A wait is named as the source names it.
    private List<Frame> Pinned()
    {
        List<Frame> stack = [];
        WaitType seen = Waiting.Select(frame => frame.Code.Member.Waits).LastOrDefault(type => type != WaitType.None);
        foreach ((Frame frame, int index) in Frames.Select((frame, index) => (frame.Code, index)))
        {
            Func<Call, bool> waits = call => call.Callee.BlocksOn is not null && (seen == WaitType.None || call.Callee.Waits == seen || call.Callee.Primitive is "Mutex" or "Semaphore");
            Func<Call, bool> calls = call => index > 0 && call.Callee.Name == Frames[index - 1].Name;
            if (frame.IsUser && index == Waiting.Count && (IsInRuntime || seen != WaitType.None)
                && (frame.Locate(waits, depth: 0) ?? (seen == WaitType.None ? null : frame.Locate(waits) ?? frame.LocateAnywhere(waits))) is { } wait)
            {
                Call = wait[0].CallsHere.First();
                stack = [new(Call.Callee, Origin.Platform), .. wait];
            }
            else if (index == 0 || frame.Code is null || frame.Code != Frames[index - 1].Code.Code || frame.Code.Calls.Any(calls))
            {
                // What this leaves out is the second frame of a method that is in its finally block.
                stack.AddRange(frame.Locate(calls) ?? (frame.From >= 0 ? null : frame.LocateAnywhere(calls))
                    ?? [frame.From < 0 && frame.Code?.SpinsAt(-1) == true ? frame with { From = frame.Code.EndOfFirstLoop } : frame]);
            }
        }

        return stack;
    }
}
