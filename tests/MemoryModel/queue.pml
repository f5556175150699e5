/*
 * The protocol of Waiting/WaitQueue*.cs, WakeList.cs and Platform/Parker.cs on processors with store buffers. The inlines
 * bear the names of their methods.
 *
 * A store waits in its thread's buffer, and reaches memory in order at any later time. A load sees the thread's own buffer
 * first. An exchange and a compare-exchange that succeeds wait for the buffer to drain. One that fails does not, as on arm64.
 * What is touched only under the guard needs no buffer. Where the code reads the clock, the model chooses freely.
 *
 * Checked: no more threads are inside than the primitive admits, no thread sleeps for ever (an invalid end state), and when
 * all have ended, the word is as it should be and nothing is left in the queue.
 *
 *   LOCK, SEMAPHORE=permits or EVENT   the primitive. Thread 0 sets the event, and the others wait for it
 *   READWRITE                          a reader-writer lock. Each call reads or writes, and the readers may be overdue at any time
 *   THREADS, ROUNDS                    ROUNDS is the calls per thread, and 0 means any number
 *   GIVING_UP                          a wait may end at any time
 *   SPURIOUS                           a park may end for no reason
 *   BYPASS                             a thread in its park may be judged not to answer
 *   RESERVATIONS                       a queued thread may reserve or spin
 *   PULSES                             with a spin for the pulse, and with more wake-ups than the state suffices for
 *   TASKS                              with the hand-off to the threads behind them
 *   MIRROR
 *   TOKEN                              thread 1 is cancelled, and thread 0 does not release before it has ended. Needs THREADS=2
 *   LITMUS                             checks that a release by thread 0 is a full fence. Needs ROUNDS=1
 *
 * The other options each weaken one access. PLAIN_... makes it a load and a buffered store, and RELAXED_... leaves it
 * atomic but takes away its fence. .ci/checks/memory-model lists which of them must make the check fail.
 */

/* Locations. 0 marks an empty place in a buffer. */
#define Word  1
#define Guard 2
#define Data  3
#define Parker(thread)      (4 + thread)
#define WakeClaim(thread)   (4 + THREADS + thread)
#define ShownAwake(thread)  (4 + 2 * THREADS + thread)

#define Guarded 1

/* The parker's word. The native and the managed wait differ only in BYPASS. */
#define Running  0
#define Unparked 1
#define InWait   2

#define Idle          0
#define AwaitingPulse 1
#define Parked        2
#define Awake         3
#define Bypassed      4
#define Granted       5
#define HandedOff     6

mtype = { Barge, Update, Claim, Join, Leave, Bypass, ReleaseAndAwaitPulse, Pulse, LeaveCondition };

/* The primitive's transitions, on a word without Guarded. */
#if defined(LOCK)
#define Initial  0
#define Final    0
#define Capacity 1
#define CanTake(state, thread)   (state == 0)
#define AfterTake(state, thread) (2 * (thread + 1))
#define AfterUpdate(state)       0
#elif defined(READWRITE)
#define Initial  0
#define Final    0
#define Capacity THREADS
#define WriterWaits 2
#define Writer      4
#define Reader      8
#define CanTake(state, thread)   (isReader(thread) -> (state & (Writer | WriterWaits)) == 0 : (state & ~WriterWaits) == 0)
#define AfterTake(state, thread) (state + (isReader(thread) -> Reader : Writer))
#define AfterUpdate(state)       (state - (isReader(me) -> Reader : Writer))
#define GivenBack(state)         (state - Reader)
#elif defined(SEMAPHORE)
#define GivenBack(state)         (state + 2)
#define Initial  (2 * SEMAPHORE)
#define Final    Initial
#define Capacity SEMAPHORE
#define CanTake(state, thread)   (state != 0)
#define AfterTake(state, thread) (state - 2)
#define AfterUpdate(state)       (state + 2)
#else
#define Initial  0
#define Final    2
#define CanTake(state, thread)   (state == 2)
#define AfterTake(state, thread) state
#define AfterUpdate(state)       (resets -> 0 : 2)
#endif

