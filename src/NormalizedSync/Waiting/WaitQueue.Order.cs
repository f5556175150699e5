namespace NormalizedSync.Waiting;

// Who goes next. All of this runs under the guard.
//
// Running threads may barge past the queue, which avoids convoys, unless a waiter has reserved. So a thread is woken to take
// for itself, and owns nothing while it is not running. There are two exceptions, which are served by hand-off:
//
// - Tasks, and as in the runtime's semaphore, the threads behind them.
// - Readers whose turn has come. A waiting writer stops new readers. The writers that wait as the first of them enters go one
//   after another, and further ones until the readers have waited for a turn (Turns.cs). Then all waiting readers enter together.
//
// A thread that enters in a tight loop would be behind a task again at once, and every entry would cost a context switch. So it is
// passable: it stays at the end of the queue, is served as if there were no tasks, and they let one such thread ahead in each turn.
internal sealed partial class WaitQueue
{
    /// <summary>In the word of an <see cref="IReadWriteWaitable"/>: a writer is queued. Readers heed it, and running writers may pass.</summary>
    public const nint WriterWaits = 2;

    private const int NoBatch = -1;

    public readonly IReadWriteWaitable? ReadWrite = target.Kind == WaitKind.ReaderWriterLock ? (IReadWriteWaitable)target : null;

    // The parked ones are at the end, so nobody walks past those that have been woken.
    private WaiterList _shared;
    private int _writers, _writersBeforeReaders = NoBatch;

    private nint WriterBit => _writers == 0 ? 0 : WriterWaits;

    private Waiter? LastParkedShared => _shared.First?.Previous is { Status: WaiterStatus.Parked } last ? last : null;

    public bool IsWriter(WaitMode mode) => ReadWrite is not null && mode is WaitMode.Exclusive or WaitMode.Upgrade;

    /// <summary>Takes for a queued waiter, or with null for a newcomer. One that may not barge takes only what those ahead leave over.</summary>
    private bool TryTakeInTurn(Waiter? self, WaitMode mode, nint thread)
    {
        if (mode == WaitMode.Shared)
        {
            return _writers == 0 && Target.TryTake(ref _copy, mode, thread);
        }

        nint spare = _copy;
        bool mayBarge = mode == WaitMode.Upgrade || (_reservations + _tasks == 0 && (mode == WaitMode.Exclusive || _writers == 0));
        for (Waiter? ahead = mayBarge ? self : _line.First; ahead != self; ahead = ahead.Next)
        {
            if (ahead!.Status != WaiterStatus.Bypassed && !Target.TryTake(ref spare, ahead.Mode, ahead.ThreadId))
            {
                return false;
            }
        }

        return Target.TryTake(ref spare, mode, thread) && Target.TryTake(ref _copy, mode, thread);
    }

    /// <summary>Goes down the queue for as long as the state suffices, and a little further if asked. True if the next release has to come here.</summary>
    private bool Serve(ref WakeList wakes, int extraWakeUps)
    {
        bool areReadersDue = LastParkedShared is not null && ServeShared(ref wakes);
        nint spare = _copy;
        bool isAnyAwake = false;

        // Each thread that is awake serves again as it claims, so after a few of them the walk may end. A hand-off must not wait for that.
        int earlierAwake = 0;
        for (Waiter? waiter = _line.First, next; waiter is not null && (earlierAwake < WaitPolicy.MostSpinners || _ordered + _tasks != 0); waiter = next)
        {
            next = waiter.Next;
            if (waiter.Status == WaiterStatus.Bypassed)
            {
                continue;
            }

            bool fits = Target.TryTake(ref spare, waiter.Mode, waiter.ThreadId);
            if (!fits && (!isAnyAwake || extraWakeUps-- == 0))
            {
                return areReadersDue || (!isAnyAwake && waiter.Status == WaiterStatus.Parked);
            }

            if (waiter.Status == WaiterStatus.Awake)
            {
                isAnyAwake = true;
                earlierAwake++;
            }
            else if (waiter.IsOrdered)
            {
                HandOff(waiter, ref wakes);
            }
            else
            {
                isAnyAwake = true;
                Wake(waiter, Clock.Now, ref wakes);
            }
        }

        return areReadersDue;
    }

    /// <summary>Serves all parked shared waiters or none. True if they remain, and the next release may be theirs.</summary>
    private bool ServeShared(ref WakeList wakes)
    {
        if (_writers != 0 && _writersBeforeReaders != 0)
        {
            return false;
        }

        nint spare = _copy;
        bool fits = Target.TryTake(ref spare, WaitMode.Shared, 0);
        long now = ReadWrite is null ? _turns.Start : Clock.Now;
        bool isOverdue = _turns.IsOver(now), isDue = _writers == 0 || isOverdue;
        if (!fits || !isDue)
        {
            return isDue;
        }

        if (isOverdue)
        {
            Atomic.Write(ref _lastRelease, now);
            _turns.Begin(now);
        }

        _writersBeforeReaders = NoBatch;
        for (Waiter? waiter = LastParkedShared, previous; waiter is { Status: WaiterStatus.Parked }; waiter = previous)
        {
            previous = waiter == _shared.First ? null : waiter.Previous;
            if (isOverdue || spare == _copy)
            {
                HandOff(waiter, ref wakes);
            }
            else
            {
                Wake(waiter, now, ref wakes);
            }
        }

        return false;
    }

