using System.Collections.Concurrent;

namespace NormalizedSync.Tracing.Target.Hang;

/// <summary>Starts the threads of a scenario, and tells the test once all of them are blocked.</summary>
internal static class Stage
{
    private static readonly ConcurrentQueue<Thread> s_threads = [];

    public static Thread Start(string name, ThreadStart body)
    {
        var thread = new Thread(body) { Name = name, IsBackground = true };
        s_threads.Enqueue(thread);
        thread.Start();
        return thread;
    }

    /// <summary>Starts a thread, and returns when it first blocks: by then it has taken whatever was free.</summary>
    public static void Block(string name, ThreadStart body) => UntilBlocked(Start(name, body));

    /// <summary>Names the calling thread, which the runtime started, and counts it among those that must block.</summary>
    public static void Adopt(string name)
    {
        Thread.CurrentThread.Name = name;
        s_threads.Enqueue(Thread.CurrentThread);
    }

    /// <summary>Each thread calls <see cref="Ring.Meet"/> between its first lock and its second.</summary>
    public static void Together(params (string Name, Action<Ring> Body)[] threads)
    {
        var ring = new Ring(threads.Length);
        Array.ForEach(threads, thread => Start(thread.Name, () => thread.Body(ring)));
        ring.UntilAllHaveMet();
    }

    public static void RunToEnd(ThreadStart body)
    {
        var thread = new Thread(body);
        thread.Start();
        thread.Join();
    }

    /// <summary>Answers each line of input, which shows that the process has come to no harm.</summary>
    public static void Serve()
    {
        Array.ForEach([.. s_threads], UntilBlocked);
        Console.WriteLine("ready");
        while (Console.ReadLine() is { } line)
        {
            Console.WriteLine("heard " + line);
        }
    }

    public static void UntilBlocked(Thread thread)
    {
        while (!thread.ThreadState.HasFlag(ThreadState.WaitSleepJoin))
        {
            Thread.Sleep(1);
        }
    }

    internal sealed class Ring(int threads)
    {
        private int _arrived;
        private int _left;

        // It never sleeps, so that it is not taken for the block that follows.
        public void Meet()
        {
            Interlocked.Increment(ref _arrived);
            Until(ref _arrived);
            Interlocked.Increment(ref _left);
        }

        public void UntilAllHaveMet() => Until(ref _left);

        private void Until(ref int count)
        {
            while (Volatile.Read(ref count) < threads)
            {
                Thread.Yield();
            }
        }
    }
}
