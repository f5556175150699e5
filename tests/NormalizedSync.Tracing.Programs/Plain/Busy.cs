namespace Shop;

/// <summary>Four threads that do little but take one lock: the worst case for the cost of a trace.</summary>
internal static class Busy
{
    private static readonly object s_gate = new();
    private static readonly Dictionary<int, int> s_counts = [];
    private static long s_rounds;

    /// <summary>Answers each line of input with the rounds made so far.</summary>
    public static void Run(int idleThreads)
    {
        for (int i = 0; i < 4 + idleThreads; i++)
        {
            new Thread(i < 4 ? Work : () => Thread.Sleep(Timeout.Infinite)) { IsBackground = true }.Start();
        }

        while (Console.ReadLine() is not null)
        {
            Console.WriteLine(Volatile.Read(ref s_rounds));
        }
    }

    private static void Work()
    {
        while (true)
        {
            int key = Random.Shared.Next(100_000).ToString().GetHashCode() & 1023;
            lock (s_gate)
            {
                s_counts[key] = s_counts.GetValueOrDefault(key) + 1;
                s_rounds++;
            }
        }
    }
}
