namespace NormalizedSync.Platform;

/// <summary>Brings an awaiter's callback and the end of its wait together, in either order, and then schedules the callback. It can be reused.</summary>
internal sealed class Continuation : WorkItem
{
    // The bits of the stage. Above them is the version of the wait, so that an awaiter of an earlier wait can change nothing.
    private const long Claimed = 1;
    private const long Registered = 2;
    private const long Completed = 4;
    private const long NextVersion = 8;

    private long _stage;

    // One of the two, from the registration until it is on its way.
    private Action? _callback;
    private Resumption? _resumption;

    public long Version => Atomic.Read(ref _stage) & -NextVersion;

    /// <summary>Also true for an earlier version, so that awaiting it throws at once.</summary>
    public bool IsOver(long version) => (Atomic.Read(ref _stage) ^ version) >= Completed;

    public bool IsAwaited(long version) => (Atomic.Read(ref _stage) & ~Registered) == version + Claimed;

    /// <summary>With no wait to end, or as a second one, the callback is scheduled at once. An exception from here would end the process.</summary>
    public static void Register(Continuation? wait, long version, Action callback, ExecutionContext? flow, bool useCurrentScheduler)
    {
        SynchronizationContext? context = useCurrentScheduler ? SynchronizationContext.Current : null;
        context = context?.GetType() == typeof(SynchronizationContext) ? null : context;
        TaskScheduler? scheduler = useCurrentScheduler && TaskScheduler.Current is var current && current != TaskScheduler.Default ? current : null;
        Resumption? resumption = flow is null && context is null && scheduler is null ? null : new(callback, flow, context, scheduler);
        wait = wait?.TryAdd(version, Claimed) == true ? wait : new() { _stage = Claimed + Completed };
        wait._callback = resumption is null ? callback : null;
        wait._resumption = resumption;
        wait.Advance(Registered);
    }

    public void Complete() => Advance(Completed);

    /// <summary>True for the one caller that may take the result.</summary>
    public bool TryUseUp(long version) => TryAdd(version, NextVersion);

    /// <summary>After <see cref="TryUseUp"/>. False if a callback has yet to be put in or taken out.</summary>
    public bool TryReset()
    {
        long stage = Atomic.Read(ref _stage);
        if ((stage & (Claimed + Registered)) == Claimed || Atomic.Read(ref _callback) is not null || Atomic.Read(ref _resumption) is not null)
        {
            return false;
        }

        Atomic.Write(ref _stage, stage & -NextVersion);
        return true;
    }

    public override void Execute()
    {
        // The release pairs with TryReset, after which the field belongs to the next wait.
        Action callback = _callback!;
        Atomic.Write(ref _callback, null);
        callback();
    }

    private bool TryAdd(long version, long step)
    {
        while (Atomic.Read(ref _stage) is var stage && (stage & -NextVersion) == version && (stage & step & Claimed) == 0)
        {
            if (Atomic.CompareExchange(ref _stage, stage + step, stage) == stage)
            {
                return true;
            }
        }

        return false;
    }

    // The later of the two additions sees both, and all that was written before the earlier one.
    private void Advance(long step)
    {
        if ((~Atomic.Add(ref _stage, step) & (Registered + Completed)) != 0)
        {
            return;
        }

        if (_resumption is { } resumption)
        {
            Atomic.Write(ref _resumption, null);
            resumption.Schedule();
        }
        else
        {
            Queue();
        }
    }

    /// <summary>A callback for the application's scheduler. If that throws, it may or may not have taken it, so this runs only once.</summary>
    private sealed class Resumption(Action callback, ExecutionContext? flow, SynchronizationContext? context, TaskScheduler? scheduler) : WorkItem
    {
        private readonly SynchronizationContext? _context = context;
        private readonly TaskScheduler? _scheduler = context is null ? scheduler : null;
        private Action? _callback = callback;

        /// <summary>The callback holds a lock by now, so it must run: on the pool, if its own scheduler refuses it.</summary>
        public unsafe void Schedule()
        {
            try
            {
                if (Interrupts.Defer(this, &TryPost))
                {
                    return;
                }
            }
            catch (Exception)
            {
                // The refusal.
            }

            Queue();
        }

        public override void Execute()
        {
            Action? callback = Atomic.Exchange(ref _callback, null);
            if (callback is not null && flow is not null)
            {
                ExecutionContext.Run(flow, Invoke, callback);
            }
            else
            {
                callback?.Invoke();
            }
        }

        private static void Invoke(object? callback) => ((Action)callback!)();

        private static bool TryPost(Resumption self)
        {
            self._context?.Post(Run, self);
            _ = self._scheduler is null ? null : Task.Factory.StartNew(Run, self, CancellationToken.None, TaskCreationOptions.DenyChildAttach, self._scheduler);
            return self._context is not null || self._scheduler is not null;
        }
    }
}
