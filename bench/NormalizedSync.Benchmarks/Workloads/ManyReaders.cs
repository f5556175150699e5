namespace NormalizedSync.Benchmarks;

/// <summary>Thousands of readers are blocked behind a writer. The time is from its exit until the last of them has read.</summary>
internal static class ManyReaders
{
    private const int StackBytes = 256 * 1024;

    public static Scenario Create(string id, Lineup lineup, Settings settings)
    {
        int readers = settings.Scale(4000);
        return new Scenario(id, [Trial.Of(Invariant($"{readers} readers"), lineup.ReaderWriterLocks.Where(gate => gate.Role is Role.Ours or Role.Peer), gate => Run(gate, readers))]);
    }

    // The threads are not a ThreadGroup's, which would keep them, and slow every later collection.
    private static Sample Run(ReaderWriterGate gate, int readers)
    {
        using var finished = new ManualResetEvent(false);
        (int left, double released, double lastRead) = (readers, 0, 0);
        Thread[] threads = [.. Enumerable.Range(0, readers).Select(_ => new Thread(Read, StackBytes) { IsBackground = true })];
        gate.Run(new Once(Access.Write, () =>
        {
            Array.ForEach(threads, thread => thread.Start());
            AwaitIdleProcess();
            MeasurementException.ThrowIfDifferent(readers, Volatile.Read(ref left), "Readers behind the writer");
            released = Clock.Now;
        }));
        ThreadGroup.Await(finished);
        Array.ForEach(threads, thread => thread.Join());
        return new Sample((Metric.Time, lastRead - released));

        // A thread that ended would take time from those that still have to read.
        void Read()
        {
            gate.Run(new Once(Access.Read, () =>
            {
                if (Interlocked.Decrement(ref left) == 0)
                {
                    lastRead = Clock.Now;
                    finished.Set();
                }
            }));
            finished.WaitOne();
        }
    }

    private static void AwaitIdleProcess()
    {
        for (int tries = 0; tries < 100; tries++)
        {
            double before = CpuClock.Process;
            Thread.Sleep(20);
            if (CpuClock.Process - before < 2 * Clock.Millisecond)
            {
                return;
            }
        }
    }

    private struct Once(Access access, Action action) : IReadWriteWorkload
    {
        private int _calls;

        public Access NextAccess() => _calls++ == 0 ? access : Access.None;

        public readonly void Read() => action();

        public readonly void Write() => action();
    }
}
