using System.Diagnostics;

namespace NormalizedSync;

// The reader-writer lock's algorithm. Above the queue's bits Guarded and WriterWaits, its state word has:
//
//   Writer    the owner may write. None of those below is set
//   Upgrader  the owner holds the upgradeable mode and does not write
//   Biased    readers may count themselves in _slots instead of here, so no writer may enter
//   Reader    the unit of a count: the threads that read, without those in _slots and without the owner
//
// A reader adds itself to a slot and then reads the word. A writer sets Guarded, which readers take as no bias, and then moves
// the slots' counts into the word. With a fence inside each pair, the writer counts the reader or the reader backs out.
//
// WaitQueue.Order.cs has the order in which waiting readers and writers enter.
//
// A thread finds its own reads in its ReadHolds. The two fast paths skip that table: the first reader of a free lock signs
// _firstReader, and a thread's only read, in a slot, is noted in CurrentThread.
[DebuggerDisplay("{DebuggerDisplay,nq}")]
public partial class NormalizedReaderWriterLockSlim : IReadWriteWaitable
{
    private const int Writer = 4;
    private const int Upgrader = 8;
    private const int Biased = 16;
    private const int Reader = 32;

    // The arguments of Update that are no sums of the above.
    private const int SetBias = 1;
    private const int RevokeBias = -1;

    // Where a thread's read is counted, if not in a slot.
    private const int InWord = -1;
    private const int AsOwner = -2;

    // Added to the id in _firstReader, which is even, as that thread exits.
    private const int HasLeft = 1;

    private static long s_lastId;

    private readonly long _id = Atomic.Add(ref s_lastId, 1);
    private nint _state;
    private WaitQueue? _queue;
    private ReaderSlots _slots;

    // Each of these two equals a thread's id only while that thread holds the lock, and only that thread writes it.
    private nint _firstReader, _owner;

    // Only the owner changes these. The last counts all writes so far, for concurrency restriction.
    private int _writes, _upgrades;
    private bool _ownerReads;
    private int _entries;

    // The reads since the last write that met or followed another reader. A hint: readers update it without order.
    private byte _sharedReads;

    WaitKind IWaitable.Kind => WaitKind.ReaderWriterLock;
    nint IWaitable.Owner => Atomic.Read(ref _owner);
    int IWaitable.Entries => _entries;
    ref nint IWaitable.State => ref _state;
    WaitQueue IWaitable.Queue => Queue;

    private WaitQueue Queue => Atomic.Read(ref _queue) ?? Atomic.Publish(ref _queue, new WaitQueue(this, Recorder.Instance));

    private bool IsBiased => (Atomic.Read(ref _state) & (Biased | WaitQueue.Guarded)) == Biased;

    private string DebuggerDisplay => DebuggerText.Of(
        this, Wording.Count(CurrentReadCount, "reader") + (_owner == 0 ? "" : $", {DebuggerText.Holder(_owner)} to {(_writes != 0 ? "write" : "upgrade")}"), _disposed);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool TryRead(long timeout, CancellationToken token = default) =>
        (!Runtime.AbortsThreads && !token.IsCancellationRequested && !_disposed && TryReadFast()) || TryReadSlowly(timeout, token);

