using System.Collections.Concurrent;
using System.Diagnostics;

namespace Shop;

/// <summary>The program's own measure of its waits, which a trace's totals are checked against.</summary>
internal static class Truth
{
    private static readonly ConcurrentDictionary<string, double> s_waited = new();

    /// <summary>Waits for a line, repeats each job on a thread of its own, and prints the milliseconds waited for each thing.</summary>
    public static void Measure(double seconds, Action[] jobs)
    {
        Console.WriteLine("ready");
        _ = Console.ReadLine();
        var clock = Stopwatch.StartNew();
        Thread[] threads = [.. jobs.Select(job => new Thread(() =>
        {
            while (clock.Elapsed.TotalSeconds < seconds)
            {
                job();
            }
        }) { Name = job.Method.Name })];
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());
        foreach ((string what, double milliseconds) in s_waited)
        {
            Console.WriteLine(FormattableString.Invariant($"truth {what} {milliseconds}"));
        }
    }

    public static long Now() => Stopwatch.GetTimestamp();

    public static void Waited(string what, long since)
    {
        double milliseconds = Stopwatch.GetElapsedTime(since).TotalMilliseconds;
        _ = s_waited.AddOrUpdate(what, milliseconds, (_, sum) => sum + milliseconds);
    }
}
