using System.Diagnostics.Tracing;

namespace NormalizedSync.Tests;

/// <summary>The library's paths. Each is prepared with as little use of the library as it can be, and returns the call to make.</summary>
internal static class FirstUses
{
    public static Dictionary<string, Func<Action>> All => new()
    {
        ["constructors"] = () => () => GC.KeepAlive((new NormalizedLock(), new NormalizedSemaphoreSlim(1), new NormalizedManualResetEventSlim(), new NormalizedReaderWriterLockSlim(), new NormalizedAsyncLock())),
        ["Lock.Enter"] = () => With(new NormalizedLock(), gate => gate.EnterScope().Dispose()),
        ["lock on a plain object"] = () => With(new object(), gate => Require(ChildScenarios.LockStatement(gate))),
        ["Lock.TryEnter that waits"] = () => With(HeldElsewhere(new NormalizedLock(), gate => gate.Enter()), gate => Require(!gate.TryEnter(1))),
        ["Lock.Exit that wakes"] = ExitToAWaiter,
        ["Monitor.Wait"] = () => With(EnteredLock(), gate => Require(gate.IsHeldByCurrentThread && !NormalizedMonitor.Wait(gate, 1))),
        ["Semaphore.Wait"] = () => With(new NormalizedSemaphoreSlim(0), semaphore => Require(!semaphore.Wait(1))),
        ["Semaphore.Wait+token"] = () => With((Semaphore: new NormalizedSemaphoreSlim(0), new CancellationTokenSource().Token), the => Require(!the.Semaphore.Wait(1, the.Token))),
        ["Semaphore.WaitAsync at once"] = () => With(new NormalizedSemaphoreSlim(2), semaphore => Require(Result(semaphore.WaitAsync(0)))),
        ["Semaphore.WaitAsync that waits"] = () => With(new NormalizedSemaphoreSlim(0), semaphore => Require(!Result(semaphore.WaitAsync(1)))),
        ["Semaphore.Release that wakes"] = () => Waking(new NormalizedSemaphoreSlim(0), semaphore => semaphore.Wait(), semaphore => semaphore.Release()),
        ["Semaphore.AvailableWaitHandle"] = () => With(new NormalizedSemaphoreSlim(1), semaphore => Require(semaphore.AvailableWaitHandle.WaitOne(0))),
        ["Event.Wait"] = () => With(new NormalizedManualResetEventSlim(), signal => Require(!signal.Wait(1))),
        ["Event.Set that wakes"] = () => Waking(new NormalizedManualResetEventSlim(), signal => signal.Wait(), signal => signal.Set()),
        ["Event.WaitHandle"] = () => With(new NormalizedManualResetEventSlim(true), signal => Require(signal.WaitHandle.WaitOne(0))),
        ["ReaderWriter in each mode"] = () => With(new NormalizedReaderWriterLockSlim(), EnterEachMode),
        ["ReaderWriter reads that overlap"] = () => With(HeldElsewhere(new NormalizedReaderWriterLockSlim(), gate => gate.EnterReadLock()), ReadUntilBiased),
        ["ReaderWriter.TryEnterReadLock that waits"] = () => With(HeldElsewhere(new NormalizedReaderWriterLockSlim(), gate => gate.EnterWriteLock()), gate => Require(!gate.TryEnterReadLock(1))),
        ["ReaderWriter.TryEnterWriteLock that waits"] = () => With(HeldElsewhere(new NormalizedReaderWriterLockSlim(), gate => gate.EnterReadLock()), gate => Require(!gate.TryEnterWriteLock(1))),
        ["ReaderWriter.ExitWriteLock that wakes"] = ExitToAReader,
        ["AsyncLock at once"] = () => With(new NormalizedAsyncLock(), gate => gate.EnterScopeAsync().GetResult().Dispose()),
        ["AsyncLock.TryEnterScope that waits"] = () => With(HeldElsewhere(new NormalizedAsyncLock(), gate => gate.EnterScope()), gate => Require(!gate.TryEnterScope(1).IsEntered)),
        ["AsyncLock.TryEnterScopeAsync that waits"] = () => With(HeldElsewhere(new NormalizedAsyncLock(), gate => gate.EnterScope()), gate => Require(!gate.TryEnterScopeAsync(1).GetResult().IsEntered)),
        ["AsyncLock release that wakes"] = ReleaseToAThread,
        ["AsyncLock release that grants"] = ReleaseToAnEntry,
        ["SpinLock"] = () => WaitForASpinLock,
        ["SpinWait.SpinOnce"] = () => SpinPastTheFirstYield,
        ["SpinWait.SpinUntil"] = () => With<Func<bool>>(() => false, never => Require(!NormalizedSpinWait.SpinUntil(never, 5))),
        ["Poll.Until"] = () => With<Func<bool>>(() => false, never => Require(!Poll.Until(never, 5))),
        ["Poll.UntilAsync"] = () => With<Func<bool>>(() => false, never => Require(!Result(Poll.UntilAsync(never, 5)))),
        ["SpinPolicy"] = () => () => Require(SpinPolicy.Default is not null && SpinPolicy.NoSpin.SpinTime < SpinPolicy.LowLatency.SpinTime),
        ["SpinCalibration"] = () => ReadTheCalibration,
        ["ContentionWatch.Snapshot"] = () => () => Require(ContentionWatch.Snapshot().Count == 0),
    };

