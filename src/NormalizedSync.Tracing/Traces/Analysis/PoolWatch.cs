namespace NormalizedSync.Tracing.Traces;

/// <summary>The thread pool is starved while work stays in its queue and most of its threads are blocked. A queue before threads that run is only load.</summary>
internal sealed class PoolWatch
{
    /// <summary>A parallel loop always has one piece of work in the queue.</summary>
    private const int ShortestQueue = 2;

    /// <summary>Work that waits less than this, by the queue's length over the rate at which it is served, is in a passing burst.</summary>
    private const double ShortestDelayMs = 50;

    private int _starvedReadings;

    /// <summary>One reading may be chance.</summary>
    public bool IsStarved => _starvedReadings >= 2;

    /// <summary>The time of all work in the queue together, while the pool was starved.</summary>
    public double QueuedMs { get; private set; }

    /// <summary>For how long there was a queue with no starvation to explain it.</summary>
    public double BacklogMs { get; private set; }

    public Durations Delays { get; } = new();

    public PoolState State { get; private set; } = new(0, 0, 0, 0, 0);

    public void Add(double time, PoolReading reading, int blocked)
    {
        double delay = Math.Min(time, reading.Queued * reading.IntervalMs / Math.Max(reading.Completed, 1));
        if (reading.Queued < ShortestQueue || delay < ShortestDelayMs)
        {
            return;
        }

        if (blocked == 0 || blocked * 2 < reading.Threads)
        {
            BacklogMs += reading.IntervalMs;
            return;
        }

        _starvedReadings++;
        QueuedMs += reading.Queued * reading.IntervalMs;
        Delays.Add(time - delay, time);
        State = new(
            State.FirstThreads > 0 ? State.FirstThreads : reading.Threads,
            reading.Threads,
            Math.Min(blocked, reading.Threads),
            Math.Max(State.LongestQueue, (long)reading.Queued),
            State.StarvedMs + reading.IntervalMs);
    }
}
