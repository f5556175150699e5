namespace NormalizedSync.Simulation.FakeClock;

/// <summary>The simulated caches and scheduler charge what they are said to.</summary>
public class MachineTests : FakeClockFixture
{
    private static readonly Machine s_machine = new Computer(2, Timers.Linux).Machine;

    [Test]
    public void Data_costs_a_fetch_for_each_line_only_when_it_changes_processor()
    {
        var times = new List<long>();
        Simulate(s_machine, () =>
        {
            var data = new ProtectedData(lines: 5);
            return StartMany(2, "user", index =>
            {
                Work(index * 10 * Microsecond);
                times.Add(TimeOf(() => data.Use(100)));
                times.Add(TimeOf(() => data.Use(100)));
            });
        });
        Assert.That(times, Is.EqualTo((long[])[400, 100, 400, 100]));
    }

    [Test]
    public void A_write_takes_only_its_own_line_from_other_processors()
    {
        var caches = new Caches(fetchCost: 60);
        var first = new System.Runtime.CompilerServices.StrongBox<int>();
        var second = new System.Runtime.CompilerServices.StrongBox<int>();
        caches.Share(first);
        caches.Share(second);
        caches.Reach(ref first.Value, writes: false, processor: 0, now: 0);
        caches.Reach(ref second.Value, writes: false, processor: 0, now: 0);
        caches.Reach(ref first.Value, writes: true, processor: 1, now: 500);
        Assert.That(caches.Reach(ref first.Value, writes: false, processor: 0, now: 1_000), Is.EqualTo(1_060));
        Assert.That(caches.Reach(ref second.Value, writes: false, processor: 0, now: 1_000), Is.EqualTo(1_000));
    }

    [Test]
    public void More_threads_than_processors_share_them_in_slices()
    {
        var ends = new List<long>();
        Simulate(s_machine, () =>
        {
            long start = Now;
            return StartMany(6, "busy", _ =>
            {
                Work(30 * Millisecond);
                ends.Add(Now - start);
            });
        });
        Assert.That(ends, Is.All.InRange((90 * Millisecond) - (3 * s_machine.TimeSlice), (90 * Millisecond) + s_machine.TimeSlice));
    }

    [Test]
    public void A_holder_can_be_preempted()
    {
        Figures figures = new Workload(Threads: 8, Inside: 2_000, Outside: 8_000).On(new Computer(2, Timers.Linux));
        Assert.That(figures.LongestWait, Is.GreaterThan(RunQueues.ShortestSlice));
    }

    [Test]
    public void A_scenario_gives_the_same_figures_every_time()
    {
        var computer = new Computer(8, Timers.Windows);
        Figures first = Programs.Bursts(computer, 256, timed: false);
        GC.Collect();
        Assert.That(Programs.Bursts(computer, 256, timed: false), Is.EqualTo(first));
    }
}
