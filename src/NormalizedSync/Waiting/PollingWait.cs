namespace NormalizedSync.Waiting;

/// <summary>A wait that has no place in a queue: for a condition, or with none for a spin lock. It exists only while it is observed.</summary>
internal sealed class PollingWait(IWaitObserver observer, Delegate? condition, long since, bool hasSpun) : IDisposable
{
    private readonly ThreadRecord _thread = ThreadRecord.Current;
    private long _asleep;
    private int _sleeps;

    public Delegate? Condition => condition;

    public long Since => since;

    /// <summary>The wait whose condition began this one.</summary>
    public PollingWait? Outer { get; } = ThreadRecord.Current.PollingWait;

    public bool Succeeded { get; set; }

    /// <summary>Shows the wait to snapshots. Called inside the <c>using</c> block, so that an abort cannot leave it on show.</summary>
    public void Show() => Atomic.Write(ref _thread.PollingWait, this);

    public void AddSleep(long start)
    {
        _asleep += Clock.Now - start;
        _sleeps++;
    }

    public void Dispose()
    {
        _thread.PollingWait = Outer;
        observer.WaitEnded(null, condition, new WaitOutcome(Succeeded, Clock.Now - since - _asleep, _asleep, _sleeps, hasSpun));
    }
}
