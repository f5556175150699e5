namespace NormalizedSync.Tests;

/// <summary>The members of <see cref="ReaderWriterLockSlim"/>. Both sides implement them by inheritance alone.</summary>
internal interface IReaderWriterLock : IDisposable
{
    LockRecursionPolicy RecursionPolicy { get; }
    int CurrentReadCount { get; }
    bool IsReadLockHeld { get; }
    bool IsUpgradeableReadLockHeld { get; }
    bool IsWriteLockHeld { get; }
    int RecursiveReadCount { get; }
    int RecursiveUpgradeCount { get; }
    int RecursiveWriteCount { get; }
    int WaitingReadCount { get; }
    int WaitingUpgradeCount { get; }
    int WaitingWriteCount { get; }

    void EnterReadLock();
    void EnterUpgradeableReadLock();
    void EnterWriteLock();
    bool TryEnterReadLock(int millisecondsTimeout);
    bool TryEnterReadLock(TimeSpan timeout);
    bool TryEnterUpgradeableReadLock(int millisecondsTimeout);
    bool TryEnterUpgradeableReadLock(TimeSpan timeout);
    bool TryEnterWriteLock(int millisecondsTimeout);
    bool TryEnterWriteLock(TimeSpan timeout);
    void ExitReadLock();
    void ExitUpgradeableReadLock();
    void ExitWriteLock();
}

internal enum ReaderWriterKind
{
    Bcl,
    Ours,

    /// <summary>Ours after it has seen concurrent readers, which switches on its second read path.</summary>
    OursWarmed,
}

/// <summary>Each value is its initial, so that a string such as "UR" can list modes.</summary>
internal enum Mode
{
    Read = 'R',
    Upgradeable = 'U',
    Write = 'W',
}

internal sealed class OurReaderWriterLock(LockRecursionPolicy policy) : NormalizedReaderWriterLockSlim(policy), IReaderWriterLock
{
    public void Enter(Mode mode, CancellationToken token) =>
        (mode == Mode.Read ? EnterReadLock : mode == Mode.Write ? EnterWriteLock : new Action<CancellationToken>(EnterUpgradeableReadLock))(token);

    public bool TryEnter(Mode mode, int time, CancellationToken token) =>
        mode == Mode.Read ? TryEnterReadLock(time, token) : mode == Mode.Write ? TryEnterWriteLock(time, token) : TryEnterUpgradeableReadLock(time, token);

    public bool TryEnter(Mode mode, TimeSpan time, CancellationToken token) =>
        mode == Mode.Read ? TryEnterReadLock(time, token) : mode == Mode.Write ? TryEnterWriteLock(time, token) : TryEnterUpgradeableReadLock(time, token);

    public Scope EnterScope(Mode mode) => mode == Mode.Read ? EnterReadScope() : mode == Mode.Write ? EnterWriteScope() : EnterUpgradeableReadScope();

    public Scope EnterScope(Mode mode, CancellationToken token) =>
        mode == Mode.Read ? EnterReadScope(token) : mode == Mode.Write ? EnterWriteScope(token) : EnterUpgradeableReadScope(token);
}

internal static class ReaderWriterLocks
{
    private const int WarmingReads = 2_000;

    public static Mode[] AllModes { get; } = Modes("RUW");

    public static Mode[] Modes(string initials) => [.. initials.Select(initial => (Mode)initial)];

    public static IReaderWriterLock NewLock(this ReaderWriterKind kind, LockRecursionPolicy policy = LockRecursionPolicy.NoRecursion) =>
        kind == ReaderWriterKind.Bcl ? new Bcl(policy) : kind.NewOurs(policy);

    public static OurReaderWriterLock NewOurs(this ReaderWriterKind kind, LockRecursionPolicy policy = LockRecursionPolicy.NoRecursion)
    {
        var gate = new OurReaderWriterLock(policy);
        if (kind == ReaderWriterKind.OursWarmed)
        {
            gate.Warm();
        }

        return gate;
    }

    /// <summary>Two threads read while the caller does, so that the reads overlap even on one processor.</summary>
    public static void Warm(this IReaderWriterLock gate)
    {
        gate.EnterReadLock();
        Worker.JoinAll(Worker.StartMany(2, () =>
        {
            for (int i = 0; i < WarmingReads; i++)
            {
                gate.EnterReadLock();
                gate.ExitReadLock();
            }
        }));
        gate.ExitReadLock();
    }

    public static void Enter(this IReaderWriterLock gate, Mode mode) =>
        (mode == Mode.Read ? gate.EnterReadLock : mode == Mode.Write ? gate.EnterWriteLock : new Action(gate.EnterUpgradeableReadLock))();

    public static void Enter(this IReaderWriterLock gate, string modes) => Array.ForEach(Modes(modes), gate.Enter);

    public static bool TryEnter(this IReaderWriterLock gate, Mode mode, int time) =>
        mode == Mode.Read ? gate.TryEnterReadLock(time) : mode == Mode.Write ? gate.TryEnterWriteLock(time) : gate.TryEnterUpgradeableReadLock(time);

    public static bool TryEnter(this IReaderWriterLock gate, Mode mode, TimeSpan time) =>
        mode == Mode.Read ? gate.TryEnterReadLock(time) : mode == Mode.Write ? gate.TryEnterWriteLock(time) : gate.TryEnterUpgradeableReadLock(time);

    /// <summary>Allocates nothing, so that the tests of allocation can use it.</summary>
    public static void Exit(this IReaderWriterLock gate, Mode mode)
    {
        switch (mode)
        {
            case Mode.Read:
                gate.ExitReadLock();
                break;
            case Mode.Upgradeable:
                gate.ExitUpgradeableReadLock();
                break;
            default:
                gate.ExitWriteLock();
                break;
        }
    }

    public static void Exit(this IReaderWriterLock gate, string modes) => Array.ForEach(Modes(modes), gate.Exit);

    public static bool ExitIf(this IReaderWriterLock gate, Mode mode, bool entered)
    {
        if (entered)
        {
            gate.Exit(mode);
        }

        return entered;
    }

    /// <summary>The caller's holds by its recursion counts, such as "RRU". Throws if an <c>Is…Held</c> disagrees.</summary>
    public static string Held(this IReaderWriterLock gate)
    {
        string held = Spell(gate.RecursiveReadCount, gate.RecursiveUpgradeCount, gate.RecursiveWriteCount);
        Assert.That(
            (gate.IsReadLockHeld, gate.IsUpgradeableReadLockHeld, gate.IsWriteLockHeld),
            Is.EqualTo((gate.RecursiveReadCount > 0, gate.RecursiveUpgradeCount > 0, gate.RecursiveWriteCount > 0)));
        return held;
    }

    /// <summary>The waiting counts, such as "RRW".</summary>
    public static string Waiting(this IReaderWriterLock gate) => Spell(gate.WaitingReadCount, gate.WaitingUpgradeCount, gate.WaitingWriteCount);

    /// <summary>The modes that a new thread can enter at once, such as "RU".</summary>
    public static string Available(this IReaderWriterLock gate) =>
        Worker.Run(() => string.Concat(AllModes.Where(mode => gate.ExitIf(mode, gate.TryEnter(mode, 0))).Select(mode => (char)mode)));

    private static string Spell(int reads, int upgrades, int writes) => new string('R', reads) + new string('U', upgrades) + new string('W', writes);

    private sealed class Bcl(LockRecursionPolicy policy) : ReaderWriterLockSlim(policy), IReaderWriterLock;
}
