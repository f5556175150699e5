namespace NormalizedSync.Waiting;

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
