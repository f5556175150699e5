using System.Diagnostics;
using System.Reflection;

namespace NormalizedSync.Tests;

/// <summary>Run alone, because they measure the whole heap or fill the machine with threads.</summary>
[NonParallelizable]
internal sealed partial class ScaleTests
{
    private const int Queued = 100_000;

    /// <summary>Less than the smallest object for each of <see cref="Queued"/> operations, and more than the test host's own drift.</summary>
    private const long DriftBytes = 1_000_000;

    [Test]
    public void A_thousand_threads_block_on_each_primitive_in_turn_and_all_get_through()
    {
        Applies.Only(Environment.Is64BitProcess, "a thousand stacks can fill a 32-bit address space");
        const int Threads = 1000;
        Gate[] gates = [.. Gates.OursParking.Where(kind => !kind.Call.Contains("Monitor")).Select(kind => kind.Close())];
        int[] arrivals = new int[gates.Length];
        var workers = Worker.StartMany(Threads, () =>
        {
            for (int i = 0; i < gates.Length; i++)
            {
                Interlocked.Increment(ref arrivals[i]);
                gates[i].Pass();
            }
        });

        for (int i = 0; i < gates.Length; i++)
        {
            Patience.Until(() => Volatile.Read(ref arrivals[i]) == Threads);
            Array.ForEach(workers, worker => Patience.Until(worker.LooksBlocked));
            Assert.That(arrivals.Skip(i + 1), Is.All.Zero);
            gates[i].Open();
        }

        Worker.JoinAll(workers);
    }

    [Test]
    [OwnLock]
    public void A_million_held_locks_take_64_bytes_each_at_most_and_leave_nothing_behind()
    {
        const int Count = 1_000_000;
        var locks = new NormalizedLock[Count];
        long before = Heap.LiveBytes();

        long held = Worker.Run(() =>
        {
            for (int i = 0; i < Count; i++)
            {
                locks[i] = new NormalizedLock();
                locks[i].Enter();
            }

            long bytes = Heap.LiveBytes();
            Array.ForEach(locks, gate => gate.Exit());
            Array.Clear(locks, 0, Count);
            return bytes;
        });

        Assert.That(held - before, Is.LessThan((64L * Count) + DriftBytes));
        Assert.That(Heap.LiveBytes() - before, Is.LessThan(DriftBytes));
        GC.KeepAlive(locks);
    }

    // Searching the queue from either end for each of these waiters would take thousands of millions of steps.
    [Test]
    public void Waiters_can_be_cancelled_from_the_middle_of_a_very_long_queue()
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        var sources = Enumerable.Range(0, Queued).Select(_ => new CancellationTokenSource()).ToList();
        var waits = sources.ConvertAll(source => semaphore.WaitAsync(source.Token));
        var last = semaphore.WaitAsync();

        Worker.Run(() =>
        {
            for (int i = 0; i < Queued / 2; i++)
            {
                sources[(Queued / 2) + i].Cancel();
                sources[(Queued / 2) - i - 1].Cancel();
            }
        });
        semaphore.Release();

