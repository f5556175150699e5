namespace NormalizedSync.Tracing.Traces;

/// <summary>Interprets one stack. The frames say that a thread waits. The IL says in which call, even one that was inlined.</summary>
internal sealed class StackReader
{
    /// <summary>The runtime cuts a stack off here, so the thread's first frames are not known.</summary>
    private const int DeepestStack = 100;

    private const int CallersKept = 3;
    private const int CallsKept = 6;

    private readonly CodeMap _code;
    private readonly StackSource _source;

    // Innermost first. The frames before _site are the platform's or the library's.
    private readonly List<Frame> _frames = [];
    private readonly ulong _siteAddress;
    private readonly bool _isOnPool;
    private int _site;
    private Call? _instruction;

    // The program's call into the platform's code, where the wait is somewhere inside that.
    private Call? _entry;

    private StackReader(CodeMap code, ReadOnlySpan<ulong> addresses, StackSource source)
    {
        (_code, _source) = (code, source);
        foreach (ulong address in addresses)
        {
            if (code.Find(address) is { } frame)
            {
                _frames.Add(frame);
                _siteAddress = _siteAddress == 0 && frame.IsUser ? address : _siteAddress;
            }
        }

        _isOnPool = addresses.Length >= DeepestStack || _frames.Exists(frame => frame.Member.IsThreadPool);
    }

    private IEnumerable<Member> Callees => _frames.Take(_site).Select(frame => frame.Member);

    public static ThreadStack Read(CodeMap code, ReadOnlySpan<ulong> addresses, StackSource source)
    {
        var reader = new StackReader(code, addresses, source);
        return InlinedWait.Read(code, addresses, source, reader._isOnPool) ?? reader.Read();
    }

    private ThreadStack Read()
    {
        DropSpinCondition();
        _site = _frames.FindIndex(frame => frame.IsUser);
        if (_site < 0)
        {
            return ReadPlatformOnly();
        }

        PinCallers();
        WaitType type = FindWait();
        Frame site = _frames[_site];
        Member? call = _instruction?.Callee ?? Callees.LastOrDefault();
        bool isInLoop = _frames.Exists(frame => frame.Code?.IsInLoop(frame.From) == true);
        type = Refine(type, call, isInLoop);

        // What the user can change is their own call into a package.
        int own = _frames.FindIndex(_site, frame => frame.Origin == Origin.User) is >= 0 and int found ? found : _site;

        // A handler that was inlined into a compiled expression has no frame, and the user's next one is some middleware.
        int expression = _frames.FindIndex(_site, frame => frame.Origin == Origin.User || frame.Member == InlinedWait.CompiledExpression);
        bool isInlined = type != WaitType.None && expression > _site && !_frames[expression].IsUser && _frames[expression - 1].IsUser;
        Frame[] suspects = isInlined ? _code.Suspects(type, wasHot: false, _frames[expression - 1].Member.Name) : [];
        own = isInlined ? expression : own;
        string? container = type == WaitType.Lock && (_entry?.Callee ?? call) is { Waits: not WaitType.Lock } entered ? TypeName(entered) : null;
        return new()
        {
            Type = type,
            Site = (suspects is [var only] ? only : _frames[own]).Location,
            Suspects = suspects.Length > 1 ? [.. suspects.Select(suspect => suspect.Location)] : [],
            SiteAddress = _siteAddress,
            Call = own > _site ? _frames[_frames.FindLastIndex(own - 1, frame => frame.IsUser)].Member.Readable : (_entry?.Callee ?? call)?.Readable ?? "Monitor.Enter",
            Instruction = _instruction,
            Receiver = (_instruction ?? _entry)?.Receiver,
            Inside = site.Origin.Package is null ? null : site.Location,
            Container = container,
            Owner = OwnerOf(site),
            Callers = new([.. _frames.Skip(own + 1).Where(frame => frame.IsUser).Take(CallersKept).Reverse().Select(frame => frame.Location)]),
            Holds = [.. FindHolds(type, call)],
            UnseenHold = HoldAt(_site, null, type, call),
            IsBracketed = site.Code?.Regions.Any(region => region.Acquire == _instruction) == true,
            IsGuess = type == WaitType.Lock && _site == 0 && _source != StackSource.ContentionEvent,
            IsOurs = Callees.Any(callee => callee.IsOurPrimitive) || call?.IsOurPrimitive == true,
            IsInTimer = IsInTimer(),
            IsOnPool = _isOnPool,
            IsInLoop = isInLoop,
        };
    }

