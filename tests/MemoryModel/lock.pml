/*
 * The protocol of NormalizedLock.Ownership.cs on processors with store buffers. The inlines bear the names of its methods.
 *
 * A store to the owner word, the state byte or the guard waits in its thread's buffer, and reaches memory in order at any
 * later time. A load sees the thread's own buffer first. A fence and a successful atomic wait for the buffer to drain. A
 * compare-exchange that fails does not, as on arm64. The queue is touched only under the guard, so it needs no buffer.
 * Where the code counts exits or reads the clock, the model chooses freely.
 *
 * Checked: mutual exclusion, and that no thread sleeps for ever (an invalid end state).
 *
 * Options: THREADS; ROUNDS, the entries per thread, where 0 means any number; ATOMIC_EXIT; GIVING_UP; PULSES.
 * Each option named NO_... takes out one ordering, and must make the check fail.
 */

#define HasWaiters  1
#define LeaderAwake 2
#define Fenced      4

#define Owner 0
#define State 1
#define Guard 2

#define Idle          0
#define AwaitingPulse 1
#define Queued        2
#define Signaled      3
#define Granted       4

#define Nobody 255

byte memory[3];
chan buffer[THREADS] = [4] of { byte, byte };

/* For each thread and location: how many stores are in the buffer, and the last of them. */
byte pending[THREADS * 3];
byte latest[THREADS * 3];

byte queue[THREADS];
byte queued;
byte status[THREADS];
bool unparked[THREADS];
byte inside;

/* With NO_SECOND_BARRIER: the barrier is not paid again after Fenced was cleared. */
bool paid;

#define slot(location) (me * 3 + location)
#define load(location) (pending[slot(location)] > 0 -> latest[slot(location)] : memory[location])
#define drained (len(buffer[me]) == 0)
#define store(location, value) \
    d_step { len(buffer[me]) < 4; latest[slot(location)] = value; buffer[me] ! location, latest[slot(location)]; pending[slot(location)]++ }

inline EnterGuard() { atomic { drained && memory[Guard] == 0; memory[Guard] = 1 } }

inline ExitGuard() { store(Guard, 0) }

inline TryAcquire() {
    if
    :: d_step { drained && memory[Owner] == 0; memory[Owner] = me + 1; held = true }
    :: load(Owner) != 0
    fi
}

inline Append(thread) { d_step { queue[queued] = thread; queued++; status[thread] = Queued } }

inline Remove(thread, outcome) {
    d_step {
        status[thread] = outcome;
        do
        :: queue[i] != thread -> i++
        :: else -> break
        od;
        queued--;
        do
        :: i < queued -> queue[i] = queue[i + 1]; i++
        :: else -> break
        od;
        queue[i] = 0;
        i = 0
    }
}

inline PublishQueue() {
    store(State, (load(State) & Fenced) | (queued == 0 -> 0 : (status[queue[0]] == Signaled -> HasWaiters | LeaderAwake : HasWaiters)))
}

inline WakeAll() {
    if
    :: d_step { other != Nobody && drained; unparked[other] = true; other = Nobody }
    :: other == Nobody
    fi
}

inline WakeLeaderIfAsleep() {
    if
    :: (load(State) & (HasWaiters | LeaderAwake)) == HasWaiters ->
        EnterGuard();
        d_step {
            if
            :: queued > 0 && status[queue[0]] == Queued -> other = queue[0]; status[other] = Signaled
            :: else
            fi
        }
        PublishQueue();
        ExitGuard();
        WakeAll()
    :: else
    fi
}

inline Compete() {
    status[me] = Queued;
    PublishQueue();
#ifndef NO_FENCE_IN_COMPETE
    drained;
#endif
    TryAcquire();
    if
    :: held -> Remove(me, Granted); PublishQueue()
    :: else
    fi
}

inline Flush() {
    do
    :: d_step { i < THREADS && len(buffer[i % THREADS]) == 0; i++ }
    :: atomic { i == THREADS -> i = 0; break }
    od
}

inline JoinQueue() {
    EnterGuard();
    Append(me);
#ifndef ATOMIC_EXIT
    if
    :: (load(State) & Fenced) == 0 && !paid ->
        PublishQueue();
        ExitGuard();
#ifndef NO_BARRIER
        drained;
        Flush();
#endif
        EnterGuard();
#ifdef NO_SECOND_BARRIER
        paid = true;
#endif
        store(State, load(State) | Fenced)
    :: else
    fi;
#endif
    if
    :: status[me] != Granted -> Compete()
    :: else
    fi;
    ExitGuard()
}

