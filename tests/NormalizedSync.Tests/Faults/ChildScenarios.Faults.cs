namespace NormalizedSync.Tests;

internal static partial class ChildScenarios
{
    public const string SideVariable = "TEST_SIDE";
    public const string CaseVariable = "TEST_CASE";

    private static Side ChosenSide => Environment.GetEnvironmentVariable(SideVariable) == nameof(Side.Bcl) ? Side.Bcl : Side.Ours;

    private static string ChosenCase => Environment.GetEnvironmentVariable(CaseVariable)!;

    public static IEnumerable<string> BlockThePoolBehindATask()
    {
        int timeout = int.Parse(ChosenCase);
        var semaphore = ChosenSide.NewSemaphore(0);
        ThreadPool.GetMinThreads(out int poolThreads, out _);
        int started = 0;

        var front = semaphore.WaitAsync().ContinueWith(_ => semaphore.Release(), TaskScheduler.Default);
        Task[] waiters = [.. Enumerable.Range(0, poolThreads + 2).Select(_ => Task.Run(() =>
        {
            Interlocked.Increment(ref started);
            semaphore.Wait(timeout);
            semaphore.Release();
        }))];
        Patience.Until(() => Volatile.Read(ref started) == waiters.Length, "the pool has a thread for every waiter");
        semaphore.Release();

        Patience.Until(() => front.IsCompleted && waiters.All(waiter => waiter.IsCompleted));
        return [$"count={semaphore.CurrentCount}"];
    }

    public static IEnumerable<string> FirstUseOnAFullHeap()
    {
        var use = FirstUses.All[ChosenCase]();

        FullHeap.Fill();
        try
        {
            FullHeap.Try(use);
        }
        finally
        {
            FullHeap.Free();
        }

        use();

        // What one path failed to set up, another may need.
        foreach (var gate in Gates.AllOurs.Where(kind => !kind.Call.Contains("token")).Select(kind => kind.Close()))
        {
            Worker.Run(() => gate.PassWithin(1));
            gate.Open();
            Worker.Run(gate.Pass);
        }

        _ = ContentionWatch.Snapshot();
        return Describe();
    }

    public static IEnumerable<string> InterruptOnAFullHeap()
    {
        object gate = new();
        Action enter = ChosenSide == Side.Bcl ? () => Monitor.Enter(gate) : () => NormalizedMonitor.Enter(gate);
        var ended = new Flag();
        Func<bool> hasEnded = ended.IsRaised;
        using var watch = ContentionWatch.Start(Timeout.InfiniteTimeSpan, _ => { });
        FullHeap.FillMost();
        Monitor.Enter(gate);
        Worker waiter = Worker.StartBlocked(() =>
        {
            try
            {
                FullHeap.Try(enter);
            }
            finally
            {
                ended.Raise();
                FullHeap.AwaitMemory();
            }
        });
        FullHeap.Fill(watches: 1);
        waiter.Thread.Interrupt();
        bool hasEndedInTime = FullHeap.Until(hasEnded);
        FullHeap.Free();
        yield return $"ended={hasEndedInTime}";
    }

    public static IEnumerable<string> EndAWaitOnAFullHeap()
    {
        // A timeout that passes before the heap is full makes the test weaker, never wrong.
        const int TimeoutMilliseconds = 500;
        string ending = ChosenCase;
        bool timed = ending == "timeout";
        var monitor = (ChosenSide == Side.Bcl ? LockKind.BclMonitor : LockKind.OurMonitor).NewMonitor();
        Action wait = () => monitor.Wait(timed ? TimeoutMilliseconds : Timeout.Infinite);
        Action end = ending == "pulse" ? monitor.Pulse : () => { };
        var ended = new Flag();
        FullHeap.FillMost();
        Heap.Collect();
        var waiter = monitor.StartWaiter(() =>
        {
            monitor.Enter();
            FullHeap.Try(wait);
            int depth = monitor.ExitAll();
            ended.Raise();
            FullHeap.AwaitMemory();
            return depth;
        });
        int start = Environment.TickCount;
        Func<bool> hasEnded = ended.IsRaised;
        Func<bool> isOverdue = () => !timed || Environment.TickCount - start > 1.5 * TimeoutMilliseconds;

        // The waiter finds the lock held, so it has to queue for it while there is no memory.
        monitor.Enter();
        FullHeap.Fill();
        try
        {
            end();
            FullHeap.Until(isOverdue);
            monitor.Exit();
            FullHeap.Until(hasEnded);
        }
        finally
        {
            FullHeap.Free();
        }

        yield return $"depth={waiter.Result()}";
        var later = monitor.Holding(() => Worker.StartBlocked(() => monitor.Holding(() => true)));
        yield return $"later waiter entered={later.Result()}";
    }

    public static IEnumerable<string> ReleaseToTasksOnAFullHeap()
    {
        string[] chosen = ChosenCase.Split(' ');
        (int waiters, bool limited) = (int.Parse(chosen[0]), bool.Parse(chosen[1]));
        var semaphore = new NormalizedSemaphoreSlim(0);
        using var source = new CancellationTokenSource();
        Task[] waits = [.. Enumerable.Range(0, waiters).Select(_ => limited ? semaphore.WaitAsync(int.MaxValue, source.Token) : semaphore.WaitAsync())];
        Array.ForEach(waits, wait => wait.GetAwaiter().OnCompleted(() => { }));
        Action release = () => semaphore.Release(waiters);

        // A pool thread that starts or takes work on a full heap can end the process, whoever queued the work.
        var memoryIsBack = new Flag();
        OccupyThePoolUntil(memoryIsBack);

        FullHeap.Fill();
        bool returned = FullHeap.Try(release);
        FullHeap.Free();
        memoryIsBack.Raise();

        // A call that throws has released all of its permits or none.
        if (!returned && semaphore.CurrentCount == 0 && !waits.Any(wait => wait.IsCompleted))
        {
            release();
        }

        Patience.Until(() => waits.All(wait => wait.IsCompleted), "every wait has ended");
        yield return $"entered={waits.Count(wait => wait.Status == TaskStatus.RanToCompletion && wait is not Task<bool> { Result: false })}";
        yield return $"count={semaphore.CurrentCount}";
        var later = semaphore.WaitAsync();
        semaphore.Release();
        yield return $"later wait={later.FinalStatus()}";
    }