    // The platform's own threads wait for work all the time. What counts there is a contended lock, and a block in the middle of the pool's work.
    private ThreadStack ReadPlatformOnly()
    {
        _site = _frames.FindIndex(frame => !frame.Member.IsThreading);
        if (_site < 0)
        {
            return new();
        }

        Frame site = _frames[_site];
        if (_source == StackSource.ContentionEvent && !_frames.Exists(frame => frame.Member.Waits == WaitType.Idle))
        {
            return new() { Type = WaitType.Lock, Site = site.Location, Call = "Monitor.Enter", Container = TypeName(site.Member), IsOnPool = _isOnPool };
        }

        return _source != StackSource.RunningSample && _frames.Exists(frame => frame.Member.Primitive == "ThreadPoolWorkQueue") && Callees.Any(callee => callee.IsSlowPath)
            && Callees.LastOrDefault(callee => callee.Waits != WaitType.None) is { Waits: WaitType.Task or WaitType.Sleep or WaitType.Idle } call
            ? new() { Type = call.Waits, Site = site.Location, Call = call.Readable, IsOnPool = true, IsInLoop = true }
            : new();
    }

    // A delay's timer resumes a method through its task, and that is no callback.
    private bool IsInTimer() => _frames.Skip(_frames.FindLastIndex(frame => frame.IsUser) + 1).Select(frame => frame.Member)
        .FirstOrDefault(member => member.Primitive is "TimerQueueTimer" or "TimerQueue" || member.TypeStarts("System.Threading.Tasks.") || member.TypeStarts("System.Runtime.")) is { Primitive: "TimerQueueTimer" or "TimerQueue" };

    // The time in a condition belongs to the SpinUntil that polls it, whose own frame may have been inlined.
    private void DropSpinCondition()
    {
        for (int i = _frames.Count - 1; i > 0; i--)
        {
            Frame callee = _frames[i - 1];
            if (_frames[i].Member.Waits == WaitType.SpinUntil
                || (callee.IsUser && _frames[i].CallsHere.Any(call => call.Callee.Waits == WaitType.SpinUntil) && !_frames[i].CallsHere.Any(Calls(callee.Member))))
            {
                _frames.RemoveRange(0, i);
                return;
            }
        }
    }

    // The name alone, because a virtual call names the base class or the interface.
    private static Func<Call, bool> Calls(Member callee) => call => call.Callee.Name == callee.Name;

    private void PinCallers()
    {
        for (int i = _frames.Count - 1; i > _site; i--)
        {
            Member callee = _frames[i - 1].Member;
            _ = Pin(i, _frames[i].Locate(Calls(callee)) ?? _frames[i].LocateAnywhere(call => call.Callee == callee));
        }
    }

    private bool Pin(int index, List<Frame>? located)
    {
        if (located is not null)
        {
            _frames.RemoveAt(index);
            _frames.InsertRange(index, located);
        }

        return located is not null;
    }

    private WaitType FindWait()
    {
        Frame site = _frames[_site];
        bool isEvent = _source is StackSource.WaitEvent or StackSource.ContentionEvent;
        bool waits = isEvent || Callees.Any(callee => callee.ShowsWait(_source));

        // The outermost primitive is the one that the program called: a semaphore waits in a monitor, and a spin in a sleep.
        WaitType seen = Callees.Select(callee => callee.Waits).LastOrDefault(
            type => type != WaitType.None, _source == StackSource.ContentionEvent ? WaitType.Lock : WaitType.None);
        List<Frame>? located = null;
        if (waits && Callees.All(callee => callee.IsThreading))
        {
            Func<Call, bool> sameType = call => seen != WaitType.None && call.Callee.Waits == seen;

            // A sleep or a spin raises no event, however near it is in the IL.
            Func<Call, bool> anyType = call => call.Callee.Waits != WaitType.None && !(isEvent && call.Callee.Waits is WaitType.Sleep or WaitType.Spin);
            located = site.Locate(sameType, depth: 0) ?? site.Locate(anyType, depth: 0) ?? site.Locate(sameType) ?? site.Locate(anyType)
                ?? (site.CallsHere.Any(HasOwnLocks) ? null : LocateElsewhere(site, sameType, Frame.InliningDepth) ?? site.LocateAnywhere(sameType));
        }
        else if (_site == 0)
        {
            // These go straight into the runtime, or are small enough to inline, and so leave no frame.
            located = _source == StackSource.ExternalSample
                ? site.Locate(call => call.Callee.Waits is WaitType.Spin or WaitType.SpinUntil or WaitType.Sleep or WaitType.Idle || call.Callee is { Waits: WaitType.Lock, Type: "System.Threading.Monitor" })
                : site.Locate(call => call.Callee.Waits is WaitType.Spin or WaitType.SpinUntil, depth: 0);
        }

        if (Pin(_site, located))
        {
            _instruction = _frames[_site].CallsHere.First();
            return _instruction.Callee.Waits;
        }

        // The call that the program made may have been inlined, leaving another method of that type, or only the monitor's.
        if (Callees.LastOrDefault() is { } outermost && Pin(_site, site.Locate(Calls(outermost)) ?? site.Locate(call => call.Callee.Type == outermost.Type) ?? (waits && outermost.IsMonitor ? site.Locate(HasOwnLocks) : null)))
        {
            _entry = _frames[_site].CallsHere.First();
        }

        return !waits ? WaitType.None : seen == WaitType.None ? WaitType.Idle : seen;
    }

