namespace NormalizedSync.Benchmarks;

/// <summary>A lock that is free whenever it is entered. Always a struct, so that its calls are compiled into the set's loop.</summary>
internal interface IFreeLock
{
    void Enter(CancellationToken token);

    void Exit();
}

/// <summary>Many locks of one kind, for one thread.</summary>
internal abstract class LockSet
{
    public static Func<int, LockSet> Of<TLock>()
        where TLock : struct, IFreeLock => size => new Typed<TLock>(size);

    /// <summary>Enters and leaves each of the first <paramref name="locks"/> in turn, over and over, until it has made <paramref name="count"/> entries.</summary>
    public abstract void TakeInTurn(int locks, int count, CancellationToken token);

    /// <summary>Enters every lock, then leaves them in the reverse order.</summary>
    public abstract void HoldAll(CancellationToken token);

    private sealed class Typed<TLock>(int size) : LockSet
        where TLock : struct, IFreeLock
    {
        private readonly TLock[] _locks = [.. Enumerable.Range(0, size).Select(_ => new TLock())];

        public override void TakeInTurn(int locks, int count, CancellationToken token)
        {
            for (int i = 0, next = 0; i < count; i++, next = next + 1 == locks ? 0 : next + 1)
            {
                ref TLock gate = ref _locks[next];
                gate.Enter(token);
                gate.Exit();
            }
        }

        public override void HoldAll(CancellationToken token)
        {
            for (int i = 0; i < _locks.Length; i++)
            {
                _locks[i].Enter(token);
            }

            for (int i = _locks.Length - 1; i >= 0; i--)
            {
                _locks[i].Exit();
            }
        }
    }
}
