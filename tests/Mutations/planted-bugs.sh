# The bugs that .ci/checks/mutations plants, one at a time, in a scratch copy of the library:
#
#     plant DESCRIPTION FILE TEST OLD NEW [MESSAGE]
#
# OLD must occur exactly once in src/NormalizedSync/FILE. TEST is a regular expression for the tests that must catch it.
# MESSAGE is a text that the failure must contain.

queue=Waiting/WaitQueue.cs
order=Waiting/WaitQueue.Order.cs
tasks=Waiting/WaitQueue.Tasks.cs
blocking=Waiting/BlockingWait.cs
pulse=Waiting/BlockingWait.Pulse.cs
readerwriter=NormalizedReaderWriterLockSlim.State.cs
lone=NormalizedSemaphoreSlim.LoneTask.cs
lock='\.LockTests.managed_1cpu'
modes=ReaderWriterTests.managed_1cpu
async=AsyncLockTests.native_2cpu
condition=ConditionTests.managed_1cpu
semaphore=SemaphoreTests.managed_1cpu
event=EventTests.managed_1cpu

# The state word and the queue.

plant 'Word: a waiter sets Guarded with a read and a write' $queue "$lock.*Two_threads" \
    'Atomic.CompareExchange(ref word, seen | Guarded, seen) != seen' 'Atomic.Exchange(ref word, seen | Guarded) < 0'

plant 'Word: it is unguarded although the first waiter is parked' $order "$lock.*Two_threads" \
    ' || (!isAnyAwake && waiter.Status == WaiterStatus.Parked)' '' Deadlock

plant 'Word: an entry takes it with a read and a write' $queue '\.LockTests.native_2cpu.*A_spinner_and' \
    'Atomic.CompareExchange(ref word, after, before) == before);' 'Atomic.Exchange(ref word, after) >= 0);'

plant 'Word: a release of the semaphore ignores Guarded' NormalizedSemaphoreSlim.State.cs "$semaphore.*(Two_releases|Two_threads)" \
    'return ((state & WaitQueue.Guarded) | _disposed) == 0' 'return _disposed == 0' Deadlock

plant 'Word: Set ignores Guarded' NormalizedManualResetEventSlim.cs "$event.*Set_releases_parked" \
    'Atomic.Read(ref _state) & ~WaitQueue.Guarded;' 'Atomic.Read(ref _state);' Deadlock

plant 'Queue: a thread that gives up does not pass its wake-up on' $queue "$lock.*A_wake_up_for" \
    'Remove(waiter, status);' 'Remove(waiter, status); _line.First?.Status = WaiterStatus.Awake;' Deadlock

plant 'Queue: a batch stops at the first thread that it wakes' $order "$semaphore.*A_batch_serves" \
    'if (waiter.Status == WaiterStatus.Bypassed)' 'if (waiter.Status == WaiterStatus.Bypassed || isAnyAwake)'

plant 'Queue: a thread is only woken by Set, and so misses it after a Reset' $order "$event.*Set_releases_parked" \
    'isOverdue || spare == _copy' 'isOverdue' Deadlock

plant 'Queue: a second release relies on the thread that the first has woken' NormalizedSemaphoreSlim.State.cs "$semaphore.*Further_releases" \
    '&& (before == 0 || !HasWaiters)' '' Deadlock

plant 'Queue: a batch relies on a thread that was woken before' NormalizedSemaphoreSlim.State.cs "$semaphore.*A_batch_that_began" \
    'Queue.UpdateUnderGuard(0);' '' Deadlock

# Reservations, and waiters that are bypassed.

plant 'Reservation: a newcomer barges past it' $order "$lock.*Nobody_gets_in_before" \
    'mayBarge ? self' 'mayBarge || self is null ? self' 'is honoured'

plant 'Reservation: it leaves the word unguarded' $queue "$lock.*Nobody_gets_in_before" \
    ' || _reservations + _tasks != 0' '' 'is honoured'

plant 'Reservation: a task makes none' $order "$semaphore.*at_the_head_of_a_convoy" \
    '(_reservations + _tasks == 0 &&' '(_reservations == 0 &&' 'nobody barges'

plant 'Bypass: a waiter for an event is passed over, and so misses a short Set' $queue "$event.*waits_elsewhere" \
    ' && waiter.Mode != WaitMode.Shared' '' Deadlock