#ifdef READWRITE
#define Room(thread) (isReader(thread) -> 1 : Capacity)
#else
#define WriterWaits  0
#define Room(thread) 1
#endif

#ifdef MIRROR
#define Mirrored Guarded
#else
#define Mirrored 0
#endif

byte memory[4 + 3 * THREADS];

#define Depth 3
typedef Buffer { byte count; byte place[Depth]; byte value[Depth] };
Buffer buffer[THREADS];

/* What the guard protects. The sets of threads are masks. */
byte copy;
byte line[THREADS], queued;
byte condition[THREADS], awaiting;
byte status[THREADS];
byte reserved, tasks, ordered, readers;

/* The system's own wake-up of a thread, or the completion of a task. */
bool signal[THREADS];

byte inside, ended;
bool isCancelled;

/* Used only within one indivisible step, and so not part of the state. */
hidden byte i, j, spare, before, waiter, found, isAnyAwake, writers;

#define bit(thread) (1 << (thread))
#define isReader(thread) ((readers & bit(thread)) != 0)
#define mine buffer[me]
#define drained (mine.count == 0)
#define load(at) \
    (mine.place[2] == at -> mine.value[2] : (mine.place[1] == at -> mine.value[1] : (mine.place[0] == at -> mine.value[0] : memory[at])))
#define hasRoom (mine.count < Depth)

inline Push(at, stored) { mine.value[mine.count] = stored; mine.place[mine.count] = at; mine.count++ }

inline Store(at, stored) { d_step { hasRoom; Push(at, stored) } }

#ifdef RELAXED_GUARD
#define guardFence true
#else
#define guardFence drained
#endif

#ifdef RELAXED_RELEASE
#define releaseFence true
#else
#define releaseFence drained
#endif

#ifdef RELAXED_UNPARK
#define unparkFence true
#else
#define unparkFence drained
#endif

/* Under the guard. */

/* A macro, because an inline takes no array. */
#define Unlink(list, length, thread) \
    j = 0; \
    do :: list[j] != thread -> j++ :: else -> break od; \
    length--; \
    do :: j < length -> list[j] = list[j + 1]; j++ :: else -> break od; \
    list[j] = 0

/* A reader is in no list here: its status says all. */
inline Append(thread) {
    if
    :: isReader(thread)
    :: else -> line[queued] = thread; queued++
    fi;
    ordered = (ordered != 0 -> ordered | bit(thread) : 0);
    status[thread] = Parked
}

inline MoveLastToFront(thread) {
    j = queued - 1;
    do :: j > 0 -> line[j] = line[j - 1]; j-- :: else -> break od;
    line[0] = thread
}

inline Remove(thread, outcome) {
    if
    :: isReader(thread)
    :: else -> Unlink(line, queued, thread)
    fi;
    reserved = reserved & ~bit(thread);
    ordered = ordered & ~bit(thread);
    status[thread] = outcome
}

inline CountWriters() {
    writers = 0;
    for (j : 0 .. THREADS - 1) {
        writers = writers + (WriterWaits && !isReader(j) && (status[j] == Parked || status[j] == Awake) -> 1 : 0)
    }
}

inline Requeue(thread) { Unlink(condition, awaiting, thread); Append(thread) }

#define isQueued(thread) (status[thread] >= Parked && status[thread] <= Bypassed)

/* The guard's compare-exchange has just drained the buffer, so the fence of a claim that succeeds adds nothing. */
inline AddToWakes(thread) {
    if
    :: tasks & bit(thread) -> wakes = wakes | bit(thread)
    :: !(tasks & bit(thread)) && load(WakeClaim(thread)) == 0 -> memory[WakeClaim(thread)] = 1; wakes = wakes | bit(thread)
    :: else
    fi
}

inline TryTakeInTurn() {
    spare = copy;
    i = 0;
    do
    :: reserved != 0 && !isReader(me) && i < queued && line[i] != me && CanTake(spare, me) ->
        spare = (status[line[i]] == Bypassed -> spare : AfterTake(spare, line[i]));
        i++
    :: else -> break
    od;
    CountWriters();
    taken = CanTake(spare, me) && !(isReader(me) && writers != 0);
    copy = (taken -> AfterTake(copy, me) : copy)
}

