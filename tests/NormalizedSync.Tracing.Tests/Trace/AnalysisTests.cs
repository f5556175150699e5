using NormalizedSync.Tracing.Traces;

namespace NormalizedSync.Tracing.Tests.Trace;

/// <summary>The parts of the analysis that need no process.</summary>
public class AnalysisTests
{
    private const double Duration = 6_400;

    private static readonly Coverage s_everything = new(1, 1, 10, 0, []);

    [TestCase(75, 1, 5_000, false)]
    [TestCase(75, 1, 20, false)]
    [TestCase(1_000, 1, 100_000, false)]
    [TestCase(5_000, 1, 5_000, true)]
    [TestCase(300, 300, 100_000, true)]
    public void Waiting_matters_by_its_weight_or_by_one_stall(double total, double each, double running, bool matters)
    {
        WaitFinding finding = Contended(total, each, running, held: 0);

        Assert.That((finding.Matters, finding.Weight), Is.EqualTo((matters, total / (total + running))));
        Assert.That(Reports.Judge([finding], isBlind: false), Is.EqualTo(matters ? Conclusion.Contention : Conclusion.NotLocks));
        Assert.That(Reports.Judge([finding], isBlind: true), Is.Not.EqualTo(Conclusion.NotLocks));
        Assert.That(matters || !finding.LibraryHelps);
    }

    [TestCase(0.2, true, "No one holder explains these waits: the first has 20%")]
    [TestCase(0.6, true, "holds the lock for 60% of this time")]
    [TestCase(0.95, false, "gains only if")]
    public void Advice_on_a_running_holder_quotes_its_share_and_ends_in_the_command_that_settles_it(double held, bool helps, string words)
    {
        WaitFinding finding = Contended(40_000, 5, 10_000, held);

        Assert.That(finding.Advice, Does.Contain(words).And.EndWith("normalized-sync try PROJECT --only Cache._gate").And.Not.Contain("would not help"));
        Assert.That(finding.LibraryHelps, Is.EqualTo(helps));
    }

    [TestCase("Cache.Get_gate", false, Description = "The waiters take it in turn, and barge.")]
    [TestCase("Cache.Reload", true)]
    public void Long_waits_with_few_holders_seen_suggest_a_leak_only_if_the_waiters_never_get_the_lock(string holder, bool isLeak)
    {
        string advice = Contended(40_000, 400, 10_000, held: 0, holder: holder).Advice;

        Assert.That((advice.Contains("never have been released"), advice.Contains("normalized-sync try")), Is.EqualTo((isLeak, !isLeak)), advice);
    }

    [TestCase("0000000000000111", 13)]
    [TestCase("2121221212122399", null, Description = "Two looks may be chance.")]
    [TestCase("2121221212122999", 13)]
    [TestCase("0000000000000953", null, Description = "It drains.")]
    [TestCase("0000000000011011", null, Description = "It has emptied.")]
    [TestCase("0100100010100111", null, Description = "There often is a queue.")]
    [TestCase("0033333333333333", null, Description = "The load began just after the trace.")]
    [TestCase("8888888888888888", null, Description = "There always is.")]
    public void A_queue_that_is_unusual_and_does_not_shrink_is_a_stall(string lengths, int? since)
    {
        var history = new QueueHistory();
        double?[] stalls = [.. lengths.Index().Where(look => look.Item != '0').Select(look => history.Add(look.Index, look.Item - '0', look.Index))];

        Assert.That(stalls[^1], Is.EqualTo(since));
    }

    [Test]
    public void A_lock_in_a_package_is_not_the_users_to_edit()
    {
        WaitFinding finding = Contended(40_000, 5, 10_000, 0.2, new("Lru.Get") { Package = "Caching 2.1.0" });

        Assert.That((finding.Inside, finding.LibraryHelps), Is.EqualTo(("Caching 2.1.0", false)));
        Assert.That(finding.Advice, Does.Contain("As its caller").And.Not.Contain("normalized-sync try"));
    }

