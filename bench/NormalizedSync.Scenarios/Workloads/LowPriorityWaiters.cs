namespace NormalizedSync.Scenarios;

/// <summary>
/// One normal thread works under a lock that low-priority threads take now and then, while others keep every processor busy.
/// A lock that is handed to a thread which the OS will not run stays idle, and the normal thread pays.
/// </summary>
internal sealed class LowPriorityWaiters : SmallProgram, IDisposable
{
    private const int Waiters = 16;

    private readonly Gate _gate;
    private readonly Task<long>[] _waiters;
    private volatile bool _isOver;
    private long _entries;

    private LowPriorityWaiters(Gate gate, int waiters, Func<Func<long>, Task<long>> start)
    {
        _gate = gate;
        _waiters = [.. Enumerable.Range(0, waiters).Select(_ => start(() => Repeat(() => !_isOver, inside: 0, outside: 200 * Clock.Microsecond)))];
    }

    public static Scenario Create(string id, IReadOnlyList<Entrant<Gate>> gates, Settings settings) =>
        new(id, [Trial.Of("16 waiters", gates, gate => Measure(
            new LowPriorityWaiters(gate, Waiters, LowPriority.Start), busyThreads: 2 * Environment.ProcessorCount, 500 * settings.Length * Clock.Millisecond))])
        {
            Obstacle = LowPriority.Obstacle,

            // At normal priority, so that later no thread waits for one that is compiling at a low one.
            WarmUp = Trial.Of("warm-up", gates, gate => Measure(new LowPriorityWaiters(gate, waiters: 2, LowPriority.OnNewThread), busyThreads: 0, Clock.Millisecond)),
        };

    public override bool IsMeasured(int thread) => thread == 0;

    public override long Run(Worker worker)
    {
        if (IsMeasured(worker.Index))
        {
            return Repeat(worker.Next, inside: 20 * Clock.Microsecond, outside: 2 * Clock.Microsecond);
        }

        while (worker.Next())
        {
            Clock.Burn(50 * Clock.Microsecond);
        }

        return 0;
    }

    public override void Check(long total)
    {
        _isOver = true;
        ThreadGroup.Await(((IAsyncResult)Task.WhenAll(_waiters)).AsyncWaitHandle);
        Expect(total + _waiters.Sum(waiter => waiter.GetAwaiter().GetResult()), _entries, "Two threads were inside at once. Protected count");
    }

    public void Dispose() => _isOver = true;

    private static Sample Measure(LowPriorityWaiters program, int busyThreads, double duration)
    {
        using (program)
        {
            // The process's CPU time is that of the busy threads, and says nothing.
            return new Sample([.. ProgramRuns.Throughput(program, 1 + busyThreads, duration).Values.Where(value => value.Metric == Metric.Time)]);
        }
    }

    private long Repeat(Func<bool> goOn, double inside, double outside)
    {
        Action work = () =>
        {
            long before = _entries;
            Clock.Burn(inside);
            _entries = before + 1;
        };

        long entries = 0;
        for (; goOn(); entries++)
        {
            _gate.Hold(work);
            Clock.Burn(outside);
        }

        return entries;
    }
}
