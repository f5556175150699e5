namespace NormalizedSync.Platform;

/// <summary>
/// Puts one thread to sleep until another unparks it. An unpark that comes first is remembered. A park may end for no
/// reason, so its caller checks its own state and parks again.
/// </summary>
internal sealed class Parker
{
    private const int Running = 0;
    private const int Unparked = 1;
    private const int InNativeWait = 2;
    private const int InManagedWait = 3;

    private readonly ManagedSignal _signal = new();
    private int _word;

    /// <summary>Readies the parker for a wait of the calling thread. True if that may start natively: a thread that pumps must do so at once.</summary>
    public bool Prepare()
    {
        _signal.MayPump = Scheduler.CurrentThreadMayPump;
        Reset();
        return !_signal.MayPump && AddressWait.IsAvailable;
    }

    /// <summary>The kernel's address wait wakes fast, times out below a millisecond on Linux, and runs no other code.</summary>
    /// <remarks>The runtime's wait can be interrupted, aborted, pumped and shown in a debugger. So it may run the application's code.</remarks>
    public void Park(long timeout, bool natively, bool tellThreadPool)
    {
        // Pairs with the exchange in Unpark: either this finds Unparked, or Unpark learns which wait to end.
        bool sleeps = Atomic.CompareExchange(ref _word, natively ? InNativeWait : InManagedWait, Running) == Running;
        if (sleeps && natively)
        {
            AddressWait.Wait(ref _word, InNativeWait, timeout);
        }
        else if (sleeps)
        {
            _signal.Wait(timeout == Nanoseconds.Infinite ? Timeout.Infinite : Nanoseconds.ToMillisecondsRoundedUp(timeout), tellThreadPool);
        }

        Reset();
    }

    /// <summary>
    /// Forgets an earlier unpark. The fence keeps the caller's next read of its state from moving before this, where it
    /// could miss the change whose unpark was just forgotten.
    /// </summary>
    public void Reset() => Atomic.Exchange(ref _word, Running);

    /// <summary>False if the thread may be running the application's code inside its park, and so may not return for any length of time.</summary>
    public bool Unpark()
    {
        int before = Atomic.Exchange(ref _word, Unparked);
        if (before == InNativeWait)
        {
            AddressWait.Wake(ref _word);
        }

        return before == InManagedWait ? _signal.Set() : before != Unparked;
    }

    /// <summary>Unlike <c>Thread.Sleep(0)</c>, this does not give up the processor.</summary>
    public void ThrowIfInterrupted() => _signal.Wait(0, tellThreadPool: false);
}