/* Sets found if readers remain, and the next release may be theirs. */
inline ServeShared() {
    CountWriters();
    for (i : 0 .. THREADS - 1) {
        if
        :: isReader(i) && status[i] == Parked && (writers == 0 || isOverdue) ->
            if
#ifdef READERS_LEAVE_UNGUARDED
            :: !CanTake(copy, i)
#else
            :: !CanTake(copy, i) -> found = true
#endif
            :: CanTake(copy, i) && isOverdue -> copy = AfterTake(copy, i); status[i] = HandedOff; AddToWakes(i)
            :: else -> status[i] = Awake; AddToWakes(i)
            fi
        :: else
        fi
    }
}

/* Leaves in copy what the word is to be. */
inline Serve() {
    found = false;
#ifdef READWRITE
    ServeShared();
#endif
    spare = copy;
    isAnyAwake = false;
    i = 0;
    do
    :: i == queued -> break
    :: else ->
        waiter = line[i];
        if
        :: status[waiter] == Bypassed -> i++
        :: status[waiter] != Bypassed && !CanTake(spare, waiter) && !(isAnyAwake && wakesExtra) -> found = found || (!isAnyAwake && status[waiter] == Parked); break
#ifdef PULSES
        :: status[waiter] != Bypassed && !CanTake(spare, waiter) && isAnyAwake && wakesExtra ->
            i++;
            if
            :: status[waiter] == Parked -> status[waiter] = Awake; AddToWakes(waiter)
            :: else
            fi
#endif
        :: else ->
            before = spare;
            spare = AfterTake(spare, waiter);
            if
            :: (tasks & bit(waiter)) || spare == before -> copy = AfterTake(copy, waiter); Remove(waiter, Granted); AddToWakes(waiter)
            :: !(tasks & bit(waiter)) && (ordered & bit(waiter)) && status[waiter] == Parked -> copy = AfterTake(copy, waiter); Remove(waiter, HandedOff); AddToWakes(waiter)
            :: else ->
                isAnyAwake = true;
                i++;
                if
                :: status[waiter] == Parked ->
                    status[waiter] = Awake;
#ifdef STATUS_WITHOUT_GUARD
                    Push(ShownAwake(waiter), 1);
#endif
                    AddToWakes(waiter)
                :: else
                fi
            fi
        fi
    od;
    wakesExtra = false;
    isOverdue = false;
    CountWriters();
    copy = copy | (writers != 0 -> WriterWaits : 0) | (found || reserved != 0 -> Guarded : Mirrored)
}

inline Apply() {
    if
    :: operation == Barge -> TryTakeInTurn()
    :: operation == Update -> copy = AfterUpdate(copy)
    :: operation == Claim ->
#ifdef STATUS_WITHOUT_GUARD
        memory[ShownAwake(me)] = 0;
#endif
        if
        :: status[me] == Idle -> Append(me)
        :: status[me] == HandedOff -> status[me] = Granted
        :: else
        fi;
        if
        :: isQueued(me) ->
            TryTakeInTurn();
            if
            :: taken -> Remove(me, Granted)
            :: else -> status[me] = (spins -> Awake : Parked); reserved = (reserves || (ordered & bit(me)) -> reserved | bit(me) : reserved & ~bit(me))
            fi
        :: else
        fi;
        reserves = false;
        taken = status[me] == Granted;
        status[me] = (taken -> Idle : status[me])
    :: operation == Leave ->
        if
        :: status[me] == HandedOff -> status[me] = Granted
        :: isQueued(me) ->
            Remove(me, Idle);
            if
            :: tasks & bit(me) -> AddToWakes(me)
            :: else
            fi
        :: else
        fi
    :: operation == Bypass ->
        if
#ifdef GivenBack
        :: status[other] == HandedOff ->
#ifndef KEEP_HAND_OFF
            copy = GivenBack(copy);
#endif
            Append(other);
            if
            :: isReader(other)
            :: else -> MoveLastToFront(other)
            fi;
            status[other] = Bypassed
#endif
        :: isQueued(other) && !(tasks & bit(other)) && !isReader(other) ->
            if
            :: status[other] == Parked -> AddToWakes(other)
            :: else
            fi;
            status[other] = Bypassed;
            reserved = reserved & ~bit(other)
        :: else
        fi;
        other = 0
#ifdef TASKS
    :: operation == Join -> Append(me); reserved = reserved | bit(me); ordered = ordered | bit(me)
#endif
#ifdef PULSES
    :: operation == ReleaseAndAwaitPulse -> condition[awaiting] = me; awaiting++; status[me] = AwaitingPulse; copy = AfterUpdate(copy)
    :: operation == Pulse || operation == LeaveCondition ->
        waiter = (operation == Pulse -> condition[0] : me);
        if
        :: status[waiter] == AwaitingPulse -> Requeue(waiter)
        :: else
        fi
#endif
    fi;
    operation = 0
}

