namespace NormalizedSync.Waiting;

/// <summary>The threads and tasks that wait for one primitive, and the protocol between them and its state word.</summary>
/// <remarks>
/// The lowest bit of the word is <see cref="Guarded"/>. While it is set, the word changes only under this queue's guard.
/// Every operation but the short ones of WaitQueue.Tasks.cs sets it, works on a copy of the word, serves the waiters, and writes the word back:
///
///   Guarded  means                                                                                       so a release
///   0        nobody is parked, or the first who is not Bypassed is Awake                                 is one compare-exchange
///   1        the first is Parked, a task waits, somebody has reserved, a handle mirrors it, or a flag    comes here
///
/// No wake-up is lost, because a waiter sets the bit with the same atomic update that reads the word. A release either came
/// before that and is seen, or fails its compare-exchange and comes here. An Awake thread returns here before it parks or leaves.
/// </remarks>
internal sealed partial class WaitQueue(IWaitable target, IWaitObserver? observer, bool isSignal = false)
{
    public const nint Guarded = 1;

    public readonly IWaitable Target = target;

    /// <summary>Null for a queue whose waits are only steps of a wait that is observed elsewhere.</summary>
    public readonly IWaitObserver? Observer = observer;

    /// <summary>Made once a thread spends much of its time waiting here.</summary>
    public Restriction? Restriction;

    /// <summary>The threads that have been spinning for some time.</summary>
    public int Spinners;

    private SpinGuard _guard;
    private nint _copy;

    // All waiters but the shared ones, in order of arrival. hang reads this name.
    private WaiterList _line;
    private WaiterList _condition;
    private int _reservations, _ordered, _tasks;
    private long _lastRelease;
    private QueueListing? _listing;
    private HandleMirror? _mirror;
    private ReleaseNote? _flag;
    private Turns _turns;

    public bool IsEmpty => _line.First is null && _shared.First is null;

    public bool HasOnlySharedWaiters => _line.First is null;

    public int Tasks => _tasks;

    /// <summary>Once it has had one. Never a signal, whose releases are not paired with waits: there the order decides whether one is too many.</summary>
    public bool LetsTasksPass { get; private set; }

    /// <summary>Whether barging is ruled out just now. Without the guard, a hint.</summary>
    public bool IsReserved => Atomic.Read(ref _reservations) + _tasks != 0;

    /// <summary>The last release that woke a thread, or entry by a queued one, or 0. Other releases read no clock.</summary>
    public long LastRelease => Atomic.Read(ref _lastRelease);

    /// <summary>Exact for the lock's owner, because threads join the condition only while they hold the lock.</summary>
    public bool HasPulseWaiters => _condition.First is not null;

    public HandleMirror? Mirror => Atomic.Read(ref _mirror);

    /// <summary>Whether the first waiter was woken before this time, and is still there. Read without the guard, as a hint.</summary>
    public bool IsFirstPassedOverSince(long time) => _line.First is ThreadWaiter { FirstWoken: not Waiter.Untimed and var woken } && woken < time;

    /// <summary>Whether a claim would succeed if nobody were ahead.</summary>
    public bool LooksAvailable(WaitMode mode, nint thread)
    {
        nint state = Atomic.Read(ref Target.State) & ~Guarded;
        return Target.TryTake(ref state, mode, thread);
    }

    /// <summary>One attempt by a caller that is not queued. It takes the guard only if the word is guarded and looks available.</summary>
    public static void TryTake(IWaitable target, WaitMode mode, nint thread, ref bool taken)
    {
        ref nint word = ref target.State;
        for (int attempt = 0; !taken; attempt++)
        {
            nint before = ReadAgain(ref word, attempt), state = before & ~Guarded, after = state;
            if (!target.TryTake(ref after, mode, thread))
            {
                return;
            }

            if (before != state && after != state && !EndsWithOperation(target))
            {
                target.Queue.Barge(mode, thread, ref taken);
                return;
            }

            try { }
            finally
            {
                taken = after == state || (before == state && Atomic.CompareExchange(ref word, after, before) == before);
            }
        }
    }

