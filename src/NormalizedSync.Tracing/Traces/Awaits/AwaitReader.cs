namespace NormalizedSync.Tracing.Traces;

/// <summary>Reads from the IL what each await waits for and holds, and from a stack which await it is.</summary>
internal sealed class AwaitReader(CodeMap code)
{
    public const string HttpClient = "HttpClient";
    public const string RateLimiter = "RateLimiter";

    private const string Compiler = "System.Runtime.CompilerServices.";
    private const string HttpPool = "System.Net.Http.HttpConnectionPool";

    private readonly Dictionary<MethodCode, AwaitPoint[]> _points = [];
    private readonly Dictionary<(Member, string?), AwaitPoint> _withoutCode = [];

    /// <summary>Whether HttpClient is opening a connection here, so that the request's wait for one is input and output.</summary>
    public static bool OpensConnection(AwaitPoint? point) =>
        point?.Frame.Member is { } method && method.TypeStarts(HttpPool) && (method.Type.Contains("<AddHttp", StringComparison.Ordinal) || method.Type.Contains("<InjectNew", StringComparison.Ordinal));

    public AwaitPoint[] PointsOf(Frame? body) => body?.Code is not { } method ? [] : _points.TryGetValue(method, out AwaitPoint[]? known) ? known : _points[method] = Read(body, method);

    public Suspension ReadSuspension(ulong[] addresses)
    {
        Frame[] frames = [.. addresses.Select(code.Find).OfType<Frame>().SkipWhile(frame => IsMachinery(frame.Member)).TakeWhile(frame => !IsBox(frame.Member.Type))];
        if (frames is not [{ Member.Name: "MoveNext" } body, ..])
        {
            return new(null, []);
        }

        AwaitPoint[] points = PointsOf(body);
        return new(
            body.Code is null ? WithoutCode(body, frames) : points.Length == 1 ? points[0] : Array.Find(points, point => body.From >= 0 && point.Offset >= body.From),
            [.. frames.TakeWhile(frame => frame.Member.Primitive != "Task").Where(frame => frame.IsUser).DistinctBy(frame => frame.Member.Readable).Where(frame => frame.Member.Readable != body.Member.Readable)]);
    }

    /// <summary>The calls of a chain that was found on the heap.</summary>
    public AsyncCall[] ReadChain(AwaitChain chain)
    {
        Frame[] frames = Array.ConvertAll(chain.Links, link => code.StateMachine(link.Machine) ?? new(new(link.Machine, "MoveNext"), Origin.Platform));
        var calls = new AsyncCall[frames.Length];
        for (int i = calls.Length - 1; i >= 0; i--)
        {
            int? offset = frames[i].Code?.OffsetOfAwait(chain.Links[i].State);
            calls[i] = new()
            {
                Body = frames[i],
                At = frames[i].Code is null ? WithoutCode(frames[i], frames[i..]) : Array.Find(PointsOf(frames[i]), point => point.Offset >= offset),
                AwaitsWork = i > 0 || chain.AwaitsWork,
                Awaiter = calls.ElementAtOrDefault(i + 1),
            };
        }

        return calls;
    }

    // The box is generic over the state machine, so the name of its compiled code has the method's.
    public Resumption ReadResumption(ulong[] addresses)
    {
        string[] types = [.. addresses.Select(code.TypeAt).OfType<string>().SkipWhile(type => type.StartsWith("System.Diagnostics.", StringComparison.Ordinal) || type == TaskEvents.Provider)];
        if (types is not [var box, ..] || !IsBox(box))
        {
            return new(false, null, WakerOf(types, isOwnWork: false));
        }

        bool isOwnWork = addresses.Select(code.Find).OfType<Frame>().SkipWhile(frame => !IsBox(frame.Member.Type)).TakeWhile(frame => IsBox(frame.Member.Type)).Any(frame => frame.Member.Name == "ExecuteFromThreadPool");
        return new(true, box.Split('[', ',', ']').Select(code.StateMachine).LastOrDefault(frame => frame is not null && !IsBox(frame.Member.Type)), WakerOf(types, isOwnWork));
    }