plant 'Bypass: the waiter keeps its reservation' $queue "$lock.*passed_over_as_away" \
    'SetStatus(waiter, WaiterStatus.Bypassed, reserve: false);' 'waiter.Status = WaiterStatus.Bypassed;'

plant 'Bypass: those behind wait for it all the same' $order "$lock.*stuck_in_a_callback_gets_in" \
    'if (waiter.Status == WaiterStatus.Bypassed)' 'if (false)' Livelock

plant 'Bypass: a reservation behind it waits for it' $order "$lock.*reserves_behind" \
    'ahead!.Status != WaiterStatus.Bypassed && ' ''

plant 'Bypass: a second unpark counts as answered' Platform/Parker.cs "$lock.*cancelled_while_stuck" \
    ': before != Unparked;' ': true;' Deadlock

# Wait and Pulse.

plant 'Pulse: a wait that times out forgets that it was pulsed' $pulse "$condition.*never_spent.*TimedOut" \
    'pulsed = held || !_queue.TryLeaveCondition(_waiter!);' '_queue.TryLeaveCondition(_waiter!); pulsed = held;'

plant 'Pulse: it moves two waiters' NormalizedLock.State.cs "$condition.*One_pulse" \
    'all ? int.MaxValue : 1' 'all ? int.MaxValue : 2'

plant 'Pulse: Wait releases the lock before it joins the condition' $queue "$condition.*is_not_lost" \
    '_condition.Insert(waiter);
        waiter.Status = WaiterStatus.AwaitingPulse;
        Target.Update(ref _copy, 0);' \
    'Target.Update(ref _copy, 0); Exit(); Enter(); _condition.Insert(waiter); waiter.Status = WaiterStatus.AwaitingPulse;' Deadlock

plant 'Pulse: it is lost when the waiter throws' $pulse "$condition.*whose_callback_throws" \
    '_queue.Pulse(1);' '' Deadlock

plant 'Pulse: an interrupt that it wins over is lost' $pulse "$condition.*stays_pending" \
    'Scheduler.RestoreInterrupt();' ''

plant 'Pulse: Wait wakes only one from the line' $queue "$condition.*behind_a_woken_thread" \
    ', WaitPolicy.ExtraWakeUpsInWait' '' Deadlock

plant 'Pulse: Wait does not spin for it' $pulse 'ConditionTests.native_2cpu.*during_the_spin' \
    'doublings, ref held);' 'doublings, ref held, limit: 0);' 'a spin wherever'

plant 'Pulse: Wait spins although a woken thread has long had no processor' $pulse 'ConditionTests.native_2cpu.*woken_long_ago' \
    '!_queue.IsFirstPassedOverSince(_start - (WaitPolicy.Turn / 4))' 'true' 'a spin only behind'

# The reader-writer lock.

plant 'Bias: a reader does not read the word again after it has counted itself' $readerwriter "$modes.*races_the_revocation" \
    'if (IsBiased)' 'if (true)' 'mutual exclusion'

plant 'Bias: a reader trusts it while a writer is emptying the slots' $readerwriter "$modes.*races_the_revocation" \
    '(Biased | WaitQueue.Guarded)) == Biased;' 'Biased) == Biased;' 'mutual exclusion'

plant 'Bias: a writer that joins the queue does not revoke it' $order "$modes.*A_bias_that_is_set" \
    'ReadWrite!.Revoke(ref _copy);' '' Deadlock

plant 'Bias: it is set although a writer is in line' $readerwriter "$modes.*A_bias_that_is_set" \
    ' && _queue!.HasOnlySharedWaiters' '' Deadlock

plant 'Bias: a reader counts itself with a read and a write' ReaderWriter/ReaderSlots.cs "$modes.*meet_in_one_slot" \
    'Atomic.CompareExchange(ref count, before + 1, before) != before' 'Atomic.Exchange(ref count, before + 1) < 0'

plant 'Modes: the first reader takes the word with a read and a write' $readerwriter 'ReaderWriterTests.native_2cpu.*race_to_be_the_first' \
    'Atomic.CompareExchange(ref _state, Reader, 0) != 0' 'Atomic.Exchange(ref _state, Reader) < 0'

