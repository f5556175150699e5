namespace NormalizedSync.Simulation.FakeClock;

/// <summary>Concurrency is restricted where one thread alone is faster, and only there.</summary>
[TestFixtureSource(typeof(Computer), nameof(Computer.All))]
public class RestrictionTests(Computer computer)
{
    /// <summary>What the turns, and the time between periods, may cost.</summary>
    private const double SmallLoss = 1.1;

    private const long Turn = 500 * Microsecond;

    private int Processors => computer.Processors;

    [Test]
    public void A_saturated_lock_runs_at_the_speed_of_one_thread_and_leaves_the_other_processors_idle([Values] bool moreThreadsThanProcessors)
    {
        int threads = moreThreadsThanProcessors ? computer.TooManyThreads : Processors;
        Figures figures = Workload.Saturated(threads).On(computer);
        Assert.That(figures.TimePerEntry, Is.LessThan(SmallLoss * Workload.Saturated(1).On(computer).TimePerEntry));
        Assert.That(figures.Busy, Is.LessThan(1.5));
        Assert.That(figures.LongestWait, Is.LessThan(threads * (Turn + computer.TimerDelay + Computer.WakeLatency)));
    }

    [Test]
    public void A_lock_that_is_saturated_by_holds_of_tens_of_microseconds_is_restricted_too()
    {
        Figures figures = new Workload(Processors, Inside: 40 * Microsecond, Outside: Microsecond, Duration: 150 * Millisecond).On(computer);
        Assert.That(figures.Naps, Is.Not.Zero);
        Assert.That(figures.TimePerEntry, Is.LessThan(SmallLoss * 41 * Microsecond));
    }

    [Test]
    public void A_wait_with_a_short_timeout_is_never_restricted_and_so_pays_for_moving_the_data()
    {
        Workload workload = Workload.Saturated(Processors);
        Figures timed = (workload with { Duration = 5 * Millisecond }).On(computer, timed: true);
        Assert.That(timed.Naps, Is.Zero);
        Assert.That(timed.TimePerEntry, Is.GreaterThan(workload.On(computer).TimePerEntry));
    }

    [Test]
    public void Threads_that_work_mostly_outside_the_lock_stay_parallel([Values] bool moreThreadsThanProcessors) =>
        AssertParallel(Workload.MostlyOutside(Processors) with { Threads = moreThreadsThanProcessors ? computer.TooManyThreads : Processors });

    [Test]
    public void Threads_that_keep_the_lock_half_busy_stay_parallel() => AssertParallel(Workload.Moderate(Processors));

    [Test]
    public void A_lock_that_takes_several_threads_to_saturate_is_kept_busy()
    {
        // Each entry moves the data, and the lock's own lines about as often. A wait that outlasts the spin parks, and one entry in twenty waits for its wake-up.
        Workload workload = Workload.Crowded(Processors);
        double moving = (2 * Scenario.Lines * computer.Machine.FetchCost) + (Computer.WakeLatency / 20);
        Assert.That(workload.On(computer).TimePerEntry, Is.LessThan(SmallLoss * (workload.Floor(computer) + moving)));
    }

    [Test]
    public void Restriction_ends_within_five_naps_when_the_work_outside_grows([Values(40_100, 43_300)] int afterMicroseconds)
    {
        // It takes five naps in a row that find the pace too slow, each by the next thread in the queue.
        long bound = Turn + (5 * ((Turn / 4) + computer.TimerDelay + (2 * Computer.WakeLatency)));
        (int naps, long allBack) = Programs.GrowingWork(computer, afterMicroseconds * Microsecond);
        Assert.That(naps, Is.AtMost(5));

        // Each thread that returns wakes the next.
        Assert.That(allBack, Is.LessThan(bound + (Processors * 3 * Computer.WakeLatency / 2)));
    }

    [TestCase(0, ExpectedResult = true)]
    [TestCase(600, ExpectedResult = false)]
    public bool Restriction_lasts_only_while_the_rate_is_the_same_whoever_has_the_turn(int longerForOne)
    {
        const long Duration = 40 * Millisecond;
        return Scenario.Run(computer.Machine, scenario =>
        {
            Waiting.WaitQueue queue = ((Waiting.IWaitable)scenario.Lock).Queue;
            long restricted = 0;
            scenario.Repeat(2, index =>
            {
                // Either is far faster alone than the two are together, as a thread is that polls in vain.
                bool isRestricted = Now < queue.Restriction?.End;
                scenario.WorkAbout(100);
                using (scenario.Lock.EnterScope())
                {
                    long start = Now;
                    Work(isRestricted ? 400 + (index * longerForOne) : 3_000);
                    restricted += isRestricted ? Now - start : 0;
                }
            });
            scenario.Measure(0, Duration);
            return restricted > Duration / 2;
        });
    }

    [Test]
    public void Short_bursts_between_barriers_lose_little_to_restriction([Values(256, 1_024)] int entries)
    {
        // A burst loses at most its last nap.
        double unrestricted = Programs.Bursts(computer, entries, timed: true).TimePerEntry;
        Assert.That(Programs.Bursts(computer, entries, timed: false).TimePerEntry, Is.LessThan(unrestricted * 1.125 / 0.95));
    }

    [Test]
    public void A_thread_that_seldom_comes_is_not_restricted_and_waits_no_longer_than_its_place_costs([Values] bool several)
    {
        // Without a processor of its own, it or a holder may also sit out a slice.
        int hammering = several ? Math.Max(3, Processors - 1) : 1;
        List<long> waits = Programs.Seldom(computer, hammering).Waits;
        Assert.That(waits.Min(), Is.LessThan(2 * Programs.Hold));
        Assert.That(waits, Is.All.LessThan(((hammering + 1) * (Turn + computer.TimerDelay)) + (hammering < Processors ? 0 : computer.Machine.TimeSlice)));
    }

    [Test]
    public void A_bounded_queue_starves_nobody([Values(2, 10)] int threads)
    {
        // The lock promises turns, and no equal shares. A thread may also sit out a slice of each that shares its processor.
        (Figures figures, int[] items) = Programs.BoundedQueue(computer, threads);
        Assert.That(items, Is.All.GreaterThan(items.Average() / 4));
        Assert.That(figures.LongestWait, Is.LessThan((threads * Turn) + ((threads - 1) / Processors * computer.Machine.TimeSlice)));
    }

    private void AssertParallel(Workload workload)
    {
        Figures figures = workload.On(computer);
        Assert.That(figures.TimePerEntry, Is.LessThan(SmallLoss * workload.Floor(computer)));
        Assert.That(figures.Busy - figures.Spinning, Is.GreaterThan(Processors / SmallLoss));
    }
}
