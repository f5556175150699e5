using System.Runtime.CompilerServices;
using NormalizedSync.Platform;
using NormalizedSync.Simulation;

// The library names these types directly. In its own namespace they hide the runtime's.
namespace NormalizedSync;

internal static class Interlocked
{
    public static T CompareExchange<T>(ref T location, T value, T comparand, [CallerMemberName] string caller = "") =>
        Atomic.CompareExchange(ref location, value, comparand, caller);
}

/// <summary>A one-shot timer. Each firing is a simulated thread, which may start early as a spurious wake.</summary>
internal sealed class Timer(TimerCallback callback, object state) : IDisposable
{
    private SimulatedThread? _firing;
    private bool _disposed;

    public void Start(int milliseconds)
    {
        Stop();
        if (!_disposed)
        {
            _firing = World.Current.Start("timer", () => callback(state));
            World.Current.Suspend(_firing, Activity.Timer, milliseconds * Nanoseconds.PerMillisecond);
        }
    }

    public void Dispose()
    {
        Stop();
        _disposed = true;
    }

    private void Stop()
    {
        World.Current.Step(nameof(Stop), nameof(Timer));
        World.Current.TouchEverything();
        if (_firing is { Activity: Activity.Timer })
        {
            _firing.Activity = Activity.Done;
        }
    }
}