plant 'Modes: an upgrade queues behind a writer' $order "$modes.*An_upgrade_passes" \
    'atFront || waiter.Mode == WaitMode.Upgrade' 'atFront' Deadlock

plant 'Batches: readers pass a writer that is woken and has yet to run' $queue "$modes.*has_yet_to_run" \
    '_copy | WriterBit |' '_copy |' 'does not pass a writer'

plant 'Batches: the readers go after the first writer' $order "$modes.*go_in_a_row" \
    '== NoBatch ? _writers :' '== NoBatch ? 0 :' batches

plant 'Batches: later writers keep the readers out' $order "$modes.*go_in_a_row" \
    'isDue = _writers == 0 || isOverdue' 'isDue = _writers == 0' batches

plant 'Batches: a turn outlives its readers' $order "$modes.*leaves_no_turn" \
    '_writersBeforeReaders = _shared.First is null ? NoBatch : _writersBeforeReaders;' '' 'slept on until a timeout'

plant 'Hand-off: it is not taken back from a thread in a callback' $queue "$modes.*handed_the_lock_in_a_callback" \
    'TakeBack(waiter);' '' Deadlock

plant 'Hand-off: a thread behind a task is only woken' $order "$semaphore.*is_handed_its_permit" \
    'else if (waiter.IsOrdered)' 'else if (waiter is AsyncWaiter)' 'every release is accepted'

# The async lock.

plant 'Async lock: a release does not check its generation in the queue' NormalizedAsyncLock.State.cs "$async.*disposed_twice" \
    'unchecked((int)state) == argument ?' '(state & Step) != 0 ?' 'only its holder'

plant 'Async lock: a second await takes the place of the first' Platform/Continuation.cs "$async.*Of_two_awaits" \
    ' && (stage & step & Claimed) == 0' ''

plant 'Async lock: a continuation that is registered during the grant never runs' Platform/Continuation.cs "$async.*registered_as_the_lock" \
    'wait.Advance(Registered);' 'if (wait.IsOver(version)) { wait.Advance(Registered); } else { Atomic.Add(ref wait._stage, Registered); }' 'free at the end'

plant 'Async lock: a waiter is reused while a callback can reach it' NormalizedAsyncLock.Entry.cs "$async.*A_late_callback.*Canceled" \
    '_isReusable = isReusable;' '_isReusable = status == WaiterStatus.Granted;' 'still waits'

# Tasks and wait handles.

plant 'Task: one that is cancelled before it joins never ends' $tasks "$semaphore.*races_the_end.*Canceled" \
    'wakes.Add(waiter);' '' Deadlock

plant 'Convoy: a task joins by the short path although the others have left' $tasks "$semaphore.*race_a_join" \
    'bool hasJoined = _tasks != 0 && ' 'bool hasJoined = '

plant 'Convoy: a release to the last task leaves the word guarded' $tasks "$semaphore.*last_two" \
    'first = _tasks > 1 && ' 'first = _tasks > 0 && '

plant 'Convoy: a release ignores the flag of a watch' $tasks "$semaphore.*answers_a_watch" \
    ' && _flag is null' '' "the holder's note"

plant 'Convoy: a thread at its head is taken for a task' $tasks "$semaphore.*at_the_head_of_a_convoy" \
    ' && _line.First is not ThreadWaiter' ''

plant 'Convoy: a release does not check its generation' $tasks "$async.*first_of_a_convoy" \
    ' && Atomic.Read(ref word) == (held | Guarded)' '' 'one holder'

plant 'Task: its waiter is reused while its cancellation callback runs' Waiting/AsyncWaiter.cs 'SemaphoreTests.native_2cpu.*A_late_cancellation' \
    'return isUnregistered && _timer' 'return (isUnregistered || true) && _timer'

plant 'Task: one waits alone although a queue has just been made' $lone "$semaphore.*about_to_wait_alone" \
    'waits = _queue is null && ' 'waits = ' Deadlock

plant 'Task: a lone one is not moved to the queue' $lone "$semaphore.*stays_ahead" \
    '_loneTask?.MoveTo(queue);' ''

plant 'Task: it joins before a passable thread that has left' Waiting/Turns.cs "$semaphore.*looping_thread" \
    'waiter == FirstPassable ? waiter.Next : FirstPassable' 'FirstPassable'

