namespace NormalizedSync.Scenarios;

/// <summary>Two threads wake each other in turn through two events, and work before each answer.</summary>
internal static class PingPong
{
    public static Scenario Create(string id, Lineup lineup, Settings settings)
    {
        return new Scenario(id, [Case("answer at once", 0, settings.Scale(4000)), Case("answer after 100 µs", 100 * Clock.Microsecond, settings.Scale(20))])
        {
            WarmUp = Case("warm-up", 20 * Clock.Microsecond, 10),
            Slices = 5,
        };

        Trial Case(string name, double work, int trips) => Trial.Of(name, lineup.Signals, create => Run(create, work, trips)) with { Floor = work };
    }

    private static Sample Run(Func<Signal> create, double work, int trips)
    {
        using var ping = new Isolated<Signal>(create);
        using var pong = new Isolated<Signal>(create);
        var turns = new PaddedLong[1];
        ping.Value.Raise();
        ThreadGroup group = ThreadGroup.Run(() => Play(ping.Value, pong.Value), () => Play(pong.Value, ping.Value));
        MeasurementException.ThrowIfDifferent(2L * trips, turns[0].Value, "Turns");
        return new Sample((Metric.Time, group.Elapsed / (2 * trips)), (Metric.Cpu, group.Cpu / (2 * trips)));

        void Play(Signal own, Signal other)
        {
            for (int i = 0; i < trips; i++)
            {
                own.WaitAndReset();
                long before = turns[0].Value;
                if (work > 0)
                {
                    Clock.Burn(work);
                }

                turns[0].Value = before + 1;
                other.Raise();
            }
        }
    }
}
