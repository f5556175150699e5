namespace NormalizedSync.Tracing.Target.Hang;

/// <summary>A thread blocks on a task while it holds a lock.</summary>
internal sealed class Cache(Task reply)
{
    private readonly NormalizedLock _entries = new();

    public void Refresh()
    {
        lock (_entries)
        {
            LoadAsync().GetAwaiter().GetResult();
        }
    }

    public void Get()
    {
        lock (_entries)
        {
        }
    }

    private async Task LoadAsync() => await FetchAsync();

    private async Task FetchAsync() => await reply;
}

/// <summary>Locks whose owner ends without leaving them.</summary>
internal static class Journal
{
    private static readonly List<int> s_pages = [];
    private static readonly NormalizedLock s_index = new("index\u001b[31m\n[red]");

    public static void Abandon()
    {
        Monitor.Enter(s_pages);
        s_index.Enter();
    }

    public static void Append()
    {
        lock (s_pages)
        {
        }
    }

    public static void Search()
    {
        lock (s_index)
        {
        }
    }
}

/// <summary>Permits and an async lock that are held across an await which never ends.</summary>
internal sealed class Gateway(Task reply) : IDisposable
{
    private readonly SemaphoreSlim _connection = new(1, 1);
    private readonly NormalizedSemaphoreSlim _uploads = new(2, 2);
    private readonly NormalizedAsyncLock _token = new();
    private readonly SemaphoreSlim _leaked = new(1, 1);

    public async Task SendAsync()
    {
        await _connection.WaitAsync();
        try
        {
            await reply;
        }
        finally
        {
            _connection.Release();
        }
    }

    public async Task PingAsync(CancellationToken token)
    {
        await _connection.WaitAsync(token);
        _connection.Release();
    }

    public async Task UploadAsync()
    {
        await _uploads.WaitAsync();
        await reply;
        _uploads.Release();
    }

    public void Upload() => _uploads.Wait();

    public async Task RenewAsync()
    {
        using (await _token.EnterScopeAsync())
        {
            await reply;
        }
    }

    public async Task SignAsync()
    {
        using (await _token.EnterScopeAsync())
        {
        }
    }

    public async Task LeakAsync() => await _leaked.WaitAsync();

    public void Leak() => _leaked.Wait();

    /// <summary>Suspended, and one field away from every semaphore here, but it takes none.</summary>
    public async Task ListenAsync() => await reply;

    /// <summary>Suspended before it comes to the semaphore.</summary>
    public async Task LaterAsync()
    {
        await reply;
        await _leaked.WaitAsync();
        _leaked.Release();
    }

    public void Dispose()
    {
        _connection.Dispose();
        _uploads.Dispose();
        _leaked.Dispose();
    }
}

/// <summary>A thread waits for an event while it holds a lock.</summary>
internal static class Startup
{
    private static readonly NormalizedManualResetEventSlim s_configured = new();

    private static List<int> Services { get; } = [];

    public static void Initialize()
    {
        lock (Services)
        {
            s_configured.Wait();
        }
    }

    public static void Resolve()
    {
        lock (Services)
        {
        }
    }
}
