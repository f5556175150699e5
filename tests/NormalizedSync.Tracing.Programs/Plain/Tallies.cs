namespace Shop;

/// <summary>A lock so hot that .NET 10 inlines its method into the loop of <c>Parallel.For</c>.</summary>
internal static class Tallies
{
    private static readonly object s_gate = new();
    private static readonly Dictionary<int, int> s_counts = [];

    /// <summary>Says "ready" once the code has had time to be optimized, and runs until its input ends.</summary>
    public static void Run()
    {
        Task end = Task.Factory.StartNew(Console.ReadLine, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);
        using var timer = new Timer(Interfere, null, 0, 50);
        for (int round = 0; !end.IsCompleted; round++)
        {
            _ = Parallel.For(0, 20_000, key => Count(key & 255));
            if (round == 1_000)
            {
                Console.WriteLine("ready");
            }
        }
    }

    private static void Count(int key)
    {
        lock (s_gate)
        {
            s_counts[key] = key;
        }
    }

    // So that there is contention on any number of processors.
    private static void Interfere(object? state)
    {
        lock (s_gate)
        {
            Thread.Sleep(1);
        }
    }
}