/* The parker and the wake list. */

inline Reset() {
#ifdef PLAIN_RESET
    d_step { hasRoom; Push(Parker(me), Running); signal[me] = false }
#else
    d_step { drained; memory[Parker(me)] = Running; signal[me] = false }
#endif
}

inline Sleep() {
    if
    :: true ->
        if
        :: signal[me]
#ifdef PULSES
        /* Nobody is left to pulse. Were anybody queued now, going on could hide its lost wake-up. */
        :: d_step { timeout && status[me] == AwaitingPulse; assert(queued == 0); isOver = true }
#endif
        fi
#if defined(SPURIOUS) || defined(GIVING_UP)
    :: true
#endif
    fi
}

inline Park() {
    if
#ifdef PLAIN_ANNOUNCE
    :: load(Parker(me)) == Running -> Store(Parker(me), InWait); Sleep()
#else
    :: d_step { drained && memory[Parker(me)] == Running; memory[Parker(me)] = InWait; signal[me] = false }; Sleep()
#endif
    :: load(Parker(me)) != Running
    fi;
    Reset()
}

inline ReleaseWakeClaim() {
#ifdef PLAIN_CLAIM_RELEASE
    Store(WakeClaim(other), 0)
#else
    d_step { drained; memory[WakeClaim(other)] = 0 }
#endif
}

/* Asks for Bypass if the thread may not answer. */
inline Wake() {
#ifdef PLAIN_UNPARK
    seen = load(Parker(other));
    d_step { hasRoom; Push(Parker(other), Unparked); signal[other] = signal[other] || seen == InWait; seen = 0 }
#else
    atomic {
        unparkFence;
        if
        :: tasks & bit(other) -> signal[other] = true
        :: else ->
            if
            :: memory[Parker(other)] == Unparked -> operation = Bypass
            :: memory[Parker(other)] == Running
            :: memory[Parker(other)] == InWait -> signal[other] = true
#ifdef BYPASS
            :: memory[Parker(other)] == InWait -> signal[other] = true; operation = Bypass
#endif
            fi;
            memory[Parker(other)] = Unparked
        fi
    }
#endif
}

/* One operation of the queue: Enter, its own part, Exit and WakeAll, which may come round again to pass a waiter over. */
inline Operate(first) {
#ifdef READWRITE
    if
    :: skip
    :: readers != 0 -> isOverdue = true
    fi;
#endif
    d_step { guardFence && memory[Guard] == 0; memory[Guard] = 1; operation = first };
    do
    ::
#ifdef PLAIN_GUARDED_BIT
        copy = load(Word) & ~(Guarded | WriterWaits);
        d_step { hasRoom; Push(Word, copy | Guarded); Apply(); Serve() };
#else
        d_step { drained || (load(Word) & Guarded); copy = load(Word) & ~(Guarded | WriterWaits); memory[Word] = memory[Word] | Guarded; Apply(); Serve() };
#endif
        /* The store to the guard waits in the buffer, so nobody can tell that it is made in the same step. */
        if
        :: d_step { copy == load(Word) && hasRoom; copy = 0; Push(Guard, 0) }
#ifdef PLAIN_PUBLISH
        :: d_step { copy != load(Word) && mine.count < Depth - 1; Push(Word, copy); copy = 0; Push(Guard, 0) }
#else
        :: d_step { copy != load(Word) && drained; memory[Word] = copy; copy = 0; Push(Guard, 0) }
#endif
        fi;
        do
        :: d_step { operation == 0 && wakes != 0; other = (wakes & 1 -> 0 : (wakes & 2 -> 1 : 2)); wakes = wakes & ~bit(other) };
#ifdef WAKE_BEFORE_CLAIM_RELEASE
            Wake();
            ReleaseWakeClaim()
#else
            ReleaseWakeClaim();
            Wake()
#endif
        :: else -> break
        od;
        if
        :: d_step { operation == 0; other = 0 }; break
        :: d_step { operation != 0 && guardFence && memory[Guard] == 0; memory[Guard] = 1 }
        fi
    od;
    skip
}

