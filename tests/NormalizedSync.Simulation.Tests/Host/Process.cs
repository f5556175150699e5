using NormalizedSync.Simulation;

namespace NormalizedSync.Platform;

internal static class Clock
{
    public static long Now => World.Current.ReadClock();

    public static long? ProcessTime => World.Current is TimedWorld { Machine: { TimeSlice: > 0 } machine } world ? (long)(world.BusyTime * (1 - machine.ShareOfOtherProcesses)) : null;
}

internal static class Cpu
{
    public static int Count => World.Current.Machine.Processors;

    /// <summary>Runs on the pausing thread after each pause of this simulation, so that a scenario can stop a thread in its spin.</summary>
    public static Action? AfterPause { get; set; }

    public static void Pause(int count)
    {
        World.Current.Pause(count);
        AfterPause?.Invoke();
    }
}

internal static class CurrentThread
{
    public const nint None = -1;

    public static nint IdOrNone
    {
        get => World.Current.Running.Id;
        set => World.Current.Running.Id = value;
    }

    public static ref int Entries => ref World.Current.Running.Entries;

    public static ref long OnlyRead => ref World.Current.Running.Reads.Only;

    public static ref int ReaderSlot => ref World.Current.Running.Reads.Slot;

    public static ref int TabledReads => ref World.Current.Running.Reads.Tabled;

    public static void CountEntry(ref int entries)
    {
        World.Current.Touch(ref entries, writes: true);
        entries++;
        World.Current.Running.Entries++;
    }
}

/// <summary>Capturing allocates, and runs what a scenario puts in for the application's handlers.</summary>
internal sealed class CallStack
{
    public CallStack()
    {
        World.Current.Allocate(nameof(CallStack));
        Handler?.Invoke();
    }

    public static Action? Handler { get; set; }

    public static string? CurrentActivity => null;
}

internal readonly struct LastError : IDisposable
{
    public static LastError Keep() => default;

    public void Dispose()
    {
    }
}

internal static class OSThread
{
    public static long Id => 0;
}

internal static class PerThread<T>
    where T : class
{
    public static T? Value
    {
        get => (T?)Slot;
        set => Slot = value;
    }

    private static ref object? Slot => ref typeof(T) == typeof(Waiting.ThreadRecord) ? ref World.Current.Running.Local : ref World.Current.Running.Spare;
}

internal static class Runtime
{
    public static bool AbortsThreads => World.Current.Machine.IsFramework;

    public static bool HasSlowTryEnter => AbortsThreads;

    public static long MonitorContentionCount => 0;

    public static bool HasOldSpin() => false;

    public static void Fail(string message) => World.Current.Fail(message);
}

internal sealed record Settings(bool UseRuntimeMonitor, string? Policy, IReadOnlyList<string> Errors)
{
    private static Settings? s_current;

    public static Settings Current
    {
        get
        {
            if (s_current is null && World.IsInside)
            {
                World.Current.Allocate(nameof(Settings));
            }

            return s_current ??= new(false, null, []);
        }
    }
}

/// <summary>Out of reach, since <see cref="Settings.UseRuntimeMonitor"/> is off.</summary>
internal static class RuntimeMonitor
{
    public static void Enter(object gate, long timeout, ref bool taken, CancellationToken token) => throw NotSimulated();

    public static bool Wait(object gate, long timeout, CancellationToken token) => throw NotSimulated();

    public static void Pulse(object gate, bool all) => throw NotSimulated();

    private static NotSupportedException NotSimulated() => new("The runtime's monitor is not simulated.");
}

/// <summary>Without it the diagnostics stay switched off.</summary>
internal static class BackgroundThread
{
    public static bool IsAvailable => false;

    public static void Start(string name, Action body) => throw new NotSupportedException("A simulation has no background thread.");
}
