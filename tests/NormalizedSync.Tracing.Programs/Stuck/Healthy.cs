using System.Collections.Concurrent;
using System.Threading.Channels;

namespace NormalizedSync.Tracing.Target.Hang;

/// <summary>Look-alikes of the knots, in a program with nothing wrong.</summary>
internal static class Healthy
{
    private static readonly CancellationTokenSource s_stopping = new();
    private static readonly SemaphoreSlim s_wake = new(0, 1);
    private static readonly SemaphoreSlim s_throttle = new(2, 2);
    private static readonly Channel<int> s_backlog = Channel.CreateBounded<int>(1);
    private static readonly List<int> s_hot = [];

    public static void Run(string[] _)
    {
        // Only a timeout, a token, a timer or another waiter leads to each of these.
        Stage.Block("timed", () => new ManualResetEventSlim().Wait(TimeSpan.FromDays(1)));
        Stage.Block("cancellable", () => new BlockingCollection<int>().Take(s_stopping.Token));
        Stage.Block("relay", Relay);
        Stage.Block("parked", () => new ManualResetEvent(false).WaitOne());
        Stage.Block("woken", s_wake.Wait);
        List<Task> tasks = [LimitedAsync(), EitherAsync(), ForeverAsync(), ConsumeSlowlyAsync(), ProduceAsync()];
        tasks.AddRange(Enumerable.Range(0, 2000).Select(_ => ThrottledAsync()));
        Array.ForEach(["busy 1", "busy 2", "busy 3"], name => Stage.Start(name, TakeTurns));
        Stage.Serve();
        s_wake.Release();
        GC.KeepAlive(tasks);
    }

    private static void Relay()
    {
        ManualResetEventSlim first = new(), second = new();
        Stage.Block("relayed", second.Wait);
        _ = Task.Delay(TimeSpan.FromDays(1)).ContinueWith(_ => first.Set(), TaskScheduler.Default);
        first.Wait();
        second.Set();
    }

    private static void TakeTurns()
    {
        while (true)
        {
            lock (s_hot)
            {
                Thread.Sleep(1);
            }

            Thread.Sleep(1);
        }
    }

    private static async Task LimitedAsync() => await new TaskCompletionSource().Task.WaitAsync(TimeSpan.FromDays(1));

    private static async Task EitherAsync() => await Task.WhenAny(new TaskCompletionSource().Task, Task.Delay(TimeSpan.FromDays(1)));

    private static async Task ForeverAsync() => await Task.Delay(Timeout.Infinite);

    private static async Task ProduceAsync()
    {
        while (true)
        {
            await s_backlog.Writer.WriteAsync(0);
        }
    }

    private static async Task ConsumeSlowlyAsync()
    {
        await foreach (int _ in s_backlog.Reader.ReadAllAsync())
        {
            await Task.Delay(TimeSpan.FromDays(1));
        }
    }

    private static async Task ThrottledAsync()
    {
        await s_throttle.WaitAsync();
        await Task.Delay(100);
        s_throttle.Release();
    }
}
