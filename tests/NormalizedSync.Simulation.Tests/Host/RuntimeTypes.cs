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

internal sealed class TaskCompletionSource<T> : System.Threading.Tasks.TaskCompletionSource<T>
{
    public TaskCompletionSource(TaskCreationOptions options)
        : base(options) => World.Current.Allocate(nameof(TaskCompletionSource));
}

internal class WeakReference : System.WeakReference
{
    public WeakReference(object target, bool trackResurrection = false)
        : base(target, trackResurrection) => World.Current.Allocate(nameof(WeakReference));
}

internal sealed class ManualResetEvent : EventWaitHandle
{
    public ManualResetEvent(bool initialState)
        : base(initialState, EventResetMode.ManualReset) => World.Current.Allocate(nameof(ManualResetEvent));

    public new SafeWaitHandle SafeWaitHandle => new(base.SafeWaitHandle);
}

internal sealed class SafeWaitHandle(Microsoft.Win32.SafeHandles.SafeWaitHandle handle)
{
    public bool IsClosed => handle.IsClosed;

    /// <summary>It throws if the handle has just been closed. Only a handler can tell, so only then is this a scheduling point.</summary>
    public void DangerousAddRef(ref bool success)
    {
        if (World.Current.Running.Handler is not null)
        {
            World.Current.Step(nameof(DangerousAddRef));
            World.Current.TouchEverything();
        }

        handle.DangerousAddRef(ref success);
    }

    public void DangerousRelease() => handle.DangerousRelease();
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