    // The JIT also inlines from other assemblies and through interfaces, where the caller's IL has no token to follow.
    private List<Frame>? LocateElsewhere(Frame frame, Func<Call, bool> wanted, int depth) => (
        from call in depth > 0 ? frame.CallsHere : []
        where !call.Callee.IsThreading
        from target in _code.Targets(call.Callee)
        let inner = target.Locate(wanted, depth: 0) ?? LocateElsewhere(target, wanted, depth - 1)
        where inner is not null
        select (List<Frame>)[.. inner, frame.At(call)]).FirstOrDefault();

    private static bool HasOwnLocks(Call call) => call.Callee.TypeStarts("System.Collections.Concurrent.") || call.Callee.TypeStarts("System.Lazy") || call.Callee.TypeStarts("System.Threading.Channels.");

    /// <summary>Tells waiting for work from waiting that costs, and the reverse.</summary>
    private WaitType Refine(WaitType type, Member? call, bool isInLoop) => type switch
    {
        WaitType.Idle when _source == StackSource.ContentionEvent && call is { IsMonitor: true } => WaitType.Lock,
        WaitType.None when _isOnPool && _source == StackSource.ExternalSample && Callees.Any(callee => callee.IsInputOutput) => WaitType.InputOutput,
        WaitType.Semaphore when Callees.Any(callee => callee.TypeStarts("System.Collections.Concurrent.BlockingCollection") && callee.NameHas("Add")) => WaitType.Queue,
        not WaitType.None when Callees.Any(callee => callee.IsIdling) => WaitType.Idle,
        WaitType.Sleep when _instruction is { IsEndless: true } => WaitType.Idle,
        WaitType.Sleep or WaitType.Task when !isInLoop && _frames[^1].Member.Name is "Main" or "<Main>$" or "<Main>" or "main@" => WaitType.Idle,
        WaitType.Semaphore when !_isOnPool && _instruction is not null && !GivesPermitBack() => WaitType.Idle,
        _ => type,
    };

    // A thread that takes permits and returns none is a consumer, and the semaphore is its signal. A wrapper's caller returns them.
    private bool GivesPermitBack() =>
        _frames[_site].Code!.Calls.Any(call => call.Callee.Releases == WaitType.Semaphore && (call.Field is null || _instruction!.Field is null || call.Field == _instruction.Field))
        || _frames.Skip(_site).Take(2).Any(frame => frame.Code?.Calls.Any(call => call.Callee.Releases == WaitType.None
            && (call.Callee.Name == "Dispose" || call.Callee.NameStarts("Release") || call.Callee.NameStarts("Exit") || call.Callee.NameStarts("Return") || call.Callee.NameStarts("Unlock"))) == true);

    private IEnumerable<Hold> FindHolds(WaitType type, Member? call)
    {
        // Monitor.Wait has let go of the innermost lock.
        bool hasLetGo = type == WaitType.Idle && call is { IsMonitor: true };
        for (int i = _site; i < _frames.Count; i++)
        {
            Frame frame = _frames[i];
            foreach (HeldRegion region in frame.Code?.Regions.Where(region => region.Start <= frame.From && frame.From < region.End) ?? [])
            {
                if (hasLetGo && region.Acquire.Callee.IsMonitor)
                {
                    hasLetGo = false;
                    continue;
                }

                yield return HoldAt(i, region.Acquire, type, call);
            }
        }

        if (type == WaitType.None)
        {
            Frame site = _frames[_site];
            foreach (Frame inlined in site.CallsHere.Select(site.Inlined).OfType<Frame>())
            {
                foreach (HeldRegion region in inlined.Code!.Regions)
                {
                    CodeLocation taken = inlined.At(region.Acquire).Location;
                    yield return new(region.Acquire, OwnerOf(inlined), taken, new([taken]), Callees.Any(callee => callee.IsInputOutput), IsGuess: true);
                }
            }
        }
    }

    private Hold HoldAt(int index, Call? acquire, WaitType type, Member? call)
    {
        Frame frame = _frames[index];
        CodeLocation[] calls = [.. _frames[_site..(index + 1)].Where(each => each.IsUser).Reverse().Select(each => each.Location), .. call is null ? [] : new CodeLocation[] { new(call.Readable) }];
        return new(
            acquire,
            OwnerOf(frame),
            (acquire is null ? frame : frame.At(acquire)).Location,
            new(calls.Length <= CallsKept ? calls : [.. calls[..(CallsKept / 2)], new("..."), .. calls[^(CallsKept / 2)..]]),
            type is not (WaitType.None or WaitType.Spin) || Callees.Any(callee => callee.IsInputOutput));
    }

    private static string OwnerOf(Frame frame) => Lending.ClassOf(frame.Member.Type);

    private static string TypeName(Member member) => member.Readable.Split('.')[0];
}
