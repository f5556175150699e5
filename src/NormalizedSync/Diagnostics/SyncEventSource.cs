using System.Diagnostics.Tracing;
using System.Globalization;

namespace NormalizedSync.Diagnostics;

/// <summary>The event source. The names of its events and of their parameters are public.</summary>
[EventSource(Name = "NormalizedSync")]
internal sealed class SyncEventSource : EventSource, IWatchingSink
{
    /// <summary>The argument with which a trace session asks for a watch.</summary>
    private const string ThresholdArgument = "StallThresholdMs";

    private const EventKeywords NoEventsKeyword = (EventKeywords)0x8000;

    // The threshold of one session's wish for a watch. In a box, because two equal wishes must differ.
    private StrongBox<TimeSpan>? _wanted;
    private StrongBox<TimeSpan>? _served;
    private ContentionWatch? _watch;
    private volatile bool _isAskedForMoreThanCounters;

    // Only a tick ends the watch, so the dispatcher must outlive it.
    bool IWaitSink.HasListeners => (IsEnabled() && _isAskedForMoreThanCounters) || Atomic.Read(ref _watch) is not null;

    void IWaitSink.Deliver(WaitBatch batch)
    {
        if (!_isAskedForMoreThanCounters || !IsEnabled(EventLevel.Informational, Keywords.Waits))
        {
            return;
        }

        Dictionary<nint, ThreadRecord>? threads = null;
        foreach (FinishedWait wait in batch.Waits)
        {
            (nint owner, SourceLine? takenAt) = wait.Outcome.Holder;
            WaitEnded(
                wait.Subject.Kind.ToString(), wait.Subject.Label, wait.ThreadId, Milliseconds(wait.Outcome.Duration), Milliseconds(wait.Outcome.Spun),
                wait.Outcome.WonSpin, wait.Outcome.Parks, wait.Outcome.WasHandedOff, wait.Outcome.Succeeded, wait.Instance, wait.OSThreadId,
                owner != 0 && (threads ??= ThreadRecord.ById()).TryGetValue(owner, out ThreadRecord? thread) ? thread.OSId : 0,
                Milliseconds(Clock.Now - wait.Ended), takenAt is { } site ? Wording.Place(site) : "");
        }

        if (batch.Dropped != 0)
        {
            WaitsDropped(batch.Dropped);
        }
    }

    void IWatchingSink.Tick()
    {
        // The watch ends with the last session. The compare-exchange spares the argument of a session that is just starting.
        StrongBox<TimeSpan>? wanted = Atomic.Read(ref _wanted);
        if (!IsEnabled())
        {
            _ = Atomic.CompareExchange(ref _wanted, null, wanted);
            wanted = null;
        }

        // A new watch for each request: the old one would not repeat the stalls that it has told an earlier session.
        if (wanted != _served)
        {
            StopWatch();
            Atomic.Write(ref _watch, wanted is null ? null : ContentionWatch.Start(wanted.Value, WriteStall));
            _served = wanted;
        }
    }

    [Event(1, Level = EventLevel.Informational, Keywords = Keywords.Waits, Version = 1)]
    public void WaitEnded(
        string kind, string name, int threadId, double durationMs, double spunMs, bool spinWon, int parks, bool handedOff, bool succeeded,
        int instance, long osThreadId, long ownerOsThreadId, double endedMsAgo, string heldAt) =>
        WriteEvent(1, kind, name, threadId, durationMs, spunMs, spinWon, parks, handedOff, succeeded, instance, osThreadId, ownerOsThreadId, endedMsAgo, heldAt);

    [Event(2, Level = EventLevel.Informational, Keywords = Keywords.Waits)]
    public void WaitsDropped(long count) => WriteEvent(2, count);

    [Event(3, Level = EventLevel.Warning)]
    public void Stall(string kind, string name, string cause, double waitMs, int waiters, string report) =>
        WriteEvent(3, kind, name, cause, waitMs, waiters, report);

    [Event(4, Level = EventLevel.Error)]
    public void BadArgument(string message) => WriteEvent(4, message);

    protected override void OnEventCommand(EventCommandEventArgs command)
    {
        // dotnet-counters enables every source that it is given, with no keyword, which IsEnabled takes for all of them.
        bool wantsOnlyCounters = command.Arguments is { Count: 1 } only && only.ContainsKey("EventCounterIntervalSec")
            && IsEnabled(EventLevel.LogAlways, NoEventsKeyword) && !IsEnabled(EventLevel.Verbose, NoEventsKeyword);
        _isAskedForMoreThanCounters = command.Command == EventCommand.Enable ? _isAskedForMoreThanCounters || !wantsOnlyCounters : _isAskedForMoreThanCounters && IsEnabled();
        if (command.Command != EventCommand.Enable)
        {
            return;
        }

        if (command.Arguments is { } arguments && arguments.TryGetValue(ThresholdArgument, out string? text))
        {
            if (int.TryParse(text, NumberStyles.None, CultureInfo.InvariantCulture, out int threshold) && threshold != 0)
            {
                Atomic.Write(ref _wanted, new StrongBox<TimeSpan>(TimeSpan.FromMilliseconds(threshold)));
            }
            else
            {
                BadArgument($"{ThresholdArgument} is '{text}', so it starts no watch. Give a whole number of milliseconds above 0.");
            }
        }

        // A process that is deadlocked has no further wait that would notice the listener. The first call is
        // a fence: either a dispatcher that is ending sees the source enabled, or this sees that it has ended.
        Recorder.CheckAtNextWait();
        _ = Dispatcher.RunIfNeeded();
    }

    [NonEvent]
    public void StopWatch()
    {
        _served = null;
        Atomic.Exchange(ref _watch, null)?.Dispose();
    }

    // No lambda: the base class would take the compiler's method for an event, and refuse the whole source.
    [NonEvent]
    private void WriteStall(ContentionReport report) =>
        Stall(report.Kind.ToString(), report.Name, report.Cause.ToString(), report.WaitTime.TotalMilliseconds, report.WaiterCount, report.ToString());

    private static double Milliseconds(long nanoseconds) => (double)nanoseconds / Nanoseconds.PerMillisecond;

    public static class Keywords
    {
        public const EventKeywords Waits = (EventKeywords)1;
    }
}
