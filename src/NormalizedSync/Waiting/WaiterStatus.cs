namespace NormalizedSync.Waiting;

internal enum WaiterStatus
{
    /// <summary>In no list.</summary>
    Idle,

    /// <summary>A thread in the condition's list, until a pulse or the end of its time moves it to the line.</summary>
    AwaitingPulse,

    /// <summary>In line, and asleep or about to be: it needs a wake-up.</summary>
    Parked,

    /// <summary>A thread in line that will soon claim again by itself. Those behind it rely on that.</summary>
    Awake,

    /// <summary>A thread in line that has been woken, but may be running the application's code. It keeps its place, and nobody waits for it.</summary>
    Away,

    /// <summary>Out of the line, with what it waited for.</summary>
    Granted,

    /// <summary>A task that left because its time was up.</summary>
    TimedOut,

    /// <summary>A task that left because its token was cancelled.</summary>
    Canceled,
}
