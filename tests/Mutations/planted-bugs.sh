# The bugs that .ci/checks/mutations plants, one at a time, in a scratch copy of the library:
#
#     plant DESCRIPTION FILE TEST OLD NEW
#
# OLD must occur exactly once in src/NormalizedSync/FILE. TEST is a regular expression for the tests that must catch it.

lock=NormalizedLock.Ownership.cs
condition=NormalizedLock.Condition.cs
semaphore=NormalizedSemaphoreSlim.Permits.cs
event=NormalizedManualResetEventSlim.cs

plant 'A plain exit does not look for a late arrival' $lock 'LockTests.plain_managed.*Two_threads' \
    'gate.WakeLateArrival();' ''

plant 'A waiter does not try the lock again after joining the queue' $lock 'LockTests.atomic_managed.*Two_threads' \
    'if (TryAcquire(waiter.ThreadId))' 'if (waiter.HandOffDue != Nanoseconds.Infinite && TryAcquire(waiter.ThreadId))'

plant 'A spinner takes the lock with a read and a write' $lock 'LockTests.plain_native.*A_spinner_and' \
    'Atomic.Read(ref _owner) == 0 && TryAcquire(threadId)' 'Atomic.Read(ref _owner) == 0 && Atomic.Exchange(ref _owner, threadId) >= 0'

plant 'A woken waiter that gives up does not pass the wake-up on' $lock 'LockTests.plain_managed.*A_wake_up_for' \
    'if (status == WaiterStatus.Signaled)' 'if (status == WaiterStatus.Idle)'

plant 'A waiter that times out drops the lock that it was handed' $lock 'LockTests.plain_native.*A_hand_off_to.*TimedOut' \
    'return status == WaiterStatus.Granted;' 'return false;'

plant 'The lock returns to plain exits although a waiter has come' $lock 'LockTests.plain_managed.*turns_quiet' \
    'if (_queue.IsEmpty)' 'if (true)'

plant 'The lock is handed to a waiter that pumps' $lock 'LockTests.plain_managed.*and_its_callback' \
    'overdue is { MayPump: true }' 'false'

plant 'A waiter that pumps counts as the one woken' Waiting/WaitQueue.cs 'LockTests.plain_managed.*stuck_in_a_callback' \
    'waiter = waiter.MayPump ? waiter.Next : null' 'waiter = null'

plant 'A wait that times out forgets that it was pulsed' $condition 'ConditionTests.plain_managed.*never_spent.*TimedOut' \
    'return pulsed;' 'return pulsed && held;'

plant 'Pulse moves two waiters' NormalizedLock.cs 'ConditionTests.plain_managed.*One_pulse' \
    'MoveWaitersToQueue(1)' 'MoveWaitersToQueue(2)'

plant 'Wait gives up the lock before it joins the condition queue' $condition 'ConditionTests.plain_managed.*is_not_lost' \
    'isFirst = JoinCondition(waiter);
                _recursion = 0;
                Release();' '_recursion = 0; Release(); isFirst = JoinCondition(waiter);'

plant 'A pulse is lost when the waiter throws while it gets the lock back' $condition 'ConditionTests.plain_managed.*whose_callback_throws' \
    'pulsed && !returnsNormally' 'pulsed && !completed'

plant 'A permit granted to a cancelled waiter is lost' Waiting/BlockingWait.cs 'SemaphoreTests.plain_native.*A_permit_granted.*Canceled' \
    'taken = taken || target.Leave(waiter);' 'if (!taken) { target.Leave(waiter); }'

plant 'An interrupt gives a granted permit back to a count that is full' Waiting/BlockingWait.cs 'SemaphoreTests.atomic_managed.*A_grant_wins' \
    'catch (ThreadInterruptedException)' 'catch (ThreadInterruptedException) when (budget < 0)'

plant 'A release adds a permit while another is serving the queue' $semaphore 'SemaphoreTests.plain_native.*last_free_place' \
    'Bits.Set(ref _state, Serving)' 'Atomic.Read(ref _state)'

plant 'A waiter that takes a permit does not wake the next for another' $semaphore 'SemaphoreTests.atomic_managed.*Two_releases' \
    'var wakes = default(WakeList);
        ServeAndExitGuard(0, ref wakes);' 'Publish(0); _guard.Exit();'

plant 'A task that is cancelled before it joins the queue never ends' $semaphore 'SemaphoreTests.plain_native.*races_the_end.*Canceled' \
    'else
            {
                wakes.Add(waiter);
            }' ''

plant 'A task'"'"'s waiter is reused while its cancellation callback runs' Waiting/AsyncWaiter.cs 'SemaphoreTests.plain_native.*A_late_cancellation' \
    'Callbacks.Unregister(_registration) && _timer' '(Callbacks.Unregister(_registration) || true) && _timer'

plant 'A thread that leaves an event hides the other waiters' $event 'EventTests.plain_native.*does_not_hide' \
    'if (_queue.IsEmpty)' 'if (true)'

plant 'Set marks the event before it takes the guard' $event 'EventTests.plain_native.*One_Set' \
    '_guard.Enter();
            Bits.Update(ref _state, clear: Signaled | HasWaiters, add: Signaled);' \
    'Bits.Update(ref _state, clear: Signaled | HasWaiters, add: Signaled); _guard.Enter();'

plant 'A wait handle follows a stale state' Waiting/HandleMirror.cs 'EventTests.plain_native.*The_wait_handle' \
    '_guard.Enter();
        try
        {
            long current = Atomic.Read(ref state);' 'long current = Atomic.Read(ref state); _guard.Enter(); try {'

plant 'An unpark that comes first is forgotten' Platform/Parker.cs 'LockTests.plain_managed.*Two_threads' \
    'Atomic.CompareExchange(ref _word, native ? InNativeWait : InManagedWait, Running) == Running' \
    'Atomic.Exchange(ref _word, native ? InNativeWait : InManagedWait) >= Running'

plant 'A native wait is not woken, and ends only by its timeout' Platform/Parker.cs 'LockTests.plain_native.*Two_threads' \
    'AddressWait.Wake(ref _word);' ''

plant 'A waiter is woken before its claim is released' Waiting/WakeList.cs 'LockTests.plain_managed.*(Two_threads|A_newcomer)' \
    'waiter.ReleaseWakeClaim();
            try
            {
                waiter.Wake();' 'try { waiter.Wake(); waiter.ReleaseWakeClaim();'

plant 'A spin counts pauses instead of reading the clock' Waiting/Spinner.cs 'NormalizationTests.The_time_spun' \
    'Now = Clock.Now;' 'Now += Math.Max(1, (long)(batch * Calibration.PauseCost));'

plant 'Any number of threads may spin' Waiting/SpinGauge.cs 'Only_a_few.*Lock,64' \
    'SpinnersMask) < Tuning.MaxSpinners' 'SpinnersMask) < SpinnersMask'
