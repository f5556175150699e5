namespace NormalizedSync.Simulation.Interleavings;

/// <summary>The arguments of a wait that gives up in a chosen way, and the thread that makes it do so.</summary>
[System.Diagnostics.CodeAnalysis.SuppressMessage("Design", "CA1001", Justification = "A source without a timer holds nothing.")]
internal sealed class Quitter(Outcome way, int timeout = 3)
{
    private readonly CancellationTokenSource? _source = way == Outcome.Canceled ? new() : null;

    public int Timeout => way == Outcome.TimedOut ? timeout : System.Threading.Timeout.Infinite;

    public CancellationToken Token => _source?.Token ?? default;

    /// <summary>The early timeouts that a search needs in order to try this way at every moment.</summary>
    public static int TimeoutsFor(Outcome way) => way == Outcome.TimedOut ? 1 : 0;

    /// <summary>Starts a thread that cancels or interrupts the waiter. A timeout needs none.</summary>
    public void Provoke(SimulatedThread? waiter)
    {
        if (Provocation(waiter) is { } provoke)
        {
            Start(way == Outcome.Canceled ? "canceller" : "interrupter", provoke);
        }
    }

    /// <summary>Cancels or interrupts the waiter from the running thread, which leaves fewer schedules.</summary>
    public void ProvokeNow(SimulatedThread? waiter) => Provocation(waiter)?.Invoke();

    /// <summary>Checks on the waiter's thread that it ended in no other way.</summary>
    public bool Succeeded(Outcome outcome)
    {
        Check(outcome == Outcome.Succeeded || outcome == way);
        return outcome == Outcome.Succeeded;
    }

    private Action? Provocation(SimulatedThread? waiter)
    {
        if (way == Outcome.Interrupted && waiter!.Activity == Activity.NativeWait)
        {
            // An interrupt cannot end that wait, so time passes until it has become a managed one.
            ((Execution)World.Current).Prepare(() => World.Current.Block(Activity.Timer, 2 * Platform.Tuning.InterruptLatency));
        }

        return way == Outcome.Canceled ? () => Cancel(_source!) : way == Outcome.Interrupted ? waiter!.Interrupt : null;
    }
}
