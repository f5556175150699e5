namespace NormalizedSync.Tracing.Target.Hang;

/// <summary>Two ordinary objects, locked in both orders.</summary>
internal sealed class Bank
{
    private static readonly List<string> s_ledger = [];
    private readonly Dictionary<string, int> _accounts = [];

    public void Transfer(Stage.Ring ring)
    {
        lock (_accounts)
        {
            ring.Meet();
            lock (s_ledger)
            {
                s_ledger.Add("transfer");
            }
        }
    }

    public void Audit(Stage.Ring ring)
    {
        lock (s_ledger)
        {
            ring.Meet();
            Balance();
        }
    }

    public int Balance()
    {
        lock (_accounts)
        {
            return _accounts.Count;
        }
    }
}

/// <summary>A cycle through every kind of lock that has an owner.</summary>
internal sealed class Shop : IDisposable
{
    private readonly NormalizedLock _orders = new("orders");
    private readonly ReaderWriterLockSlim _prices = new();
    private readonly NormalizedReaderWriterLockSlim _catalog = new();
    private readonly List<int> _basket = [];
#if NET9_0_OR_GREATER
    private readonly Lock _stock = new();
#else
    private readonly List<int> _stock = [];
#endif

    public void Order(Stage.Ring ring)
    {
        lock (_orders)
        {
            ring.Meet();
            lock (_stock)
            {
            }
        }
    }

    public void Restock(Stage.Ring ring)
    {
        lock (_stock)
        {
            ring.Meet();
            _prices.EnterReadLock();
        }
    }

    public void Reprice(Stage.Ring ring)
    {
        _prices.EnterWriteLock();
        ring.Meet();
        _catalog.EnterReadLock();
    }

    public void Publish(Stage.Ring ring)
    {
        _catalog.EnterWriteLock();
        ring.Meet();
        lock (_basket)
        {
        }
    }

    public void CheckOut(Stage.Ring ring)
    {
        lock (_basket)
        {
            ring.Meet();
            lock (_orders)
            {
            }
        }
    }

    public void Dispose()
    {
        _prices.Dispose();
        _catalog.Dispose();
    }
}

/// <summary>Each thread reads under one lock and wants to write under the other.</summary>
internal static class Atlas
{
    private static readonly ReaderWriterLockSlim s_roads = new();
    private static readonly NormalizedReaderWriterLockSlim s_towns = new();

    public static void AddTown(Stage.Ring ring)
    {
        s_roads.EnterReadLock();
        ring.Meet();
        s_towns.EnterWriteLock();
    }

    public static void AddRoad(Stage.Ring ring)
    {
        s_towns.EnterReadLock();
        ring.Meet();
        s_roads.EnterWriteLock();
    }
}

/// <summary>A thread holds a lock and blocks on a task that needs the lock.</summary>
internal sealed class Importer
{
    private readonly List<int> _rows = [];

    public void Import(Stage.Ring ring)
    {
        var parsing = new Stage.Ring(1);
        lock (_rows)
        {
            Task parse = Task.Factory.StartNew(() => Parse(parsing), CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);
            parsing.UntilAllHaveMet();
            ring.Meet();
            parse.Wait();
        }
    }

    private void Parse(Stage.Ring ring)
    {
        Stage.Adopt("parser");
        ring.Meet();
        lock (_rows)
        {
        }
    }
}

/// <summary>Two async methods take two semaphores in opposite orders.</summary>
internal static class Mover
{
    private static readonly SemaphoreSlim s_source = new(1, 1);
    private static readonly NormalizedSemaphoreSlim s_target = new(1, 1);

    public static async Task CopyAsync(Task go)
    {
        await s_source.WaitAsync();
        await go;
        await s_target.WaitAsync();
        s_target.Release();
        s_source.Release();
    }

    public static async Task RestoreAsync()
    {
        await s_target.WaitAsync();
        await s_source.WaitAsync();
        s_source.Release();
        s_target.Release();
    }
}
