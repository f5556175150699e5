namespace NormalizedSync.Soak;

/// <summary>Rare writes let the lock switch to its path for concurrent readers and back; frequent ones keep its queue mixed.</summary>
internal sealed class ReaderWriterWorkload(World world, LockRecursionPolicy recursion, SpinPolicy policy, int readsPerWrite) : IWorkload
{
    private readonly NormalizedReaderWriterLockSlim _gate = new(recursion, null, policy);
    private readonly Room _writers = new(world, capacity: 1);
    private readonly Room _upgraders = new(world, capacity: 1);
    private int _readers;
    private volatile bool _writing;

    private bool Recurses => recursion == LockRecursionPolicy.SupportsRecursion;

    public bool Step(Choices choices)
    {
        try
        {
            return choices.Next(readsPerWrite + 1) != 0 ? Read(choices) : choices.Next(3) switch
            {
                0 => Write(choices),
                1 => Upgrade(choices),
                _ => Downgrade(choices),
            };
        }
        finally
        {
            world.Check(
                !_gate.IsReadLockHeld && !_gate.IsUpgradeableReadLockHeld && !_gate.IsWriteLockHeld,
                "a thread still holds the reader-writer lock after its last exit or a failed entry");
        }
    }

    public void CheckAtRest()
    {
        world.Check(_gate.CurrentReadCount + _gate.WaitingReadCount + _gate.WaitingUpgradeCount + _gate.WaitingWriteCount == 0, "the reader-writer lock counts somebody at rest");
        world.Check(_gate.TryEnterReadLock(0), "the reader-writer lock stops readers at rest");
        _gate.ExitReadLock();
        world.Check(_gate.TryEnterWriteLock(0), "the reader-writer lock is not free at rest");
        _gate.ExitWriteLock();
    }

    public override string ToString() => $"reader-writer lock, {recursion}: {_readers} readers; upgraders {_upgraders}; writers {_writers}";

    private static bool Enter(Choices choices, Action enter, Func<TimeSpan, CancellationToken, bool> tryEnter)
    {
        if (choices.Next(2) == 0)
        {
            return choices.Wait(choices.AnyTimeout(), tryEnter);
        }

        enter();
        return true;
    }

    private bool Read(Choices choices) => Enter(choices, _gate.EnterReadLock, _gate.TryEnterReadLock) && Holding(_gate.ExitReadLock, () => Look(choices));

    private bool Write(Choices choices) => Enter(choices, _gate.EnterWriteLock, _gate.TryEnterWriteLock) && Holding(_gate.ExitWriteLock, () =>
    {
        _writing = true;
        try
        {
            world.Check(Interlocked.CompareExchange(ref _readers, 0, 0) == 0, "a writer got in beside a reader");
            _writers.Visit(choices);
            _upgraders.Visit(choices);
        }
        finally
        {
            _writing = false;
        }

        return !Recurses || choices.Next(4) != 0 || (choices.Next(2) == 0 ? Read(choices) : Write(choices));
    });

    private bool Upgrade(Choices choices) => HoldingUpgradeable(choices, () => Write(choices));

    private bool Downgrade(Choices choices) => HoldingUpgradeable(choices, () =>
    {
        world.Check(_gate.TryEnterReadLock(0), "the upgrader cannot read at once");
        return true;
    }) && Holding(_gate.ExitReadLock, () => Look(choices));

    private bool HoldingUpgradeable(Choices choices, Func<bool> then) =>
        Enter(choices, _gate.EnterUpgradeableReadLock, _gate.TryEnterUpgradeableReadLock) && Holding(_gate.ExitUpgradeableReadLock, () =>
        {
            world.Check(!_writing, "an upgrader got in beside a writer");
            _upgraders.Visit(choices);
            return then();
        });

    private bool Look(Choices choices)
    {
        Interlocked.Increment(ref _readers);
        try
        {
            world.Check(!_writing, "a reader got in beside a writer");
            choices.Work();
        }
        finally
        {
            Interlocked.Decrement(ref _readers);
        }

        return !Recurses || choices.Next(4) != 0 || Read(choices);
    }

    private bool Holding(Action exit, Func<bool> body)
    {
        try
        {
            return body();
        }
        finally
        {
            Unstoppable.Run(world, exit);
        }
    }
}