    /// <summary>What lies between the box, which may have been inlined, and the pool's loop has resumed it. A channel's frames may be gone, by a tail call.</summary>
    public static Waker WakerOf(IEnumerable<string> types, bool isOwnWork)
    {
        string[] wakers = [.. types.SkipWhile(IsBox).TakeWhile(type => !IsBox(type) && !type.StartsWith("System.Threading.ThreadPoolWorkQueue", StringComparison.Ordinal))
            .Where(type => type is not ("System.Threading.ExecutionContext" or "System.Threading.ThreadPool+<>c"))];
        bool byChannel = wakers is [var waker, ..] && waker.StartsWith("System.Threading.Channels.", StringComparison.Ordinal) && waker.Contains("Operation", StringComparison.Ordinal);
        return byChannel ? (wakers[0].Contains("Void", StringComparison.Ordinal) || wakers[0].Contains("Write", StringComparison.Ordinal) ? Waker.Room : Waker.Channel)
            : wakers.Any(type => type.Contains("+<", StringComparison.Ordinal) && type.Contains(">d__", StringComparison.Ordinal)) ? Waker.Iterator
            : isOwnWork || wakers.Any(type => !type.Contains("Context", StringComparison.Ordinal) && !type.Contains("WorkItem", StringComparison.Ordinal)) ? Waker.Other
            : Waker.Unknown;
    }

    private static bool IsBox(string type) => type.StartsWith(Compiler, StringComparison.Ordinal) && type.Split('[')[0].Contains("StateMachineBox", StringComparison.Ordinal);

    private static bool IsMachinery(Member method) => method.TypeStarts(Compiler) || method.TypeStarts("System.Diagnostics.Tracing.") || method.Type == TaskEvents.Provider;

    // These pass on what another call made, or only get an argument ready.
    private static bool IsAdapter(Member call) =>
        call.TypeStarts(Compiler) || call.NameStarts("get_") || call.NameStarts("op_") || call.Name is "GetAwaiter" or "ConfigureAwait" or "AsTask" or "WithCancellation"
        || call is { Primitive: "Task" or "ValueTask", Name: "WaitAsync" or "Preserve" or "WhenAny" } || call.Type == "System.TimeSpan";

    // In a WhenAny, a delay is the timeout of the other task.
    private static Call? Maker(Call[] calls) => Enumerable.Reverse(calls)
        .TakeWhile(call => call.Callee is not { Primitive: "TaskCompletionSource", Name: "get_Task" } && call.Callee.Name != "GetResult")
        .FirstOrDefault(call => !IsAdapter(call.Callee) && !(call.Callee is { Primitive: "Task", Name: "Delay" } && calls.Any(other => other.Callee.Name == "WhenAny")));

    private static AwaitPoint[] Read(Frame body, MethodCode method)
    {
        Call[] calls = [.. method.Calls];
        int[] suspends = [.. Enumerable.Range(0, calls.Length).Where(i => calls[i].Callee.TypeStarts(Compiler) && calls[i].Callee.Name is "AwaitUnsafeOnCompleted" or "AwaitOnCompleted")];
        (Call Suspend, Call? Made, Call? Awaiter)[] awaits = [.. suspends.Select((at, i) => calls[(i == 0 ? 0 : suspends[i - 1])..at] is var before
            ? (calls[at], Maker(before), before.LastOrDefault(call => call.Callee.Name == "GetAwaiter"))
            : default)];

        string owner = Lending.ClassOf(method.Member.Type);
        var loans = (from each in awaits
                     let take = each.Made
                     where take is not null
                     let end = Array.Find(calls, call => call.Offset > each.Suspend.Offset && Lending.Ends(take, call))
                     where end is not null
                     select (Start: each.Suspend.Offset, End: end.Offset, Loan: new Loan(Loan.KeyOf(take, owner), body.At(take).Location))).ToArray();
        Loan[] consumes = [.. calls.Where(call => Lending.IsChannelRead(call.Callee)).Take(1)
            .SelectMany(read => new Loan[] { new(Loan.QueueKey(Lending.FieldOf(read)), body.At(read).Location), new(Loan.AnyQueue, body.At(read).Location) })];

        return [.. awaits.Select(each =>
        {
            Loan? takes = Array.Find(loans, loan => loan.Start == each.Suspend.Offset).Loan;
            (WaitType type, Call? primitive) = Classify(method, each.Made, isBracketed: takes is not null);

            // A limiter shows by its lease, also where it is called through a delegate.
            (type, string? container) = each.Awaiter?.Result == "System.Threading.RateLimiting.RateLimitLease" ? (WaitType.Semaphore, RateLimiter)
                : each.Made?.Callee is { Primitive: "Dataflow.DataflowBlock", Name: "SendAsync" } ? (WaitType.Queue, "Dataflow")
                : (type, null);
            return new AwaitPoint(body.At(each.Made ?? each.Awaiter ?? each.Suspend))
            {
                Offset = each.Suspend.Offset,
                Awaited = each.Made,
                Type = type,
                Container = container,
                IsPrimitive = primitive is not null,
                Receiver = (primitive ?? each.Made) is { } call ? Lending.FieldOf(call) : null,
                Takes = takes,
                Holds = [.. loans.Where(loan => loan.Start < each.Suspend.Offset && each.Suspend.Offset < loan.End).Select(loan => loan.Loan), .. consumes],
                Empties = consumes.Length > 0 && each.Made?.Callee is { } made && (Lending.IsChannelRead(made) || made.Name == "MoveNextAsync") ? Loan.EmptyKey(consumes[0].Key) : null,
                IsOnTask = each.Awaiter?.Callee is { } awaitable && (awaitable.Primitive == "Task" || awaitable.TypeStarts(Compiler + "ConfiguredTaskAwaitable")),
            };
        })];
    }

