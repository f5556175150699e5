using NormalizedSync.Simulation;

namespace NormalizedSync.Platform;

internal static unsafe class AddressWait
{
    public static bool IsAvailable => World.Current.Machine.HasAddressWait;

    public static string Name => "futex";

    public static void Wait(ref int word, int expected, long timeout)
    {
        World world = World.Current;
        world.Access(ref word, writes: true, caller: nameof(AddressWait));
        if (word != expected)
        {
            return;
        }

        fixed (int* address = &word)
        {
            world.Running.AwaitedAddress = (nint)address;
            world.Running.Meter.Parks++;
            world.Block(Activity.NativeWait, timeout);
            world.Touch(ref word, writes: true);
        }
    }

    public static void Wake(ref int word)
    {
        World world = World.Current;
        world.Access(ref word, writes: true, caller: nameof(AddressWait));
        fixed (int* address = &word)
        {
            foreach (SimulatedThread thread in world.Threads)
            {
                if (thread.Activity == Activity.NativeWait && thread.AwaitedAddress == (nint)address)
                {
                    world.Wake(thread);
                    return;
                }
            }
        }
    }
}

/// <summary>As the runtime's: a signal goes straight to a thread that is blocked, and otherwise stays for the next wait.</summary>
internal sealed class ManagedSignal
{
    private bool _isSet;
    private SimulatedThread? _waiter;

    public ManagedSignal() => World.Current.Allocate(nameof(ManagedSignal));

    /// <summary>For the rest of this simulation <see cref="Set"/> answers as on Mono, where it cannot tell whether the thread is blocked.</summary>
    public static bool IsMono { get; set; }

    public bool MayPump { get; set; }

    /// <summary>Ends after the first wake-up of any kind. The real one goes on after a message, which is the same as parking again.</summary>
    public void Wait(int milliseconds, bool tellThreadPool)
    {
        World world = World.Current;
        world.Step(nameof(Wait), nameof(ManagedSignal));
        if (tellThreadPool)
        {
            world.Allocate("TaskToBlockOn");
        }

        if (TryTake() || milliseconds == 0)
        {
            return;
        }

        _waiter = world.Running;
        _waiter.Meter.Parks++;
        world.Block(Activity.ManagedWait, milliseconds == Timeout.Infinite ? Nanoseconds.Infinite : milliseconds * Nanoseconds.PerMillisecond);
        world.Touch(ref _isSet, writes: true);
        if (_waiter is not null)
        {
            _waiter = null;
            TryTake();
        }
    }

    public bool Set()
    {
        World.Current.Access(ref _isSet, writes: true, caller: nameof(ManagedSignal));
        if (_waiter is not { Activity: Activity.ManagedWait })
        {
            _isSet = true;
            return IsMono && !MayPump;
        }

        World.Current.Wake(_waiter);
        _waiter = null;
        return !IsMono || !MayPump;
    }

    private bool TryTake()
    {
        World.Current.Touch(ref _isSet, writes: true);
        World.Current.Running.Pump();
        World.Current.Running.ThrowIfInterrupted();
        World.Current.Touch(ref _isSet, writes: true);
        (bool wasSet, _isSet) = (_isSet, false);
        return wasSet;
    }
}

internal static class Scheduler
{
    public static long ShortestSleep => (World.Current.Machine.IsWindows ? 15 : 1) * Nanoseconds.PerMillisecond;

    public static bool CurrentThreadMayPump => World.Current.Running.Pumps;

    public static bool IsPoolThread => HasOnlyPoolThreads || !World.Current.Machine.HasAddressWait;

    /// <summary>For the rest of this simulation.</summary>
    public static bool HasOnlyPoolThreads { get; set; }

    /// <summary>In a search, a yield lasts until something changes, so no thread would ever race its park against a release.</summary>
    public static int YieldsBeforePark => World.Current is TimedWorld || World.Current.Machine.Yields ? Tuning.Yields : 0;

    public static void NotifyDebugger() => World.Current.Running.Meter.DebuggerNotices++;

    public static void Yield()
    {
        World.Current.Step(nameof(Yield));
        World.Current.Running.Meter.Yields++;
        World.Current.LeaveProcessor(Activity.Yield, 0);
    }

    public static void Sleep(int milliseconds)
    {
        SimulatedThread me = World.Current.Running;
        World.Current.Step(nameof(Sleep));
        me.ThrowIfInterrupted();
        if (milliseconds != 0)
        {
            me.Meter.Sleeps.Add(milliseconds * Nanoseconds.PerMillisecond);
            World.Current.LeaveProcessor(Activity.Sleep, milliseconds * Nanoseconds.PerMillisecond);
            me.ThrowIfInterrupted();
        }
    }

    public static void SleepUninterrupted() => PreciseTimer.Sleep(Nanoseconds.PerMillisecond);

    public static void RestoreInterrupt() => World.Current.Running.Interrupt();
}

internal static class PreciseTimer
{
    public static bool IsAvailable => World.Current.Machine.HasPreciseTimer;

    public static void Sleep(long duration)
    {
        World.Current.Step(nameof(Sleep), nameof(PreciseTimer));
        World.Current.Running.Meter.Sleeps.Add(duration);
        World.Current.LeaveProcessor(Activity.Yield, duration);
    }
}
