namespace NormalizedSync.Platform;

/// <summary>Brings an awaiter's callback and the end of its wait together, in either order, and then schedules the callback. It can be reused.</summary>
internal sealed class Continuation : WorkItem
{
    private const int Registered = 1;
    private const int Completed = 2;

    private int _stage;

    // One of the two, from the registration until it is on its way.
    private Action? _callback;
    private Resumption? _resumption;

    public bool IsCompleted => (Atomic.Read(ref _stage) & Completed) != 0;

    public static Continuation CreateCompleted() => new() { _stage = Completed };

    public void ThrowIfRegistered()
    {
        if ((Atomic.Read(ref _stage) & Registered) != 0)
        {
            throw new InvalidOperationException("This entry is being awaited already. To await it more than once, keep the task from one call of AsTask.");
        }
    }

    public void Register(Action callback, ExecutionContext? flow, bool useCurrentScheduler)
    {
        ThrowIfRegistered();
        SynchronizationContext? context = useCurrentScheduler ? SynchronizationContext.Current : null;
        context = context?.GetType() == typeof(SynchronizationContext) ? null : context;
        TaskScheduler? scheduler = useCurrentScheduler && TaskScheduler.Current is var current && current != TaskScheduler.Default ? current : null;
        if (flow is null && context is null && scheduler is null)
        {
            _callback = callback;
        }
        else
        {
            _resumption = new Resumption(callback, flow, context, scheduler);
        }

        Advance(Registered);
    }

    public void Complete() => Advance(Completed);

    /// <summary>False if the callback has yet to be taken out.</summary>
    public bool TryReset()
    {
        if (Atomic.Read(ref _callback) is not null || Atomic.Read(ref _resumption) is not null)
        {
            return false;
        }

        _stage = 0;
        return true;
    }

    public override void Execute()
    {
        // The release pairs with TryReset, after which the field belongs to the next wait.
        Action callback = _callback!;
        Atomic.Write(ref _callback, null);
        callback();
    }

    // The later of the two additions sees both, and all that was written before the earlier one.
    private void Advance(int step)
    {
        if (Atomic.Add(ref _stage, step) != Registered + Completed)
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
        private Action? _callback = callback;

        /// <summary>The callback holds a lock by now, so it must run: on the pool, if its own scheduler refuses it.</summary>
        public void Schedule()
        {
            bool interrupted = false, isPosted = false;
            for (bool retry = context is not null || scheduler is not null; retry && !isPosted;)
            {
                try
                {
                    Post();
                    isPosted = true;
                }
                catch (Exception e)
                {
                    retry = e is ThreadInterruptedException or TaskSchedulerException { InnerException: ThreadInterruptedException };
                    interrupted |= retry;
                }
            }

            if (!isPosted)
            {
                Queue();
            }

            if (interrupted)
            {
                Scheduler.RestoreInterrupt();
            }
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

        private void Post()
        {
            if (context is not null)
            {
                context.Post(Run, this);
            }
            else
            {
                _ = Task.Factory.StartNew(Run, this, CancellationToken.None, TaskCreationOptions.DenyChildAttach, scheduler!);
            }
        }
    }
}