/* The calls. A loop of a load and a compare-exchange is one step: its rounds that fail change nothing. */

inline TryTake() {
    if
    :: !CanTake((load(Word) & ~Guarded), me)
#ifdef EVENT
    :: d_step { CanTake((load(Word) & ~Guarded), me); taken = true }
#else
    :: d_step { drained && !(memory[Word] & Guarded) && CanTake(memory[Word], me); memory[Word] = AfterTake(memory[Word], me); taken = true }
    :: (load(Word) & Guarded) && CanTake((load(Word) & ~Guarded), me) -> Operate(Barge)
#endif
    fi
}

inline Release() {
    if
#ifdef SKIP_UNCHANGED_SET
    :: load(Word) == AfterUpdate(0)
#endif
    :: d_step { releaseFence && !(memory[Word] & Guarded); memory[Word] = AfterUpdate(memory[Word]) }
    :: load(Word) & Guarded -> Operate(Update)
    fi
}

#define seesToken (me == 1 && isCancelled)

/* Ends with taken set, or with isOver and the thread still in the queue. */
inline WaitInQueue() {
    do
    :: Operate(Claim);
        if
        :: d_step { taken; spins = false; isOver = false }; break
        :: d_step { !taken && isOver; spins = false }; break
#ifdef GIVING_UP
        :: d_step { !taken && !mustHold; spins = false; isOver = true }; break
#endif
#ifdef TOKEN
        :: d_step { !taken && seesToken; spins = false; isOver = true }; break
#endif
        :: d_step { !taken && !isOver && !seesToken && spins; spins = false }
        :: !taken && !isOver && !seesToken && !spins ->
#ifdef STATUS_WITHOUT_GUARD
            /* It may park again at once if it reads, without the guard, that it is not Awake. */
            do
            :: Park();
                if
                :: break
                :: !load(ShownAwake(me))
                fi
            od
#else
            Park()
#endif
        fi;
#ifdef RESERVATIONS
        if
        :: skip
        :: d_step { !isReader(me); reserves = true }
        :: d_step { !isReader(me); reserves = true; spins = true }
        :: d_step { !isReader(me); spins = true }
        fi
#endif
    od;
    skip
}

inline Take() {
    TryTake();
    if
    :: taken
#ifdef TASKS
    :: d_step { !taken && memory[WakeClaim(me)] == 0 && me != 0; tasks = tasks | bit(me); signal[me] = false };
        Operate(Join);
        if
        :: skip
#ifdef GIVING_UP
        :: Operate(Leave)
#endif
        fi;
        d_step { signal[me]; signal[me] = false; tasks = tasks & ~bit(me); taken = status[me] == Granted; status[me] = Idle }
#endif
    :: !taken ->
        Reset();
        WaitInQueue();
#if defined(GIVING_UP) || defined(TOKEN)
        if
        :: isOver -> Operate(Leave); d_step { taken = status[me] == Granted; status[me] = Idle; isOver = false }
        :: else
        fi
#endif
    fi
}

