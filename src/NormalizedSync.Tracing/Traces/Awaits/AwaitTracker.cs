using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace NormalizedSync.Tracing.Traces;

/// <summary>Times each suspension of each async method. Only the innermost await of a chain can be contention, so none is counted twice.</summary>
internal sealed class AwaitTracker(Ledger ledger, AwaitReader reader, HoldLog holds, Func<bool> isSampling)
{
    /// <summary>Past this, tasks that never end are forgotten.</summary>
    private const int MostTasks = 500_000;

    private const int ChainsKept = 10_000;

    /// <summary>A look at the heap takes some milliseconds, and misses a good part of the waits that are shorter than this.</summary>
    private const double BriefMs = 20;

    /// <summary>A channel is not full if its consumers waited for an item for more than this part of the time.</summary>
    private const double Hardly = 0.2;

    private readonly Dictionary<int, AsyncCall> _calls = [];
    private readonly HashSet<int> _work = [];
    private readonly Dictionary<int, Stack<(AsyncCall? Call, int Step)>> _running = [];
    private readonly HashSet<int> _connecting = [];
    private readonly Dictionary<ulong, (ThreadStack Stack, string? Key)> _chains = [];

    // By state machine. A wait from before the slice names its method but not its await, so it is shared out as the later ones were.
    private readonly Dictionary<string, (double Earlier, double Seen)> _methods = [];
    private readonly Dictionary<(string Method, ThreadStack Stack), double> _shares = [];
    private readonly Dictionary<string, double> _lastSteps = [];
    private Slice? _slice;

    public bool HasSeenSteps { get; private set; }

    /// <summary>The time in methods that may have waited for room in a channel, or for something else.</summary>
    public Tally<string> Unplaced { get; } = new();

    /// <summary>Tells of a wait for one of this library's primitives. One that outlasts its slice has no end.</summary>
    public Action<SiteTotals, double, double>? OurWaitSeen { get; init; }

    /// <summary>Whether awaits were recorded all through the trace.</summary>
    public bool IsUnbroken { get; init; }

    /// <summary>Null between slices.</summary>
    public double? RecordsSince => _slice?.From;

    /// <summary>The time that is scaled up from slices, or shared out, by the state machine that waited.</summary>
    public Tally<(string Method, SiteTotals Site)> Estimated { get; } = new(ChainsKept);

    /// <summary>The part of that which went to short waits.</summary>
    public Tally<(string Method, SiteTotals Site)> Brief { get; } = new(ChainsKept);

    public int Slices { get; private set; }

    public IEnumerable<AsyncCall> MayBeWaiting => _calls.Values.Where(call => call is { SuspendedAt: not null, At: null or { Type: not WaitType.None } });

    public bool HasResumed(string method, double since) => _lastSteps.TryGetValue(method, out double time) && time > since;

    public void Add(in Moment moment)
    {
        int task = (int)moment.Id;
        switch (moment.Kind)
        {
            case MomentKind.SliceBegins:
                (_slice, Slices) = ((Slice)moment.Payload!, Slices + 1);
                break;
            case var _ when _slice is null:
                break;
            case MomentKind.SliceEnds:
                EndSlice(moment.Time);
                _slice = null;
                break;
            case MomentKind.MethodBegins:
                BeginMethod(task, moment.Thread, moment.Time, moment.Stack!.Meaning(reader.ReadSuspension));
                break;
            case MomentKind.WorkBegins when _work.Count < MostTasks:
                _ = _work.Add(task);
                break;
            case MomentKind.AwaitBegins:
                BeginAwait(task, moment.Other, moment.Time, moment.Stack!.Meaning(reader.ReadSuspension));
                break;
            case MomentKind.AwaitEnds when _calls.Remove(-task, out AsyncCall? pooled):
                Resume(pooled, moment.Time, Waker.Other);
                Release(pooled, moment.Time);
                break;
            case MomentKind.TaskEnds when !_work.Remove(task) && _calls.Remove(task, out AsyncCall? ended):
                Release(ended, moment.Time);
                ended.Steps++;
                break;
            case MomentKind.StepBegins:
                BeginStep(task, moment.Thread, moment.Time, moment.Stack!.Meaning(reader.ReadResumption));
                break;
            case MomentKind.StepEnds:
                EndStep(moment.Thread, moment.Time);
                break;
        }
    }

    private static void Release(AsyncCall call, double time)
    {
        call.Holds.ForEach(hold => hold.To = time);
        call.Holds.Clear();
    }

