namespace NormalizedSync.Platform;

/// <summary>What the library keeps for a thread. Only the thread itself keeps its record alive.</summary>
internal sealed class ThreadRecord
{
    private const int SmallestTable = 16;

    private static SpinGuard s_guard;
    private static long s_serial;

    // Filled in order, and rebuilt without the ended threads when it is full. Managed ids are no index: Mono never reuses them.
    private static WeakReference<ThreadRecord>?[]? s_records;
    private static int s_count;

    private long _nextInterruptCheck;
    private PollingHistory _polling;

    private ThreadRecord(Thread thread)
    {
        Thread = thread;
        Id = (Atomic.Add(ref s_serial, 1) << 32) | (uint)thread.ManagedThreadId;
    }

    /// <summary>Never 0 and never reused: a serial number, with the managed thread id in the low half.</summary>
    public long Id { get; }

    public Thread Thread { get; }

    /// <summary>The thread's outermost wait node, which the layer above owns.</summary>
    public object? Waiter { get; set; }

    /// <summary>The thread's innermost wait without a queue, which the diagnostics own.</summary>
    public object? PollingWait { get; set; }

    /// <summary>Only the record's own thread uses it.</summary>
    public ref PollingHistory Polling => ref _polling;

    // Pairs with the write in Register: a reader without the guard finds a rebuilt table with its entries copied.
    private static WeakReference<ThreadRecord>?[] Records => Atomic.Read(ref s_records) ?? [];

    public static int ManagedThreadIdOf(long id) => (int)id;

    /// <summary>The record with this id. Null only if its thread has ended.</summary>
    public static ThreadRecord? Find(long id) => All().FirstOrDefault(record => record.Id == id);

    public static ThreadRecord Register(Thread thread)
    {
        var record = new ThreadRecord(thread);
        var entry = new WeakReference<ThreadRecord>(record);
        s_guard.Enter();
        try
        {
            WeakReference<ThreadRecord>?[] records = s_records ?? [];
            if (s_count == records.Length)
            {
                records = Array.FindAll(records, static other => other!.TryGetTarget(out _));
                int living = records.Length;
                Array.Resize(ref records, Math.Max(SmallestTable, 2 * living));
                s_count = living;
            }

            records[s_count++] = entry;
            Atomic.Write(ref s_records, records);
        }
        finally
        {
            s_guard.Exit();
        }

        return record;
    }

    /// <summary>The records of all living threads, and of some that have ended.</summary>
    public static IEnumerable<ThreadRecord> All()
    {
        foreach (WeakReference<ThreadRecord>? entry in Records)
        {
            if (entry is not null && entry.TryGetTarget(out ThreadRecord? record))
            {
                yield return record;
            }
        }
    }

    /// <summary>True once per <see cref="Tuning.InterruptLatency"/>. Only the record's own thread asks.</summary>
    public bool IsInterruptCheckDue(long now)
    {
        if (now < _nextInterruptCheck)
        {
            return false;
        }

        _nextInterruptCheck = now + Tuning.InterruptLatency;
        return true;
    }
}