    /// <summary>Applies <see cref="IWaitable.Update"/> with a full fence, and wakes whom that concerns. Returns the state before.</summary>
    public static nint Update(IWaitable target, int argument)
    {
        ref nint word = ref target.State;
        for (int attempt = 0; ; attempt++)
        {
            nint before = ReadAgain(ref word, attempt), after = before;
            if ((before & Guarded) == 0)
            {
                target.Update(ref after, argument);
                if (Atomic.CompareExchange(ref word, after, before) == before)
                {
                    return before;
                }
            }
            else if (!EndsWithOperation(target))
            {
                return target.Queue.UpdateUnderGuard(argument);
            }
        }
    }

    /// <summary>The same, for a transition that must run exactly once while nothing else changes the word or the queue.</summary>
    public nint UpdateUnderGuard(int argument)
    {
        nint before;
        ReleaseNote? note;
        try { }
        finally
        {
            Enter();
            before = _copy;
            Target.Update(ref _copy, argument);
            note = _flag is null ? null : TakeFlagIfReleased();
            Exit();
        }

        note?.Write();
        return before;
    }

    /// <summary>Releases what the calling thread got just as an exception ended its wait.</summary>
    public void GiveBack(WaitMode mode)
    {
        Enter();
        Target.GiveBack(ref _copy, mode);
        Exit();
    }

    /// <summary>A thread's attempt from the queue, which it joins with the first call. If it fails, the thread says what it will do next.</summary>
    /// <param name="waiter">The thread's waiter. While it awaits a pulse, nothing happens.</param>
    /// <param name="next"><see cref="WaiterStatus.Parked"/>, or <see cref="WaiterStatus.Awake"/> if it will call again without a wake-up.</param>
    /// <param name="reserve">Whether nobody may barge until its next call.</param>
    /// <param name="now">The time of the call.</param>
    /// <param name="taken">Set if it has what it waits for, and is out of the queue.</param>
    public void Claim(ThreadWaiter waiter, WaiterStatus next, bool reserve, long now, ref bool taken)
    {
        try { }
        finally
        {
            Enter();
            if (waiter.Status == WaiterStatus.Idle)
            {
                Append(waiter);
            }
            else if (waiter is { Status: WaiterStatus.HandedOff, Mode: WaitMode.Shared })
            {
                _turns.RecordStall(now - _lastRelease);
            }

            AcceptHandOff(waiter);
            if (waiter.QueuedIn == this && TryTakeInTurn(waiter, waiter.Mode, waiter.ThreadId))
            {
                Remove(waiter, WaiterStatus.Granted);
                CountWriter(waiter);
                Atomic.Write(ref _lastRelease, now);
            }
            else if (waiter.QueuedIn == this)
            {
                SetStatus(waiter, next, reserve || waiter.IsOrdered);
            }

            taken = waiter.Status == WaiterStatus.Granted;
            Exit();
        }
    }

    /// <summary>Ends a wait with this status, unless it has ended. So giving up and being granted exclude each other.</summary>
    public void Leave(Waiter waiter, WaiterStatus status)
    {
        try { }
        finally
        {
            var wakes = default(WakeList);
            Enter();
            AcceptHandOff(waiter);
            if (waiter.QueuedIn == this)
            {
                Remove(waiter, status);
                if (waiter is AsyncWaiter)
                {
                    wakes.Add(waiter);
                }
                else if (((ThreadWaiter)waiter).FirstWoken != Waiter.Untimed)
                {
                    CountWriter(waiter);
                }
            }
            else if (waiter.Status == WaiterStatus.Idle)
            {
                waiter.Status = status;
            }

            Exit(wakes);
        }
    }

    /// <summary>Stops relying on a thread that may be running the application's code, and serves those behind it.</summary>
    public void Bypass(Waiter waiter, ref WakeList wakes, bool unlessParked = false)
    {
        // Nobody relies on a shared waiter. An event's has to stay Parked, so that it is granted even a Set that does not last.
        Enter();
        if (waiter.QueuedIn == this && waiter.Status == WaiterStatus.HandedOff)
        {
            TakeBack(waiter);
        }
        else if (waiter.QueuedIn == this && waiter.Mode != WaitMode.Shared && !(unlessParked && waiter.Status == WaiterStatus.Parked))
        {
            if (waiter.Status == WaiterStatus.Parked)
            {
                wakes.Add(waiter);
            }

            SetStatus(waiter, WaiterStatus.Bypassed, reserve: false);
        }

        ServeAndUnguard(ref wakes);
        _mirror?.Follow();
    }

