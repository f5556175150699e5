using System.Collections.Concurrent;
using System.Diagnostics;

namespace Shop;

// The tests find the lines that a trace should name by the comments at their ends.

internal static class Catalog
{
    private static readonly object s_gate = new();

    public static void Reload()
    {
        long start = Truth.Now();
        lock (s_gate) // Reload takes
        {
            Truth.Waited("Lock", start);
            Download();
        }

        Thread.Sleep(10);
    }

    public static void Find()
    {
        long start = Truth.Now();
        lock (s_gate) // Find waits
        {
            Truth.Waited("Lock", start);
        }

        Thread.Sleep(2);
    }

    public static void Count()
    {
        long start = Truth.Now();
        lock (s_gate)
        {
            Truth.Waited("Lock", start);
        }

        Thread.Sleep(2);
    }

    private static void Download() => Thread.Sleep(100); // Download sleeps
}

internal static class Prices
{
    private static readonly ReaderWriterLockSlim s_table = new();

    public static void Update()
    {
        long start = Truth.Now();
        s_table.EnterWriteLock(); // Update takes
        try
        {
            Truth.Waited("ReaderWriterLock", start);
            Thread.Sleep(80);
        }
        finally
        {
            s_table.ExitWriteLock();
        }

        Thread.Sleep(20);
    }

    public static void Quote()
    {
        long start = Truth.Now();
        s_table.EnterReadLock(); // Quote waits
        s_table.ExitReadLock();
        Truth.Waited("ReaderWriterLock", start);
        Thread.Sleep(2);
    }
}

internal static class Database
{
    private static readonly SemaphoreSlim s_connections = new(2);

    public static void Query()
    {
        long start = Truth.Now();
        s_connections.Wait(); // Query waits
        try
        {
            Truth.Waited("Semaphore", start);
            Thread.Sleep(60);
        }
        finally
        {
            s_connections.Release();
        }
    }
}

internal static class Reports
{
    public static void Fetch()
    {
        Task<int> rows = LoadAsync();
        long start = Truth.Now();
        _ = rows.Result; // Fetch waits
        Truth.Waited("Task", start);
    }

    private static async Task<int> LoadAsync()
    {
        await Task.Delay(50);
        return 1;
    }
}

/// <summary>No one of its spins is large.</summary>
internal static class Pipeline
{
    public static void Run()
    {
        long start = Truth.Now();
        SpinWait.SpinUntil(After(start, 20)); // first spin
        SpinWait.SpinUntil(After(start, 40));
        SpinWait.SpinUntil(After(start, 60));
        SpinWait.SpinUntil(After(start, 80), 1000);
        SpinWait.SpinUntil(After(start, 100), 1000);
        SpinWait.SpinUntil(After(start, 120), 1000);
        Truth.Waited("SpinUntil", start);
    }

    private static Func<bool> After(long start, int milliseconds) => () => Stopwatch.GetElapsedTime(start).TotalMilliseconds >= milliseconds;
}

/// <summary>Every thread takes the lock both briefly and for long, so a waiter's first owner says little about who kept it waiting.</summary>
internal static class Orders
{
#if NET9_0_OR_GREATER
    private static readonly Lock s_book = new();
#else
    private static readonly object s_book = new();
#endif

    public static void Serve()
    {
        Glance();
        Audit();
        Thread.Sleep(1);
    }

    private static void Glance()
    {
        long start = Truth.Now();
        lock (s_book)
        {
            Truth.Waited("Lock", start);
        }
    }

    private static void Audit()
    {
        long start = Truth.Now();
        lock (s_book) // Audit takes
        {
            Truth.Waited("Lock", start);
            Checksum();
        }
    }

    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    private static void Checksum()
    {
        for (long start = Truth.Now(); Stopwatch.GetElapsedTime(start).TotalMilliseconds < 20;)
        {
        }
    }
}

internal static class Idlers
{
    private static readonly BlockingCollection<int> s_jobs = [];
    private static readonly SemaphoreSlim s_signal = new(0);
    private static readonly object s_condition = new();

    public static void Start()
    {
        ThreadStart[] ways = [() => s_jobs.Take(), () => s_signal.Wait(), AwaitPulse, () => Thread.Sleep(Timeout.Infinite), () => new TaskCompletionSource().Task.Wait()];
        foreach (ThreadStart way in ways.Concat(ways))
        {
            var thread = new Thread(way) { IsBackground = true };
            thread.Start();
            while (!thread.ThreadState.HasFlag(System.Threading.ThreadState.WaitSleepJoin))
            {
                Thread.Yield();
            }
        }
    }

    private static void AwaitPulse()
    {
        lock (s_condition)
        {
            Monitor.Wait(s_condition);
        }
    }
}
