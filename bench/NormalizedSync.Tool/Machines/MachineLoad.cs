using System.Globalization;

namespace NormalizedSync.Tool;

/// <summary>How much of the processors other programs, or other virtual machines, are using, found by trying to use all of them.</summary>
internal static class MachineLoad
{
    public const double Busy = 0.2;

    private const int MostTries = 20;
    private const int StealColumn = 7;

    /// <summary>Tries for up to two seconds, so that a passing burst, such as the end of the build in <c>dotnet run</c>, is not taken for a busy machine.</summary>
    public static double Measure(Machine machine)
    {
        double capacity = Math.Min(machine.Processors, machine.Quota ?? double.MaxValue);
        double load = 1;
        for (int tries = 0; tries < MostTries && load >= Busy; tries++)
        {
            load = Math.Min(load, Math.Max(0, 1 - (ProcessorsObtained(machine.Processors) / capacity)));
        }

        return load;
    }

    /// <summary>Starts to watch for time that a hypervisor gives to other guests. The result gives its share so far: null off Linux.</summary>
    public static Func<double?> WatchSteal()
    {
        long[] before = CpuTicks();
        return () =>
        {
            long[] ticks = [.. CpuTicks().Zip(before, (now, earlier) => now - earlier)];
            return ticks.Length == StealColumn + 1 && ticks.Sum() > 0 ? Math.Max(0, (double)ticks[StealColumn] / ticks.Sum()) : null;
        };
    }

    public static string? Warning(double load) => load < Busy
        ? null
        : Invariant($"The machine is busy: other work takes about {load * 100:0}% of its processors. Expect a wide spread, and distrust the contended figures.");

    private static long[] CpuTicks() => [.. SystemFile.Lines("/proc/stat").Take(1)
        .SelectMany(line => line.Split([' '], StringSplitOptions.RemoveEmptyEntries).Skip(1).Take(StealColumn + 1))
        .Select(word => long.Parse(word, CultureInfo.InvariantCulture))];

    private static double ProcessorsObtained(int processors)
    {
        double cpu = CpuClock.Process;
        double start = Clock.Now;
        Thread[] threads = [.. Enumerable.Range(0, processors).Select(_ => new Thread(() => Clock.BurnUntil(start + (100 * Clock.Millisecond))))];
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());
        return (CpuClock.Process - cpu) / (Clock.Now - start);
    }
}
