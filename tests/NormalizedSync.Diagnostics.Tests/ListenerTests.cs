using System.Collections.Concurrent;
using System.Diagnostics.Metrics;
using System.Diagnostics.Tracing;

namespace NormalizedSync.Diagnostics.Tests;

public class ListenerTests : Stage
{
    private static EventSource? Source => EventSource.GetSources().FirstOrDefault(source => source.Name == "NormalizedSync");

    [SetUp]
    public void Publish()
    {
        new NormalizedSemaphoreSlim(0).Wait(1);
        Patience.Until(() => Source is not null && LinuxThread.CountTheLibrarys() == 0);
    }

    [Test]
    public void No_listener_runs_on_a_waiting_thread()
    {
        using var listener = new Listener(EventLevel.Verbose);
        var slots = new NormalizedSemaphoreSlim(0);
        _ = slots.WaitAsync();
        slots.Release();
        NormalizedSpinWait.SpinUntil(() => false, 1);
        Stall("traced")();

        (Dictionary<string, object?> ended, string? thread) = listener.Await("WaitEnded", "traced");
        Assert.That((ended["kind"], ended["succeeded"], thread), Is.EqualTo(((object)"Lock", (object)true, "NormalizedSync dispatcher")));
        Assert.That(listener.Threads, Is.All.EqualTo("NormalizedSync dispatcher"));
    }

    [Test]
    public void A_listener_that_needs_the_same_permit_and_throws_costs_nothing()
    {
        var slots = new NormalizedSemaphoreSlim(0, 1, "log");
        using var listener = new Listener(EventLevel.Informational, then: () =>
        {
            slots.Wait();
            slots.Release();
            throw new InvalidOperationException();
        });
        Worker logger = Run("logger", () =>
        {
            slots.Wait();
            slots.Release();
        });
        Seen("log");
        slots.Release();
        logger.Join();
        listener.Await("WaitEnded", "log");

        Assert.That(slots.Wait(Patience.Limit));
        slots.Release();
    }

    [Test]
    public void A_trace_session_can_ask_a_deadlocked_process_for_its_stalls_and_leaves_no_thread()
    {
        Deadlock("left", "right");
        using (var listener = new Listener(EventLevel.Warning, "20"))
        {
            Assert.That(listener.Await("Stall").Payload["cause"], Is.EqualTo("Deadlock"));
        }

        Patience.Until(() => LinuxThread.CountTheLibrarys() == 0);
    }

    [Test]
    public void A_second_session_with_the_same_threshold_hears_of_an_old_deadlock()
    {
        Deadlock("left", "right");
        using var first = new Listener(EventLevel.Warning, "20");
        first.Await("Stall");
        using var second = new Listener(EventLevel.Warning, "20");

        Assert.That(second.Await("Stall").Payload["cause"], Is.EqualTo("Deadlock"));
    }

    [Test]
    public void A_bad_threshold_leaves_the_watch_of_another_session_running()
    {
        using var good = new Listener(EventLevel.Warning, "20");
        using var bad = new Listener(EventLevel.Warning, "soon");
        Stall("still watched");

        Assert.That(good.Await("Stall", "still watched").Payload["cause"], Is.EqualTo("LongHolder"));
    }

    [Test]
    public void A_bad_threshold_is_explained_in_the_trace()
    {
        using var listener = new Listener(EventLevel.Warning, "soon");

        Assert.That(listener.Await("BadArgument").Payload["message"], Does.Contain("'soon'"));
    }

    [Test]
    public void A_session_that_only_polls_counters_turns_on_no_events_for_waits()
    {
        var sums = new ConcurrentDictionary<string, double>();
        using MeterListener meter = Measure(sums);
        using var listener = new Listener(EventLevel.Warning, enables: false);
        listener.EnableEvents(Source!, EventLevel.Informational, EventKeywords.None, new Dictionary<string, string?> { ["EventCounterIntervalSec"] = "1" });
        Stall("counted")();
        Patience.Until(() => sums.ContainsKey("normalizedsync.wait.duration lock"));
        Assert.That(listener.Threads, Is.Empty);

        listener.EnableEvents(Source!, EventLevel.Informational, (EventKeywords)1);
        Stall("traced")();
        Assert.That(listener.Await("WaitEnded", "traced").Payload["kind"], Is.EqualTo("Lock"));
    }

    [Test]
    public void The_meter_counts_every_wait()
    {
        var sums = new ConcurrentDictionary<string, double>();
        using MeterListener listener = Measure(sums);

        var slots = new NormalizedSemaphoreSlim(0);
        for (int i = 0; i < 5_000; i++)
        {
            _ = slots.WaitAsync();
            slots.Release();
        }

        Patience.Until(() => sums.GetValueOrDefault("normalizedsync.handoffs semaphore") == 5_000);
        new NormalizedManualResetEventSlim().Wait(20);
        Patience.Until(() => sums.ContainsKey("normalizedsync.wait.duration event"));

        Assert.That(sums["normalizedsync.contentions semaphore"], Is.EqualTo(5_000));
        Assert.That(sums["normalizedsync.contentions event"], Is.EqualTo(1));
        Assert.That(sums["normalizedsync.spins event"], Is.EqualTo(Environment.ProcessorCount > 1 ? 1 : 0));
        Assert.That(sums["normalizedsync.wait.duration event"], Is.InRange(0.02, Patience.Limit.TotalSeconds));
    }

