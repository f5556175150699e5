using NormalizedSync.Platform;

namespace NormalizedSync.Simulation;

internal enum Activity
{
    Runnable,
    NativeWait,
    ManagedWait,

    /// <summary>In a sleep that an interrupt ends.</summary>
    Sleep,

    /// <summary>In a yield or on the precise timer.</summary>
    Yield,

    /// <summary>A timer's callback that has yet to start.</summary>
    Timer,

    /// <summary>Waits for a condition of the test's own.</summary>
    Condition,
    Done,
}

internal sealed class SimulatedThread(int index, string name, Action body)
{
    private (long Only, int Slot, int Tabled) _reads;
    private (object? Local, object? Spare) _objects;
    private int _entries;
    private bool _interruptPending;
    private Queue<Action>? _messages;

    public int Index => index;

    public string Name => name;

    public Action Body => body;

    public bool HasStarted { get; set; }

    public Activity Activity { get; set; }

    /// <summary>The thread's own clock, in nanoseconds.</summary>
    public long Time { get; set; }

    public long Deadline { get; set; } = Nanoseconds.Infinite;

    /// <summary>Whether the last wait ended because its time was up.</summary>
    public bool TimedOut { get; set; }

    public Func<bool>? Condition { get; set; }

    public nint AwaitedAddress { get; set; }

    public nint Id { get; set; } = CurrentThread.None;

    public ref int Entries => ref _entries;

    public ref (long Only, int Slot, int Tabled) Reads => ref _reads;

    /// <summary>The library's record of this thread.</summary>
    public ref object? Local => ref _objects.Local;

    public ref object? Spare => ref _objects.Spare;

    /// <summary>Whether the thread runs posted messages inside its managed waits.</summary>
    public bool Pumps { get; init; }

    /// <summary>While this is set, the search may fail what the library allocates on this thread.</summary>
    public bool MayRunOutOfMemory { get; set; }

    /// <summary>The application's first-chance handler, which the search may run at any throw on this thread. It is not nested in itself.</summary>
    public Action? Handler { get; set; }

    /// <summary>On the fake clock, how long after a wake-up the thread runs.</summary>
    public long WakeLatency { get; set; } = 5_000;

    public Meter Meter { get; set; } = new();

    public void Interrupt()
    {
        World.Current.Access(ref _interruptPending, writes: true);
        _interruptPending = true;
        if (Activity is Activity.ManagedWait or Activity.Sleep)
        {
            World.Current.Wake(this);
        }
    }

    /// <summary>Clears a pending interrupt and tells whether there was one.</summary>
    public bool TakeInterrupt()
    {
        bool pending = _interruptPending;
        World.Current.Touch(ref _interruptPending, writes: pending);
        _interruptPending = false;
        return pending;
    }

    public void ThrowIfInterrupted()
    {
        if (TakeInterrupt())
        {
            // On a full heap the runtime spends the interrupt and throws the other exception.
            World.Current.Allocate(nameof(ThreadInterruptedException));
            throw new ThreadInterruptedException();
        }
    }

    public void Post(Action message)
    {
        World.Current.Access(ref _messages, writes: true);
        (_messages ??= []).Enqueue(message);
        if (Activity == Activity.ManagedWait)
        {
            World.Current.Wake(this);
        }
    }

    public void Pump()
    {
        while (Pumps)
        {
            World.Current.Touch(ref _messages, writes: true);
            if (_messages is not { Count: > 0 })
            {
                return;
            }

            _messages.Dequeue()();
        }
    }
}
