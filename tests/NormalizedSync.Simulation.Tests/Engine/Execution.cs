using System.Runtime.CompilerServices;
using NormalizedSync.Platform;

namespace NormalizedSync.Simulation;

/// <summary>
/// How often one execution may preempt a thread, time out a wait while others can run, end a wait for no reason, fail an
/// allocation, and run a handler at a throw.
/// </summary>
internal record struct Bounds(int Preemptions = 2, int Timeouts = 0, int SpuriousWakes = 0, int FailedAllocations = 0, int Handlers = 0);

/// <summary>
/// One interleaving of a scenario. By default a thread runs until it blocks, and then the runnable one with the lowest
/// index does; with none, the earliest timeout fires. A schedule or a random source departs from that.
/// </summary>
/// <remarks>
/// The shared clock moves only when a wait times out or a scenario works. A pause moves the pausing thread's own clock
/// by a whole spin budget, so a spin polls once. A thread that yields or sleeps is polling: it stays off the processor
/// until another thread has written something that it used, since it would only repeat itself.
/// </remarks>
internal sealed class Execution(Machine machine, Bounds bounds, Step[] steps, Schedule schedule, Random? random) : World(machine)
{
    private const int FirstLocationBit = 2;
    private const int MostLocations = 64 - FirstLocationBit;
    private const int MostThreads = 25;
    private const int FaultOdds = 3;
    private const long YieldTimeout = Nanoseconds.PerMillisecond;

    private readonly List<nint> _locations = new(32);
    private readonly ulong[] _watched = new ulong[MostThreads];
    private readonly int _departureOdds = random is null ? 0 : 2 << random.Next(6);
    private Bounds _left = bounds;
    private int _failedAllocationsLeft = bounds.FailedAllocations;
    private int _handlersLeft = bounds.Handlers;
    private long _sharedTime = BootTime;
    private int _departures;
    private int _preparations;

    // The threads for which something that they watch has changed.
    private int _outdated;

    public int StepCount { get; private set; }

    /// <summary>The thread that left a park only because all threads were idle, until another one runs.</summary>
    public SimulatedThread? RescuedByTimeout { get; set; }

    public override long Now => _sharedTime + Running.Time;

    private ref Step CurrentStep => ref steps[StepCount - 1];

    public void Execute(Action scenario) => Run(() =>
    {
        steps[StepCount++] = new Step { Incumbent = -1, Footprint = Footprint.Least };
        Unscheduled(static () => _ = SpinCalibration.PauseNanoseconds);
        Running.Time = 0;
        scenario();
    });

    /// <summary>Keeps to the default schedule while the running thread sets the stage for a race.</summary>
    public void Prepare(Action stage)
    {
        // The options end here, which the reduction must not look past.
        CurrentStep.Footprint.Writes |= Footprint.Everything;
        _preparations++;
        stage();
        _preparations--;
    }

    public override unsafe void Touch<T>(ref T location, bool writes)
    {
        if (IsUnscheduled)
        {
            return;
        }

        nint address = (nint)Unsafe.AsPointer(ref location);
        int index = _locations.IndexOf(address);
        if (index < 0)
        {
            index = _locations.Count;
            _locations.Add(address);
        }

        // Locations that share the last bit only seem to conflict more than they do.
        ulong bit = 1UL << (FirstLocationBit + Math.Min(index, MostLocations - 1));
        _watched[Running.Index] |= bit;
        CurrentStep.Footprint.Reads |= bit;
        if (writes)
        {
            Write(bit);
        }
    }

    public override void TouchEverything() => Write(ulong.MaxValue);

    public override long ReadClock()
    {
        if (!IsUnscheduled)
        {
            Step("Clock");
            CurrentStep.Footprint.Reads |= Footprint.Clock;
        }

        Running.Time++;
        return Now;
    }

    public override void Pause(int count)
    {
        // One pause uses up a spin. A thread's first spin is never stretched.
        Running.Time += count * (Running.Meter.Pauses == 0 ? Tuning.SpinTime : Tuning.SpinTime << Tuning.Doublings);
        Running.Meter.Pauses += count;
    }

    public override void Work(long duration)
    {
        Step(nameof(Work));
        CurrentStep.Footprint.Writes |= Footprint.Clock;
        _sharedTime += duration;
    }

    public override void LeaveProcessor(Activity activity, long duration)
    {
        int me = Running.Index;
        CurrentStep.Footprint.Reads |= _watched[me];
        if ((_outdated & (1 << me)) == 0)
        {
            Block(activity, duration == 0 ? YieldTimeout : duration);
            CurrentStep.Footprint.Reads |= _watched[me];
        }

        _watched[me] = 0;
        _outdated &= ~(1 << me);
    }

    public override void Suspend(SimulatedThread thread, Activity activity, long timeout)
    {
        base.Suspend(thread, activity, timeout);
        CurrentStep.Footprint.Reads |= timeout == Nanoseconds.Infinite ? 0 : Footprint.Clock;
    }

