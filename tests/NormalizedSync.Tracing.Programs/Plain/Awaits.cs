using System.Net;
using System.Net.Http;
using System.Net.Sockets;
using System.Threading.Channels;
using System.Threading.RateLimiting;
using System.Threading.Tasks.Dataflow;

namespace Shop;

/// <summary>Tasks that queue in every usual way, beside others that only look as if they did. No thread waits in any of them.</summary>
internal static class Awaits
{
    public static void Run(double seconds)
    {
        Listeners.Start();
        Downloads.Start();
        Leaks.Start();
        Truth.Measure(seconds, [
            Repeat(8, Uploads.SendAsync), Repeat(1, Readings.ProduceAsync), Repeat(4, Drafts.SaveAsync), Repeat(3, Drafts.PublishAsync),
            Repeat(5, Printers.PrintAsync), Repeat(4, Ledgers.PostAsync), Repeat(4, Downloads.GetAsync),
            Repeat(3, Invoices.FileAsync), Repeat(3, Partners.CallAsync), Repeat(3, Thumbnails.SubmitAsync)]);

        static Action Repeat(int loops, Func<Task> job) => () => Task.WaitAll([.. Enumerable.Range(0, loops).Select(async _ =>
        {
            for (int i = 0; i < 3; i++)
            {
                await job();
            }
        })]);
    }
}

internal static class Uploads
{
    private static readonly SemaphoreSlim s_slots = new(2);
    private static readonly CancellationTokenSource s_never = new();

    public static async Task SendAsync()
    {
        long start = Truth.Now();
        await s_slots.WaitAsync(s_never.Token).ConfigureAwait(false);
        try
        {
            Truth.Waited("Uploads.s_slots", start);
            await Task.Delay(20);
        }
        finally
        {
            s_slots.Release();
        }
    }
}

/// <summary>The awaits of a channel raise no event, and the first of these two has been waiting since before the trace.</summary>
internal static class Readings
{
    private static readonly Channel<int> s_raw = Channel.CreateUnbounded<int>();
    private static readonly Channel<int> s_checked = Channel.CreateBounded<int>(1);
    private static readonly SemaphoreSlim s_stored = new(0);

    static Readings() => _ = Task.WhenAll(CheckAsync(), StoreAsync());

    public static async Task ProduceAsync()
    {
        for (int i = 0; i < 10; i++)
        {
            await s_raw.Writer.WriteAsync(i);
        }

        await s_stored.WaitAsync();
    }

    private static async Task CheckAsync()
    {
        await foreach (int reading in s_raw.Reader.ReadAllAsync())
        {
            long start = Truth.Now();
            await s_checked.Writer.WriteAsync(reading);
            Truth.Waited("Readings.s_checked", start);
        }
    }

    private static async Task StoreAsync()
    {
        while (true)
        {
            int reading = await s_checked.Reader.ReadAsync();
            await Task.Delay(20);
            if (reading == 9)
            {
                s_stored.Release();
            }
        }
    }
}

/// <summary>Two locks of one wrapper type.</summary>
internal static class Drafts
{
    private static readonly Door s_saving = new();
    private static readonly Door s_publishing = new();

    public static async Task SaveAsync()
    {
        long start = Truth.Now();
        using (await s_saving.PassAsync())
        {
            Truth.Waited("Drafts.s_saving", start);
            await Task.Delay(20);
        }
    }

    public static async Task PublishAsync()
    {
        long start = Truth.Now();
        using (await s_publishing.PassAsync())
        {
            Truth.Waited("Drafts.s_publishing", start);
            await Task.Delay(30);
        }
    }

    private sealed class Door : IDisposable
    {
        private readonly SemaphoreSlim _one = new(1);

        public async Task<IDisposable> PassAsync()
        {
            await _one.WaitAsync();
            return new Key(this);
        }

        public void Dispose() => _one.Dispose();

        private sealed class Key(Door door) : IDisposable
        {
            public void Dispose() => door._one.Release();
        }
    }
}

/// <summary>A lock that is its own scope, behind an interface.</summary>
internal static class Invoices
{
    public static IDesk Desk { get; } = new OneDesk();

    public static async Task FileAsync()
    {
        long start = Truth.Now();
        using (await Desk.SitAsync())
        {
            Truth.Waited("Invoices.Desk", start);
            await Task.Delay(20);
        }
    }

    public interface IDesk
    {
        Task<IDisposable> SitAsync();
    }

    private sealed class OneDesk : IDesk, IDisposable
    {
        private static readonly SemaphoreSlim s_chair = new(1);

        public async Task<IDisposable> SitAsync()
        {
            await s_chair.WaitAsync();
            return this;
        }

        public void Dispose() => s_chair.Release();
    }
}

/// <summary>A rate limiter behind a delegate, as Polly has it.</summary>
internal static class Partners
{
    private static readonly ConcurrencyLimiter s_limiter = new(new() { PermitLimit = 1, QueueLimit = 100 });
    private static readonly Func<ValueTask<RateLimitLease>> s_admit = () => s_limiter.AcquireAsync();

    public static async Task CallAsync()
    {
        long start = Truth.Now();
        using RateLimitLease lease = await s_admit();
        Truth.Waited("Partners.s_admit", start);
        await Task.Delay(20);
    }
}

internal static class Thumbnails
{
    private static readonly ActionBlock<int> s_block = new(_ => Task.Delay(20), new() { BoundedCapacity = 1 });

    public static async Task SubmitAsync()
    {
        long start = Truth.Now();
        await s_block.SendAsync(1);
        Truth.Waited("Dataflow", start);
    }
}

