using NormalizedSync.Simulation;

namespace NormalizedSync.Platform;

/// <summary>Real tokens, with scheduling points wherever their list of callbacks changes.</summary>
internal static class Callbacks
{
    private static readonly bool[] s_callbackLists = new bool[1];

    public static CancellationTokenRegistration Register(Action<object?> callback, object state, CancellationToken token)
    {
        if (!token.CanBeCanceled)
        {
            return default;
        }

        World world = World.Current;
        SimulatedThread? runner = null;
        world.Allocate(nameof(CancellationTokenRegistration));
        world.Access(ref s_callbackLists[0], writes: true);
        CancellationTokenRegistration registration = token.UnsafeRegister(Invoke, null);
        world.Registrations[registration] = () => runner;
        return registration;

        void Invoke(object? unused)
        {
            runner = world.Running;
            callback(state);
            world.Access(ref s_callbackLists[0], writes: true, "CallbackReturns");
            runner = null;
        }
    }

    public static bool Unregister(CancellationTokenRegistration registration)
    {
        if (registration == default)
        {
            return true;
        }

        World world = World.Current;
        world.Access(ref s_callbackLists[0], writes: true);
        bool removed = registration.Unregister();
        if (!world.Machine.IsFramework)
        {
            return removed;
        }

        Func<SimulatedThread?> runner = world.Registrations[registration];
        if (runner() is { } thread && thread != world.Running)
        {
            world.WaitFor(() => runner() is null);
        }

        return true;
    }

    public static Timer CreateTimer(TimerCallback callback, object state)
    {
        World.Current.Allocate(nameof(Timer));
        return new Timer(callback, state);
    }

    public static void Start(Timer timer, long duration)
    {
        World.Current.Allocate("TimerQueue");
        timer.Start(Nanoseconds.ToMillisecondsRoundedUp(duration));
    }

    public static void Dispose(Timer timer) => timer.Dispose();

    public static Task<bool> TaskOf(TaskCompletionSource<bool> source, CancellationToken token) => source.Task;

    /// <summary>As in the runtime, the task is complete by the time that queueing its continuation fails.</summary>
    public static void Complete(TaskCompletionSource<bool> task, bool? result, CancellationToken token)
    {
        Check(result is { } value ? task.TrySetResult(value) : task.TrySetCanceled(token), "that a task is completed once");
        if (World.Current.AwaitedTasks.Contains(task.Task))
        {
            World.Current.Allocate("Continuation");
        }
    }
}
