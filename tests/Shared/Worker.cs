using System.Runtime.ExceptionServices;

namespace NormalizedSync.Testing;

/// <summary>A background thread whose every join has a deadline and hands over the thread's exception.</summary>
internal class Worker
{
    private const int StackBytes = 512 * 1024;

    private volatile bool _started;
    private volatile bool _done;
    private Exception? _failure;

    protected Worker(Action body)
    {
        Thread = new Thread(() => Execute(body), StackBytes) { IsBackground = true };
        Thread.Start();
    }

    public Thread Thread { get; }

    /// <summary>The kernel's view, once the body has started. Null on other systems than Linux.</summary>
    public LinuxThread? Kernel { get; private set; }

    public bool IsDone => _done;

    public static Worker Start(Action body) => new(body);

    public static Worker<T> Start<T>(Func<T> body) => new(body, new T[1]);

    public static Worker[] StartMany(int count, Action body) => [.. Enumerable.Range(0, count).Select(_ => Start(body))];

    public static Worker StartBlocked(Action body) => Blocked(Start(body));

    public static Worker<T> StartBlocked<T>(Func<T> body) => Blocked(Start(body));

    public static void Run(Action body) => Start(body).Join();

    public static T Run<T>(Func<T> body) => Start(body).Result();

    public static void JoinAll(IEnumerable<Worker> workers)
    {
        foreach (var worker in workers)
        {
            worker.Join();
        }
    }

    /// <summary>Waits until the thread is in a managed wait.</summary>
    /// <remarks>A spinner's <c>Sleep(0)</c> shows the same thread state for a moment, so one sighting is not enough.
    /// Without the kernel's view, so does a thread that was preempted on its way into a wait, which takes more.</remarks>
    public void AwaitBlocked()
    {
        int sightings = 0;
        Patience.Until(() => IsDone || (sightings = LooksBlocked() ? sightings + 1 : 0) == (Host.IsLinux ? 3 : 10), "the thread is blocked");
        if (IsDone)
        {
            throw new InvalidOperationException("The thread ended where it should have blocked.", _failure);
        }
    }

    public bool LooksBlocked()
    {
        try
        {
            return _started && (Thread.ThreadState & ThreadState.WaitSleepJoin) != 0 && (Kernel?.IsAsleep ?? true);
        }
        catch (IOException) when (IsDone)
        {
            return false;
        }
    }

    public void Join()
    {
        if (Failure() is { } failure)
        {
            ExceptionDispatchInfo.Capture(failure).Throw();
        }
    }

    /// <summary>Joins the thread and returns what it threw, if anything.</summary>
    public Exception? Failure() => Thread.Join(Patience.Limit)
        ? _failure
        : throw new TimeoutException($"The thread has not ended after {Patience.Limit.TotalSeconds} s. Its state: {Thread.ThreadState}.");

    private static TWorker Blocked<TWorker>(TWorker worker)
        where TWorker : Worker
    {
        worker.AwaitBlocked();
        return worker;
    }

    private void Execute(Action body)
    {
        try
        {
            Kernel = Host.IsLinux ? LinuxThread.Current : null;
            _started = true;
            body();
        }
        catch (Exception exception)
        {
            _failure = exception;
        }
        finally
        {
            _done = true;
        }
    }
}

internal sealed class Worker<T>(Func<T> body, T[] result) : Worker(() => result[0] = body())
{
    public T Result()
    {
        Join();
        return result[0];
    }
}
