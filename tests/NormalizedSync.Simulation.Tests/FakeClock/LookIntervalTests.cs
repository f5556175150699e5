namespace NormalizedSync.Simulation.FakeClock;

/// <summary>How often a spinner looks: steadily when it is alone, and seldom in a tug of war.</summary>
public class LookIntervalTests : FakeClockFixture
{
    private const long DistantCores = 100;
    private const long SiblingThreads = 0;

    [Test]
    public void A_lone_spinner_is_late_by_a_small_part_of_its_wait([ValueSource(typeof(Gate), nameof(Gate.Queued))] Primitive primitive)
    {
        for (long release = 300; release < Budget * 3 / 4; release += 311)
        {
            long lateness = SimulateCalibrated(() => Gate.Closed(primitive).OpenAfter(release).Lateness);
            Assert.That(lateness, Is.InRange(0, (release / 16) + 200), $"released after {release} ns");
        }
    }

    [Test]
    public void A_brief_wait_on_a_calm_primitive_reads_no_clock([ValueSource(typeof(Gate), nameof(Gate.Queued))] Primitive primitive)
    {
        Meter meter = SimulateCalibrated(() => Gate.Calm(primitive).OpenAfter(150).Waiter);
        Assert.That(meter.Pauses, Is.Positive);
        Assert.That(meter.ClockReads, Is.Zero);
    }

    [Test]
    public void Threads_with_little_work_take_turns_on_distant_cores([ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive) =>
        Assert.That(EntriesPerTurn(primitive, DistantCores, (50, 50)), Is.GreaterThan(5));

    [Test]
    public void The_same_threads_run_side_by_side_as_siblings([ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive) =>
        Assert.That(EntriesPerTurn(primitive, SiblingThreads, (50, 50)), Is.LessThan(1.5));

    [Test]
    public void Turns_end_when_the_work_grows([ValueSource(typeof(Gate), nameof(Gate.Exclusive))] Primitive primitive) =>
        Assert.That(EntriesPerTurn(primitive, DistantCores, (50, 50), (600, 600)), Is.LessThan(1.1));

    /// <summary>Two threads go through the sizes of work. Only the second half of the last one counts.</summary>
    private static double EntriesPerTurn(Primitive primitive, long fetchCost, params (long Inside, long Outside)[] sizes) =>
        SimulateCalibrated(new Machine { FetchCost = fetchCost }, () =>
        {
            Gate gate = Gate.Closed(primitive);
            gate.Open();
            (long Inside, long Outside) work = sizes[0];
            int holder = -1, entries = 0, turns = 0;
            bool stop = false;
            StartMany(2, "thread", index =>
            {
                while (!stop)
                {
                    gate.Close();
                    entries++;
                    turns += holder == index ? 0 : 1;
                    holder = index;
                    Work(work.Inside);
                    gate.Open();
                    Work(work.Outside);
                }
            });
            foreach ((long, long) size in sizes)
            {
                work = size;
                Work(Millisecond / 2);
                entries = turns = 0;
                Work(Millisecond / 2);
            }

            stop = true;
            double result = (double)entries / Math.Max(turns, 1);
            TestContext.Out.WriteLine(result);
            return result;
        });
}
