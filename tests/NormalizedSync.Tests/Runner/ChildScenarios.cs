using System.Reflection;
using System.Runtime.CompilerServices;

namespace NormalizedSync.Tests;

/// <summary>What runs in a <see cref="ChildProcess"/>. Each scenario yields <c>name=value</c> lines for its test to judge.</summary>
internal static partial class ChildScenarios
{
    public static IEnumerable<string> Describe() =>
    [
        .. Mechanisms.Describe(),
        $"policy={DefaultPolicyName()}",
        $"errors={string.Join(" | ", SpinCalibration.ConfigurationErrors)}",
        $"excludes the runtime's monitor={ExcludesRuntimeMonitor()}",
    ];

    public static IEnumerable<string> ChangeSettingsAfterFirstUse()
    {
        _ = Describe();
        Environment.SetEnvironmentVariable("NORMALIZEDSYNC_POLICY", "NoSpin");
        Environment.SetEnvironmentVariable("NORMALIZEDSYNC_USE_RUNTIME_MONITOR", "1");
        return Describe();
    }

    public static IEnumerable<string> WaitFirstAfterANativeCall()
    {
        // Loading the library is the runtime's doing.
        GC.KeepAlive(new NormalizedLock());
        return [$"kept={LastErrorTests.Keeps(() => new NormalizedSemaphoreSlim(0).Wait(20))}"];
    }

#if NET
    public static IEnumerable<string> ListenFromTheStart()
    {
        long waits = 0;
        using var listener = new System.Diagnostics.Metrics.MeterListener
        {
            InstrumentPublished = (instrument, self) =>
            {
                if (instrument.Name == "normalizedsync.contentions")
                {
                    self.EnableMeasurementEvents(instrument);
                }
            },
        };
        listener.SetMeasurementEventCallback<long>((_, count, _, _) => Interlocked.Add(ref waits, count));
        listener.Start();

        // The first ends before the meter exists, and the second most likely after.
        new NormalizedSemaphoreSlim(0).Wait(1);
        new NormalizedManualResetEventSlim().Wait(300);
        Patience.Until(() => Interlocked.Read(ref waits) >= 2);
        return [$"waits={waits}"];
    }
#endif

    public static IEnumerable<string> ReleaseWhileThePoolIsBlocked()
    {
        int threads = Environment.ProcessorCount;
        ThreadPool.GetMaxThreads(out _, out int ioThreads);
        yield return $"limited={ThreadPool.SetMaxThreads(threads, ioThreads)}";

        int blocked = 0;
        for (int i = 0; i < threads; i++)
        {
            ThreadPool.QueueUserWorkItem(_ =>
            {
                Interlocked.Increment(ref blocked);
                Thread.Sleep(Timeout.Infinite);
            });
        }

        Patience.Until(() => Volatile.Read(ref blocked) == threads);
        var semaphore = new NormalizedSemaphoreSlim(0);
        _ = semaphore.WaitAsync();
        var waiter = Worker.StartBlocked(() => semaphore.Wait(Timeout.Infinite));
        semaphore.Release(2);
        yield return $"entered={waiter.Result()}";
        yield return $"count={semaphore.CurrentCount}";
    }

    public static IEnumerable<string> FirstUseUnderDuress()
    {
        AppDomain.CurrentDomain.TypeResolve += (_, request) => throw new InvalidOperationException($"Asked for {request.Name}.");
        Thread.CurrentThread.Interrupt();

        var gate = new NormalizedLock();
        gate.EnterScope().Dispose();
        var semaphore = new NormalizedSemaphoreSlim(1);
        semaphore.Wait();
        bool calibrated = SpinCalibration.PauseNanoseconds > 0 && SpinCalibration.ParkingMechanism.Length > 0;
        var thrown = Expect.Thrown(semaphore.Wait);

        return [$"calibrated={calibrated}", $"thrown={thrown?.GetType().Name}", $"later wait={semaphore.Wait(10)}"];
    }

#if NET
    public static IEnumerable<string> LockWhileTheSettingsAreRead()
    {
        var library = new ReenteredLibrary();
        object gate = library.EnterNewLock();
        yield return $"reentered={library.WasReentered}";
        yield return $"holds the runtime's monitor={Monitor.IsEntered(gate)}";
        yield return $"holds the next one too={Monitor.IsEntered(library.EnterNewLock())}";
    }
#endif

    public static IEnumerable<string> CancelAndPulseWithoutRouting()
    {
        var gate = new NormalizedLock();
        var monitor = Locks.Adapt(gate);
        var source = new CancellationTokenSource();
        var cancelled = monitor.StartWaiter(() => Expect.Thrown(() => gate.Wait(source.Token)) is null);
        var live = monitor.StartWaiter(gate.Wait);

        lock ((object)gate)
        {
            source.Cancel();
            Monitor.Pulse(gate);
        }

        yield return $"pulse arrived={cancelled.Result() || live.Result()}";
    }

    /// <summary>With an ordinary object, so that nothing in the library has been initialized.</summary>
    public static IEnumerable<string> CompileALockStatement() => [$"held={LockStatement(new object())}"];

    /// <summary>What the compiler makes of <c>lock</c> in a routed project.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static bool LockStatement(object gate)
    {
        bool taken = false;
        try
        {
            NormalizedMonitor.Enter(gate, ref taken);
            return NormalizedMonitor.IsEntered(gate);
        }
        finally
        {
            if (taken)
            {
                NormalizedMonitor.Exit(gate);
            }
        }
    }

    private static string DefaultPolicyName() => typeof(SpinPolicy).GetProperties(BindingFlags.Public | BindingFlags.Static)
        .Single(policy => policy.Name != nameof(SpinPolicy.Default) && policy.GetValue(null) == SpinPolicy.Default).Name;

    private static bool ExcludesRuntimeMonitor()
    {
        var gate = new NormalizedLock();
        using (gate.EnterScope())
        {
            return !Worker.Run(() => Monitor.TryEnter(gate));
        }
    }
}