inline TryClaim() {
    EnterGuard();
    if
    :: status[me] == Signaled -> Compete()
    :: else
    fi;
    held = status[me] == Granted;
    ExitGuard()
}

inline Leave() {
    EnterGuard();
    d_step { held = status[me] == Granted; wasSignaled = status[me] == Signaled }
    if
    :: !held -> Remove(me, Idle); PublishQueue()
    :: else
    fi;
    ExitGuard();
    if
    :: wasSignaled -> wasSignaled = false; WakeLeaderIfAsleep()
    :: else
    fi
}

inline Park() { d_step { unparked[me] && drained; unparked[me] = false } }

inline ParkUntilClaimed() {
    do
    :: held -> break
    :: !held ->
        if
        :: Park(); TryClaim()
#ifdef GIVING_UP
        /* Decided on the way in: a waiter that may always give up could never be seen to hang. */
        :: timed -> Leave(); break
#endif
        fi
    od;
    atomic { status[me] = Idle; timed = false }
}

inline ExchangeOwner() {
#ifdef NO_FENCE_IN_RELEASE
    store(Owner, 0)
#else
    d_step { drained; memory[Owner] = 0 }
#endif
}

inline Release() {
    if
    :: (load(State) & HasWaiters) == 0 ->
        /* ReturnToPlainExits */
        EnterGuard();
        if
        :: queued == 0 -> store(State, 0)
        :: else
        fi;
        ExitGuard()
    :: (load(State) & HasWaiters) != 0 ->
        /* TryHandOff */
        EnterGuard();
        if
        :: queued > 0 -> other = queue[0]; Remove(other, Granted); PublishQueue(); store(Owner, other + 1); held = false
        :: else
        fi;
        ExitGuard();
        WakeAll()
    :: true
    fi;
    if
    :: held -> held = false; ExchangeOwner(); WakeLeaderIfAsleep()
    :: else
    fi
}

inline Exit() {
    if
    :: load(State) == 0 ->
        held = false;
        store(Owner, 0);
#ifdef ATOMIC_EXIT
        /* The fence that ExitFence asks for. The exchange of ExitDespiteAborts is this without the step between. */
        drained;
#endif
        if
        :: load(State) != 0 ->
            /* WakeLateArrival */
#ifndef NO_FENCE_FOR_LATE_ARRIVAL
            drained;
#endif
            WakeLeaderIfAsleep()
        :: else
        fi
    :: else -> Release()
    fi
}

inline EnterRoom() { d_step { inside++; assert(inside == 1 && load(Owner) == me + 1) } }

active [THREADS] proctype Thread() {
    byte me = _pid, other = Nobody, i, round;
    bool held, timed, wasSignaled;

    do
    :: break
    :: d_step { ROUNDS == 0 || round < ROUNDS; round = round + (ROUNDS != 0) }
        TryAcquire();
        if
        :: held
        :: else ->
#ifdef GIVING_UP
            if :: timed = true :: true fi;
#endif
            JoinQueue();
            TryClaim();
            ParkUntilClaimed()
        fi;
#ifdef PULSES
        if
        :: held && me == 0 ->
            /* Wait, which may time out at any moment before a pulse. */
            EnterGuard(); status[me] = AwaitingPulse; ExitGuard();
            Release();
            EnterGuard();
            if
            :: status[me] == AwaitingPulse -> status[me] = Idle; ExitGuard(); JoinQueue()
            :: else -> ExitGuard()
            fi;
            TryClaim();
            ParkUntilClaimed()
        :: held && me != 0 ->
            /* Pulse: the one way into the queue without a barrier. */
            EnterGuard();
            if
            :: status[0] == AwaitingPulse -> Append(0); PublishQueue()
            :: else
            fi;
            ExitGuard()
        :: true
        fi;
#endif
        if
        :: held -> EnterRoom(); inside--; Exit()
        :: else
        fi
    od
}

active [THREADS] proctype StoreBuffer() {
    byte me = _pid - THREADS, location, value;

end:
    do
    :: d_step {
        buffer[me] ? location, value;
        memory[location] = value;
        pending[slot(location)]--;
        latest[slot(location)] = (pending[slot(location)] > 0 -> latest[slot(location)] : 0);
        location = 0;
        value = 0
    }
    od
}