plant 'Task: it passes no thread' $blocking 'TasksAndThreadsTests.Linux_8.*One_task' \
    '_queue.LetsTasksPass && ' 'false && '

plant 'Task: it lets no thread ahead' Waiting/Turns.cs 'TasksAndThreadsTests.Linux_8.*never_pause' \
    'isDue ? first.Next : first' 'first'

plant 'Task: it spins behind another' Waiting/TaskSpin.cs 'TaskSpinTests.*behind_another' \
    ' && target.Queue.IsReserved' ' && false'

plant 'Task: it spins in full however often that fails' Waiting/TaskSpin.cs 'TaskSpinTests.*learns_not_to_spin' \
    'Record(taken, budget, budget)' 'Record(true, budget, budget)'

plant 'Back-off: nobody leaves the other alone' Waiting/Spinner.cs 'BackOffTests.*follows_another' \
    'if (Now < end && _start' 'if (false && _start'

plant 'Back-off: a lock does so at any age' Waiting/Spinner.cs 'BackOffTests.*too_new' \
    'target.Kind != WaitKind.Lock' 'true'

plant 'Back-off: it goes on where the other gains nothing' Waiting/Spinner.cs 'BackOffTests.*take_turns' \
    'target.Entries - entries > Math.Max(1, gap / (3 * Tuning.ShortestGap))' 'true'

plant 'Back-off: it goes on where the other gains little' Waiting/Spinner.cs 'BackOffTests.*stays_whole' \
    'Math.Max(1, gap / (3 * Tuning.ShortestGap))' '1'

plant 'Handle: it follows a stale state' Waiting/HandleMirror.cs "$event.*The_wait_handle" \
    '_guard.Enter();
            nint state = Atomic.Read(ref _target.State) & ~WaitQueue.Guarded;' \
    'nint state = Atomic.Read(ref _target.State) & ~WaitQueue.Guarded; _guard.Enter();'

# Parking and waking.

plant 'Parker: an unpark that comes first is forgotten' Platform/Parker.cs "$lock.*Two_threads" \
    'Atomic.CompareExchange(ref _word, natively ? InNativeWait : InManagedWait, Running) == Running' 'Atomic.Exchange(ref _word, natively ? InNativeWait : InManagedWait) >= Running' Deadlock

plant 'Parker: a native wait is not woken, and ends only by its timeout' Platform/Parker.cs '\.LockTests.native_1cpu.*Two_threads' \
    'AddressWait.Wake(ref _word);' '' 'slept on until a timeout'

plant 'Parker: a waiter is woken before its claim is released' Waiting/ThreadWaiter.cs "$lock.*(Two_threads|A_newcomer)" \
    'Atomic.Exchange(ref _wakePending, 0);
        return Parker.Unpark()' 'bool answers = Parker.Unpark(); Atomic.Exchange(ref _wakePending, 0); return answers' Deadlock

# Only an allocation that fails shows these.

plant 'Memory: a task allocates after it has joined the line' Waiting/AsyncWaiter.cs "$semaphore.*A_task_that_cannot_be_made" \
    'listing?.Return();' '_ = new WeakReference(this);'

plant 'Memory: a contended exit allocates' $queue "$lock.*A_first_wait_that_runs_out" \
    'return target.Queue.UpdateUnderGuard(argument);' '_ = new WeakReference(target); return target.Queue.UpdateUnderGuard(argument);' 'allocates nothing'

plant 'Memory: a waiter is not returned if its token cannot be registered' Waiting/ThreadWaiter.cs "$lock.*A_first_wait_that_runs_out" \
    'rented = waiter;
            waiter._registration = Callbacks.Register(WakeForCancellation, waiter, token);' \
    'waiter._registration = Callbacks.Register(WakeForCancellation, waiter, token); rented = waiter;' 'returned its waiters'

plant 'Memory: a batch stops at the first task that cannot be completed' Waiting/WakeList.cs "$semaphore.*although_completing" \
    'failure ??= e;' 'throw;'

plant 'Memory: Wait keeps the pulse when it runs out' $pulse "$condition.*A_pulse_for_a_waiter_that_runs_out" \
    'pulsed && failure is not null' 'pulsed && failure is not (null or OutOfMemoryException)' Deadlock

