namespace NormalizedSync.Tests;

/// <summary>Every blocking call of both sides, so that a rule about all of them is written once.</summary>
internal static partial class Gates
{
    private const int PermitsForEveryone = 10_000;

    private static readonly Side[] Sides = [Side.Bcl, Side.Ours];

    /// <summary>Calls that sleep until another thread wakes them.</summary>
    public static IEnumerable<GateKind<Gate>> Parking =>
    [
        .. Locks.All.Select(kind => Kind($"{kind}.Enter", kind.Implementer(), () => Entering(kind.NewLock()))),
        .. Locks.Monitors.Select(kind => Kind($"{kind}.Wait", kind.Implementer(), () => AwaitingPulse(kind.NewMonitor()))),
        .. BothSides("Semaphore.Wait", side => Waiting(side.NewSemaphore(0))),
        .. BothSides("Event.Wait", side => Waiting(side.NewEvent())),
        .. ReaderWriterCalls("", Entering),
        Kind("OurAsyncLock.EnterScope", Side.Ours, () => Entering(new NormalizedAsyncLock()).With(CancellationToken.None)),
    ];

    /// <summary>The parking calls, and those that poll.</summary>
    public static IEnumerable<GateKind<Gate>> Blocking =>
    [
        .. Parking,
        .. BothSides("SpinWait.SpinUntil", side => Spinning(side.DefaultSpinWait(), new Flag())),
        .. BothSides("SpinLock.Enter", side => Entering(side.NewSpinLock(tracking: true))),

        // Mono's own never sleeps, so it can be neither interrupted nor seen to block.
        .. BothSides("UntrackedSpinLock.Enter", side => Entering(side.NewSpinLock(tracking: false))).Where(kind => kind.Side == Side.Ours || !Host.IsMono),
        Kind("Poll.Until", Side.Ours, () => Polling(new Flag())),
        .. CancellableBlocking.Where(kind => kind.Side == Side.Ours).Select(NeverCancelled),
    ];

    /// <summary>The blocking calls, and the asynchronous ones with a thread that waits for their task.</summary>
    public static IEnumerable<GateKind<Gate>> All =>
    [
        .. Blocking,
        .. BothSides("Semaphore.WaitAsync", side => Awaiting(side.NewSemaphore(0))),
        Kind("OurAsyncLock.EnterScopeAsync", Side.Ours, () => Awaiting(new NormalizedAsyncLock()).With(CancellationToken.None)),
        Kind("Poll.UntilAsync", Side.Ours, () => PollingAsync(new Flag())),
        .. CancellableAsync.Where(kind => kind.Side == Side.Ours).Select(NeverCancelled),
    ];

    public static IEnumerable<GateKind<CancellableGate>> Cancellable => [.. CancellableBlocking, .. CancellableAsync];

    public static IEnumerable<GateKind<Gate>> OursParking => Parking.Where(kind => kind.Side == Side.Ours);

    public static IEnumerable<GateKind<Gate>> AllOurs => All.Where(kind => kind.Side == Side.Ours);

    private static IEnumerable<GateKind<CancellableGate>> CancellableBlocking =>
    [
        .. BothSides("Semaphore.Wait+token", side => WaitingWithToken(side.NewSemaphore(0))),
        .. BothSides("Event.Wait+token", side => WaitingWithToken(side.NewEvent())),
        Kind("OurLock.Enter+token", Side.Ours, () => EnteringWithToken(new NormalizedLock())),
        Kind("OurLock.Wait+token", Side.Ours, () => AwaitingPulseWithToken(new NormalizedLock())),
        .. ReaderWriterCalls("+token", EnteringWithToken).Where(kind => kind.Side == Side.Ours),
        Kind("OurAsyncLock.EnterScope+token", Side.Ours, () => Entering(new NormalizedAsyncLock())),
        Kind("OurSpinWait.SpinUntil+token", Side.Ours, () => SpinningWithToken(new Flag())),
        Kind("Poll.Until+token", Side.Ours, () => PollingWithToken(new Flag())),
    ];

    private static IEnumerable<GateKind<CancellableGate>> CancellableAsync =>
    [
        .. BothSides("Semaphore.WaitAsync+token", side => AwaitingWithToken(side.NewSemaphore(0))),
        Kind("OurAsyncLock.EnterScopeAsync+token", Side.Ours, () => Awaiting(new NormalizedAsyncLock())),
        Kind("Poll.UntilAsync+token", Side.Ours, () => PollingAsyncWithToken(new Flag())),
    ];

    private static GateKind<T> Kind<T>(string call, Side side, Func<T> close) => new(call, side, close);

    private static IEnumerable<GateKind<T>> BothSides<T>(string call, Func<Side, T> close) =>
        Sides.Select(side => Kind((side == Side.Bcl ? "Bcl" : "Our") + call, side, () => close(side)));

    private static GateKind<Gate> NeverCancelled(GateKind<CancellableGate> kind) =>
        Kind(kind.Call, kind.Side, () => kind.Close().With(new CancellationTokenSource().Token));

