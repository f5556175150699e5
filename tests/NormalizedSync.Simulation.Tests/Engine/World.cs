using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using NormalizedSync.Platform;

namespace NormalizedSync.Simulation;

/// <summary>
/// One simulated process. Its threads run one at a time, and the platform seam calls in here before all that another
/// thread could observe. A subclass decides who runs next and what the clock says.
/// </summary>
internal abstract class World(Machine machine)
{
    /// <summary>Far from 0, where a mistake with a default value would pass for a time.</summary>
    protected const long BootTime = 1_000 * Nanoseconds.PerSecond;

    // The simulated thread that this real one carries. The test runner's own threads throw too.
    [ThreadStatic]
    private static SimulatedThread? t_carried;

    static World()
    {
        // Records the initial values, before a test changes one outside a simulation.
        LibraryStatics.Reset();
        AppDomain.CurrentDomain.FirstChanceException += static (_, thrown) =>
        {
            if (t_carried is { Handler: not null })
            {
                Current.OfferToHandler(thrown.Exception);
            }
        };
    }

    /// <summary>False in a test's own code between simulations, which may read the settings and the built-in policies.</summary>
    public static bool IsInside => t_carried is not null;

    public static World Current { get; private set; } = null!;

    public Machine Machine => machine;

    public List<SimulatedThread> Threads { get; } = [];

    public SimulatedThread Running { get; private set; } = null!;

    public string? Failure { get; private set; }

    /// <summary>The callbacks registered on tokens, each with a way to ask which thread is running it.</summary>
    public Dictionary<CancellationTokenRegistration, Func<SimulatedThread?>> Registrations => field ??= [];

    /// <summary>The tasks that have a continuation, which takes an allocation to queue.</summary>
    public HashSet<Task> AwaitedTasks => field ??= [];

    /// <summary>The running thread's time, at no cost.</summary>
    public abstract long Now { get; }

    /// <summary>Set during preparations that are not under test.</summary>
    protected bool IsUnscheduled { get; private set; }

    /// <summary>A scheduling point. What the caller does next is one indivisible step.</summary>
    public void Step(string operation, string caller = "")
    {
        if (!IsUnscheduled)
        {
            ThrowIfFailed();
            Carriers.Progress++;
            Running.Meter.Steps++;
            BeginStep(operation, caller);
        }
    }

    public void Access<T>(ref T location, bool writes, [CallerMemberName] string operation = "", string caller = "")
    {
        Step(operation, caller);
        Touch(ref location, writes);
    }

    /// <summary>Declares that the current step uses a location.</summary>
    public abstract void Touch<T>(ref T location, bool writes);

    /// <summary>Declares that the current step changes something that other steps read without telling, such as a token.</summary>
    public virtual void TouchEverything()
    {
    }

    /// <summary>Stands for an allocation by the library, or by the runtime on its behalf. It is no scheduling point.</summary>
    public void Allocate(string what)
    {
        if (Running.MayRunOutOfMemory && !IsUnscheduled && Failure is null && ChooseFault(Cause.OutOfMemory, what))
        {
            // An OutOfMemoryException, of the kind that code other than the runtime may throw.
            throw new InsufficientMemoryException(what);
        }
    }

    public abstract long ReadClock();

    public abstract void Pause(int count);

    /// <summary>Keeps the running thread busy.</summary>
    public abstract void Work(long duration);

    /// <summary>A yield, with a duration of 0, or a sleep.</summary>
    public abstract void LeaveProcessor(Activity activity, long duration);

    public virtual void Wake(SimulatedThread thread)
    {
        thread.Activity = Activity.Runnable;
        thread.Meter.WakeUps++;
    }

    /// <summary>Lets the others run until this thread is woken or the timeout has passed. False for the timeout.</summary>
    public bool Block(Activity activity, long timeout)
    {
        ThrowIfFailed();
        SimulatedThread me = Running;
        Suspend(me, activity, timeout);
        Reschedule();
        return !me.TimedOut;
    }

    /// <summary>Marks a thread as waiting, from now.</summary>
    public virtual void Suspend(SimulatedThread thread, Activity activity, long timeout)
    {
        thread.Activity = activity;
        thread.TimedOut = false;
        thread.Deadline = Nanoseconds.Add(Now, timeout);
    }

