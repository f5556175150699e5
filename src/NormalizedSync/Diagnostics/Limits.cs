namespace NormalizedSync.Diagnostics;

/// <summary>The constants of the diagnostics, with their reasons. Times are in nanoseconds.</summary>
internal static class Limits
{
    /// <summary>A meter is not told of a new listener, so waiters ask. This often, the asking costs nothing measurable.</summary>
    public const long ListenerCheckInterval = Nanoseconds.PerMillisecond;

    /// <summary>Threads write to one of this many batches of finished waits, so the few that contend at once seldom share a cache line.</summary>
    public const int Stripes = 16;

    /// <summary>With <see cref="TotalsPerSet"/>, 1,024 totals: more than anyone reads, in 74 KB.</summary>
    public const int TotalSets = 128;

    /// <summary>The totals that compete for a place. Few enough to search on every wait, enough to keep the large ones.</summary>
    public const int TotalsPerSet = 8;

    /// <summary>How often listeners get the finished waits: far below any tool's refresh, and seldom enough to cost nothing.</summary>
    public const int DispatcherIntervalMilliseconds = 10;

    /// <summary>Creating the event source and the meter takes a processor for tens of milliseconds. The wait that asked for them comes first.</summary>
    public const int PublishAfterMilliseconds = 100;

    /// <summary>How long after a failure the dispatcher is started again. Memory or threads that have run out seldom return sooner.</summary>
    public const long DispatcherRetryInterval = Nanoseconds.PerSecond;

    /// <summary>The waits kept per stripe and interval, 100,000 a second, in some 130 KB.</summary>
    public const int DispatcherCapacity = 1_024;

    /// <summary>The same before the source and the meter exist, when most likely nobody listens.</summary>
    public const int FirstWaits = 32;

    /// <summary>A watch scans this often per threshold, so it sees each wait, and the end of each stall, in good time.</summary>
    public const int ScansPerThreshold = 4;

    /// <summary>A finer threshold would keep the watch's thread busy.</summary>
    public const long ShortestScanInterval = Nanoseconds.PerMillisecond;

    /// <summary>Bounds the error of a wait that is timed from the first scan that sees it.</summary>
    public const long LongestScanInterval = 250 * Nanoseconds.PerMillisecond;

    /// <summary>A scan takes about a microsecond for each wait and each line. Resting this long for each keeps a watch to a small share of a core.</summary>
    public const long RestPerWait = 50 * Nanoseconds.PerMicrosecond;

    /// <summary>How long a report waits for the threads that it has asked. They answer at once, unless they are running a handler or are suspended.</summary>
    public const long AnswerTime = 2 * Nanoseconds.PerSecond;

    /// <summary>The slow holders that a watch remembers. Beyond them it forgets the oldest, which has most likely leaked.</summary>
    public const int FlaggedHolders = 256;

    /// <summary>The permits recorded for one semaphore. It keeps the oldest, since a leak is among them.</summary>
    public const int TrackedPermits = 1_024;

    /// <summary>The permits that one flow of execution remembers as its own: more than code nests.</summary>
    public const int PermitsPerFlow = 16;

    /// <summary>The links of a chain in a text, besides the last: more than anyone follows.</summary>
    public const int ShownLinks = 16;

    /// <summary>The frames of a stack in a text: enough to get from a helper to its caller. The report has them all.</summary>
    public const int ShownFrames = 6;

    /// <summary>The waiters named in a text: enough to tell which pool they come from.</summary>
    public const int NamedWaiters = 3;
}
