using System.Collections.Concurrent;

namespace NormalizedSync.Tracing.Target.Hang;

/// <summary>One thread that runs whatever is posted to it.</summary>
internal sealed class MessageLoop : SynchronizationContext
{
    private readonly Queue<Message> _messages = new();

    public MessageLoop(string name) => Stage.Block(name, Pump);

    public override void Post(SendOrPostCallback d, object? state) => Add(new(d, state));

    public override void Send(SendOrPostCallback d, object? state) => Add(new(d, state)).Handled.WaitOne();

    private Message Add(Message message)
    {
        lock (_messages)
        {
            _messages.Enqueue(message);
            Monitor.Pulse(_messages);
            return message;
        }
    }

    private void Pump()
    {
        SetSynchronizationContext(this);
        while (true)
        {
            Message? message;
            lock (_messages)
            {
                while (!_messages.TryDequeue(out message))
                {
                    Monitor.Wait(_messages);
                }
            }

            message.Callback(message.State);
            message.Handled.Set();
        }
    }

    private sealed record Message(SendOrPostCallback Callback, object? State)
    {
        public AutoResetEvent Handled { get; } = new(false);
    }
}

/// <summary>A handler blocks on a method that must resume on the handler's thread.</summary>
internal static class Editor
{
    private static readonly MessageLoop s_loop = new("editor");
    private static readonly Stage.Ring s_opened = new(1);

    public static void Start()
    {
        s_loop.Post(_ => Open(), null);
        s_opened.UntilAllHaveMet();
    }

    private static void Open()
    {
        Task<int> parsing = ParseAsync();
        s_opened.Meet();
        Console.WriteLine(parsing.Result);
    }

    private static async Task<int> ParseAsync()
    {
        await Task.Yield();
        return 1;
    }
}

/// <summary>A thread sends to a loop while it holds the lock that the message needs.</summary>
internal static class Gauge
{
    private static readonly MessageLoop s_loop = new("gauge");
    private static readonly List<int> s_readings = [];

    public static void Start() => Stage.Block("sampler", Sample);

    private static void Sample()
    {
        lock (s_readings)
        {
            s_loop.Send(_ => Draw(), null);
        }
    }

    private static void Draw()
    {
        lock (s_readings)
        {
            s_readings.Clear();
        }
    }
}

/// <summary>A task blocks on another that is queued behind it on a scheduler that runs one at a time.</summary>
internal static class Actor
{
    private static readonly TaskFactory s_mailbox = new(new ConcurrentExclusiveSchedulerPair().ExclusiveScheduler);

    public static void Start()
    {
        var ring = new Stage.Ring(1);
        _ = s_mailbox.StartNew(() => Handle(ring));
        ring.UntilAllHaveMet();
    }

    private static void Handle(Stage.Ring ring)
    {
        Task<int> asking = AskSelfAsync();
        Stage.Adopt("actor");
        ring.Meet();
        Console.WriteLine(asking.Result);
    }

    private static async Task<int> AskSelfAsync() => await s_mailbox.StartNew(() => 1).ConfigureAwait(false);
}

/// <summary>The thread that completes replies runs a continuation, which blocks on the next reply.</summary>
internal static class Wire
{
    private static readonly ConcurrentQueue<TaskCompletionSource> s_open = [];

    public static void Start()
    {
        _ = HandshakeAsync();
        Stage.Block("wire", Receive);
    }

    private static Task Call()
    {
        var reply = new TaskCompletionSource();
        s_open.Enqueue(reply);
        return reply.Task;
    }

    private static async Task HandshakeAsync()
    {
        await Call();
        Call().GetAwaiter().GetResult();
    }

    private static void Receive()
    {
        while (s_open.TryDequeue(out TaskCompletionSource? reply))
        {
            reply.TrySetResult();
        }
    }
}
