using System.Runtime.CompilerServices;
using NormalizedSync;

// Takes every primitive through its contended path in a native executable. Arguments: the expected parking mechanism and lock exit.
var limit = TimeSpan.FromSeconds(30);
(string Name, Func<bool> Holds)[] checks =
[
    ("the program is native", () => !RuntimeFeature.IsDynamicCodeSupported),
    ("the expected mechanisms are in use", () => args.SequenceEqual([SpinCalibration.ParkingMechanism, SpinCalibration.LockExit])),
    ("the compiled-in setting is read", () => SpinPolicy.Default == SpinPolicy.NoSpin && SpinCalibration.ConfigurationErrors.Count == 0),
    ("the lock excludes", LockExcludes),
    ("a pulse ends a wait", PulseEndsWait),
    ("the semaphore serves a thread and a task", SemaphoreServesBoth),
    ("the reader-writer lock keeps readers from a write", ReadersSeeWholeWrites),
    ("the async lock serves a task and a thread, times out and cancels", () => AsyncLockServesBoth().Result),
    ("the event wakes a thread", EventWakes),
    ("an interrupt breaks a wait", InterruptBreaksWait),
    ("spinning and polling time out", SpinningTimesOut),
];

int failed = 0;
foreach (var (name, holds) in checks)
{
    var check = OnThread(holds);
    bool passed = Task.WaitAny([check], limit) == 0 && check is { IsCompletedSuccessfully: true, Result: true };
    Console.WriteLine($"{(passed ? "ok    " : "FAILED")} {name} {check.Exception}");
    failed += passed ? 0 : 1;
}

Console.WriteLine($"{checks.Length - failed} passed, {failed} failed");
return failed == 0 ? 0 : 1;

static Task<bool> OnThread(Func<bool> body) => Task.Factory.StartNew(body, default, TaskCreationOptions.LongRunning, TaskScheduler.Default);

static bool LockExcludes()
{
    var gate = new NormalizedLock("counter");
    int total = 0;
    Parallel.For(0, 400_000, _ =>
    {
        using (gate.EnterScope())
        {
            total++;
        }
    });
    return total == 400_000;
}

static bool PulseEndsWait()
{
    var gate = new NormalizedLock();
    NormalizedMonitor.Enter(gate);
    var pulser = OnThread(() =>
    {
        using var scope = gate.EnterScope();
        gate.Pulse();
        return true;
    });
    return NormalizedMonitor.Wait(gate) && pulser.Result;
}

static bool SemaphoreServesBoth()
{
    using var semaphore = new NormalizedSemaphoreSlim(0);
    Task<bool>[] waits = [semaphore.WaitAsync(Timeout.Infinite), OnThread(() => semaphore.Wait(Timeout.Infinite))];
    return !semaphore.Wait(10) && semaphore.Release(2) == 0 && waits.All(wait => wait.Result);
}

static bool ReadersSeeWholeWrites()
{
    using var gate = new NormalizedReaderWriterLockSlim("pair");
    int first = 0, second = 0, torn = 0;
    Parallel.For(0, 400_000, i =>
    {
        using var scope = i % 1000 == 0 ? gate.EnterUpgradeableReadScope() : gate.EnterReadScope();
        Interlocked.Add(ref torn, first == second ? 0 : 1);
        if (gate.IsUpgradeableReadLockHeld)
        {
            using var write = gate.EnterWriteScope();
            first++;
            Thread.Yield();
            second++;
        }
    });
    return torn == 0 && second == 400;
}

static async Task<bool> AsyncLockServesBoth()
{
    var gate = new NormalizedAsyncLock("turns");
    using var source = new CancellationTokenSource();
    var scope = await gate.EnterScopeAsync();
    var cancelled = gate.EnterScopeAsync(source.Token).AsTask();
    Task<bool>[] waits = [Visit(), OnThread(() => Leave(gate.EnterScope()))];
    bool timedOut = !(await gate.TryEnterScopeAsync(10)).IsEntered;
    source.Cancel();
    await Task.WhenAny(cancelled);
    scope.Dispose();
    return timedOut && cancelled.IsCanceled && (await Task.WhenAll(waits)).All(entered => entered) && !gate.IsHeld;

    async Task<bool> Visit() => Leave(await gate.EnterScopeAsync());

    static bool Leave(NormalizedAsyncLock.Scope scope)
    {
        using (scope)
        {
            return scope.IsEntered;
        }
    }
}

static bool EventWakes()
{
    using var signal = new NormalizedManualResetEventSlim();
    var waiter = OnThread(() => signal.Wait(Timeout.Infinite));
    bool timedOut = !signal.Wait(10);
    signal.Set();
    return timedOut && waiter.Result;
}

static bool InterruptBreaksWait()
{
    using var semaphore = new NormalizedSemaphoreSlim(0);
    try
    {
        Thread.CurrentThread.Interrupt();
        semaphore.Wait();
        return false;
    }
    catch (ThreadInterruptedException)
    {
        return true;
    }
}

static bool SpinningTimesOut()
{
    var gate = new NormalizedSpinLock(enableThreadOwnerTracking: false);
    bool first = false;
    bool second = false;
    gate.Enter(ref first);
    gate.TryEnter(5, ref second);
    return first && !second && !NormalizedSpinWait.SpinUntil(() => false, 5) && !Poll.Until(() => false, 5) && !Poll.UntilAsync(() => false, 5).Result;
}
