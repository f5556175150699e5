namespace NormalizedSync.Waiting;

/// <summary><c>hang</c> reads the numbers, so a new one goes to the end.</summary>
internal enum WaiterStatus
{
    /// <summary>In no list.</summary>
    Idle,

    /// <summary>A thread in the condition's list, until a pulse or the end of its time moves it to the queue.</summary>
    AwaitingPulse,

    /// <summary>Queued, and asleep or about to be: it needs a wake-up.</summary>
    Parked,

    /// <summary>A queued thread that will soon claim again by itself. Those behind it rely on that.</summary>
    Awake,

    /// <summary>A queued thread that has been woken, but may be running the application's code. It keeps its place, and nobody waits for it.</summary>
    Bypassed,

    /// <summary>Out of the queue, with what it waited for.</summary>
    Granted,

    /// <summary>A task that left because its time was up.</summary>
    TimedOut,

    /// <summary>A task that left because its token was cancelled.</summary>
    Canceled,

    /// <summary>A thread in no list, for which the queue has taken what it waits for. Until it claims that, bypassing it gives it back.</summary>
    HandedOff,
}
