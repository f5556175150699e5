namespace NormalizedSync.Scenarios.Uses;

internal sealed class ReadingAndWriting(Shape shape) : Use(shape)
{
    private readonly ReaderWriterLockSlim _gate = new();

    public override Outcome Attempt(Caller caller) =>
        !caller.Chance(Shape.WritePercent) ? AttemptRead(caller) : Shape.Upgrades ? AttemptUpgrade(caller) : AttemptWrite(caller);

    public override Use Successor() => new ReadingAndWriting(Shape);

    public override void Check(long done, long produced) =>
        Expect(0, _gate.CurrentReadCount + _gate.WaitingReadCount + _gate.WaitingWriteCount + _gate.WaitingUpgradeCount, "Readers and waiters left");

    private Outcome AttemptRead(Caller caller)
    {
        if (!Shape.HasTimeout)
        {
            _gate.EnterReadLock();
        }
        else if (!_gate.TryEnterReadLock(Shape.Timeout))
        {
            return Outcome.TimedOut;
        }

        Read(caller, Shape.Inside);
        _gate.ExitReadLock();
        return Outcome.Done;
    }

    private Outcome AttemptWrite(Caller caller)
    {
        if (!Shape.HasTimeout)
        {
            _gate.EnterWriteLock();
        }
        else if (!_gate.TryEnterWriteLock(Shape.Timeout))
        {
            return Outcome.TimedOut;
        }

        Write(caller, Shape.Writing);
        _gate.ExitWriteLock();
        return Outcome.Done;
    }

    private Outcome AttemptUpgrade(Caller caller)
    {
        if (!_gate.TryEnterUpgradeableReadLock(Shape.Timeout))
        {
            return Outcome.TimedOut;
        }

        Read(caller, Shape.Inside);
        Outcome outcome = AttemptWrite(caller);
        _gate.ExitUpgradeableReadLock();
        return outcome;
    }
}
