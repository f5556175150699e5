using NormalizedSync.Platform;

namespace NormalizedSync.Simulation;

/// <summary>
/// A process on a fake clock. Each thread pays for what it does, and the one that is furthest behind runs next. It has a
/// processor of its own, unless the machine has a <see cref="Machine.TimeSlice"/>.
/// </summary>
internal sealed class TimedWorld : World
{
    public const long TimerSlack = 50_000;
    public const long WindowsTick = 15_625_000;
    public const long WindowsTimerStep = 500_000;

    private const long ReadCost = 2;
    private const long WriteCost = 8;
    private const long SystemCallCost = 700;

    /// <summary>Longer work is done in pieces, between which its thread can be preempted.</summary>
    private const long LongestPiece = 50_000;

    private const long TimeLimit = 100 * Nanoseconds.PerSecond;
    private const long StepLimit = 20_000_000;

    private readonly long _lastStep = Carriers.Progress + StepLimit;
    private readonly Caches _caches;
    private readonly RunQueues? _runQueues;
    private (double Before, long At, double After) _pauseCost;
    private double _pauseFraction;

    // A compare-exchange takes its cache line from the others even if it fails.
    private bool _isInCompareExchange;

    // No other thread acts before this time, so the running one need not look for one until then.
    private long _horizon = Nanoseconds.Infinite;

    private TimedWorld(Machine machine)
        : base(machine)
    {
        _pauseCost = (machine.PauseCost, 0, machine.PauseCost);
        _caches = new Caches(machine.FetchCost);
        _runQueues = machine.TimeSlice == 0 ? null : new RunQueues(machine);
    }

    public static TimedWorld Instance => (TimedWorld)Current;

    /// <summary>Where the running thread is.</summary>
    public int Processor => QueuesOf(Running)?.ProcessorOf(Running) ?? Running.Index;

    /// <summary>The time that all processors together have spent running threads. The machine must have a time slice.</summary>
    public long BusyTime => _runQueues!.BusyTime(Now);

    public override long Now => Running.Time;

    /// <summary>Runs a new process, and returns what its main thread returns.</summary>
    public static T Simulate<T>(Machine machine, Func<T> main) => Carriers.Lead(() =>
    {
        T result = default!;
        var world = new TimedWorld(machine);
        world.Run(() =>
        {
            world.Running.Time = BootTime;
            result = main();
        });
        return world.Failure is null ? result : throw new AssertionException(world.Failure);
    });

    public void ChangePauseCost(double cost, long at) => _pauseCost = (_pauseCost.After, at, cost);

    /// <summary>From now on, atomic accesses to this object's fields pay for moving their cache lines.</summary>
    public void Share(object target) => _caches.Share(target);

    public override void Touch<T>(ref T location, bool writes)
    {
        Running.Time += writes ? WriteCost : ReadCost;
        Running.Time = _caches.Reach(ref location, writes || _isInCompareExchange, Processor, Now);
    }

    public override long ReadClock()
    {
        Running.Meter.ClockReads++;
        Running.Time += Machine.ClockReadCost;
        CheckLimits();
        return Now - (Now % Machine.ClockTick);
    }

    public override void Pause(int count)
    {
        Meter meter = Running.Meter;
        long start = meter.LastPause ?? Now;
        double elapsed = _pauseFraction;
        for (int i = 0; i < count; i++)
        {
            elapsed += Now + (long)elapsed < _pauseCost.At ? _pauseCost.Before : _pauseCost.After;
        }

        Running.Time += (long)elapsed;
        _pauseFraction = elapsed % 1;
        meter.Pauses += count;
        meter.TimeSpun += Now - start;
        meter.LastPause = Now;
    }

    public override void Work(long duration)
    {
        Running.Meter.LastPause = null;
        for (; QueuesOf(Running) is not null && duration > LongestPiece; duration -= LongestPiece)
        {
            Running.Time += LongestPiece;
            Step(nameof(Work));
        }

        Running.Time += duration;
        Step(nameof(Work));
    }

    public override void LeaveProcessor(Activity activity, long duration)
    {
        if (duration == 0)
        {
            Work(SystemCallCost);
            Preempt();
        }
        else
        {
            Block(activity, duration);
            Running.Meter.LastSleepEnd = Now;
        }
    }

    public override void Suspend(SimulatedThread thread, Activity activity, long timeout)
    {
        base.Suspend(thread, activity, timeout);
        thread.Meter.LastPause = null;
        long step = activity == Activity.Yield ? WindowsTimerStep : WindowsTick;
        if (thread.Deadline != Nanoseconds.Infinite)
        {
            thread.Deadline = Machine.IsWindows ? (thread.Deadline + step - 1) / step * step : thread.Deadline + TimerSlack;
        }

        _horizon = Math.Min(_horizon, thread.Deadline);
    }

    public override void Wake(SimulatedThread thread)
    {
        base.Wake(thread);
        thread.Time = Math.Max(thread.Time, Now + thread.WakeLatency);
        _horizon = Math.Min(_horizon, thread.Time);
        Running.Time += SystemCallCost;
    }

    public override SimulatedThread Start(string name, Action body, bool pumps = false)
    {
        _horizon = Math.Min(_horizon, Now);
        return base.Start(name, body, pumps);
    }

    protected override void BeginStep(string operation, string caller)
    {
        CheckLimits();
        if (Now > _horizon)
        {
            Reschedule();
        }

        if (QueuesOf(Running)?.IsSliceOver(Running) == true)
        {
            Preempt();
        }

        _isInCompareExchange = operation == nameof(Atomic.CompareExchange);
    }

    protected override SimulatedThread? PickNext()
    {
        if (Running.Activity != Activity.Runnable)
        {
            QueuesOf(Running)?.Leave(Running);
        }

        SimulatedThread? next = PickEarliest();
        for (; next is not null && QueuesOf(next) is { } queues && !queues.IsRunning(next); next = PickEarliest())
        {
            queues.Arrive(next);
        }

        return next;
    }

    /// <summary>The main thread only directs and measures, so it takes no processor from the others.</summary>
    private RunQueues? QueuesOf(SimulatedThread thread) => thread.Index == 0 ? null : _runQueues;

    private void Preempt()
    {
        if (QueuesOf(Running)?.TryPreempt(Running) == true)
        {
            Reschedule();
        }
    }

    private SimulatedThread? PickEarliest()
    {
        SimulatedThread? next = null;
        long earliest = _horizon = Nanoseconds.Infinite;
        foreach (SimulatedThread thread in Threads)
        {
            long time = thread.Activity switch
            {
                Activity.Runnable => _runQueues?.IsQueued(thread) == true ? Nanoseconds.Infinite : thread.Time,
                Activity.Done => Nanoseconds.Infinite,
                Activity.Condition when thread.Condition!() => Math.Max(thread.Time, Now),
                _ => thread.Deadline,
            };
            _horizon = Math.Min(_horizon, Math.Max(time, earliest));
            if (time < earliest)
            {
                (next, earliest) = (thread, time);
            }
        }

        if (next is { Activity: not Activity.Runnable })
        {
            next.TimedOut = next.Activity != Activity.Condition;
            next.Activity = Activity.Runnable;
            next.Time = earliest;
        }

        return next;
    }

    private void CheckLimits()
    {
        if (Now > BootTime + TimeLimit || Carriers.Progress++ > _lastStep)
        {
            Fail("The simulation does not end.");
        }
    }
}
