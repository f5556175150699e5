using NormalizedSync.Simulation;

namespace NormalizedSync.Platform;

internal static class Clock
{
    public static long Now => World.Current.ReadClock();
}

internal static class Cpu
{
    public static int Count => World.Current.Machine.Processors;

    public static void Pause(int count) => World.Current.Pause(count);
}

internal static class CurrentThread
{
    public const long None = -1;

    // The library hashes the low bits of managed thread ids, and those of the real threads differ from run to run.
    private static readonly Thread[] s_identities = CreateIdentities(64);

    public static long IdOrNone
    {
        get
        {
            // The lock's exit reads its state byte in the same expression, without a call that could be seen here.
            World.Current.ReadAnyByte();
            return World.Current.Running.Record?.Id ?? None;
        }
    }

    public static byte ExitFence => ProcessBarrier.IsAvailable ? (byte)0 : (byte)1;

    public static long Id => Record.Id;

    public static ThreadRecord Record => World.Current.Running.Record ??=
        ThreadRecord.Register(s_identities[World.Current.Running.Index % s_identities.Length]);

    /// <summary>Threads that never start, each with an id that equals its index modulo the count.</summary>
    private static Thread[] CreateIdentities(int count)
    {
        List<Thread> candidates = [];
        while (candidates.DistinctBy(thread => thread.ManagedThreadId % count).Count() < count)
        {
            candidates.Add(new Thread(static () => { }));
        }

        return [.. candidates.DistinctBy(thread => thread.ManagedThreadId % count).OrderBy(thread => thread.ManagedThreadId % count)];
    }
}

internal static class ProcessBarrier
{
    public static bool IsAvailable => World.Current.Machine.HasProcessBarrier;

    public static void Flush()
    {
        Script.Check(IsAvailable, "no barrier on a machine without one");
        World.Current.Step(nameof(Flush));
        World.Current.Running.Meter.Barriers++;
    }
}

internal static class Runtime
{
    public static bool AbortsThreads => World.Current.Machine.IsFramework;

    public static long MonitorContentionCount => 0;
}

internal static class Settings
{
    public static bool UseRuntimeMonitor => false;

    public static string? Policy => null;

    public static IReadOnlyList<string> Errors => [];
}

/// <summary>Out of reach, since <see cref="Settings.UseRuntimeMonitor"/> is off.</summary>
internal static class RuntimeMonitor
{
    public static void Enter(object gate, long timeout, ref bool taken, CancellationToken token) => throw NotSimulated();

    public static bool Wait(object gate, long timeout, CancellationToken token) => throw NotSimulated();

    public static void Pulse(object gate) => throw NotSimulated();

    private static NotSupportedException NotSimulated() => new("The runtime's monitor is not simulated.");
}

/// <summary>Without it the diagnostics stay switched off.</summary>
internal static class BackgroundThread
{
    public static bool IsAvailable => false;

    public static void Start(string name, Action body) => throw new NotSupportedException("A simulation has no background thread.");
}
