#if NETFRAMEWORK
namespace NormalizedSync.Tests;

internal sealed class AbortTests
{
    [TestCaseSource(typeof(Gates), nameof(Gates.Blocking))]
    public void An_abort_breaks_a_blocked_wait_and_spares_the_next_waiter(GateKind<Gate> kind)
    {
        var gate = kind.Close();
        var victim = Worker.StartBlocked(gate.Pass);
        var next = Worker.StartBlocked(gate.Pass);

        victim.Thread.Abort();

        Assert.That(victim.Failure(), Is.TypeOf<ThreadAbortException>());
        gate.Open();
        next.Join();
    }

    [TestCaseSource(typeof(Locks), nameof(Locks.Monitors))]
    public void An_abort_in_Wait_leaves_with_every_level_held_and_spends_no_pulse(LockKind kind)
    {
        var monitor = kind.NewMonitor();
        var victim = monitor.StartDoomedWaiter<ThreadAbortException>(monitor.Wait);
        var next = monitor.StartWaiter(monitor.Wait);

        victim.Thread.Abort();

        Assert.That(victim.Result(), Is.EqualTo(2));
        monitor.Holding(monitor.Pulse);
        Assert.That(next.Result());
    }

    [Test]
    public void An_aborted_waiter_takes_no_permit([Values] Side side)
    {
        var semaphore = side.NewSemaphore(0);
        var victim = Worker.StartBlocked(semaphore.Wait);

        victim.Thread.Abort();
        victim.Failure();
        semaphore.Release();

        Assert.That(semaphore.CurrentCount, Is.EqualTo(1));
    }

    [Test]
    public void LockTaken_is_exact_wherever_an_abort_strikes([Values] bool contended, [Values] bool waits)
    {
        var gate = new NormalizedLock();

        AbortAtRandom(contended ? 3 : 1, () =>
        {
            bool taken = false;
            try
            {
                NormalizedMonitor.Enter(gate, ref taken);
                if (waits)
                {
                    NormalizedMonitor.Pulse(gate);
                    NormalizedMonitor.Wait(gate, 1);
                }
            }
            finally
            {
                if (taken)
                {
                    NormalizedMonitor.Exit(gate);
                }
            }
        });

        Assert.That(gate.TryEnter());
    }

    [Test]
    public void Aborts_at_any_point_of_a_failing_wait_leave_no_node_in_the_queue()
    {
        var semaphore = new NormalizedSemaphoreSlim(0);

        AbortAtRandom(3, () => semaphore.Wait(Time.Ms(0.05)));

        var pending = semaphore.WaitAsync();
        semaphore.Release(2);
        Assert.That(pending.FinalStatus(), Is.EqualTo(TaskStatus.RanToCompletion));
        Assert.That(semaphore.CurrentCount, Is.EqualTo(1));
    }

    [Test]
    public void Aborts_at_any_point_of_a_failing_entry_leave_no_trace_in_a_reader_writer_lock([Values] Mode mode)
    {
        var gate = ReaderWriterKind.OursWarmed.NewLock();
        var held = mode == Mode.Write ? Mode.Read : Mode.Write;
        gate.Enter(held);

        AbortAtRandom(3, () => gate.TryEnter(mode, Time.Ms(0.05)));

        gate.Exit(held);
        Assert.That((gate.Waiting(), gate.CurrentReadCount, gate.Available()), Is.EqualTo(("", 0, "RUW")));
    }

    [Test]
    public void Aborts_at_any_point_of_a_failing_entry_leave_no_trace_in_an_async_lock()
    {
        var gate = new NormalizedAsyncLock();

        using (gate.EnterScope())
        {
            AbortAtRandom(3, () => gate.TryEnterScope(Time.Ms(0.05)));
        }

        Assert.That(gate.TryEnterScope(0).IsEntered);
    }

    /// <summary>Through a wait, an abort meets the few instructions of the stub too seldom for a test.</summary>
    [Test]
    public void An_abort_in_a_native_call_does_not_crash_the_runtime()
    {
        Applies.Only(Host.IsLinux, "the call is a futex");
        var method = typeof(NormalizedLock).Assembly.GetType("NormalizedSync.Platform.Posix")!.GetMethod("HasFutex");
        var call = (Func<bool>)Delegate.CreateDelegate(typeof(Func<bool>), method);

        AbortAtRandom(1, () => call());
    }

    private static void AbortAtRandom(int threads, Action step)
    {
        foreach (int round in Race.Rounds())
        {
            int running = 0;
            var workers = Worker.StartMany(threads, () =>
            {
                step();
                Interlocked.Increment(ref running);
                while (true)
                {
                    step();
                }
            });
            Patience.Until(() => Volatile.Read(ref running) == threads);

            Array.ForEach(workers, worker => worker.Thread.Abort());

            Assert.That(workers.Select(worker => worker.Failure()), Is.All.TypeOf<ThreadAbortException>(), $"round {round}");
        }
    }
}
#endif