    [Test]
    public void One_stall_among_thousands_of_short_waits_keeps_its_length_and_its_time()
    {
        var waits = new Durations();
        Enumerable.Range(0, 5_000).ToList().ForEach(i => waits.Add(i, i + 2));
        waits.Add(700, 3_700);

        Assert.That(waits.Longest, Is.EqualTo((3_000.0, 700.0)));
        Assert.That(waits.Percentile(0.99), Is.EqualTo(2).Within(5).Percent);
    }

    [TestCase(500, 100, 20, true)]
    [TestCase(500, 100, 2, false, Description = "The threads run.")]
    [TestCase(20, 50_000, 20, false, Description = "The queue is served at once.")]
    [TestCase(1, 0, 20, false, Description = "A parallel loop.")]
    public void A_pool_is_starved_if_work_stays_queued_behind_blocked_threads(int queued, int completed, int blocked, bool isStarved)
    {
        var pool = new PoolWatch();
        Array.ForEach([1_000, 2_000], time => pool.Add(time, new(20, queued, completed, 1_000), blocked));

        Assert.That(pool.IsStarved, Is.EqualTo(isStarved));
    }

    [TestCase(1.8, 10e6, true, true)]
    [TestCase(1.8, 100e3, false, true)]
    [TestCase(1.8, 1e3, false, false)]
    [TestCase(0.2, 1e6, false, false)]
    public void Only_a_busy_async_target_is_recorded_in_slices(double cores, double bytes, bool awaits, bool samples) =>
        Assert.That((new Load(cores, bytes).IsTooHighFor(Role.Awaits), new Load(cores, bytes).IsTooHighFor(Role.Samples)), Is.EqualTo((awaits, samples)));

    [Test]
    public void Slices_stand_for_the_whole_trace_and_overlapping_sessions_are_one() => Assert.That(
        Slice.Of(Role.Awaits, [(0, 300), (250, 500), (1_000, 1_100)], 3_000), Is.EqualTo(new Slice[] { new(Role.Awaits, 0, 500, 2), new(Role.Awaits, 1_000, 1_100, 20) }));

    [Test]
    public void Only_the_end_of_a_long_slice_stands_for_the_time_after_it()
    {
        var slice = new Slice(Role.Awaits, 0, 1_000, 3);

        Assert.That((slice.ScaleOf(0, 900), slice.ScaleOf(900, 1_000), slice.ScaleOf(0, 1_000)), Is.EqualTo((1.0, 21.0, 3.0)));
    }

    [Test]
    public void Samples_are_scaled_up_to_the_time_that_timed_waits_leave([Values(0, 1_000, 6_300)] double timed)
    {
        var ledger = new Ledger(Duration);
        var threads = new WaitTracker(ledger, new(), isSampled: true);
        ThreadStack waiting = Waiting("_gate");
        threads.Switch(new(Role.Samples, 0, 20, Duration / 20), 0);
        for (int i = 0; i < 20; i++)
        {
            threads.Sample(7, i + 0.5, i % 2 == 0 ? waiting : new(), isRunning: true);
        }

        threads.Switch(null, 20);
        threads.WaitStart(7, 100, waiting);
        threads.WaitStop(7, 100 + timed);
        threads.Finish();

        Assert.That(ledger.SiteOf(waiting).Time, Is.EqualTo(timed + ((Duration - timed) / 2)).Within(1e-6));
    }

    [Test]
    public void A_contention_event_is_read_with_the_targets_pointer_size([Values(4, 8)] int size) =>
        Assert.That(ContentionEvent.Read([0, 0, 0, .. BitConverter.GetBytes(0x1234L)[..size], .. new byte[size], .. BitConverter.GetBytes(77L)], size), Is.EqualTo((0x1234L, 77)));

