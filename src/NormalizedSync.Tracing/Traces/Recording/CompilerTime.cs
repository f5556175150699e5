using System.Globalization;

namespace NormalizedSync.Tracing.Traces;

/// <summary>The CPU time of the thread on which a target optimizes its code. A young process keeps it busy for seconds, however little it has to do. Only Linux tells.</summary>
internal sealed class CompilerTime(int pid)
{
    private const string ThreadName = ".NET Tiered Com";

    private int[] _threads = [];
    private (int Thread, long Nanoseconds) _last;

    /// <summary>Since the last call. The runtime ends the thread when it is idle, and starts another later.</summary>
    public TimeSpan Lap()
    {
        int[] threads = ProcessFacts.Threads(pid);
        if (threads.Except(_threads).FirstOrDefault(thread => ProcessFacts.ThreadFile(pid, thread, "comm") == ThreadName) is not 0 and int started)
        {
            _last = (started, 0);
        }

        (_threads, long before) = (threads, _last.Nanoseconds);
        if (threads.Contains(_last.Thread) && ProcessFacts.ThreadFile(pid, _last.Thread, "schedstat")?.Split(' ') is [var running, _, ..])
        {
            _last.Nanoseconds = long.Parse(running, CultureInfo.InvariantCulture);
        }

        return TimeSpan.FromTicks((_last.Nanoseconds - before) / TimeSpan.NanosecondsPerTick);
    }
}
