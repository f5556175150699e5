using System.Collections.Concurrent;
using System.Linq.Expressions;

namespace Shop;

/// <summary>Each of these starts, and goes on until the program ends.</summary>
internal static class Troubles
{
    private static readonly object s_sweep = new(), s_index = new();
    private static readonly ReaderWriterLockSlim s_types = new();
    private static readonly Mutex s_file = new();
    private static readonly BlockingCollection<int> s_backlog = new(1);
    private static Lazy<int> s_rates = new(() => 0);
    private static Timer? s_timer;
    private static int s_searches;

    /// <summary>Requests block on a pool of four, behind a compiled expression as in a minimal API.</summary>
    public static void Starve()
    {
        Func<int> handler = Expression.Lambda<Func<int>>(Expression.Call(((Func<int>)Checkout).Method)).Compile();
        ThreadPool.SetMinThreads(4, 4);
        ThreadPool.SetMaxThreads(4, 4);
        for (int i = 0; i < 100; i++)
        {
            ThreadPool.QueueUserWorkItem(Run, handler, preferLocal: false);
        }

        static void Run(Func<int> handler) => handler();
    }

    public static void Mixed()
    {
        s_timer = new(Sweep, null, 0, 50);
        s_file.WaitOne();
        Repeat(FindType, FindType, FindType, Load, Rate, Rate, Expire, Audit, () => Thread.Sleep(20 + s_backlog.Take()));
    }

    public static void Search() => Repeat(Find);

    public static void Rebuild()
    {
        lock (s_index)
        {
            Thread.Sleep(1_500);
        }
    }

    private static void Repeat(params Action[] jobs) => Array.ForEach(jobs, job => new Thread(() =>
    {
        while (true)
        {
            job();
        }
    })
    { IsBackground = true }.Start());

    private static int Checkout() => new TaskCompletionSource<int>().Task.Result;

    private static void Find()
    {
        lock (s_index)
        {
            s_searches++;
        }

        Thread.Sleep(10);
    }

    private static void Sweep(object? state)
    {
        lock (s_sweep)
        {
            Thread.Sleep(200);
        }
    }

    private static void FindType()
    {
        s_types.EnterUpgradeableReadLock();
        Thread.Sleep(5);
        s_types.ExitUpgradeableReadLock();
    }

    private static void Load()
    {
        s_file.WaitOne();
        s_file.ReleaseMutex();
    }

    private static void Rate() => Thread.Sleep(s_rates.Value);

    private static void Expire()
    {
        s_rates = new(() =>
        {
            Thread.Sleep(100);
            return 1;
        });
        Thread.Sleep(120);
    }

    private static void Audit() => s_backlog.Add(0);
}