    // Awaits that wait in the same way for the same thing need not be told apart.
    private static AwaitPoint? OneOf(AwaitPoint[] points) =>
        points is [var first, ..] && (points.Length == 1 || points.All(point => (point.Reads || point.Writes) && (point.Type, point.Receiver) == (first.Type, first.Receiver))) ? first : null;

    private AsyncCall CallOf(int task) => _calls.GetValueOrDefault(task) ?? (_calls.Count < MostTasks ? _calls[task] = new() : new());

    private void BeginMethod(int task, int thread, double time, Suspension suspension)
    {
        AsyncCall call = CallOf(task);
        call.Callers = suspension.Callers;
        bool isConnecting = AwaitReader.OpensConnection(suspension.Point) ? _connecting.Add(thread) : suspension.Point?.Type == WaitType.Pool && _connecting.Remove(thread);
        Suspend(call, suspension.Point, time);
        call.IsConnecting = isConnecting;
    }

    private void BeginAwait(int task, int method, double time, Suspension suspension)
    {
        AsyncCall call = CallOf(method != 0 ? method : -task);
        AsyncCall? awaited = _calls.GetValueOrDefault(task);
        awaited?.Awaiter = call;
        call.Callers = call.Callers.Length > 0 ? call.Callers : suspension.Callers;
        if (call.SuspendedAt is null || call.At != suspension.Point)
        {
            Suspend(call, suspension.Point, time);
        }

        call.AwaitsWork = awaited is not null || _work.Contains(task);
        suspension.Point?.IsOnTask |= !suspension.Point.IsPrimitive;
    }

    private void BeginStep(int task, int thread, double time, Resumption resumption)
    {
        HasSeenSteps = true;
        Stack<(AsyncCall? Call, int Step)> steps = _running.GetValueOrDefault(thread) ?? (_running[thread] = new());

        // The frame that shows it to be a method's task may have been inlined.
        AsyncCall? call = resumption.IsMethod ? CallOf(task) : _calls.GetValueOrDefault(task);
        if (call is not null)
        {
            call.Earlier = call is { Steps: 0, SuspendedAt: null } ? (time - _slice!.From) * _slice.ScaleOf(_slice.From, time) : 0;
            NoteBody(call, resumption.Body);
            Resume(call, time, resumption.Waker);
            call.Steps++;
            _lastSteps[call.Method] = time;
        }

        steps.Push((call, call?.Steps ?? 0));
    }

    // A step that ends without an await of a task, and is not the last, has awaited something else.
    private void EndStep(int thread, double time)
    {
        _ = _connecting.Remove(thread);
        if (_running.GetValueOrDefault(thread)?.TryPop(out (AsyncCall? Call, int Step) step) == true && step.Call is { SuspendedAt: null } call && call.Steps == step.Step)
        {
            Suspend(call, OneOf(Candidates(call)), time);
        }
    }

    // The await of a DisposeAsync, which each await foreach has, seldom suspends and is never contention.
    private AwaitPoint[] Candidates(AsyncCall call) => Array.FindAll(reader.PointsOf(call.Body), point => !point.IsOnTask && point.Awaited?.Callee.Name != "DisposeAsync");

    private void NoteBody(AsyncCall call, Frame? body)
    {
        if ((call.Body ??= body) is { } known && call.Earlier > 0)
        {
            CollectionsMarshal.GetValueRefOrAddDefault(_methods, known.Member.Type, out _).Earlier += call.Earlier;
            call.Earlier = 0;
        }
    }

    private void Suspend(AsyncCall call, AwaitPoint? point, double time)
    {
        (call.At, call.SuspendedAt, call.AwaitsWork, call.IsConnecting) = (point, time, false, false);
        NoteBody(call, point?.Frame);
        Release(call, time);
        HoldWhileSuspended(call, time);
    }

    private void HoldWhileSuspended(AsyncCall call, double from)
    {
        if (call.At is not { } point)
        {
            return;
        }

        foreach (Loan loan in point.Empties is { } empty ? [point.Holds[^1] with { Key = empty }] : point.Holds)
        {
            call.Holds.Add(holds.Begin(loan.Key, point.BlameFor(loan), from));
        }
    }

