namespace NormalizedSync;

/// <summary>Reports a long wait while it is still going on, with the thread behind it, and adds up the waits. It covers the whole process and runs until it is disposed.</summary>
public sealed class ContentionWatch : IDisposable
{
    private readonly Action<ContentionReport> _callback;
    private readonly StallDetector _detector;
    private readonly Recorder.Subscription _subscription;
    private readonly ManagedSignal _stop = new();
    private volatile bool _disposed;
    private volatile Exception? _lastError;

    private ContentionWatch(ContentionWatchOptions options, Action<ContentionReport> callback, bool isDetailed)
    {
        _callback = callback;
        _detector = new StallDetector(options, isDetailed);
        _subscription = new(new TotalsTable(), options.CaptureStacks ? Nanoseconds.From(options.Threshold) : Nanoseconds.Infinite, options.TrackPermits);
    }

    /// <summary>The last exception that the callback or a scan threw, or null. The watch carries on after one.</summary>
    public Exception? LastError => _lastError;

    /// <summary>Starts a watch whose reports name code. It also finds stalls that began earlier.</summary>
    /// <param name="options">The threshold, and what to report.</param>
    /// <param name="callback">Gets one report per stall, and one more when a slow holder releases, on the watch's own thread. While it blocks, the watch looks for no others.</param>
    /// <returns>The running watch.</returns>
    /// <exception cref="ArgumentOutOfRangeException">The threshold is zero or negative.</exception>
    public static ContentionWatch Start(ContentionWatchOptions options, Action<ContentionReport> callback)
    {
        Throw.IfNull(options);
        return Start(options, nameof(options), callback, isDetailed: true);
    }

    /// <summary>Starts a watch that captures no stacks, and also reports waits for signals. It also finds stalls that began earlier.</summary>
    /// <param name="threshold">The wait from which on a stall is reported, or <see cref="Timeout.InfiniteTimeSpan"/> for totals only.</param>
    /// <param name="callback">Gets one report per stall, on the watch's own thread. While it blocks, the watch looks for no others.</param>
    /// <returns>The running watch.</returns>
    /// <exception cref="ArgumentOutOfRangeException">The threshold is zero or negative.</exception>
    public static ContentionWatch Start(TimeSpan threshold, Action<ContentionReport> callback) =>
        Start(new ContentionWatchOptions { Threshold = threshold, CaptureStacks = false, ReportSignals = true }, nameof(threshold), callback, isDetailed: false);

    /// <summary>Lists the current waits, without stopping any thread. <c>SpinUntil</c> calls and waits for ordinary objects show only if they began under a watch.</summary>
    /// <returns>One report for each primitive with waiters, the longest wait first.</returns>
    public static IReadOnlyList<ContentionReport> Snapshot()
    {
        var graph = new WaitGraph();
        return graph.Lines.Select(line => new ContentionReport(line, graph.Now, isDetailed: false)).OrderByDescending(WaitTimeOf).ToArray();
    }

    /// <summary>Lists the waits that have finished under this watch. It also works after <see cref="Dispose"/>.</summary>
    /// <returns>One total for each primitive and condition, the largest first.</returns>
    public IReadOnlyList<WaitTotal> GetTotals() => _subscription.Totals.Read().OrderByDescending(WaitTimeOf).ToArray();

    /// <summary>Stops the watch. It does not wait for the callback, which may need a lock that the caller holds.</summary>
    /// <remarks>So one last callback may still be running, or may even begin, after this method has returned.</remarks>
    public void Dispose()
    {
        _disposed = true;
        Recorder.Detach(_subscription);
        _stop.Set();
    }

    private static ContentionWatch Start(ContentionWatchOptions options, string parameter, Action<ContentionReport> callback, bool isDetailed)
    {
        bool isValid = options.Threshold > TimeSpan.Zero || options.Threshold == Timeout.InfiniteTimeSpan;
        Throw.IfOutOfRange(!isValid, options.Threshold, "The threshold must be above zero, or Timeout.InfiniteTimeSpan to collect only totals.", parameter);
        Throw.IfNull(callback);
        if (options.CaptureStacks || options.TrackPermits)
        {
            // The first stack loads the symbol reader, which takes tens of milliseconds that no waiter or holder should pay.
            _ = new CallStack();
        }

        var watch = new ContentionWatch(options, callback, isDetailed);
        try
        {
            BackgroundThread.Start("NormalizedSync watch", watch.Run);
            Recorder.Attach(watch._subscription);
            return watch;
        }
        catch
        {
            watch.Dispose();
            throw;
        }
    }

    private static TimeSpan WaitTimeOf(ContentionReport report) => report.WaitTime;

    private static TimeSpan WaitTimeOf(WaitTotal total) => total.TotalWait;

    private void Run()
    {
        Queue<ContentionReport>? news = null;
        while (!_disposed)
        {
            try
            {
                if (news is { Count: > 0 })
                {
                    _callback(news.Dequeue());
                }
                else
                {
                    // Asleep first: a scan that keeps failing must not become a busy loop.
                    _stop.Wait(Nanoseconds.ToMillisecondsRoundedUp(_detector.TakeRest()), tellThreadPool: false);
                    news = _disposed ? null : new(_detector.Scan());
                }
            }
            catch (Exception e)
            {
                // An exception that left this thread would end the process.
                _lastError = e;
            }
        }
    }
}