    private static (WaitType Type, Call? Primitive) Classify(MethodCode method, Call? made, bool isBracketed, int depth = Frame.InliningDepth)
    {
        ModuleCode module = method.Module;
        switch (made?.Callee)
        {
            case { Acquires: WaitType.AsyncLock }:
                return (WaitType.AsyncLock, made);
            case { Acquires: WaitType.Semaphore }:
                return (isBracketed || Lending.ByName(method.Member) != WaitType.None || Lending.ReturnsScope(method) || IsGivenBack(call => call.Releases == WaitType.Semaphore)
                    ? WaitType.Semaphore : WaitType.None, made);
            case { } callee when Lending.IsChannelWrite(callee):
                return (WaitType.Queue, made);
            case { } callee when Lending.IsChannelRead(callee):
                return (IsGivenBack(Lending.IsChannelWrite) ? WaitType.Pool : WaitType.None, made);

            // A method that is not async hands on the task of its own last call.
            case not null when depth > 0 && made.Token != 0 && module.Method(made.Token) is { } wrapper && !wrapper.Calls.Any(call => call.Callee.TypeStarts(Compiler + "Async"))
                && Classify(wrapper, Maker([.. wrapper.Calls]), isBracketed: false, depth - 1) is { Type: not WaitType.None } inner:
                return inner;
            case { } callee when Lending.ByName(callee) is not WaitType.None and var named:
                return (named, null);

            // It awaits a TaskCompletionSource, or something from a variable.
            case null or { Primitive: "TaskCompletionSource" }:
            case { } when made.Callee.TypeStarts("System.Collections.") || made.Callee.IsMonitor || made.Callee.Primitive == "CancellationToken":
                return (Lending.ByName(method.Member) is not WaitType.None and var own ? own
                    : Lending.IsGivenBack(module, method.Member.Type, null, call => call.Primitive == "TaskCompletionSource" && call.NameHas("SetResult")) ? WaitType.AsyncLock
                    : WaitType.None, null);
            default:
                return default;
        }

        bool IsGivenBack(Func<Member, bool> gives) => Lending.IsGivenBack(module, method.Member.Type, made, gives);
    }

    // The platform's IL is not read. Two of its queues are known by where they are.
    private AwaitPoint WithoutCode(Frame body, Frame[] frames)
    {
        (WaitType type, string? container) = body.Member switch
        {
            var method when method.Primitive.StartsWith("TaskCompletionSourceWithCancellation", StringComparison.Ordinal) && frames.Any(frame => frame.Member.TypeStarts(HttpPool)) => (WaitType.Pool, HttpClient),
            var method when method.Type.Contains(".RateLimiting.", StringComparison.Ordinal) && method.Type.Contains("Wait", StringComparison.Ordinal) => (WaitType.Semaphore, RateLimiter),
            _ => (WaitType.None, null),
        };
        return _withoutCode.GetValueOrDefault((body.Member, container)) ?? (_withoutCode[(body.Member, container)] = new(body) { Type = type, Container = container, IsPrimitive = container == HttpClient });
    }
}