    // The word is read first: a compare-exchange that failed would take its cache line from all other readers.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool TryReadFast()
    {
        nint me = CurrentThread.IdOrNone, state = Atomic.Read(ref _state);
        if (state == 0)
        {
            return _firstReader == (me | HasLeft) ? TryReadFirst(me) : TryReadAfterAnother(me);
        }

        // With no other mode or reader in the word, and no other read on this thread, it cannot be a recursion.
        if (state != Biased || CurrentThread.OnlyRead != 0 || CurrentThread.TabledReads != 0 || !TryEnterSlot(ref CurrentThread.ReaderSlot))
        {
            return false;
        }

        CurrentThread.OnlyRead = _id;
        return true;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool TryReadFirst(nint me)
    {
        if (Atomic.CompareExchange(ref _state, Reader, 0) != 0)
        {
            return false;
        }

        _firstReader = me;
        return true;
    }

    // Between distant cores readers seldom overlap, but taking turns costs them as much.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private bool TryReadAfterAnother(nint me)
    {
        if (_slots.Exist)
        {
            CountSharedRead();
        }

        return me != CurrentThread.None && TryReadFirst(me);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private bool TryReadSlowly(long timeout, CancellationToken token)
    {
        ThreadRecord thread = BeginEntry(token);
        thread.Reads.MakeRoom();
        if (_owner == thread.Id || ReadDepth(thread) != 0)
        {
            Reread(thread);
            return true;
        }

        bool taken = false;
        int countedIn = InWord;
        try
        {
            try { }
            finally
            {
                taken = IsBiased && TryEnterSlot(ref thread.Reads.PreferredSlot);
                countedIn = taken ? thread.Reads.PreferredSlot : InWord;
            }

            if (!taken)
            {
                if (Atomic.Read(ref _state) >= Reader)
                {
                    _slots.EnsureCreated();
                    CountSharedRead();
                }

                Take(WaitMode.Shared, timeout, ref taken, token);
            }
        }
        finally
        {
            if (taken)
            {
                thread.Reads.Add(_id, countedIn);
            }
        }

        return taken;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool TryEnterSlot(ref int slot)
    {
        _slots.Enter(ref slot);
        if (IsBiased)
        {
            return true;
        }

        ExitSlot(slot);
        return false;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void ExitSlot(int slot)
    {
        if (!_slots.TryExit(slot))
        {
            // A writer that is emptying the slots holds the guard, so this comes after the count has arrived in the word.
            WaitQueue.Update(this, -Reader);
        }
    }

    /// <summary>Revoking a bias costs a cache miss for each slot, so it takes as many shared reads, which cost one each, to set it.</summary>
    private void CountSharedRead()
    {
        if ((Atomic.Read(ref _state) & (Biased | WaitQueue.Guarded)) == 0 && _queue?.HasOnlySharedWaiters != false && ++_sharedReads >= ReaderSlots.Count)
        {
            _sharedReads = 0;
            Queue.UpdateUnderGuard(SetBias);
        }
    }

    /// <summary>A read by a thread that holds some mode already. It never waits.</summary>
    private void Reread(ThreadRecord thread)
    {
        int depth = ReadDepth(thread);
        CheckRecursion(isRecursive: depth != 0 || _writes != 0, depth);
        try { }
        finally
        {
            if (_firstReader == thread.Id)
            {
                _firstReader = 0;
                thread.Reads.Add(_id, InWord);
            }
            else if (CurrentThread.OnlyRead == _id)
            {
                CurrentThread.OnlyRead = 0;
                thread.Reads.Add(_id, CurrentThread.ReaderSlot);
            }

            if (depth == 0)
            {
                _ownerReads = true;
                thread.Reads.Add(_id, AsOwner);
            }
            else
            {
                thread.Reads.At(thread.Reads.Find(_id)).Depth++;
            }
        }
    }

    /// <summary>Undoes one entry of the read mode.</summary>
    /// <exception cref="SynchronizationLockException">The calling thread does not hold that mode.</exception>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void ExitReadLock()
    {
        if (!Runtime.AbortsThreads && _firstReader == CurrentThread.IdOrNone)
        {
            _firstReader = CurrentThread.IdOrNone | HasLeft;
            Add(-Reader);
        }
        else if (!Runtime.AbortsThreads && CurrentThread.OnlyRead == _id)
        {
            CurrentThread.OnlyRead = 0;
            ExitSlot(CurrentThread.ReaderSlot);
        }
        else
        {
            ExitReadFromHolds();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void ExitReadFromHolds()
    {
        ref ReadHolds reads = ref ThreadRecord.Current.Reads;
        int index = reads.Find(_id);
        if (index < 0)
        {
            ThrowNotHeld("read");
        }

        try { }
        finally
        {
            int countedIn = reads.At(index).CountedIn;
            if (--reads.At(index).Depth == 0)
            {
                reads.RemoveAt(index);
                Uncount(countedIn);
            }
            else
            {
                // Every exit of the runtime's lock is a full fence, also one that changes no shared count.
                Atomic.Fence();
            }
        }
    }

    private void Uncount(int countedIn)
    {
        if (countedIn == AsOwner)
        {
            _ownerReads = false;
            Atomic.Fence();
        }
        else if (countedIn == InWord)
        {
            Add(-Reader);
        }
        else
        {
            ExitSlot(countedIn);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool TryWrite(long timeout, CancellationToken token = default)
    {
        nint me = CurrentThread.IdOrNone, free = Atomic.Read(ref _state) & WaitQueue.WriterWaits;
        if (Runtime.AbortsThreads || me == CurrentThread.None || _disposed || token.IsCancellationRequested || Atomic.CompareExchange(ref _state, free + Writer, free) != free)
        {
            return TryOwn(WaitMode.Exclusive, timeout, token);
        }

        _owner = me;
        _writes = 1;
        CountWrite();
        return true;
    }

    /// <summary>Undoes one entry of the write mode.</summary>
    /// <exception cref="SynchronizationLockException">The calling thread does not hold that mode.</exception>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void ExitWriteLock()
    {
        if (!Runtime.AbortsThreads && _owner == CurrentThread.IdOrNone && _writes == 1 && _upgrades == 0 && !_ownerReads)
        {
            _writes = 0;
            _owner = 0;
            Add(-Writer);
        }
        else
        {
            ExitOwned(ref _writes, "write");
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void CountWrite()
    {
        _sharedReads = 0;
        CurrentThread.CountEntry(ref _entries);
    }

    /// <summary>Enters the write mode, with <see cref="WaitMode.Exclusive"/>, or the upgradeable one.</summary>
    private bool TryOwn(WaitMode mode, long timeout, CancellationToken token = default)
    {
        ThreadRecord thread = BeginEntry(token);
        ref int depth = ref mode == WaitMode.Exclusive ? ref _writes : ref _upgrades;
        bool taken = false;
        if (_owner == thread.Id)
        {
            bool upgrades = mode == WaitMode.Exclusive && _writes == 0;
            CheckRecursion(isRecursive: !upgrades || _ownerReads, depth);
            mode = upgrades ? WaitMode.Upgrade : mode;
            taken = !upgrades;
        }
        else if (ReadDepth(thread) != 0)
        {
            throw new LockRecursionException("A thread that only reads cannot enter another mode: two such threads would deadlock. Enter the upgradeable mode first.");
        }

        try
        {
            if (!taken)
            {
                Take(mode, timeout, ref taken, token);
            }
        }
        finally
        {
            if (taken)
            {
                _owner = thread.Id;
                depth++;
                if (mode != WaitMode.Upgradeable)
                {
                    CountWrite();
                }
            }
        }

        return taken;
    }

    /// <summary>Exits one level of the write or the upgradeable mode. The word then shows the strongest mode that the thread still holds.</summary>
    private void ExitOwned(ref int depth, string mode)
    {
        if (OwnDepth(depth) == 0)
        {
            ThrowNotHeld(mode);
        }

        try { }
        finally
        {
            int before = _writes != 0 ? Writer : Upgrader;
            depth--;
            int after = _writes != 0 ? Writer : _upgrades != 0 ? Upgrader : _ownerReads ? Reader : 0;
            if (after == Reader)
            {
                ref ReadHolds reads = ref ThreadRecord.Current.Reads;
                reads.At(reads.Find(_id)).CountedIn = InWord;
                _ownerReads = false;
            }

            if (after is Reader or 0)
            {
                _owner = 0;
            }

            Add(after - before);
        }
    }

    private void Take(WaitMode mode, long timeout, ref bool taken, CancellationToken token)
    {
        ((IReadWriteWaitable)this).PrepareFor(mode);
        SpinPolicy.Take(_policy, this, mode, mode == WaitMode.Upgrade ? _owner : 0, timeout, ref taken, hasMetAnother: false, token);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void Add(int change)
    {
        nint before = Atomic.Read(ref _state) & ~WaitQueue.Guarded;
        if (Atomic.CompareExchange(ref _state, before + change, before) != before)
        {
            WaitQueue.Update(this, change);
        }
    }

    private int ReadDepth(ThreadRecord thread) =>
        _firstReader == thread.Id || CurrentThread.OnlyRead == _id ? 1 : thread.Reads.Find(_id) is >= 0 and int index ? thread.Reads.At(index).Depth : 0;

    private int OwnDepth(int depth) => _owner == ThreadRecord.CurrentId ? depth : 0;

    bool IWaitable.TryTake(ref nint state, WaitMode mode, nint thread)
    {
        bool fits = mode switch
        {
            WaitMode.Shared => (state & (Writer | WaitQueue.WriterWaits)) == 0,
            WaitMode.Upgradeable => (state & (Writer | Upgrader | WaitQueue.WriterWaits)) == 0,

            // A callback that the thread ran inside its wait may have exited the upgradeable mode.
            WaitMode.Upgrade => (state & ~WaitQueue.WriterWaits) == Upgrader && _owner == thread,
            _ => (state & ~WaitQueue.WriterWaits) == 0,
        };
        state += fits ? ChangeFor(mode) : 0;
        return fits;
    }

    void IWaitable.Update(ref nint state, int argument)
    {
        if (argument == RevokeBias)
        {
            ((IReadWriteWaitable)this).Revoke(ref state);
        }
        else
        {
            // A queued writer has revoked the bias as it joined, and would not do so again.
            state = argument != SetBias ? state + argument : (state & Writer) == 0 && _queue!.HasOnlySharedWaiters ? state | Biased : state;
        }

        Invariant.Check(state >= 0 && ((state & Writer) == 0 || (state & ~WaitQueue.WriterWaits) == Writer));
    }

    void IReadWriteWaitable.Revoke(ref nint state) => state += (state & Biased) == 0 ? 0 : (_slots.TakeAll() * Reader) - Biased;

    void IReadWriteWaitable.PrepareFor(WaitMode mode)
    {
        if (mode is WaitMode.Exclusive or WaitMode.Upgrade && (Atomic.Read(ref _state) & Biased) != 0)
        {
            Queue.UpdateUnderGuard(RevokeBias);
        }
    }

    void IWaitable.GiveBack(ref nint state, WaitMode mode) => state -= ChangeFor(mode);

    private static int ChangeFor(WaitMode mode) => mode switch
    {
        WaitMode.Shared => Reader,
        WaitMode.Upgradeable => Upgrader,
        WaitMode.Upgrade => Writer - Upgrader,
        _ => Writer,
    };
}
