using System.Collections.Concurrent;
using System.Globalization;

// These locks lose their type on purpose, and all code that takes them is routed.
#pragma warning disable NSYNC202

namespace NormalizedSync.Tracing.Target.Hang;

/// <summary>Every trouble that hang knows, among idle threads.</summary>
internal static class ManyHangs
{
    private static readonly TaskCompletionSource s_never = new();

    public static void Run(string[] _)
    {
        var bank = new Bank();
        Stage.Together(("transfer", bank.Transfer), ("audit", bank.Audit));
        Stage.Block("teller", () => bank.Balance());

        var shop = new Shop();
        Stage.Together(("order", shop.Order), ("restock", shop.Restock), ("reprice", shop.Reprice), ("publish", shop.Publish), ("checkout", shop.CheckOut));
        Stage.Together(("towns", Atlas.AddTown), ("roads", Atlas.AddRoad));
        var importer = new Importer();
        Stage.Together(("importer", importer.Import));

        var go = new TaskCompletionSource();
        List<Task> tasks = [Mover.CopyAsync(go.Task), Mover.RestoreAsync()];
        go.SetResult();

        var cache = new Cache(s_never.Task);
        Stage.Block("refresher", cache.Refresh);
        Array.ForEach(["reader 1", "reader 2", "reader 3"], name => Stage.Block(name, cache.Get));
        Stage.Block("initializer", Startup.Initialize);
        Stage.Block("resolver", Startup.Resolve);

        var gateway = new Gateway(s_never.Task);
        using var cancellation = new CancellationTokenSource();
        tasks.AddRange([gateway.ListenAsync(), gateway.LaterAsync(), gateway.SendAsync(), gateway.SendAsync()]);
        tasks.AddRange([gateway.PingAsync(cancellation.Token), gateway.PingAsync(default)]);
        tasks.AddRange([gateway.UploadAsync(), gateway.UploadAsync(), gateway.UploadAsync()]);
        tasks.AddRange([gateway.RenewAsync(), gateway.SignAsync(), gateway.SignAsync(), gateway.LeakAsync(), gateway.LeakAsync()]);
        Stage.Block("uploader", gateway.Upload);
        Stage.Block("leaker", gateway.Leak);

        Account payer = new(), payee = new();
        Stage.Block("freezer", payee.Freeze);
        tasks.AddRange([new Store<string>(new()).UpdateAsync().AsTask(), Account.PayAsync(payer, payee), Account.PayAsync(payer, payee)]);
        Stage.Together(("stopper", Worker.Stop));
        Stage.Block("window", new Window().Click);
        Stage.Block("loader", Settings.Read);
        Stage.Block("late loader", Settings.Read);
        var handling = new Stage.Ring(1);
        tasks.Add(Task.Run(() => Handler.Handle(handling)));
        handling.UntilAllHaveMet();

        NoHang.StartIdlers();
        Stage.RunToEnd(Journal.Abandon);
        Stage.Block("appender", Journal.Append);
        Stage.Block("searcher\u001b[2J\n", Journal.Search);

        // A real heap has been collected: it has free space, and the threads that have ended are gone.
        GC.Collect();
        GC.WaitForPendingFinalizers();
        GC.Collect();
        Stage.Serve();
        GC.KeepAlive((tasks, bank, shop, importer, cache, gateway, payer, payee));
    }
}

/// <summary>A healthy program, with threads and tasks that wait for work. The argument is the megabytes of small objects that it keeps.</summary>
internal static class NoHang
{
    private static readonly CancellationTokenSource s_stopping = new();
    private static readonly List<int> s_work = [];
    private static readonly NormalizedLock s_jobs = new();
    private static readonly SemaphoreSlim s_signal = new(0);
    private static readonly NormalizedSemaphoreSlim s_ourSignal = new(0);

    public static void Run(string[] arguments)
    {
        const int NodesPerMegabyte = 1024 * 1024 / 48;
        var heap = new LinkedList<long>(Enumerable.Repeat(0L, NodesPerMegabyte * arguments.Sum(text => int.Parse(text, CultureInfo.InvariantCulture))));
        StartIdlers();
        Stage.Serve();
        GC.KeepAlive(heap);
    }

    public static void StartIdlers()
    {
        Stage.Block("idle sleeper", () => Thread.Sleep(Timeout.Infinite));
        Stage.Block("idle consumer", () => new BlockingCollection<int>().Take(s_stopping.Token));
        Stage.Block("idle event", () => new ManualResetEventSlim().Wait(s_stopping.Token));
        Stage.Block("idle own event", () => new NormalizedManualResetEventSlim().Wait(s_stopping.Token));
        Stage.Block("idle signal", () => s_ourSignal.Wait());
        Stage.Block("idle host", () => new TaskCompletionSource().Task.Wait(s_stopping.Token));
        Stage.Block("idle monitor", () => AwaitPulse(s_work));
        Stage.Block("idle own monitor", () => AwaitPulse(s_jobs));
        _ = IdleAsync();
    }

    private static async Task IdleAsync() => await s_signal.WaitAsync();

    private static void AwaitPulse(object gate)
    {
        lock (gate)
        {
            Monitor.Wait(gate);
        }
    }
}

/// <summary>As many threads as the argument says, up to 1,000, each holding the lock that the next one wants. The first sleeps.</summary>
internal static class LongChain
{
    private static readonly object[] s_links = [.. Enumerable.Range(0, 1000).Select(index => index % 2 == 0 ? new NormalizedLock() : new object())];

    public static void Run(string[] arguments)
    {
        foreach (int index in Enumerable.Range(0, int.Parse(arguments[0], CultureInfo.InvariantCulture)))
        {
            Stage.Block($"link {index}", () => Link(index));
        }

        Stage.Serve();
    }

    private static void Link(int index)
    {
        lock (s_links[index])
        {
            lock (s_links[Math.Max(0, index - 1)])
            {
                Thread.Sleep(Timeout.Infinite);
            }
        }
    }
}
