namespace NormalizedSync.Soak;

/// <summary>Fails the run when nothing moves. It counts its own ticks and reads no clock, so a paused process does not look hung.</summary>
internal static class Watchdog
{
    private const int TickMilliseconds = 100;
    private const int TicksAllowed = 300;

    public static void Start(World world) => new Thread(() => Watch(world)) { IsBackground = true, Name = "Watchdog" }.Start();

    private static void Watch(World world)
    {
        long seen = 0;
        for (int idleTicks = 0; idleTicks < TicksAllowed; idleTicks++)
        {
            Thread.Sleep(TickMilliseconds);
            world.EndPhaseIfOverdue();
            long total = world.Tally.Total;
            if (total != seen)
            {
                seen = total;
                idleTicks = 0;
            }
        }

        world.Fail($"no operation has ended for {TicksAllowed * TickMilliseconds / 1000} s");
    }
}