    /// <summary>It is a step whatever the bounds allow, so that a schedule counts the same steps in a replay.</summary>
    protected override bool ChooseFault(Cause fault, string operation)
    {
        ref int left = ref fault == Cause.OutOfMemory ? ref _failedAllocationsLeft : ref _handlersLeft;
        Choice usual = new(Running.Index, Cause.Runnable);
        UInt128 options = usual.Bit | (left > 0 && _preparations == 0 ? new Choice(Running.Index, fault).Bit : 0);
        Choice choice = Choose(usual, options, FaultOdds);
        steps[StepCount++] = new Step { Incumbent = Running.Index, IsFaultPoint = true, Options = options, Choice = choice, Footprint = Footprint.Least, Operation = operation, Caller = "" };
        left -= choice == usual ? 0 : 1;
        return choice != usual;
    }

    protected override void BeginStep(string operation, string caller)
    {
        // A thread's first step was chosen when it started, but the main thread has started others since.
        if (Running.Meter.Steps > 1 || Running.Index == 0)
        {
            Reschedule();
        }

        if (!CurrentStep.IsFaultPoint)
        {
            CurrentStep.Operation = operation;
            CurrentStep.Caller = caller;
        }
    }

    protected override SimulatedThread? PickNext()
    {
        int incumbent = Running.Activity == Activity.Runnable ? Running.Index : -1;
        (UInt128 runnable, UInt128 early, SimulatedThread? soonest) = Survey();
        if (runnable == 0 && soonest is null)
        {
            return null;
        }

        Choice usual = incumbent >= 0 ? new(incumbent, Cause.Runnable) : runnable != 0 ? Choice.FirstOf(runnable) : new(soonest!.Index, Cause.Timeout);
        UInt128 options = usual.Bit | (_preparations > 0 || (incumbent >= 0 && _left.Preemptions == 0) ? 0 : runnable | early);
        Choice choice = Choose(usual, options, incumbent >= 0 ? _departureOdds : 2);
        steps[StepCount++] = new Step { Incumbent = incumbent, Options = options, Choice = choice, Footprint = Footprint.Least };

        SimulatedThread next = Threads[choice.Thread];
        if (choice != usual)
        {
            _left.Preemptions -= incumbent >= 0 ? 1 : 0;
            _left.Timeouts -= choice.Cause == Cause.Timeout ? 1 : 0;
            _left.SpuriousWakes -= choice.Cause == Cause.SpuriousWake ? 1 : 0;
        }

        bool isIdlePark = runnable == 0 && next.Activity is Activity.NativeWait or Activity.ManagedWait;
        RescuedByTimeout = isIdlePark || RescuedByTimeout == next ? next : null;
        if (choice.Cause == Cause.Timeout)
        {
            next.TimedOut = true;
            _sharedTime = Math.Max(_sharedTime, next.Deadline - next.Time);
            CurrentStep.Footprint.Writes |= Footprint.Clock;
        }

        next.Activity = Activity.Runnable;
        return next;
    }

    /// <summary>Who can run, whose wait the bounds allow to end early, and whose timeout is next.</summary>
    private (UInt128 Runnable, UInt128 Early, SimulatedThread? Soonest) Survey()
    {
        UInt128 runnable = 0, early = 0;
        SimulatedThread? soonest = null;
        foreach (SimulatedThread thread in Threads)
        {
            if (thread.Activity == Activity.Runnable || (thread.Activity == Activity.Condition && thread.Condition!()))
            {
                runnable |= new Choice(thread.Index, Cause.Runnable).Bit;
            }
            else if (thread.Activity != Activity.Done && thread.Deadline != Nanoseconds.Infinite)
            {
                soonest = thread.Deadline < (soonest?.Deadline ?? Nanoseconds.Infinite) ? thread : soonest;
                early |= _left.Timeouts > 0 ? new Choice(thread.Index, Cause.Timeout).Bit : 0;
            }

            if (_left.SpuriousWakes > 0 && thread.Activity is Activity.NativeWait or Activity.ManagedWait or Activity.Timer)
            {
                early |= new Choice(thread.Index, Cause.SpuriousWake).Bit;
            }
        }

        return (runnable, early, soonest);
    }

    private Choice Choose(Choice usual, UInt128 options, int odds)
    {
        if (StepCount == steps.Length)
        {
            Fail($"Livelock: no end after {StepCount} steps.");
        }

        if (_departures == schedule.Count && options != usual.Bit && random?.Next(odds) == 0)
        {
            UInt128 others = options & ~usual.Bit;
            for (int skip = random.Next((int)UInt128.PopCount(others)); skip > 0; skip--)
            {
                others &= others - 1;
            }

            schedule.Add((StepCount, Choice.FirstOf(others)));
        }

        if (_departures == schedule.Count || schedule[_departures].Step != StepCount)
        {
            return usual;
        }

        Choice choice = schedule[_departures++].Choice;
        if ((options & choice.Bit) == 0)
        {
            Fail($"The schedule does not fit this code at step {StepCount}.");
        }

        return choice;
    }

    private void Write(ulong locations)
    {
        CurrentStep.Footprint.Writes |= locations;
        foreach (SimulatedThread thread in Threads)
        {
            if (thread != Running && (_watched[thread.Index] & locations) != 0)
            {
                _outdated |= 1 << thread.Index;
                thread.Activity = thread.Activity is Activity.Yield or Activity.Sleep ? Activity.Runnable : thread.Activity;
            }
        }
    }
}
