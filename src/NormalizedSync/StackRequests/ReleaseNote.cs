namespace NormalizedSync.Waiting;

/// <summary>A flag on a lock that has been held for long. The thread whose release lets a waiter of this mode in fills it out, afterwards.</summary>
internal sealed class ReleaseNote(WaitMode mode = default, nint waiter = 0) : SelfReport
{
    private ThreadRecord? _releaser;
    private volatile bool _isAbandoned;

    /// <summary>Null until the note is complete.</summary>
    public ThreadRecord? Releaser => Atomic.Read(ref _releaser);

    public long Time { get; private set; }

    /// <summary>Whether it will never be complete.</summary>
    public bool IsAbandoned => _isAbandoned;

    public void Abandon() => _isAbandoned = true;

    public bool WaiterFits(IWaitable target, nint state) => target.TryTake(ref state, mode, waiter);

    public override void Write()
    {
        try
        {
            Time = Clock.Now;
            CaptureStack();
            Atomic.Write(ref _releaser, ThreadRecord.Current);
        }
        catch (Exception e)
        {
            Abandon();
            Ignore(e);
        }
    }
}
