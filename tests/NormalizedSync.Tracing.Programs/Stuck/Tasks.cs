using System.Collections.Concurrent;
using System.Threading.Channels;

namespace NormalizedSync.Tracing.Target.Hang;

/// <summary>A loop awaits, among other things, a method that awaits the loop.</summary>
internal sealed class Poller
{
    private readonly TaskCompletionSource _started = new();
    private Task _loop = Task.CompletedTask;

    public Poller Start()
    {
        _loop = LoopAsync();
        _started.SetResult();
        return this;
    }

    private async Task LoopAsync()
    {
        await _started.Task;
        await Task.WhenAll(Task.Delay(TimeSpan.FromDays(1)), ShutDownAsync());
    }

    private async Task ShutDownAsync() => await _loop;
}

/// <summary>A reply is kept where only the blocked caller can reach it.</summary>
internal sealed class Peer
{
    private readonly ConcurrentDictionary<string, TaskCompletionSource<int>> _outstanding = [];

    public async Task<int> AskAsync(string question) => await SendAsync(question) + _outstanding.Count;

    private async ValueTask<int> SendAsync(string question) => await _outstanding.GetOrAdd(question, _ => new()).Task;
}

/// <summary>The consumer of a bounded channel has failed.</summary>
internal static class Telemetry
{
    private static readonly Channel<int> s_events = Channel.CreateBounded<int>(1);
    private static readonly List<Task> s_tasks = [];

    public static void Start()
    {
        s_events.Writer.TryWrite(0);
        s_tasks.AddRange([ShipAsync(), EmitAsync(), EmitAsync(), EmitAsync()]);
    }

    private static async Task EmitAsync() => await s_events.Writer.WriteAsync(1);

    private static async Task ShipAsync()
    {
        while (await s_events.Reader.ReadAsync() != 0)
        {
        }

        throw new InvalidDataException("The collector\nrefused.");
    }
}

/// <summary>The body of an await foreach needs the permit that the iterator still has.</summary>
internal static class Inventory
{
    private static readonly SemaphoreSlim s_session = new(1);

    public static async Task RestockAllAsync()
    {
        await foreach (int item in ListAsync())
        {
            await s_session.WaitAsync();
            s_session.Release(item);
        }
    }

    private static async IAsyncEnumerable<int> ListAsync()
    {
        await s_session.WaitAsync();
        try
        {
            yield return 1;
        }
        finally
        {
            s_session.Release();
        }
    }
}

/// <summary>Each holder of a pool's two permits wants a second one.</summary>
internal static class Quota
{
    private static readonly SemaphoreSlim s_permits = new(2, 2);

    public static Task Start()
    {
        var go = new TaskCompletionSource();
        Task both = Task.WhenAll(OuterAsync(go.Task), OuterAsync(go.Task));
        go.SetResult();
        return both;
    }

    private static async Task OuterAsync(Task go)
    {
        await s_permits.WaitAsync();
        try
        {
            await go;
            await InnerAsync();
        }
        finally
        {
            s_permits.Release();
        }
    }

    private static async Task InnerAsync()
    {
        await s_permits.WaitAsync();
        s_permits.Release();
    }
}

/// <summary>A wrapper's permit has leaked. No one method both takes and releases it.</summary>
internal static class Tokens
{
    private static readonly SemaphoreSlim s_free = new(1);

    public static Task Start() => Task.WhenAll(UseAsync(leaks: true), UseAsync(leaks: false));

    private static async Task RentAsync() => await s_free.WaitAsync();

    private static void Return() => s_free.Release();

    private static async Task UseAsync(bool leaks)
    {
        await RentAsync();
        if (!leaks)
        {
            Return();
        }
    }
}