    [TestCase("Nito.AsyncEx.AsyncLock", "LockAsync", "AsyncLock")]
    [TestCase("A.AsyncReaderWriterLock", "WriterLockAsync", "AsyncLock")]
    [TestCase("A.AsyncSemaphore", "WaitAsync", "Semaphore")]
    [TestCase("System.Threading.RateLimiting.RateLimiter", "AcquireAsync", "Semaphore")]
    [TestCase("A.Sessions+<RentAsync>d__3", "MoveNext", "Pool")]
    [TestCase("A.AsyncManualResetEvent", "WaitAsync", "None")]
    [TestCase("A.WorkerPool", "WaitForIdleAsync", "None")]
    [TestCase("A.Accounts", "LockOutUserAsync", "None")]
    [TestCase("A.Accounts", "EnterpriseAsync", "None")]
    public void A_primitive_whose_code_is_not_at_hand_is_known_by_its_verb(string type, string method, string lends) =>
        Assert.That(Lending.ByName(new(type, method)).ToString(), Is.EqualTo(lends));

    [TestCase("Iterator", "ThreadPool+<>c", "Channels.ChannelReader`1+<ReadAllAsync>d__12[System.Int32]", "ExecutionContext")]
    [TestCase("Channel", "Channels.AsyncOperation`1[System.Int32]")]
    [TestCase("Unknown", "ThreadPool+<>c")]
    public void What_has_resumed_a_method_is_known_also_where_its_box_is_inlined(string waker, params string[] callers)
    {
        const string Box = "System.Runtime.CompilerServices.AsyncTaskMethodBuilder`1+AsyncStateMachineBox`1[System.__Canon]";
        string[] inlined = [.. callers.Append("ThreadPoolWorkQueue").Select(type => "System.Threading." + type)];

        Assert.That(new[] { inlined, [Box, .. inlined] }.Select(types => AwaitReader.WakerOf(types, isOwnWork: false).ToString()), Is.All.EqualTo(waker));
    }

    [Test]
    public void Two_of_our_locks_that_a_thread_takes_in_turn_stay_two_findings_with_one_name_each()
    {
        var ledger = new Ledger(Duration);
        var threads = new WaitTracker(ledger, new(), isSampled: true);
        var library = new LibraryWaits(ledger, threads, isSampled: true);
        ThreadStack[] stacks = [Waiting("_a", isOurs: true), Waiting("_b", isOurs: true)];
        threads.Switch(new(Role.Samples, 0, Duration, 1), 0);
        for (int time = 0; time < 1_000; time++)
        {
            threads.Sample(7, time, stacks[time / 10 % 2], isRunning: false);
            if (time % 10 == 5 && time > 20)
            {
                // The library's times are a little off the samples', and now and then by a whole wait.
                int which = (time / 10 % 2) ^ 1, end = time - (time % 70 == 5 ? 14 : 4);
                library.Add(new(WaitType.Lock, which == 0 ? "a" : "b", which + 1, false, 7, 0, end - 10, end, null));
            }
        }

        library.Finish();

        Assert.That(Findings.Of(ledger, new(), s_everything, 0).Select(finding => finding.Name), Is.EquivalentTo(["a", "b"]));
    }

    private static ThreadStack Waiting(string field, CodeLocation inside = null, bool isOurs = false) => new()
    {
        Type = WaitType.Lock,
        Site = new("Cache.Get" + field),
        Receiver = new("Cache", field, "", false, null),
        Inside = inside,
        IsOurs = isOurs,
        IsBracketed = true,
    };

    private static WaitFinding Contended(double total, double each, double running, double held, CodeLocation inside = null, string holder = null)
    {
        var ledger = new Ledger(Duration);
        ThreadStack stack = Waiting("_gate", inside);
        SiteTotals site = ledger.SiteOf(stack);
        ledger.AddWait(site, stack, 1, 0, each, total / each);
        site.CountWait(0, each, total / each);
        for (int i = 0; held > 0 && (i + 1) * held <= 1; i++)
        {
            site.Holders.Add(new(new($"Cache.Hold{i}"), null, IsBlocked: false, IsInferred: false), held * total);
        }

        if (holder is not null)
        {
            site.Holders.Add(new(new(holder), null, IsBlocked: false, IsInferred: false), total / 10);
        }

        return Findings.Of(ledger, new(), s_everything, running).Single();
    }
}