    [Test]
    public void Waits_for_a_reader_writer_lock_and_an_async_lock_reach_the_meter_and_the_totals_under_their_own_kinds()
    {
        var sums = new ConcurrentDictionary<string, double>();
        using MeterListener listener = Measure(sums);
        ContentionWatch watch = Watch();
        var (table, turn) = (new NormalizedReaderWriterLockSlim("table"), new NormalizedAsyncLock("turn"));
        table.EnterWriteLock();
        var scope = turn.EnterScope();

        Worker.Run(() => table.TryEnterReadLock(1) || table.TryEnterUpgradeableReadLock(1) || table.TryEnterWriteLock(1) || turn.TryEnterScope(1).IsEntered);
        Task<NormalizedAsyncLock.Scope> queued = turn.EnterScopeAsync().AsTask();
        scope.Dispose();
        queued.Outcome().Dispose();

        Patience.Until(() => sums.GetValueOrDefault("normalizedsync.contentions reader_writer_lock") == 3 && sums.GetValueOrDefault("normalizedsync.contentions async_lock") == 2);
        Patience.Until(() => sums.ContainsKey("normalizedsync.wait.duration reader_writer_lock") && sums.ContainsKey("normalizedsync.wait.duration async_lock"));
        Patience.Until(() => watch.GetTotals().Sum(total => total.Count) >= 5);
        Assert.That(
            watch.GetTotals().Select(total => (total.Kind, total.Name, total.Count)),
            Is.EquivalentTo(new[] { (WaitKind.ReaderWriterLock, "table", 3L), (WaitKind.AsyncLock, "turn", 2L) }));
    }

    /// <summary>Sums the measurements by instrument and kind of wait.</summary>
    private static MeterListener Measure(ConcurrentDictionary<string, double> sums)
    {
        var listener = new MeterListener
        {
            InstrumentPublished = (instrument, self) =>
            {
                if (instrument.Meter.Name == "NormalizedSync")
                {
                    self.EnableMeasurementEvents(instrument);
                }
            },

            // Without this handler, .NET 8 leaves the instruments enabled when the listener is disposed.
            MeasurementsCompleted = (_, _) => { },
        };
        listener.SetMeasurementEventCallback<long>((instrument, value, tags, _) => Add($"{instrument.Name} {tags[0].Value}", value));
        listener.SetMeasurementEventCallback<double>((instrument, value, tags, _) => Add($"{instrument.Name} {tags[0].Value}", value));
        listener.Start();
        return listener;

        void Add(string key, double value) => sums.AddOrUpdate(key, value, (_, sum) => sum + value);
    }

    [Test]
    public void A_finished_wait_names_the_instance_the_waiter_and_the_holder_for_a_trace()
    {
        using var listener = new Listener(EventLevel.Informational);
        var gate = new NormalizedLock("traced");
        Action end = Stall("traced", gate);
        ContentionReport stall = Seen("traced");
        end();
        Dictionary<string, object?> wait = listener.Await("WaitEnded", "traced").Payload;

        Assert.That((wait["instance"], wait["osThreadId"], wait["ownerOsThreadId"]), Is.EqualTo((stall.InstanceId, stall.WaitingThreads[0].OSThreadId, stall.Owner!.OSThreadId)));
        Assert.That(wait["endedMsAgo"], Is.Positive);
    }

    [Test]
    public void A_finished_wait_for_an_async_lock_names_the_line_that_held_it()
    {
        using var listener = new Listener(EventLevel.Informational);
        var gate = new NormalizedAsyncLock("awaited");
        using (gate.EnterScope(default, "Refresh", "Session.cs", 42))
        {
            _ = gate.EnterScopeAsync();
        }

        Assert.That(listener.Await("WaitEnded", "awaited").Payload["heldAt"], Is.EqualTo("Refresh at Session.cs:42"));
    }

    private sealed class Listener : EventListener
    {
        private readonly ConcurrentQueue<(string? Event, Dictionary<string, object?> Payload, string? Thread)> _events = new();
        private readonly Action? _then;

        public Listener(EventLevel level, string? threshold = null, Action? then = null, bool enables = true)
        {
            _then = then;
            if (enables)
            {
                EnableEvents(Source!, level, EventKeywords.All, threshold is null ? null : new Dictionary<string, string?> { ["StallThresholdMs"] = threshold });
            }
        }

        public IEnumerable<string?> Threads => _events.Select(e => e.Thread);

        public (Dictionary<string, object?> Payload, string? Thread) Await(string eventName, string? name = null)
        {
            var matches = _events.Where(e => e.Event == eventName && (name is null || name.Equals(e.Payload["name"])));
            Patience.Until(matches.Any);
            return (matches.First().Payload, matches.First().Thread);
        }

        protected override void OnEventWritten(EventWrittenEventArgs eventData)
        {
            _events.Enqueue((eventData.EventName, eventData.PayloadNames!.Zip(eventData.Payload!).ToDictionary(), Thread.CurrentThread.Name));
            _then?.Invoke();
        }
    }
}
