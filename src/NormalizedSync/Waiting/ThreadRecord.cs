namespace NormalizedSync.Waiting;

/// <summary>What the library keeps for a thread. Only the thread itself keeps its record alive.</summary>
internal sealed class ThreadRecord
{
    private static WeakList<ThreadRecord> s_all;
    private static long s_serial;

    /// <summary>
    /// Even, not 0, and never reused, so that a new thread is never taken for an owner that has ended. It is a serial number,
    /// and in a 64-bit process also holds the managed thread id.
    /// </summary>
    public readonly nint Id;

    public readonly Thread Thread = Thread.CurrentThread;

    /// <summary>Read here because only a thread itself can ask for it, and one that is stuck under a lock never calls again.</summary>
    public readonly long OSId = OSThread.Id;

    /// <summary>The waiter for the thread's outermost wait in a queue.</summary>
    public ThreadWaiter? Waiter;

    /// <summary>The thread's innermost wait without a queue, if that is being observed.</summary>
    public PollingWait? PollingWait;

    /// <summary>The thread's innermost routed wait for an ordinary object, if that is in a <see cref="MonitorLine"/>.</summary>
    public MonitorWait? MonitorWait;

    public WaitPolicy Policy;
    public Restriction.Pace Pace;
    public ReadHolds Reads;

    private long _nextInterruptCheck;

    private ThreadRecord()
    {
        long serial = Atomic.Add(ref s_serial, 1);
        if (serial >= int.MaxValue && IntPtr.Size == sizeof(int))
        {
            throw new InvalidOperationException("A 32-bit process can use NormalizedSync on 2,147,483,646 threads in all. Reuse threads, or run as 64-bit.");
        }

        Id = unchecked((nint)(IntPtr.Size == sizeof(int) ? serial << 1 : (serial << 32) | ((long)Thread.ManagedThreadId << 1)));
    }

    public static ThreadRecord Current => PerThread<ThreadRecord>.Value ?? Register();

    public static nint CurrentId
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => CurrentThread.IdOrNone is not CurrentThread.None and var id ? id : Current.Id;
    }

    /// <summary>The records of all living threads, and of some that have ended.</summary>
    public static List<ThreadRecord> All => s_all.ToList();

    /// <summary>The record with this id. Null only if its thread has ended.</summary>
    public static ThreadRecord? Find(nint id) => All.Find(record => record.Id == id);

    public static Dictionary<nint, ThreadRecord> ById() => All.ToDictionary(IdOf);

    /// <summary>0 in a 32-bit process, once the thread has ended and been collected.</summary>
    public static int ManagedThreadIdOf(nint id) => IntPtr.Size == sizeof(int) ? Find(id)?.Thread.ManagedThreadId ?? 0 : (int)((uint)id >> 1);

    /// <summary>True once per <see cref="Tuning.InterruptLatency"/>. A thread whose waits are all short would otherwise never see an interrupt.</summary>
    public bool IsInterruptCheckDue(long now)
    {
        if (now < _nextInterruptCheck)
        {
            return false;
        }

        _nextInterruptCheck = now + Tuning.InterruptLatency;
        return true;
    }

    /// <summary>Throws for a pending interrupt, unless this thread has checked lately.</summary>
    public static void ThrowIfInterruptIsDue(long now)
    {
        if (Current.IsInterruptCheckDue(now))
        {
            Scheduler.Sleep(0);
        }
    }

    private static nint IdOf(ThreadRecord record) => record.Id;

    private static ThreadRecord Register()
    {
        bool useRuntimeMonitor = Settings.Current.UseRuntimeMonitor;
        var record = new ThreadRecord();
        s_all.Add(record);
        try { }
        finally
        {
            // The calls above can reach the application's handlers, which may have taken a lock and so made a record first.
            record = PerThread<ThreadRecord>.Value ??= record;
            CurrentThread.IdOrNone = useRuntimeMonitor ? CurrentThread.None : record.Id;
        }

        return record;
    }
}
