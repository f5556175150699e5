using System.IO.Pipes;
using System.Runtime.CompilerServices;

namespace NormalizedSync.Tracing.Target.Hang;

/// <summary>A static constructor waits for a task that uses its type.</summary>
internal static class Tariffs
{
    private static readonly Stage.Ring s_asking = new(1);

    public static void Start()
    {
        Stage.Start("billing", () => Console.WriteLine(Rates.Known.Count));
        s_asking.UntilAllHaveMet();
    }

    private static void Fill()
    {
        s_asking.Meet();
        Add();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Add() => Rates.Known.Add(1);

    private static class Rates
    {
        public static readonly List<int> Known = [];

        static Rates() => Task.Factory.StartNew(Fill, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default).Wait();
    }
}

/// <summary>A registration is disposed under the lock that its running callback needs.</summary>
internal static class Upload
{
    private static readonly List<int> s_chunks = [];
    private static readonly CancellationTokenSource s_cancellation = new();

    public static void Start() => Stage.Together(("finisher", Finish));

    private static void Finish(Stage.Ring ring)
    {
        lock (s_chunks)
        {
            using CancellationTokenRegistration registration = s_cancellation.Token.Register(Abort);
            Stage.Block("canceller", s_cancellation.Cancel);
            ring.Meet();
        }
    }

    private static void Abort()
    {
        lock (s_chunks)
        {
            s_chunks.Clear();
        }
    }
}

/// <summary>A thread waits for an event under the lock that the event's setter needs first.</summary>
internal static class Warmup
{
    private static readonly List<int> s_cache = [];
    private static readonly ManualResetEvent s_warm = new(false);

    public static void Start()
    {
        Stage.Block("early reader", Read);
        Stage.Block("warmer", Warm);
    }

    private static void Read()
    {
        lock (s_cache)
        {
            s_warm.WaitOne();
        }
    }

    private static void Warm()
    {
        lock (s_cache)
        {
            s_cache.Add(1);
        }

        s_warm.Set();
    }
}

/// <summary>A write lock and a mutex are taken before an await, by a thread that then goes on to something else.</summary>
internal static class Vault
{
    private static readonly ReaderWriterLockSlim s_keys = new();
    private static readonly Mutex s_file = new();
    private static readonly TaskCompletionSource s_fetched = new();

    public static void Start()
    {
        Stage.Block("rotator", () =>
        {
            _ = RotateAsync();
            _ = SaveAsync();
            Thread.Sleep(Timeout.Infinite);
        });
        s_fetched.SetResult();
        Stage.Block("signer", s_keys.EnterReadLock);
        Stage.Block("loader", () => Console.WriteLine(s_file.WaitOne()));
    }

    private static async Task RotateAsync()
    {
        s_keys.EnterWriteLock();
        await s_fetched.Task;
        s_keys.ExitWriteLock();
    }

    private static async Task SaveAsync()
    {
        s_file.WaitOne();
        await s_fetched.Task;
        s_file.ReleaseMutex();
    }
}

/// <summary>A countdown is one signal short, and nothing else has it.</summary>
internal sealed class Batch
{
    private readonly CountdownEvent _parts = new(2);

    public void Gather()
    {
        _parts.Signal();
        _parts.Wait();
        GC.KeepAlive(this);
    }
}

internal static class Sweeper
{
    private static readonly List<int> s_inFlight = [1];

    public static void Drain()
    {
        SpinWait.SpinUntil(() => s_inFlight.Count == 0);
        s_inFlight.Clear();
    }
}

/// <summary>The standard error is a pipe that nobody reads.</summary>
internal static class Logbook
{
    private static readonly AnonymousPipeServerStream s_pipe = new(PipeDirection.Out);

    public static void Start()
    {
        Console.SetError(new StreamWriter(s_pipe) { AutoFlush = true });
        new Thread(() => Write(1 << 20)) { IsBackground = true }.Start();

        // The first byte shows that the long write has begun.
        _ = new AnonymousPipeClientStream(PipeDirection.In, s_pipe.ClientSafePipeHandle).ReadByte();
        Stage.Block("second logger", () => Write(1));
    }

    private static void Write(int length)
    {
        Console.Error.WriteLine(new string('.', length));
        GC.KeepAlive(s_pipe);
    }
}

internal sealed class Texture
{
    private static readonly SemaphoreSlim s_frameDone = new(0);
    private static readonly Stage.Ring s_finalizing = new(1);

    ~Texture()
    {
        s_finalizing.Meet();
        s_frameDone.Wait();
    }

    public static void Leak()
    {
        Stage.RunToEnd(() => GC.KeepAlive(new Texture()));
        GC.Collect();
        s_finalizing.UntilAllHaveMet();
    }
}
