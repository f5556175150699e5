namespace NormalizedSync.Platform;

/// <summary>Brings an awaiter's callback and the end of its wait together, in either order, and then schedules the callback. It can be reused.</summary>
internal sealed class Continuation : WorkItem
{
    private const int Registered = 1;
    private const int Completed = 2;

    private int _stage;
    private Action? _callback;
    private ExecutionContext? _context;
    private SynchronizationContext? _synchronizationContext;
    private TaskScheduler? _scheduler;

    public bool IsCompleted => (Atomic.Read(ref _stage) & Completed) != 0;

    public static Continuation CreateCompleted() => new() { _stage = Completed };

    public void Register(Action callback, ExecutionContext? context, bool useCurrentScheduler)
    {
        if ((Atomic.Read(ref _stage) & Registered) != 0)
        {
            throw new InvalidOperationException("This entry is being awaited already. Call AsTask to await it more than once.");
        }

        _callback = callback;
        _context = context;
        if (useCurrentScheduler)
        {
            _synchronizationContext = SynchronizationContext.Current is { } current && current.GetType() != typeof(SynchronizationContext) ? current : null;
            _scheduler = TaskScheduler.Current is var scheduler && scheduler != TaskScheduler.Default ? scheduler : null;
        }

        // Pairs with the addition in Complete: the later of the two sees both, and all that the earlier one wrote.
        if (Atomic.Add(ref _stage, Registered) == Registered + Completed)
        {
            Schedule();
        }
    }

    public void Complete()
    {
        if (Atomic.Add(ref _stage, Completed) == Registered + Completed)
        {
            Schedule();
        }
    }

    /// <summary>False if the callback has yet to run.</summary>
    public bool TryReset()
    {
        if (Atomic.Read(ref _callback) is not null)
        {
            return false;
        }

        _stage = 0;
        return true;
    }

    public override void Execute()
    {
        Action callback = _callback!;
        ExecutionContext? context = _context;
        _context = null;
        _synchronizationContext = null;
        _scheduler = null;

        // The release pairs with TryReset, after which the fields belong to the next wait.
        Atomic.Write(ref _callback, null);
        if (context is null)
        {
            callback();
        }
        else
        {
            ExecutionContext.Run(context, Invoke, callback);
        }
    }

    private static void Invoke(object? callback) => ((Action)callback!)();

    private void Schedule()
    {
        try
        {
            if (_synchronizationContext is { } context)
            {
                context.Post(Run, this);
            }
            else if (_scheduler is { } scheduler)
            {
                _ = Task.Factory.StartNew(Run, this, CancellationToken.None, TaskCreationOptions.DenyChildAttach, scheduler);
            }
            else
            {
                Queue();
            }
        }
        catch (ThreadInterruptedException)
        {
            // Thrown inside the application's scheduler, which may or may not have taken the callback. A release must not throw it.
            Scheduler.RestoreInterrupt();
        }
    }
}