    private static Gate Entering(ILock gate)
    {
        gate.Enter();
        return new(() => gate.Holding(() => { }), time => gate.ExitIf(gate.TryEnter(time)), time => gate.ExitIf(gate.TryEnter(time)), gate.Exit);
    }

    private static CancellableGate EnteringWithToken(NormalizedLock gate)
    {
        gate.Enter();
        return new(token => gate.EnterScope(token).Dispose(), (time, token) => ExitIf(gate.TryEnter(time, token)), (time, token) => ExitIf(gate.TryEnter(time, token)), gate.Exit);

        bool ExitIf(bool entered) => Locks.Adapt(gate).ExitIf(entered);
    }

    private static Gate Entering(ISpinLock gate)
    {
        bool closed = false;
        gate.Enter(ref closed);
        return new(
            () => Pass(gate.Enter),
            time => Pass((ref taken) => gate.TryEnter(time, ref taken)),
            time => Pass((ref taken) => gate.TryEnter(time, ref taken)),
            gate.Exit);

        bool Pass(Attempt enter)
        {
            bool taken = false;
            enter(ref taken);
            if (taken)
            {
                gate.Exit();
            }

            return taken;
        }
    }

    private static Gate AwaitingPulse(IMonitor monitor)
    {
        var open = new PulsedFlag(monitor);
        return new(() => open.Await(monitor.Wait), time => open.Await(() => monitor.Wait(time)), time => open.Await(() => monitor.Wait(time)), open.Raise);
    }

    private static CancellableGate AwaitingPulseWithToken(NormalizedLock gate)
    {
        var open = new PulsedFlag(Locks.Adapt(gate));
        return new(
            token => open.Await(() => gate.Wait(token)),
            (time, token) => open.Await(() => gate.Wait(time, token)),
            (time, token) => open.Await(() => gate.Wait(time, token)),
            open.Raise);
    }

    private static Gate Waiting(ICancellableWait target) => new(target.Wait, target.Wait, target.Wait, () => Open(target));

    private static CancellableGate WaitingWithToken(ICancellableWait target) => new(target.Wait, target.Wait, target.Wait, () => Open(target));

    private static void Open(ICancellableWait target)
    {
        (target as IEvent)?.Set();
        (target as ISemaphore)?.Release(PermitsForEveryone);
    }

    private static Gate Awaiting(ISemaphore semaphore) => new(
        () => Finish(semaphore.WaitAsync()),
        time => semaphore.WaitAsync(time).Outcome(),
        time => semaphore.WaitAsync(time).Outcome(),
        () => Open(semaphore));

    private static CancellableGate AwaitingWithToken(ISemaphore semaphore) => new(
        token => Finish(semaphore.WaitAsync(token)),
        (time, token) => semaphore.WaitAsync(time, token).Outcome(),
        (time, token) => semaphore.WaitAsync(time, token).Outcome(),
        () => Open(semaphore));

    private static Gate Spinning(ISpinWait spinner, Flag open) =>
        new(() => spinner.SpinUntil(open.IsRaised), time => spinner.SpinUntil(open.IsRaised, time), time => spinner.SpinUntil(open.IsRaised, time), open.Raise);

    private static CancellableGate SpinningWithToken(Flag open) => new(
        token => NormalizedSpinWait.SpinUntil(open.IsRaised, token),
        (time, token) => NormalizedSpinWait.SpinUntil(open.IsRaised, time, token),
        (time, token) => NormalizedSpinWait.SpinUntil(open.IsRaised, time, token),
        open.Raise);

    private static Gate Polling(Flag open) =>
        new(() => Poll.Until(open.IsRaised), time => Poll.Until(open.IsRaised, time), time => Poll.Until(open.IsRaised, time), open.Raise);

    private static CancellableGate PollingWithToken(Flag open) => new(
        token => Poll.Until(open.IsRaised, token),
        (time, token) => Poll.Until(open.IsRaised, time, token),
        (time, token) => Poll.Until(open.IsRaised, time, token),
        open.Raise);

    private static Gate PollingAsync(Flag open) => new(
        () => Finish(Poll.UntilAsync(open.IsRaised)),
        time => Poll.UntilAsync(open.IsRaised, time).Outcome(),
        time => Poll.UntilAsync(open.IsRaised, time).Outcome(),
        open.Raise);

    private static CancellableGate PollingAsyncWithToken(Flag open) => new(
        token => Finish(Poll.UntilAsync(open.IsRaised, token)),
        (time, token) => Poll.UntilAsync(open.IsRaised, time, token).Outcome(),
        (time, token) => Poll.UntilAsync(open.IsRaised, time, token).Outcome(),
        open.Raise);

    private static void Finish(Task task) => task.GetAwaiter().GetResult();

    private sealed class PulsedFlag(IMonitor monitor)
    {
        private bool _raised;

        public bool Await(Func<bool> wait) => monitor.Holding(() => _raised || wait());

        public void Raise() => monitor.Holding(() =>
        {
            _raised = true;
            monitor.PulseAll();
        });
    }
}