        Assert.That(waits.TrueForAll(wait => wait.FinalStatus() == TaskStatus.Canceled));
        Assert.That(last.FinalStatus(), Is.EqualTo(TaskStatus.RanToCompletion));
    }

    [Test]
    public void Waiters_time_out_behind_a_very_long_queue()
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        var patient = Enumerable.Range(0, Queued).Select(_ => semaphore.WaitAsync()).ToList();

        var hasty = Enumerable.Range(0, Queued / 5).Select(_ => semaphore.WaitAsync(1)).ToList();

        Assert.That(hasty.Exists(wait => wait.Outcome()), Is.False);
        semaphore.Release(Queued + 1);
        Assert.That(patient.TrueForAll(wait => wait.FinalStatus() == TaskStatus.RanToCompletion));
        Assert.That(semaphore.CurrentCount, Is.EqualTo(1));
    }

    [Test]
    public void Granted_async_waits_leave_nothing_on_a_long_lived_token_and_no_timer()
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        using var source = new CancellationTokenSource();
        long before = Heap.LiveBytes();

        for (int i = 0; i < Queued / 2; i++)
        {
            var wait = semaphore.WaitAsync(TimeSpan.FromHours(1), source.Token);
            semaphore.Release();

            // Before .NET 9 it completes on the pool, as the runtime's does. Polling would sleep for each.
            Assert.That(wait.Wait(Patience.Limit));
        }

        // Mono drops disposed timers only when another one fires.
        Patience.Until(() => Task.Delay(1).FinalStatus() == TaskStatus.RanToCompletion && Heap.LiveBytes() - before < DriftBytes);
        GC.KeepAlive(source);
        GC.KeepAlive(semaphore);
    }

    [Test]
    public void Neither_a_long_lived_token_nor_a_thread_keeps_a_primitive_alive()
    {
        using var source = new CancellationTokenSource();
        var token = source.Token;
        var brief = Time.Ms(0.1);
        var dropped = new List<WeakReference>();
        var (used, judged) = (new Flag(), new Flag());
        void Use<T>(Func<T> create, Action<T> wait) => dropped.AddRange(Enumerable.Range(0, 10).Select(_ =>
        {
            var target = create();
            wait(target);
            return new WeakReference(target);
        }));

        var thread = Worker.Start(() =>
        {
            Use(() => new NormalizedSemaphoreSlim(0), semaphore => semaphore.WaitAsync(brief, token).Outcome());
            Use(() => new Flag(), flag => Poll.UntilAsync(flag.IsRaised, brief, token).Outcome());
            Use(() => new Flag(), flag => Poll.Until(flag.IsRaised, brief, token));
            Use(() => new Flag(), flag => NormalizedSpinWait.SpinUntil(flag.IsRaised, brief, token));
            Use(() => new NormalizedManualResetEventSlim(), signal => signal.Wait(brief, token));
            Use(() => new NormalizedLock(), gate => Locks.Adapt(gate).Holding(() => gate.Wait(brief, token)));
            Use(() => new NormalizedSemaphoreSlim(0), semaphore => semaphore.Wait(brief, token));
            used.Raise();
            judged.Await();
        });
        used.Await();

        // Mono scans stacks conservatively, so a stale slot may keep one or two.
        Patience.Until(() => Heap.Survivors(dropped) <= (Host.IsMono ? 3 : 0));

        judged.Raise();
        thread.Join();
    }

    [Test]
    public void A_thread_that_has_waited_and_ended_is_not_kept()
    {
        var semaphore = new NormalizedSemaphoreSlim(0);
        var monitor = LockKind.OurLock.NewMonitor();
        int handlesBefore = HandleCount();

        var threads = Worker.Run(() => Enumerable.Range(0, 10).SelectMany(_ =>
        {
            var workers = Worker.StartMany(30, () => Assert.That(monitor.Holding(() => monitor.Wait(10)) || semaphore.Wait(1), Is.False));
            Worker.JoinAll(workers);
            return workers.Select(worker => new WeakReference(worker.Thread));
        }).ToList());

        Patience.Until(() => Heap.Survivors(threads) < 10 && HandleCount() < handlesBefore + 100);
        GC.KeepAlive(semaphore);
        GC.KeepAlive(monitor);
    }

    [Test]
    public void The_table_of_threads_does_not_grow_with_those_that_have_ended()
    {
        Applies.Only(Host.IsLinux, "it is for Mono, which never reuses a thread id, and threads are slow to start under Wine");
        var gate = new NormalizedLock();

        for (int batch = 0; batch < 25; batch++)
        {
            for (int i = 0; i < 200; i++)
            {
                var thread = new Thread(() => gate.EnterScope().Dispose());
                thread.Start();
                thread.Join();
            }

            GC.Collect();
            GC.WaitForPendingFinalizers();
        }

        const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;
        object list = typeof(NormalizedLock).Assembly.GetType("NormalizedSync.Waiting.ThreadRecord")!.GetField("s_all", Any)!.GetValue(null)!;
        int nodes = 0;
        for (object? node = list.GetType().GetField("_first", Any)!.GetValue(list); node is not null; node = node.GetType().GetField("Next", Any)!.GetValue(node))
        {
            nodes++;
        }

        Assert.That(nodes, Is.LessThan(4_000));
    }

    private static int HandleCount()
    {
        using var process = Process.GetCurrentProcess();
        return process.HandleCount;
    }
}
