using System.Diagnostics;
using NormalizedSync.Platform;

namespace NormalizedSync.Soak;

/// <summary>Runs short phases of mixed operations until the time is up. Exits with 0 if every invariant held, 1 if not, 2 on bad arguments.</summary>
internal static class Program
{
    private static readonly int[] ThreadCounts = [2, 3, 4, 16, 64, 256];
    private static readonly TimeSpan ReportInterval = TimeSpan.FromSeconds(30);

    public static int Main(string[] args)
    {
        int seed = Environment.TickCount & int.MaxValue;
        if (args.Length is not (1 or 2) || !int.TryParse(args[0], out int seconds) || seconds < 1 || (args.Length == 2 && !int.TryParse(args[1], out seed)))
        {
            Console.Error.WriteLine("Usage: NormalizedSync.Soak SECONDS [SEED]");
            return 2;
        }

        Console.WriteLine($"Soak of {seconds} s, seed {seed}, runtime {Environment.Version}, {SpinCalibration.ParkingMechanism} parking, {SpinCalibration.LockExit} exit");
        if (!AreLibraryChecksLive())
        {
            Console.WriteLine($"FAILED: the library's own checks are not compiled in. Define {Invariant.Symbol}.");
            return 1;
        }

        Console.WriteLine("The library checks its own invariants.");
        Run(TimeSpan.FromSeconds(seconds), new Random(seed));
        return 0;
    }

    /// <summary>The library is part of this compilation, which keeps or drops all calls of the check, with their arguments.</summary>
    private static bool AreLibraryChecksLive()
    {
        bool evaluated = false;
        Invariant.Check(evaluated = true);
        return evaluated;
    }

    private static void Run(TimeSpan duration, Random random)
    {
        var world = new World();
        Watchdog.Start(world);
        var clock = Stopwatch.StartNew();
        var nextReport = ReportInterval;

        RunCycle(world, random);
        var baseline = Footprint.Measure();
        Console.WriteLine($"{clock.Elapsed.TotalSeconds,6:F0} s  {world.Tally}; {baseline}");
        do
        {
            RunCycle(world, random);
            var footprint = Footprint.Measure();
            if (clock.Elapsed > nextReport || clock.Elapsed >= duration)
            {
                Console.WriteLine($"{clock.Elapsed.TotalSeconds,6:F0} s  {world.Tally}; {footprint}");
                nextReport += ReportInterval;
            }

            world.Check(footprint.IsAsSmallAs(baseline), $"the process grew from {baseline} to {footprint}");
        }
        while (clock.Elapsed < duration);

        world.Check(world.Tally.HasSeenEveryOutcome, $"the run was too tame to prove anything: {world.Tally}");
        Console.WriteLine("Every invariant held.");
    }

    private static void RunCycle(World world, Random random)
    {
        foreach (int threads in ThreadCounts)
        {
            // An interrupt or a cancellation would rescue a thread that has missed its wake-up, so every other phase has none.
            new Phase(world, threads, disturbed: false, random).Run();
            new Phase(world, threads, disturbed: true, random).Run();
        }
    }
}