    /// <summary>Releases a lock and joins its condition, in one step. Returns the note to fill out, if the lock was flagged.</summary>
    public ReleaseNote? ReleaseAndAwaitPulse(ThreadWaiter waiter)
    {
        Enter();
        _condition.Insert(waiter);
        waiter.Status = WaiterStatus.AwaitingPulse;
        Target.Update(ref _copy, 0);
        ReleaseNote? note = _flag is null ? null : TakeFlagIfReleased();
        Exit(default, WaitPolicy.ExtraWakeUpsInWait);
        return note;
    }

    /// <summary>Moves the first waiters of the condition to the queue. That wakes nobody: the caller holds the lock.</summary>
    public void Pulse(int count)
    {
        try { }
        finally
        {
            Enter();
            for (; count > 0 && _condition.First is { } waiter; count--)
            {
                Requeue(waiter);
            }

            Exit();
        }
    }

    /// <summary>Moves a waiter from the condition to the queue without a pulse. False if a pulse came first.</summary>
    public bool TryLeaveCondition(ThreadWaiter waiter)
    {
        Enter();
        bool waits = waiter.Status == WaiterStatus.AwaitingPulse;
        if (waits)
        {
            Requeue(waiter);
        }

        Exit();
        return waits;
    }

    /// <summary>Dozens of readers that retry at once would make nearly every compare-exchange fail, so later attempts back off.</summary>
    private static nint ReadAgain(ref nint word, int attempt)
    {
        if (attempt > 1)
        {
            new Spinner(Clock.Now, Nanoseconds.Infinite).Pause(Math.Min(Tuning.ShortestGap << Math.Min(attempt, 16), Tuning.SpinTime));
        }

        return Atomic.Read(ref word);
    }

    /// <summary>Whether the word was guarded only for another's operation. Callers that came to the guard for that would keep it guarded for yet others.</summary>
    private static bool EndsWithOperation(IWaitable target)
    {
        target.Queue._guard.AwaitExit();
        return (Atomic.Read(ref target.State) & Guarded) == 0;
    }

    private void Barge(WaitMode mode, nint thread, ref bool taken)
    {
        try { }
        finally
        {
            Enter();
            taken = TryTakeInTurn(null, mode, thread);
            Exit();
        }
    }

    /// <summary>Takes the guard, stops all other changes of the word, and copies it to <see cref="_copy"/> without the queue's bits.</summary>
    private void Enter()
    {
        _guard.Enter();
        ref nint word = ref Target.State;
        nint seen = Atomic.Read(ref word);
        while ((seen & Guarded) == 0 && Atomic.CompareExchange(ref word, seen | Guarded, seen) != seen)
        {
            seen = Atomic.Read(ref word);
        }

        _copy = seen & ~(Guarded | WriterBit);
    }

    private void Exit(WakeList wakes = default, int extraWakeUps = 0)
    {
        ServeAndUnguard(ref wakes, extraWakeUps);
        try
        {
            wakes.WakeAll();
        }
        finally
        {
            // Last: a handle that has just been closed throws, and a first-chance handler may wait for those in the list.
            _mirror?.Follow();
        }
    }

    /// <summary>Ends every operation, by seeing to it that no waiter sleeps beside what it waits for.</summary>
    private void ServeAndUnguard(ref WakeList wakes, int extraWakeUps = 0)
    {
        _guard.CheckHeld();
        bool staysGuarded = Serve(ref wakes, extraWakeUps) || _reservations + _tasks != 0 || _mirror is not null || _flag is not null;
        Invariant.Check((_copy & Guarded) == 0 && (Target.State & Guarded) != 0 && (_line.First is not null || (_reservations + _tasks + _ordered + _writers == 0 && _turns.FirstPassable is null)));

        // An exchange, so that a release is a full fence here too. If nothing changes, taking the guard was one.
        ref nint word = ref Target.State;
        nint state = _copy | WriterBit | (staysGuarded ? Guarded : 0);
        if (state != word)
        {
            Atomic.Exchange(ref word, state);
        }

        _guard.Exit();
    }
}