    /// <summary>The runtime remembers a failure of its own static constructors too, which no library can mend.</summary>
    public static void InitializeTheBcl()
    {
        using var signal = new AutoResetEvent(initialState: true);
        using var source = new CancellationTokenSource();
        using var registration = source.Token.Register(() => { });
        using var timer = new Timer(_ => { }, null, Timeout.Infinite, Timeout.Infinite);
        _ = Task.Delay(Timeout.Infinite, source.Token);
        Require(signal.WaitOne(0) && Result(Task.FromResult(true)) && Task.CompletedTask.IsCompleted);
        Require(System.Diagnostics.Stopwatch.StartNew().IsRunning && Environment.ProcessorCount > 0 && Thread.CurrentThread.IsAlive);
        Require(BindVirtualMethod(source).Target == source);

        // What the dispatcher's thread uses, which a first wait can start on a heap that is all but full.
        using var events = new UnusedEvents();
#if NET
        using var meter = new System.Diagnostics.Metrics.Meter(nameof(FirstUses));
        Require(!meter.CreateCounter<long>("count").Enabled && !meter.CreateHistogram<double>("length").Enabled);
#endif
    }

    /// <summary>.NET 10 looks the method up in a cache that has a static constructor.</summary>
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    private static Func<int> BindVirtualMethod(object target) => target.GetHashCode;

    private static Action With<T>(T subject, Action<T> use) => () => use(subject);

    private static bool Result(Task<bool> task) => task.GetAwaiter().GetResult();

    /// <summary>Not an exception, which on a full heap would turn into the one that is allowed.</summary>
    private static void Require(bool condition)
    {
        if (!condition)
        {
            Environment.FailFast("A call gave the wrong result.");
        }
    }

    private static NormalizedLock EnteredLock()
    {
        var gate = new NormalizedLock();
        gate.Enter();
        return gate;
    }

    private static T HeldElsewhere<T>(T gate, Action<T> enter)
    {
        Worker.StartBlocked(() =>
        {
            enter(gate);
            Thread.Sleep(Timeout.Infinite);
        });
        return gate;
    }

    private static Action ExitToAWaiter() => Waking(EnteredLock(), gate => gate.EnterScope().Dispose(), gate =>
    {
        if (gate.IsHeldByCurrentThread)
        {
            gate.Exit();
        }
    });

    private static Action ExitToAReader()
    {
        var written = new NormalizedReaderWriterLockSlim();
        written.EnterWriteLock();
        return Waking(written, gate => gate.EnterReadScope().Dispose(), gate =>
        {
            if (gate.IsWriteLockHeld)
            {
                gate.ExitWriteLock();
            }
        });
    }

    private static Action ReleaseToAThread()
    {
        var held = new NormalizedAsyncLock();
        var scope = held.EnterScope();
        return Waking(held, gate => gate.EnterScope().Dispose(), _ => scope.Dispose());
    }

    private static Action ReleaseToAnEntry()
    {
        var gate = new NormalizedAsyncLock();
        var scope = gate.EnterScope();
        var entry = gate.EnterScopeAsync();
        return () =>
        {
            scope.Dispose();
            Require(entry.IsCompleted && gate.IsHeld);
        };
    }

    private static void EnterEachMode(NormalizedReaderWriterLockSlim gate)
    {
        gate.EnterReadScope().Dispose();
        using (gate.EnterUpgradeableReadScope())
        {
            gate.EnterReadScope().Dispose();
            gate.EnterWriteScope().Dispose();
        }

        gate.EnterWriteScope().Dispose();
    }

    private static void ReadUntilBiased(NormalizedReaderWriterLockSlim gate)
    {
        for (int i = 0; i < 1_000; i++)
        {
            gate.EnterReadScope().Dispose();
        }

        Require(gate.CurrentReadCount == 1 && !gate.TryEnterWriteLock(0));
    }

    /// <summary>The waiter may run out of memory too, but its call must end.</summary>
    private static Action Waking<T>(T subject, Action<T> wait, Action<T> wake)
    {
        var call = With(subject, wait);
        var ended = new Flag();
        Worker.StartBlocked(() =>
        {
            FullHeap.Try(call);
            ended.Raise();
            FullHeap.AwaitMemory();
        });
        return With<Func<bool>>(ended.IsRaised, hasEnded =>
        {
            wake(subject);
            Require(FullHeap.Until(hasEnded));
        });
    }

    private static void WaitForASpinLock()
    {
        NormalizedSpinLock tracked = default, untracked = new(enableThreadOwnerTracking: false);
        bool first = false, second = false, again = false;
        tracked.Enter(ref first);
        untracked.Enter(ref second);
        untracked.TryEnter(5, ref again);
        Require(first && second && !again);
    }

    private static void SpinPastTheFirstYield()
    {
        NormalizedSpinWait spinner = default;
        while (spinner.Count < 30)
        {
            spinner.SpinOnce();
        }
    }

    private static void ReadTheCalibration() => Require(
        SpinCalibration.PauseNanoseconds > 0 && SpinCalibration.ProcessorCount > 0 && SpinCalibration.ConfigurationErrors.Count == 0);

    private sealed class UnusedEvents : EventSource;
}