inline AwaitPulse() {
    d_step { inside--; taken = false };
    Reset();
    /* With three threads, at most one is queued behind the first. */
    if
    :: skip
    :: wakesExtra = true
    fi;
    Operate(ReleaseAndAwaitPulse);

    /* A thread that spins for its pulse claims as Awake although nobody has woken it. */
    if
    :: skip
    :: spins = true
    fi;
    do
    :: WaitInQueue();
        if
        :: d_step { taken; mustHold = false; inside++; assert(inside <= Capacity) }; break
        :: else -> Operate(LeaveCondition); d_step { isOver = false; mustHold = true }
        fi
    od
}

#ifdef TOKEN
/* The only unpark that no change under the guard comes before. */
active proctype Canceller() {
    isCancelled = true;
    d_step { signal[1] = signal[1] || memory[Parker(1)] == InWait; memory[Parker(1)] = Unparked }
}
#endif

#ifdef LITMUS
/* Thread 0 writes Data, releases and reads the flag. The observer writes the flag, fences, and reads Data and the word. */
bool flag, releaserMissed, observerMissed;

#if defined(LOCK)
#define isReleased ((memory[Word] & ~Guarded) != 2)
#elif defined(EVENT)
#define isReleased (memory[Word] & 2)
#else
#define isReleased true
#endif

active proctype Observer() {
    flag = true;
    observerMissed = memory[Data] == 0 || !isReleased
}

active proctype Judge() {
end:
    atomic { releaserMissed && observerMissed -> assert(!(releaserMissed && observerMissed)) }
}
#endif

proctype Thread(byte me) {
    mtype operation;
    byte round, wakes, other, seen;
    bool taken, reserves, spins, isOver, mustHold, resets, wakesExtra, isOverdue;

    do
    :: d_step { ROUNDS == 0 || round < ROUNDS; round = round + (ROUNDS == 0 -> 0 : 1) };
#ifdef EVENT
        if
        :: me == 0 ->
            /* A Set or a Reset may come before the last Set. */
            if
            :: skip
            :: Release()
#ifndef LITMUS
            :: resets = true; Release(); resets = false
#endif
            fi;
            taken = true
        :: else -> Take(); taken = false
        fi;
#else
#ifdef READWRITE
        if
        :: readers = readers | bit(me)
        :: readers = readers & ~bit(me)
        fi;
#endif
        Take();
#endif
        if
        :: !taken
        :: taken ->
#ifndef EVENT
            d_step { inside = inside + Room(me); assert(inside <= Capacity) };
#ifdef PULSES
            if
            :: skip
            :: awaiting > 0 -> Operate(Pulse)
            :: AwaitPulse()
            fi;
#endif
            inside = inside - Room(me);
#endif
#ifdef TOKEN
            me != 0 || ended > 0;
#endif
#ifdef LITMUS
            if
            :: me == 0 -> Store(Data, 1)
            :: else
            fi;
#endif
            Release();
#ifdef LITMUS
            releaserMissed = releaserMissed || (me == 0 && !flag);
#endif
            taken = false
        fi
#ifdef EVENT
    :: d_step { round == ROUNDS && (me != 0 || memory[Word] & 2); round = 0 }; break
#else
    :: d_step { round == ROUNDS; round = 0 }; break
#endif
    od;
    atomic {
        drained;
        ended++;
        assert(ended < THREADS || (memory[Word] == (Final | Mirrored) && queued == 0 && awaiting == 0 && reserved == 0 && ordered == 0))
    }
}

inline Flush(thread) {
    d_step {
        buffer[thread].count > 0;
        memory[buffer[thread].place[0]] = buffer[thread].value[0];
        for (i : 1 .. Depth - 1) {
            buffer[thread].place[i - 1] = buffer[thread].place[i];
            buffer[thread].value[i - 1] = buffer[thread].value[i]
        };
        buffer[thread].place[Depth - 1] = 0;
        buffer[thread].value[Depth - 1] = 0;
        buffer[thread].count--
    }
}

init {
    atomic {
        memory[Word] = Initial | Mirrored;
        run Thread(0);
        run Thread(1);
#if THREADS > 2
        run Thread(2)
#endif
    };
end:
    do
    :: Flush(0)
    :: Flush(1)
#if THREADS > 2
    :: Flush(2)
#endif
    od;
    skip
}