/// <summary>A pool whose idle members are in a channel, as database drivers have.</summary>
internal static class Printers
{
    private static readonly Channel<int> s_idle = Channel.CreateUnbounded<int>();

    static Printers() => Return(1);

    public static async Task PrintAsync()
    {
        long start = Truth.Now();
        int printer = await NextAsync();
        Truth.Waited("Printers.s_idle", start);
        await Task.Delay(20);
        Return(printer);
    }

    private static async ValueTask<int> NextAsync() => await s_idle.Reader.ReadAsync();

    private static void Return(int printer) => s_idle.Writer.TryWrite(printer);
}

/// <summary>A lock that is made of task completion sources.</summary>
internal static class Ledgers
{
    private static readonly Turns s_turns = new();

    public static async Task PostAsync()
    {
        long start = Truth.Now();
        await s_turns.Mine();
        Truth.Waited("Ledgers.s_turns", start);
        await Task.Delay(20);
        s_turns.Release();
    }

    private sealed class Turns
    {
        private readonly Queue<TaskCompletionSource> _line = [];

        public Task Mine()
        {
            var turn = new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously);
            lock (_line)
            {
                _line.Enqueue(turn);
                return _line.Count == 1 ? Task.CompletedTask : turn.Task;
            }
        }

        public void Release()
        {
            lock (_line)
            {
                _ = _line.Dequeue();
                _line.FirstOrDefault()?.SetResult();
            }
        }
    }
}

/// <summary>One connection to a server of its own. What is not the server's time is the wait for the connection.</summary>
internal static class Downloads
{
    private static readonly HttpClient s_client = new(new SocketsHttpHandler { MaxConnectionsPerServer = 1, UseProxy = false });

    public static void Start()
    {
        var server = new TcpListener(IPAddress.Loopback, 0);
        server.Start();
        s_client.BaseAddress = new($"http://{server.LocalEndpoint}");
        _ = ServeAsync(server);
        s_client.GetStringAsync("/").Wait();
    }

    public static async Task GetAsync()
    {
        long start = Truth.Now();
        long received = long.Parse(await s_client.GetStringAsync("/"));
        Truth.Waited("HttpClient", start + (Truth.Now() - received));
    }

    private static async Task ServeAsync(TcpListener server)
    {
        using TcpClient client = await server.AcceptTcpClientAsync();
        using var requests = new StreamReader(client.GetStream());
        while (await requests.ReadLineAsync() is { } line)
        {
            if (line.Length == 0)
            {
                string now = $"{Truth.Now()}";
                await Task.Delay(40);
                await client.GetStream().WriteAsync(System.Text.Encoding.ASCII.GetBytes($"HTTP/1.1 200 OK\r\nContent-Length: {now.Length}\r\n\r\n{now}"));
            }
        }
    }
}

/// <summary>They await work, a signal, a reply and a timer, nearly all the time.</summary>
internal static class Listeners
{
    private static readonly Channel<int> s_inbox = Channel.CreateBounded<int>(100);
    private static readonly SemaphoreSlim s_due = new(0);
    private static TaskCompletionSource s_reply = new();

    public static void Start() => _ = Task.WhenAll(ReadAsync(), RetryAsync(), CallAsync(), TickAsync());

    private static async Task ReadAsync()
    {
        while (await s_inbox.Reader.WaitToReadAsync())
        {
            _ = await s_inbox.Reader.ReadAsync();
        }
    }

    private static async Task RetryAsync()
    {
        while (true)
        {
            await s_due.WaitAsync();
        }
    }

    private static async Task CallAsync()
    {
        while (true)
        {
            await s_reply.Task;
        }
    }

    private static async Task TickAsync()
    {
        using var timer = new PeriodicTimer(TimeSpan.FromMilliseconds(50));
        while (await timer.WaitForNextTickAsync())
        {
            await s_inbox.Writer.WriteAsync(1);
            s_due.Release();
            Interlocked.Exchange(ref s_reply, new()).SetResult();
        }
    }
}

/// <summary>Three tasks wait from before the trace until after it, and so raise no event.</summary>
internal static class Leaks
{
    private static readonly SemaphoreSlim s_permit = new(0);

    public static void Start() => _ = Task.WhenAll(UseAsync(), UseAsync(), UseAsync());

    private static async Task UseAsync()
    {
        await s_permit.WaitAsync();
        s_permit.Release();
    }
}

/// <summary>Awaits as fast as the machine can make them.</summary>
internal static class Flood
{
    private static readonly SemaphoreSlim s_turn = new(1);
    private static readonly SemaphoreSlim s_exports = new(1);

    public static void Run(double seconds)
    {
        Listeners.Start();
        Leaks.Start();
        Truth.Measure(seconds, [() => Task.WaitAll([.. Enumerable.Range(0, 16).Select(_ => TakeTurnsAsync())]), .. Enumerable.Repeat(() => ExportAsync<int>().Wait(), 4)]);
    }

    /// <summary>Each of its waits lasts many slices.</summary>
    private static async Task ExportAsync<T>()
    {
        long start = Truth.Now();
        await s_exports.WaitAsync(TimeSpan.FromHours(1));
        Truth.Waited("Flood.s_exports", start);
        await Task.Delay(200);
        s_exports.Release();
    }

    private static async Task TakeTurnsAsync()
    {
        for (int i = 0; i < 1_000; i++)
        {
            long start = Truth.Now();
            await s_turn.WaitAsync();
            Truth.Waited("Flood.s_turn", start);
            await Task.Yield();
            s_turn.Release();
        }
    }
}
