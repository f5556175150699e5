#if NET
namespace NormalizedSync.Tests;

// Spare waiters belong to the whole process, so other tests would take them.
[NonParallelizable]
internal sealed partial class AllocationTests
{
    private const int Calls = 50;

    private readonly CancellationToken _token = new CancellationTokenSource().Token;

    [Test]
    public void A_lock_takes_at_most_64_bytes()
    {
        NormalizedLock? kept = null;

        Assert.That(BytesPerCall(() => kept = new NormalizedLock()), Is.InRange(1, 64));
    }

    [Test]
    public void An_uncontended_lock_allocates_nothing_even_on_its_first_use()
    {
        var unused = new Stack<NormalizedLock>(Enumerable.Range(0, 2 * Calls).Select(_ => new NormalizedLock()));

        Assert.That(
            BytesPerCall(() =>
            {
                var gate = unused.Pop();
                using (gate.EnterScope())
                using (gate.EnterScope(_token))
                {
                    bool taken = false;
                    NormalizedMonitor.Enter(gate, ref taken);
                    gate.Pulse();
                    gate.PulseAll();
                    NormalizedMonitor.Exit(gate);
                }
            }),
            Is.Zero);
    }

    [Test]
    public void An_immediate_async_result_allocates_nothing([Values] Side side)
    {
        var semaphore = side.NewSemaphore(0);

        Assert.That(
            BytesPerCall(() =>
            {
                semaphore.Release(3);
                semaphore.WaitAsync();
                semaphore.WaitAsync(_token);
                semaphore.WaitAsync(1000, _token);
                semaphore.WaitAsync(0);
            }),
            Is.Zero);
    }

    [TestCaseSource(nameof(Waits))]
    public void A_wait_allocates_nothing_once_the_thread_is_warm(Func<Func<TimeSpan, bool>> closed)
    {
        var wait = closed();

        Assert.That(BytesPerCall(() => wait(TimeSpan.Zero)), Is.Zero, "without waiting");
        Assert.That(BytesPerCall(() => wait(Time.Ms(0.2)), calls: 10), Is.Zero, "in a short wait");
        Assert.That(BytesPerCall(() => wait(Time.Ms(12)), calls: 5), Is.Zero, "in a long wait");
    }

    [Test]
    public void Uncontended_calls_of_the_other_types_allocate_nothing()
    {
        var semaphore = new NormalizedSemaphoreSlim(1);
        var signal = new NormalizedManualResetEventSlim();

        Assert.That(
            BytesPerCall(() =>
            {
                semaphore.Wait(_token);
                semaphore.Release();
                signal.Set();
                signal.Wait(_token);
                signal.Reset();

                var spinLock = default(NormalizedSpinLock);
                bool taken = false;
                spinLock.Enter(ref taken);
                spinLock.Exit();
                default(NormalizedSpinWait).SpinOnce();
            }),
            Is.Zero);
    }

    private static IEnumerable<TestCaseData> Waits()
    {
        var token = new CancellationTokenSource().Token;
        yield return Case("Lock.TryEnter", () => Held().TryEnter);
        yield return Case("Lock.Wait", () => Holding(new NormalizedLock()));
        yield return Case("Semaphore.Wait", () => new NormalizedSemaphoreSlim(0).Wait);
        yield return Case("Semaphore.Wait+token", () => WithToken(new NormalizedSemaphoreSlim(0).Wait));
        foreach (var kind in Gates.OursParking.Where(IsReaderWriterOrAsyncLock))
        {
            yield return Case(kind.Call, () => kind.Close().PassWithinSpan);
        }

        foreach (var kind in Gates.Cancellable.Where(IsReaderWriterOrAsyncLock))
        {
            yield return Case(kind.Call, () => WithToken(kind.Close().PassWithinSpan));
        }

        yield return Case("Event.Wait", () => new NormalizedManualResetEventSlim().Wait);
        yield return Case("SpinUntil", () => time => NormalizedSpinWait.SpinUntil(static () => false, time));
        yield return Case("SpinUntil+state", () => time => NormalizedSpinWait.SpinUntil(time, static state => state < TimeSpan.Zero, time));

        Func<TimeSpan, bool> WithToken(Func<TimeSpan, CancellationToken, bool> wait)
        {
            RequireFreeRegistration();
            return time => wait(time, token);
        }

        static bool IsReaderWriterOrAsyncLock<T>(GateKind<T> kind) => kind.IsReaderWriter || kind.Call.Split('+')[0] == "OurAsyncLock.EnterScope";

        static TestCaseData Case(string name, Func<Func<TimeSpan, bool>> closed) => new TestCaseData(closed).SetArgDisplayNames(name);

        static NormalizedLock Held()
        {
            var gate = new NormalizedLock();
            gate.Enter();
            return gate;
        }

        static Func<TimeSpan, bool> Holding(NormalizedLock gate) => time =>
        {
            using var scope = gate.EnterScope();
            return gate.Wait(time);
        };
    }

    private static void RequireFreeRegistration() =>
        Applies.Only(!Mechanisms.LibraryTarget.Contains("Standard"), "netstandard2.0 has no way to register for a token without allocating");

    /// <summary>The median call, after a warm-up: the runtime itself allocates now and then, for instance when it recompiles.</summary>
    private static long BytesPerCall(Action call, int calls = Calls) => Worker.Run(() =>
    {
        long[] bytes = new long[2 * calls];
        for (int i = 0; i < bytes.Length; i++)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            call();
            bytes[i] = GC.GetAllocatedBytesForCurrentThread() - before;
        }

        return bytes.Skip(calls).Order().ElementAt(calls / 2);
    });
}
#endif
