namespace NormalizedSync.Scenarios;

/// <summary>A named way to make a fresh primitive for each run.</summary>
public sealed record Entrant<T>(string Name, Role Role, Func<T> Create);

/// <summary>One compilation of the source in Programs/ and Uses/.</summary>
public sealed record Build(bool IsRouted, Func<string, SmallProgram> Program, IReadOnlyList<UseKind> Uses)
{
    public Use Start(Shape shape) => Uses.Single(kind => kind.Name == shape.Use).Create(shape);
}

/// <summary>Who takes part in each kind of scenario. It starts with our types and those they replace; a program may add more.</summary>
public sealed class Lineup
{
    /// <param name="settings">Gives the model its core count.</param>
    /// <param name="ourLock">A <see cref="NormalizedLock"/> behind a routed <c>lock</c> statement, which this assembly cannot contain.</param>
    /// <param name="routedObject">An ordinary object behind a routed <c>lock</c> statement.</param>
    /// <param name="ourBuild">The programs, compiled with our types and routing.</param>
    public Lineup(Settings settings, Func<ConditionGate> ourLock, Func<ConditionGate> routedObject, Build ourBuild)
    {
        Builds = [new("NormalizedSync", Role.Ours, () => ourBuild), new("Runtime", Role.Peer, () => new Build(IsRouted: false, Programs.ProgramList.Create, UseKind.All))];
        Monitors = [new("NormalizedLock", Role.Ours, ourLock), new("Monitor", Role.Peer, () => new MonitorGate())];
        Locks = [.. Monitors.Select(AsGate)];
#if NET9_0_OR_GREATER
        Locks.Add(new("Lock", Role.Peer, () => new LockGate()));
#endif
        OrdinaryObjects = [new("Routed Monitor", Role.Ours, routedObject), Monitors[1]];
        Model = new(FormattableString.Invariant($"Old schedule (model, {settings.ModelCores} cores)"), Role.Model, () => new OldScheduleGate(settings.ModelCores));
    }

    public List<Entrant<Build>> Builds { get; }

    public List<Entrant<Gate>> Locks { get; }

    /// <summary>Further locks that are only fit for one thread.</summary>
    public List<Entrant<Gate>> Floors { get; } = [];

    public List<Entrant<ConditionGate>> Monitors { get; }

    public List<Entrant<ConditionGate>> OrdinaryObjects { get; }

    public Entrant<ConditionGate> Model { get; }

    public List<Entrant<SemaphoreGate>> Semaphores { get; } =
    [
        new("NormalizedSemaphoreSlim", Role.Ours, () => new NormalizedSemaphoreGate()),
        new("SemaphoreSlim", Role.Peer, () => new SemaphoreSlimGate()),
    ];

    public List<Entrant<AsyncGate>> AsyncSemaphores { get; } =
    [
        new("NormalizedSemaphoreSlim", Role.Ours, () => new NormalizedAsyncGate()),
        new("SemaphoreSlim", Role.Peer, () => new SemaphoreSlimAsyncGate()),
    ];

    public List<Entrant<AsyncGate>> AsyncLocks { get; } =
    [
        new("NormalizedAsyncLock", Role.Ours, () => new NormalizedAsyncLockGate()),
        new("SemaphoreSlim", Role.Peer, () => new SemaphoreSlimAsyncGate()),
    ];

    public List<Entrant<ReaderWriterGate>> ReaderWriterLocks { get; } =
    [
        new("NormalizedReaderWriterLockSlim", Role.Ours, () => ReaderWriterGate.Of(new NormalizedReaderWriter())),
        new("ReaderWriterLockSlim", Role.Peer, () => ReaderWriterGate.Of(new RuntimeReaderWriter())),
    ];

    public List<Entrant<Gate>> SpinLocks { get; } =
    [
        new("NormalizedSpinLock", Role.Ours, () => new NormalizedSpinLockGate()),
        new("Sleep(0) lock", Role.Peer, () => new SleepLoopGate()),
        new("SpinLock", Role.Peer, () => new SpinLockGate()),
    ];

    public List<Entrant<ConditionWait>> ConditionWaits { get; } =
    [
        new("NormalizedSpinWait", Role.Ours, () => NormalizedSpinWait.SpinUntil),
        new("SpinWait", Role.Peer, () => SpinWait.SpinUntil),
    ];

    public List<Entrant<LockFreeRing>> Queues { get; } =
    [
        new("NormalizedSpinWait", Role.Ours, () => new LockFreeRing<NormalizedSpinner>()),
        new("SpinWait", Role.Peer, () => new LockFreeRing<RuntimeSpinner>()),
    ];

    public List<Entrant<Func<Signal>>> Signals { get; } =
    [
        new("NormalizedManualResetEventSlim", Role.Ours, () => () => new NormalizedSignal()),
        new("ManualResetEventSlim", Role.Peer, () => () => new RuntimeSignal()),
    ];

    internal static Entrant<Gate> AsGate<T>(Entrant<T> entrant)
        where T : Gate => new(entrant.Name, entrant.Role, entrant.Create);
}
