namespace NormalizedSync.Scenarios;

/// <summary><c>PulseAll</c> to 48 waiting threads, and the process's CPU time until all of them have had the lock.</summary>
internal static class Broadcast
{
    private const int Waiters = 48;

    public static Scenario Create(string id, Lineup lineup, Settings settings) =>
        new(id, [Trial.Of("48 waiters", lineup.Monitors, gate => Run(gate, Waiters, settings.Scale(30), firstHoldMilliseconds: 0))])
        {
            WarmUp = Trial.Of("warm-up", lineup.Monitors, gate => Run(gate, waiters: 4, pulses: 4, firstHoldMilliseconds: 0)),
        };

    /// <summary>The published form: the first thread to wake keeps the lock. It sleeps, so all CPU time is the others' waiting.</summary>
    public static Scenario Herd(string id, Lineup lineup, Settings settings) =>
        Create(id, lineup, settings) with
        {
            Cases = [Trial.Of("48 waiters", [.. lineup.Monitors, lineup.Model], gate => Run(gate, Waiters, settings.Scale(1), firstHoldMilliseconds: 10))],
        };

    private static Sample Run(ConditionGate gate, int waiters, int pulses, int firstHoldMilliseconds)
    {
        using var allHaveRun = new AutoResetEvent(false);
        int pulsed = 0;
        int runs = 0;
        double cpu = 0;
        double time = 0;
        ThreadGroup.Run(waiters + 1, index =>
        {
            if (index == 0)
            {
                Send();
            }
            else
            {
                gate.Hold(Receive);
            }
        });

        MeasurementException.ThrowIfDifferent(waiters * (pulses + 1), runs, "Turns under the lock");
        return new Sample((Metric.Cpu, cpu / pulses), (Metric.Time, time / pulses));

        void Send()
        {
            ThreadGroup.Await(allHaveRun);
            double cpuBefore = CpuClock.Process;
            double start = Clock.Now;
            for (int i = 0; i < pulses; i++)
            {
                gate.Hold(Pulse);
                ThreadGroup.Await(allHaveRun);
            }

            time = Clock.Now - start;
            cpu = CpuClock.Process - cpuBefore;
        }

        void Pulse()
        {
            pulsed++;
            gate.PulseAll();
        }

        void Receive()
        {
            for (int turn = 0; turn <= pulses; turn++)
            {
                while (pulsed < turn)
                {
                    gate.Wait();
                }

                if (turn > 0 && firstHoldMilliseconds > 0 && runs % waiters == 0)
                {
                    Thread.Sleep(firstHoldMilliseconds);
                }

                if (++runs % waiters == 0)
                {
                    allHaveRun.Set();
                }
            }
        }
    }
}
