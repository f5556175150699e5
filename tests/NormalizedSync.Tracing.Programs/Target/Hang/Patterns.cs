namespace NormalizedSync.Tracing.Target.Hang;

/// <summary>The usual home-made async lock, over a semaphore that has no maximum.</summary>
internal sealed class Turnstile : IDisposable
{
    private readonly SemaphoreSlim _turn = new(1);

    public async Task<Pass> EnterAsync()
    {
        await _turn.WaitAsync().ConfigureAwait(false);
        return new(_turn);
    }

    public void Dispose() => _turn.Dispose();

    internal readonly struct Pass(SemaphoreSlim turn) : IDisposable
    {
        public void Dispose() => turn.Release();
    }
}

/// <summary>An async method calls another that takes the same lock. It is generic, and returns value tasks.</summary>
internal sealed class Store<T>(Turnstile turnstile)
{
    public async ValueTask<T?> UpdateAsync()
    {
        using (await turnstile.EnterAsync())
        {
            return await ReadAsync();
        }
    }

    private async ValueTask<T?> ReadAsync()
    {
        using Turnstile.Pass pass = await turnstile.EnterAsync();
        return default;
    }
}

/// <summary>Two objects of one type, whose semaphores therefore have one name.</summary>
internal sealed class Account
{
    public SemaphoreSlim Gate { get; } = new(1, 1);

    public static async Task PayAsync(Account payer, Account payee)
    {
        await payer.Gate.WaitAsync();
        await payee.Gate.WaitAsync();
        payee.Gate.Release();
        payer.Gate.Release();
    }

    public void Freeze()
    {
        Gate.Wait();
        try
        {
            Thread.Sleep(Timeout.Infinite);
        }
        finally
        {
            Gate.Release();
        }
    }
}

/// <summary>A thread holds a lock and joins one that needs it.</summary>
internal static class Worker
{
    private static readonly List<int> s_state = [];

    public static void Stop(Stage.Ring ring)
    {
        lock (s_state)
        {
            Thread worker = Stage.Start("worker", Finish);
            ring.Meet();
            worker.Join();
        }
    }

    private static void Finish()
    {
        lock (s_state)
        {
        }
    }
}

/// <summary>A thread blocks on a method that needs that thread's context to resume, as in a window's event handler.</summary>
internal sealed class Window : SynchronizationContext
{
    private readonly Queue<(SendOrPostCallback, object?)> _messages = [];

    public override void Post(SendOrPostCallback d, object? state) => _messages.Enqueue((d, state));

    public void Click()
    {
        var reply = new TaskCompletionSource();
        SetSynchronizationContext(this);
        Task load = LoadAsync(reply.Task);
        SetSynchronizationContext(null);
        reply.SetResult();
        load.Wait();
    }

    private static async Task LoadAsync(Task reply) => await reply;
}

/// <summary>A thread of the pool blocks on tasks.</summary>
internal static class Handler
{
    public static void Handle(Stage.Ring ring)
    {
        Task[] queries = [QueryAsync(), QueryAsync()];
        Stage.Adopt("handler");
        ring.Meet();
        Task.WaitAll(queries);
    }

    private static async Task QueryAsync() => await Task.Delay(TimeSpan.FromDays(1));
}

/// <summary>The framework's own lock statement, which is not routed, around a factory that never returns.</summary>
internal static class Settings
{
    private static readonly Lazy<int> s_value = new(Load);

    public static void Read() => _ = s_value.Value;

    private static int Load()
    {
        Thread.Sleep(Timeout.Infinite);
        return 0;
    }
}
