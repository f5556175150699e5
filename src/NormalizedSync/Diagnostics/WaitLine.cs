namespace NormalizedSync.Diagnostics;

/// <summary>One thing that is waited for, with its waiters and its owner: a node of a <see cref="WaitGraph"/>, which fills it in.</summary>
internal sealed class WaitLine(IWaitable? target, WaitSubject subject)
{
    private ReportedThread? _described;

    /// <summary>Null for a condition.</summary>
    public IWaitable? Target => target;

    public WaitSubject Subject => subject;

    public int InstanceId => RuntimeHelpers.GetHashCode(target is MonitorLine line ? line.Gate : target);

    public bool IsSignal => subject.Kind == WaitKind.Event || target is IPermitSource { IsSignal: true };

    /// <summary>The longest wait first.</summary>
    public List<WaitSnapshot> Threads { get; } = [];

    public int Tasks { get; set; }

    /// <summary>When the longest wait began.</summary>
    public long Since { get; set; } = long.MaxValue;

    public nint Owner { get; set; }
    public ThreadRecord? OwnerRecord { get; set; }
    public WaitSnapshot? OwnerWait { get; set; }
    public long LastRelease { get; set; }

    /// <summary>The lock that the owner waits for.</summary>
    public WaitLine? Next { get; set; }

    /// <summary>Where the chain ends, or one lock of the cycle that it runs into. Lines with one root are one stall.</summary>
    public WaitLine? Root { get; set; }

    /// <summary>The owners from here to the root, or once round the cycle.</summary>
    public int ChainLength { get; set; }

    public ContentionCause Cause { get; set; }

    /// <summary>The waits of the owners along the chain, as far as they wait.</summary>
    public IEnumerable<WaitSnapshot> OwnerWaits()
    {
        WaitLine? line = this;
        for (int link = 0; link < ChainLength && line?.OwnerWait is { } wait; link++, line = line.Next)
        {
            yield return wait;
        }
    }

    /// <summary>Describes each owner along the chain once, however many chains it is in.</summary>
    public ReportedThread? DescribeOwners(long now)
    {
        ReportedThread? previous = null;
        WaitLine? line = this;
        for (; line is { Owner: not 0, _described: null }; line = line.Next)
        {
            line._described = line.OwnerWait?.Describe(now) ?? new ReportedThread(line.Owner, line.OwnerRecord);
            previous?.Next = line._described;
            previous = line._described;
        }

        previous?.Next = line?._described;
        return _described;
    }

    public ReportedHold[] DescribeHolds(long now) => target switch
    {
        ITracedWaitable { TakenAt: { } site } => [new ReportedHold(Wording.Place(site))],
        IPermitSource { Ledger: { } ledger } => Array.ConvertAll(
            ledger.Permits, permit => new ReportedHold(permit.Stack.ToString()!, Nanoseconds.ToTimeSpan(Math.Max(0, now - permit.Since)), permit.Activity)),
        _ => [],
    };

    /// <summary>Asks the holder for its stack as it releases. Null if it has released already, or cannot be asked.</summary>
    public ReleaseNote? FlagHolder() => target is MonitorLine line ? line.Flag(LastRelease) : target!.Queue.Flag(LastRelease);
}