plant 'Memory: Wait does not restore the recursion when it runs out' NormalizedLock.State.cs "$condition.*as_often_as_before" \
    'finally
        {
            _recursion = recursion;' 'catch (OutOfMemoryException) { recursion = 0; throw; } finally { _recursion = recursion;'

# Only a handler that re-enters shows these.

plant 'Handler: a thread in a managed wait is trusted to answer unless it pumps' Platform/Parker.cs "$lock.*handler_of_an_interrupted.*Awaits" \
    '? _signal.Set() :' '? _signal.Set() || !_signal.MayPump :' Deadlock

plant 'Handler: a nested wait does not pass over the one around it' Waiting/ThreadWaiter.cs "$lock.*On_Mono" \
    'BypassOuterWaits(thread, waiter);' '' Deadlock

plant 'Handler: a thread in a nested wait is trusted to answer a pulse' Waiting/ThreadWaiter.cs "$condition.*On_Mono" \
    ' && Inner?.Queue is null' '' Deadlock

plant 'Handler: tasks are completed before threads are woken' Waiting/WakeList.cs "$semaphore.*handler_of_a_failed_completion" \
    'else if (waiter is ThreadWaiter)' 'else if (false)' Deadlock

# The library's own checks must be the first to see these.

plant 'Invariant: a waiter that leaves keeps its reservation' $order "$lock.*A_standing_reservation_ends" \
    'SetStatus(waiter, status, reserve: false);' 'waiter.Status = status;' 'ServeAndUnguard expected'

plant 'Invariant: the line changes without the guard' $queue "$lock.*Two_threads" \
    'Enter();
            if (waiter.Status == WaiterStatus.Idle)
            {
                Append(waiter);
            }
            else ' 'if (waiter.Status == WaiterStatus.Idle) { Append(waiter); } Enter(); ' 'CheckHeld expected'

plant 'Invariant: a status is skipped' $order "$condition.*One_pulse" \
    '_condition.Remove(waiter);' '_condition.Remove(waiter); waiter.Status = WaiterStatus.Idle;' MayFollow

plant 'Invariant: a thread that gives up stays in line' $blocking "$lock.*gives_up_as_it_arrives" \
    '_queue.Leave(_waiter, WaiterStatus.Idle);' '' 'Return expected'

# Spinning.

plant 'Spin: it counts pauses instead of reading the clock' Waiting/Spinner.cs 'NormalizationTests.The_time_spun' \
    'Now = Clock.Now;' 'Now += Math.Max(1, (long)(batch * Calibration.PauseCost));'

plant 'Spin: it is not cut short while others wait for the processor' Waiting/WaitPolicy.cs 'SpinBudgetTests.*cut_short' \
    'now - start > Tuning.TaskSpinTime' 'false'

plant 'Spin: threads that poll seldom make way' Waiting/WaitPolicy.cs 'SpinBudgetTests.*may_be_polling' \
    ': Tuning.SpinTime);' ': Turn / 2);'

plant 'Spin: threads that poll keep yielding to other processes' Waiting/WaitPolicy.cs 'SpinBudgetTests.*seldom_gives' \
    's_sharedWindows == 0 ? 4' 'true ? 4'

plant 'Restriction: a window with few entries ends, and tells nothing' Waiting/Restriction.cs 'RestrictionTests.Linux_2.*tens_of_microseconds' \
    'isRecent && (entries - _entries) * (1 - Tolerance) < 1' '(isRecent &= (entries - _entries) * (1 - Tolerance) >= 1) && false'

plant 'Restriction: short holds after a lucky period earn no longer rest' Waiting/Restriction.cs 'are_left_to_run' \
    'ShortestPeriod && _credit < 0' 'ShortestPeriod'

plant 'Restriction: it goes on at a rate that depends on the runner' Waiting/Restriction.cs 'RestrictionTests.Linux_2.*whoever_has_the_turn' \
    'earlier <= _rateToBeat ||' 'true ||'

plant 'Yield: a writer stops beside busy processes' $blocking 'a_writer_goes_on_yielding' \
    ' || _queue.IsWriter(_mode)' ''

plant 'Spin: it stretches although threads are queued' $blocking 'only_while_nobody_is_queued' \
    ' && _queue.IsEmpty' ''

plant 'Spin: any number of threads may' Waiting/WaitPolicy.cs 'Only_a_few.*Lock,64' \
    'MostSpinners = 8;' 'MostSpinners = 8_000;'
