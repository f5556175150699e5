namespace NormalizedSync.Scenarios;

/// <summary>One thread waits for a lock that another holds: how long it spins, and how late it sees the release.</summary>
public static class HeldLock
{
    /// <summary>The CPU time that a waiter uses on a lock which is held until the waiter has gone quiet, or for <paramref name="limit"/>.</summary>
    public static double MeasureSpin(Gate gate, double limit)
    {
        double cpu = 0;
        Contend(gate, hold: () => SleepWhileProcessIsBusy(limit), wait: () => cpu = CpuClock.Time(() => gate.Hold(() => { })));
        return cpu;
    }

    internal static Scenario LongSpin(string id, Lineup lineup) =>
        Create(id, lineup, "held until it blocks", gate => new Sample((Metric.Cpu, MeasureSpin(gate, 5 * Clock.Second))));

    internal static Scenario LateWake(string id, Lineup lineup, Settings settings) =>
        Create(id, lineup, "held 1 to 10 ms", gate =>
        {
            int count = settings.Scale(5);
            double[] lateness = [.. Enumerable.Range(0, count).Select(i => MeasureLateness(gate, (1 + (9 * (i + 0.5) / count)) * Clock.Millisecond))];
            return new Sample((Metric.Lateness, lateness.Median())) { Waits = lateness };
        });

    private static Scenario Create(string id, Lineup lineup, string name, Func<Gate, Sample> run)
    {
        Entrant<Gate>[] gates = [.. lineup.Locks, Lineup.AsGate(lineup.Model)];
        return new Scenario(id, [Trial.Of(name, gates, run)])
        {
            WarmUp = Trial.Of("warm-up", gates, gate => new Sample((Metric.Lateness, MeasureLateness(gate, 200 * Clock.Microsecond)))),
        };
    }

    private static double MeasureLateness(Gate gate, double hold)
    {
        double released = double.MaxValue;
        double lateness = 0;
        Contend(
            gate,
            hold: () =>
            {
                Clock.Burn(hold);
                released = Clock.Now;
            },
            wait: () => gate.Hold(() => lateness = Clock.Now - released));
        return lateness >= 0 ? lateness : throw new MeasurementException("The waiter got the lock while it was held.");
    }

    private static void Contend(Gate gate, Action hold, Action wait)
    {
        (gate as MonitorGate)?.Inflate();
        using var held = new ManualResetEvent(false);
        bool waiting = false;
        ThreadGroup.Run(
            () => gate.Hold(() =>
            {
                held.Set();
                while (!Volatile.Read(ref waiting))
                {
                    Thread.Yield();
                }

                hold();
            }),
            () =>
            {
                ThreadGroup.Await(held);
                Volatile.Write(ref waiting, true);
                wait();
            });
    }

    private static void SleepWhileProcessIsBusy(double limit)
    {
        // Longer than a scheduler tick, at which some systems charge CPU time.
        const int SliceMilliseconds = 25;
        double end = Clock.Now + limit;
        double before;
        do
        {
            before = CpuClock.Process;
            Thread.Sleep(SliceMilliseconds);
        }
        while (CpuClock.Process - before > SliceMilliseconds * Clock.Millisecond / 20 && Clock.Now < end);
    }
}
