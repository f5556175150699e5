using System.Runtime.CompilerServices;

namespace NormalizedSync.Scenarios;

/// <summary>
/// Work too short to time with the clock, which itself costs tens of nanoseconds: a chain of dependent multiplications,
/// calibrated against the clock. It touches no memory and has no pause, so it is the same for every contender.
/// </summary>
internal static class Arithmetic
{
    // AggressiveOptimization, which netstandard2.0 cannot name: the code that was calibrated is never replaced.
    public const MethodImplOptions CompiledOnce = (MethodImplOptions)512;

    private static readonly double NanosecondsPerStep = Calibrate();

    public static int StepsFor(double nanoseconds) => (int)Math.Round(nanoseconds / NanosecondsPerStep);

    [MethodImpl(MethodImplOptions.NoInlining | CompiledOnce)]
    public static long Run(long seed, int steps)
    {
        for (int i = 0; i < steps; i++)
        {
            seed = (seed * seed) + 3;
        }

        return seed;
    }

    private static double Calibrate()
    {
        const int Steps = 100_000;
        return Enumerable.Range(0, 50).Min(seed => Clock.Time(() => Run(seed, Steps))) / Steps;
    }
}
