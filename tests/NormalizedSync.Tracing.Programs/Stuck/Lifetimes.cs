using System.Collections.Concurrent;
using System.Globalization;

// Each of these needs a process to itself.
namespace NormalizedSync.Tracing.Target.Hang;

internal static class StarvedPool
{
    public static void Run(string[] _)
    {
        ThreadPool.SetMinThreads(2, 2);
        ThreadPool.SetMaxThreads(2, 2);
        var ring = new Stage.Ring(2);
        for (int request = 0; request < 10; request++)
        {
            ThreadPool.QueueUserWorkItem(_ => Serve(ring));
        }

        ring.UntilAllHaveMet();
        Stage.Serve();
    }

    private static void Serve(Stage.Ring ring)
    {
        Stage.Adopt("server");
        ring.Meet();
        Console.WriteLine(QueryAsync().Result);
    }

    private static async Task<int> QueryAsync()
    {
        await Task.Yield();
        return 1;
    }
}

internal static class Lingering
{
    private static readonly BlockingCollection<string> s_lines = [];

    public static void Run(string[] _)
    {
        Thread main = Thread.CurrentThread;
        Stage.Block("writer", WriteLines);
        Stage.Start("announcer", () =>
        {
            Stage.UntilBlocked(main);
            Console.WriteLine("ready");
        });
    }

    private static void WriteLines()
    {
        Thread.CurrentThread.IsBackground = false;
        Console.WriteLine(s_lines.Take());
    }
}

internal static class Exiting
{
    private static readonly TaskCompletionSource s_flushed = new();

    public static void Run(string[] _)
    {
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Flush();
        Environment.Exit(1);
    }

    private static void Flush()
    {
        Console.WriteLine("ready");
        s_flushed.Task.Wait();
        Console.WriteLine("flushed");
    }
}

/// <summary>A loop that only reads a flag, beside one that computes.</summary>
internal static class Looping
{
    private static volatile bool s_isDone;

    public static void Run(string[] _)
    {
        var ring = new Stage.Ring(2);
        Array.ForEach([AwaitFlag, Compute], (Action body) => new Thread(() =>
        {
            ring.Meet();
            body();
        })
        { IsBackground = true }.Start());
        ring.UntilAllHaveMet();
        Stage.Serve();
        s_isDone = true;
    }

    private static void AwaitFlag()
    {
        while (!s_isDone)
        {
        }
    }

    private static void Compute()
    {
        for (long sum = 1; !s_isDone && sum != 0; sum += 2)
        {
        }
    }
}

/// <summary>A semaphore is entered twice while another thread keeps the collector busy. The arguments are the megabytes of a cache, and idle threads.</summary>
internal static class Churning
{
    private static readonly ManualResetEventSlim s_stop = new();

    public static void Run(string[] arguments)
    {
        const int EntriesPerMegabyte = 1024 * 1024 / 72;
        string[] cache = new string[EntriesPerMegabyte * int.Parse(arguments[0], CultureInfo.InvariantCulture)];
        for (int idle = int.Parse(arguments[1], CultureInfo.InvariantCulture); idle > 0; idle--)
        {
            Stage.Start("idler", s_stop.Wait);
        }

        new Thread(() =>
        {
            while (true)
            {
                cache[Random.Shared.Next(cache.Length)] = new('x', 20);
            }
        })
        { IsBackground = true }.Start();
        Task restocking = Inventory.RestockAllAsync();
        Stage.Serve();
        GC.KeepAlive(restocking);
    }
}

/// <summary>The main thread waits for as many nested awaits as the argument says.</summary>
internal static class DeepAwaits
{
    public static void Run(string[] arguments)
    {
        Task chain = new TaskCompletionSource().Task;
        for (int depth = int.Parse(arguments[0], CultureInfo.InvariantCulture); depth > 0; depth--)
        {
            chain = RelayAsync(chain);
        }

        Console.WriteLine("ready");
        chain.Wait();
    }

    private static async Task RelayAsync(Task inner) => await inner;
}
