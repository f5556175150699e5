namespace NormalizedSync.Simulation.FakeClock;

/// <summary>Scenarios whose threads do different things, or change what they do.</summary>
internal static class Programs
{
    public const long Hold = 800;

    /// <summary>How long the last nap, and the return of the last thread, came after a saturated lock's threads found more work outside it.</summary>
    public static (int Naps, long AllBack) GrowingWork(Computer computer, long growsAfter) => Scenario.Run(computer.Machine, scenario =>
    {
        long outside = 100;
        long[] back = new long[computer.Processors];
        scenario.Repeat(computer.Processors, index =>
        {
            scenario.WorkAbout(outside);
            scenario.Pass(Hold);
            back[index] = back[index] == 0 ? Now : back[index];
        });
        Work(growsAfter);
        for (long limit = Now + growsAfter; !IsUnderWay(); Work(Millisecond))
        {
            Check(Now < limit, "restriction under way");
        }

        long grown = Now;
        outside = computer.Processors * 8 * Microsecond;
        Array.Clear(back);
        int earlier = scenario.Meters.Sum(meter => meter.Sleeps.Count);
        Work(6 * Millisecond);
        return (scenario.Meters.Sum(meter => meter.Sleeps.Count) - earlier, back.Contains(0) ? long.MaxValue : back.Max() - grown);

        // With so much of the period left that it does not end by itself.
        bool IsUnderWay() => ((Waiting.IWaitable)scenario.Lock).Queue.Restriction?.End > Now + (6 * Millisecond)
            && scenario.Meters.Any(meter => meter.LastSleepEnd > Now - (2 * Millisecond));
    });

    /// <summary>All threads hammer the lock for this many entries between them, and then meet at a barrier.</summary>
    public static Figures Bursts(Computer computer, int entries, bool timed) => Scenario.Run(
        computer.Machine,
        scenario =>
        {
            var arrived = new List<SimulatedThread>();
            scenario.Repeat(computer.Processors, _ =>
            {
                for (int entry = 0; entry < entries / computer.Processors; entry++)
                {
                    scenario.WorkAbout(100);
                    scenario.Pass(Hold);
                }

                if (arrived.Count == computer.Processors - 1)
                {
                    WakeAll(arrived);
                }
                else if (!scenario.IsOver)
                {
                    arrived.Add(Me);
                    World.Current.Block(Activity.Sleep, Platform.Nanoseconds.Infinite);
                }
            });
            Figures figures = scenario.Measure(3 * Millisecond, 12 * Millisecond);
            scenario.End();
            WakeAll(arrived);
            return figures;
        },
        timed);

    /// <summary>The waits of a thread that comes every 200 µs to a lock that others hammer.</summary>
    public static (Figures Figures, List<long> Waits) Seldom(Computer computer, int hammering) => Scenario.Run(computer.Machine, scenario =>
    {
        var waits = new List<long>();
        Workload.Saturated(hammering).StartIn(scenario);
        Work(3 * Millisecond);
        scenario.Repeat(1, _ =>
        {
            scenario.WorkAbout(200 * Microsecond);
            waits.Add(scenario.Pass(Hold));
        });
        return (scenario.Measure(0, 40 * Millisecond), waits);
    });

    /// <summary>Half of the threads fill a queue of four items, and half empty it. The longest wait is for a whole put or take.</summary>
    public static (Figures Figures, int[] Items) BoundedQueue(Computer computer, int threads) => Scenario.Run(computer.Machine, scenario =>
    {
        const int Capacity = 4;
        int count = 0;
        int[] items = new int[threads];
        scenario.Repeat(threads, index =>
        {
            bool puts = index % 2 == 0;
            scenario.WorkAbout(2 * Microsecond);
            long start = Now;
            using (scenario.Lock.EnterScope())
            {
                while (count == (puts ? Capacity : 0) && !scenario.IsOver)
                {
                    scenario.Lock.Wait();
                }

                count += puts ? 1 : -1;
                items[index]++;
                scenario.Use(Hold, Now - start);
                scenario.Lock.PulseAll();
            }
        });

        // Threads that share processors need several slices each before their counts say anything.
        Figures figures = scenario.Measure(0, (threads > 2 * computer.Processors ? 60 : 15) * Millisecond);
        int[] done = [.. items];
        scenario.End();
        using (scenario.Lock.EnterScope())
        {
            scenario.Lock.PulseAll();
        }

        return (figures, done);
    });

    /// <summary>The time per item, where a producer and a consumer retry a queue of four. Only an item that moves touches the data.</summary>
    public static double PolledQueue(Computer computer, bool timed) => Scenario.Run(
        computer.Machine,
        scenario =>
        {
            int count = 0;
            scenario.Repeat(2, index =>
            {
                scenario.WorkAbout(100);
                Check(scenario.Lock.TryEnter(scenario.Timeout));
                if (count != (index == 0 ? 4 : 0))
                {
                    count += index == 0 ? 1 : -1;
                    scenario.Use(inside: 200, wait: 0);
                }

                scenario.Lock.Exit();
            });
            return scenario.Measure(0, (timed ? 4 : 60) * Millisecond).TimePerEntry;
        },
        timed);

    private static void WakeAll(List<SimulatedThread> threads)
    {
        threads.ForEach(World.Current.Wake);
        threads.Clear();
    }
}