    /// <summary>The waker is null if it is the slice that ends, and not the wait.</summary>
    private void Resume(AsyncCall call, double time, Waker? waker)
    {
        if (call.SuspendedAt is not { } from)
        {
            return;
        }

        if (call.At is null)
        {
            call.At = Choose(call, from, time, waker);
            HoldWhileSuspended(call, from);
        }

        Release(call, time);
        Count(call, from, time, hasEnded: waker is not null);
        call.SuspendedAt = null;
        foreach (Loan loan in call.At is not { } point ? [] : point.Takes is { } taken ? point.Holds.Append(taken) : point.Holds)
        {
            // The sampler shows what a running holder of a permit does.
            if (!isSampling() || !loan.Key.StartsWith(nameof(WaitType.Semaphore), StringComparison.Ordinal))
            {
                call.Holds.Add(holds.Begin(loan.Key, new(loan.Taken, null, IsBlocked: false, IsInferred: true), time));
            }
        }
    }

    /// <summary>Which of several awaits that raise no event it was at: by what has resumed it, and by whether its channel can have been full.</summary>
    private AwaitPoint? Choose(AsyncCall call, double from, double to, Waker? waker)
    {
        AwaitPoint[] left = Candidates(call);
        Narrow(point => waker switch
        {
            Waker.Room => point.Writes,
            Waker.Channel => point.Reads || point.Writes,
            Waker.Iterator => point.Iterates,
            Waker.Other => !point.Reads && !point.Writes,
            Waker.Unknown => !point.Iterates,
            _ => true,
        });
        if (OneOf(left) is null && Array.Find(left, point => point.Writes) is { } write && Loan.QueueKey(write.Receiver) is var queue && holds.Knows(queue))
        {
            bool wasFull = holds.TimeHeld(Loan.EmptyKey(queue), from, to) < Hardly * (to - from) && holds.TimeHeld(queue, from, to) > (1 - Hardly) * (to - from);
            Narrow(point => point.Writes == wasFull);
        }

        if (OneOf(left) is null && waker is not null && left.Any(point => point.Writes))
        {
            Unplaced.Add(call.Body!.Member.Readable, (to - from) * _slice!.ScaleOf(from, to));
        }

        return OneOf(left);

        void Narrow(Predicate<AwaitPoint> fits) => left = Array.FindAll(left, fits) is [_, ..] some ? some : left;
    }

    private void Count(AsyncCall call, double from, double to, bool hasEnded)
    {
        string method = call.Method;
        CollectionsMarshal.GetValueRefOrAddDefault(_methods, method, out _).Seen += to - from;
        if (call.Waits == WaitType.None)
        {
            return;
        }

        ulong chain = call.Chain().Aggregate(0UL, (hash, link) => Hashes.Add(hash, (uint)RuntimeHelpers.GetHashCode(link.Frame)));
        if (!_chains.TryGetValue(chain, out (ThreadStack Stack, string? Key) wait))
        {
            wait = call.Describe();
            _ = _chains.Count < ChainsKept && _chains.TryAdd(chain, wait);
        }

        double scale = _slice!.ScaleOf(from, to);
        SiteTotals site = ledger.SiteOf(wait.Stack);
        ledger.AddWait(site, wait.Stack, 0, from, to, scale);
        site.CountWait(from, to, scale);
        Estimated.Add((method, site), IsUnbroken ? 0 : (to - from) * scale);
        Brief.Add((method, site), IsUnbroken || !hasEnded || to - from >= BriefMs ? 0 : (to - from) * scale);
        site.TimeCutShort += hasEnded ? 0 : (to - from) * scale;
        if (_shares.Count < ChainsKept || _shares.ContainsKey((method, wait.Stack)))
        {
            CollectionsMarshal.GetValueRefOrAddDefault(_shares, (method, wait.Stack), out _) += to - from;
        }

        if (wait.Key is { } key)
        {
            holds.Blame(site, wait.Stack.IsChannelFull && !holds.Knows(key) ? Loan.AnyQueue : key, from, to, scale);
        }

        if (wait.Stack.IsOurs)
        {
            OurWaitSeen?.Invoke(site, from, hasEnded ? to : double.PositiveInfinity);
        }
    }

    private void EndSlice(double time)
    {
        AsyncCall[] open = [.. _calls.Values];
        Array.ForEach(open, call => Resume(call, time, waker: null));
        Array.ForEach(open, call => Release(call, time));
        foreach (((string method, ThreadStack stack), double share) in _shares)
        {
            (double earlier, double seen) = _methods[method];
            double before = seen > 0 ? earlier * share / seen : 0;
            ledger.SiteOf(stack).Add(before, stack);
            Estimated.Add((method, ledger.SiteOf(stack)), before);
        }

        _calls.Clear();
        _work.Clear();
        _running.Clear();
        _methods.Clear();
        _shares.Clear();
    }
}