    public static IEnumerable<string> EndAnotherThreadsWaitsOnAFullHeap()
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        var gate = new NormalizedAsyncLock();
        Task lone = null;
        NormalizedAsyncLock.Entry entry = default;
        Worker.Run(() =>
        {
            lone = semaphore.WaitAsync();
            using (gate.EnterScope())
            {
                entry = gate.EnterScopeAsync();
            }
        });
        Action release = () => semaphore.Release(), visit = () => entry.GetResult().Dispose();

        FullHeap.Fill();
        bool returned = FullHeap.Try(release) & FullHeap.Try(visit);
        FullHeap.Free();
        return [$"returned={returned}", $"entered={lone.IsCompleted}", $"free={!gate.IsHeld}"];
    }

    public static IEnumerable<string> EnterForTheFirstTimeOnAFullHeap()
    {
        var semaphore = new NormalizedSemaphoreSlim(1);
        var gate = new NormalizedAsyncLock();
        var table = new NormalizedReaderWriterLockSlim();
        Action[] visits =
        [
            () => { semaphore.Wait(); semaphore.Release(); },
            () => { semaphore.WaitAsync().Wait(); semaphore.Release(); },
            () => gate.EnterScope().Dispose(),
            () => { table.EnterWriteLock(); table.ExitWriteLock(); },
        ];
        Worker.Run(() => Array.ForEach(visits, visit => visit()));

        FullHeap.Fill();
        for (int i = 0; i < visits.Length && semaphore.CurrentCount == 1; i++)
        {
            FullHeap.Try(visits[i]);
        }

        FullHeap.Free();
        return [$"permit={semaphore.CurrentCount == 1}", $"async lock={!gate.IsHeld}", $"write lock={Worker.Run(() => table.TryEnterWriteLock(0))}"];
    }

    public static IEnumerable<string> TryHeldLocksOnAFullHeap()
    {
        var gate = new NormalizedLock();
        var asyncGate = new NormalizedAsyncLock();
        Worker.Run(gate.Enter);
        new NormalizedLock().Enter();
        using NormalizedAsyncLock.Scope held = asyncGate.EnterScope();
        Action tryLock = () => gate.TryEnter(), tryAsyncLock = () => asyncGate.TryEnterScope(TimeSpan.Zero).Dispose();
        Action tryAwaiting = () => asyncGate.TryEnterScopeAsync(0).GetResult().Dispose();

        FullHeap.Fill();
        bool lockAnswered = FullHeap.Try(tryLock), asyncLockAnswered = FullHeap.Try(tryAsyncLock) && FullHeap.Try(tryAwaiting);
        FullHeap.Free();
        return [$"lock={lockAnswered}", $"async lock={asyncLockAnswered}"];
    }

    public static IEnumerable<string> ReleaseToThousandsOnAFullHeap()
    {
        const int Waiters = 20_000;
        var semaphore = new NormalizedSemaphoreSlim(0);
        int resumed = 0;
        Task all = Task.WhenAll(Enumerable.Range(0, Waiters).Select(async _ =>
        {
            await semaphore.WaitAsync().ConfigureAwait(false);
            Interlocked.Increment(ref resumed);
        }));
        Action release = () => semaphore.Release(Waiters);

        FullHeap.Fill();
        bool returned = FullHeap.Try(release);
        FullHeap.Free();
#if NET
        // The pool's queue needs large arrays, for which the regions that held the ballast must first be given back.
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
#endif
        if (!returned)
        {
            release();
        }

        _ = all.FinalStatus();
        yield return $"resumed={resumed}";
    }

#if NET
    public static IEnumerable<string> FinalizeOnAFullHeap()
    {
        object[] kept = [];
        WeakReference[] watched = [];

        // On another thread, so that no stack refers to them.
        Worker.Run(() =>
        {
            kept = [.. FullHeapTests.Finalizable.Select(type => Activator.CreateInstance(type, new System.Diagnostics.Metrics.Meter(type.Name)))];
            watched = [.. kept.Select(instance => new WeakReference(instance, trackResurrection: true))];
        });

        FullHeap.Fill();
        Array.Clear(kept);
        Heap.Collect();
        FullHeap.Free();
        yield return $"finalized={watched.Count(reference => !reference.IsAlive)}";
    }
#endif

    private static void OccupyThePoolUntil(Flag flag)
    {
        ThreadPool.GetMinThreads(out int threads, out _);
        ThreadPool.GetMaxThreads(out _, out int ioThreads);
        if (!ThreadPool.SetMaxThreads(threads, ioThreads))
        {
            throw new InvalidOperationException("The pool's size could not be limited.");
        }

        int occupied = 0;
        for (int i = 0; i < threads; i++)
        {
            ThreadPool.QueueUserWorkItem(_ =>
            {
                Interlocked.Increment(ref occupied);
                while (!flag.IsRaised())
                {
                    Thread.Sleep(1);
                }
            });
        }

        Patience.Until(() => Volatile.Read(ref occupied) == threads);
    }
}