    /// <summary>Waits for a condition that stays true once it is.</summary>
    public void WaitFor(Func<bool> condition)
    {
        Running.Condition = condition;
        Block(Activity.Condition, Nanoseconds.Infinite);
    }

    public void JoinAll() => WaitFor(() => Threads.TrueForAll(static thread => thread.Index == 0 || thread.Activity == Activity.Done));

    public virtual SimulatedThread Start(string name, Action body, bool pumps = false)
    {
        var thread = new SimulatedThread(Threads.Count, name, body) { Pumps = pumps, Time = Running.Time };
        Threads.Add(thread);
        return thread;
    }

    /// <summary>Runs code without scheduling points. It must not wait for another thread.</summary>
    public void Unscheduled(Action action)
    {
        IsUnscheduled = true;
        action();
        IsUnscheduled = false;
    }

    [DoesNotReturn]
    public void Fail(string message)
    {
        Failure ??= $"{Running.Name}: {message}";
        throw new AbandonedException();
    }

    /// <summary>Runs the process to its end. The caller is inside <see cref="Carriers.Lead"/>.</summary>
    protected void Run(Action main)
    {
        LibraryStatics.Reset();
        Current = this;
        Running = new SimulatedThread(0, "main", () =>
        {
            main();
            JoinAll();
        });
        Threads.Add(Running);
        Running.HasStarted = true;
        RunBody(Running);

        // After a failure every scheduling point throws, which unwinds the threads that are left.
        foreach (SimulatedThread thread in Threads.FindAll(static thread => thread.HasStarted && thread.Activity != Activity.Done))
        {
            HandOver(thread);
            Carriers.BatonOf(0).Take();
        }
    }

    /// <summary>Whether the running thread meets this fault here.</summary>
    protected virtual bool ChooseFault(Cause fault, string operation) => false;

    protected abstract void BeginStep(string operation, string caller);

    /// <summary>Picks a thread and makes it runnable. Null if none can ever run.</summary>
    protected abstract SimulatedThread? PickNext();

    protected void Reschedule()
    {
        SimulatedThread me = Running, next = PickNextOrFail();
        if (next != me)
        {
            HandOver(next);
            Carriers.BatonOf(me.Index).Take();
            ThrowIfFailed();
        }
    }

    private SimulatedThread PickNextOrFail()
    {
        SimulatedThread? next = PickNext();
        if (next is null)
        {
            Failure ??= "Deadlock: " + string.Join(", ", Threads.Where(t => t.Activity != Activity.Done).Select(t => $"{t.Name} in {t.Activity}"));
            throw new AbandonedException();
        }

        return next;
    }

    private void HandOver(SimulatedThread next)
    {
        Running = next;
        if (!next.HasStarted)
        {
            next.HasStarted = true;
            Carriers.Assign(next.Index, Carry);
        }

        Carriers.BatonOf(next.Index).Give();
    }

    private void Carry()
    {
        RunBody(Running);
        SimulatedThread next = Threads[0];
        try
        {
            next = Failure is null ? PickNextOrFail() : next;
        }
        catch (AbandonedException)
        {
            // The main thread cleans up.
        }

        HandOver(next);
    }

    private void OfferToHandler(Exception thrown)
    {
        SimulatedThread me = Running;
        Action handler = me.Handler!;
        me.Handler = null;
        try
        {
            if (Failure is null && !IsUnscheduled && ChooseFault(Cause.Handler, thrown.GetType().Name))
            {
                handler();
            }
        }
        catch (Exception e)
        {
            // An exception that left a first-chance handler would end the process.
            Failure ??= $"{me.Name}, in its handler: {e}";
        }

        me.Handler = handler;
    }

    private void RunBody(SimulatedThread thread)
    {
        t_carried = thread;
        try
        {
            if (!machine.HasFreshThreads)
            {
                Unscheduled(static () => _ = Waiting.ThreadRecord.Current);
            }

            thread.Body();
        }
        catch (Exception e)
        {
            Failure ??= $"{thread.Name}: {e}";
        }

        t_carried = null;
        thread.Activity = Activity.Done;
    }

    private void ThrowIfFailed()
    {
        if (Failure is not null)
        {
            throw new AbandonedException();
        }
    }

    private sealed class AbandonedException : Exception;
}
