namespace NormalizedSync.Waiting;

/// <summary>The engine's only hook for diagnostics. Its methods run on the thread that waits or ends a task's wait, under no guard, and must not throw.</summary>
internal interface IWaitObserver
{
    /// <summary>Whether a wait that begins now is to be reported. <paramref name="now"/> is <see cref="Waiter.Untimed"/> if the clock was not read.</summary>
    bool IsListening(long now);

    /// <summary>A wait is over. It was for a primitive with a queue, for a condition, or with neither for a spin lock.</summary>
    void WaitEnded(IWaitable? target, Delegate? condition, in WaitOutcome outcome);
}

/// <summary>How a wait went. Times are in nanoseconds.</summary>
internal readonly record struct WaitOutcome(bool Succeeded, long Spun, long Asleep, int Parks = 0, bool HasSpun = false, bool WasHandedOff = false, bool IsTask = false)
{
    public Holder Holder { get; init; }

    public long Duration => Spun + Asleep;

    public bool WonSpin => HasSpun && Succeeded && Asleep == 0 && Parks == 0;
}

/// <summary>Who had a primitive as a wait began: the id of a thread or 0, and the place if the primitive knows it.</summary>
internal readonly record struct Holder(nint Thread, SourceLine? TakenAt)
{
    public static Holder Of(IWaitable target) => new(target.Owner, (target as ITracedWaitable)?.TakenAt);
}