    /// <summary>For a waiter that has had its chance, whether it entered or gave up.</summary>
    private void CountWriter(Waiter waiter)
    {
        if (IsWriter(waiter.Mode) && _shared.First is not null)
        {
            _writersBeforeReaders = _writersBeforeReaders == NoBatch ? _writers : Math.Max(0, _writersBeforeReaders - 1);
        }
    }

    private void Wake(Waiter waiter, long now, ref WakeList wakes)
    {
        var thread = (ThreadWaiter)waiter;
        Atomic.Write(ref _lastRelease, now);
        thread.FirstWoken = thread.FirstWoken == Waiter.Untimed && waiter.Mode != WaitMode.Shared ? now : thread.FirstWoken;
        waiter.Status = WaiterStatus.Awake;
        wakes.Add(waiter);
    }

    /// <summary>It is final for a task, and for what takes nothing from others, such as a set event, which may be reset before the thread runs.</summary>
    private void HandOff(Waiter waiter, ref WakeList wakes)
    {
        nint before = _copy;
        bool granted = Target.TryTake(ref _copy, waiter.Mode, waiter.ThreadId);
        Invariant.Check(granted);
        Remove(waiter, waiter is not ThreadWaiter || _copy == before ? WaiterStatus.Granted : WaiterStatus.HandedOff);
        wakes.Add(waiter);
    }

    private void AcceptHandOff(Waiter waiter)
    {
        if (waiter.Status == WaiterStatus.HandedOff)
        {
            Invariant.Check(waiter.QueuedIn == this);
            Atomic.Write(ref waiter.QueuedIn, null);
            waiter.Status = WaiterStatus.Granted;
        }
    }

    /// <summary>The thread has been woken already. It keeps a permit for which the semaphore has no room any more.</summary>
    private void TakeBack(Waiter waiter)
    {
        nint before = _copy;
        Target.GiveBack(ref _copy, waiter.Mode);
        if (_copy != before)
        {
            Append(waiter, atFront: true);
            SetStatus(waiter, WaiterStatus.Bypassed, reserve: false);
        }
    }

    private void Append(Waiter waiter, bool atFront = false)
    {
        _guard.CheckHeld();
        waiter.IsOrdered = _ordered + _tasks != 0 && !waiter.IsPassable;
        Waiter? next = _turns.Join(waiter);
        ListOf(waiter).Insert(waiter, atFront || waiter.Mode == WaitMode.Upgrade ? ListOf(waiter).First : next);
        _ordered += waiter.IsOrdered ? 1 : 0;
        waiter.QueuedIn = this;
        waiter.Status = WaiterStatus.Parked;
        if (IsWriter(waiter.Mode))
        {
            ReadWrite!.Revoke(ref _copy);
        }
    }

    private void Requeue(Waiter waiter)
    {
        // The time spent idle must not look like a wait for the lock. The fence pairs with RecentStatus: a reader that sees
        // the new status cannot see the old time.
        Atomic.Exchange(ref waiter.Since, Waiter.Untimed);
        _condition.Remove(waiter);
        Append(waiter);
    }

    private void Remove(Waiter waiter, WaiterStatus status)
    {
        if (waiter is not ThreadWaiter)
        {
            RemoveTask(waiter, status);
            return;
        }

        SetStatus(waiter, status, reserve: false);
        _turns.Leave(waiter, status);
        ListOf(waiter).Remove(waiter);
        _ordered -= waiter.IsOrdered ? 1 : 0;
        _writersBeforeReaders = _shared.First is null ? NoBatch : _writersBeforeReaders;
        Atomic.Write(ref waiter.QueuedIn, status == WaiterStatus.HandedOff ? this : null);
    }

    /// <summary>Also keeps the counts and the order that follow from the status.</summary>
    private void SetStatus(Waiter waiter, WaiterStatus status, bool reserve)
    {
        _guard.CheckHeld();
        Invariant.Check(waiter.QueuedIn == this && !(reserve && waiter.Mode == WaitMode.Shared));
        if (waiter.Mode == WaitMode.Shared && status == WaiterStatus.Parked)
        {
            _shared.Remove(waiter);
            _turns.Start = LastParkedShared is null ? waiter.Since : Math.Min(_turns.Start, waiter.Since);
            _shared.Insert(waiter);
        }

        bool stopsReaders = IsWriter(waiter.Mode) && !waiter.IsRestricted && status is WaiterStatus.Parked or WaiterStatus.Awake;
        _writers += (stopsReaders ? 1 : 0) - (waiter.StopsReaders ? 1 : 0);
        waiter.StopsReaders = stopsReaders;
        waiter.Status = status;
        if (waiter.HasReserved != reserve)
        {
            waiter.HasReserved = reserve;
            Atomic.Write(ref _reservations, _reservations + (reserve ? 1 : -1));
        }
    }

    private ref WaiterList ListOf(Waiter waiter) => ref waiter.Mode == WaitMode.Shared ? ref _shared : ref _line;
}
