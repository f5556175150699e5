using System.Runtime.CompilerServices;

namespace NormalizedSync.Scenarios.Shapes;

/// <summary>Work as a hash table does it: some arithmetic, then a cell at a place that follows from it. Calibrated on a table in the cache.</summary>
internal static class MemoryWork
{
    private static readonly double NanosecondsPerStep = Calibrate();

    public static int StepsFor(double nanoseconds) => (int)Math.Round(nanoseconds / NanosecondsPerStep);

    /// <summary>Visits <paramref name="steps"/> of <paramref name="cells"/>, whose length is a power of two. Returns the next seed.</summary>
    [MethodImpl(MethodImplOptions.NoInlining | Arithmetic.CompiledOnce)]
    public static ulong Run(long[] cells, ulong seed, int steps, bool writes)
    {
        for (int i = 0; i < steps; i++)
        {
            seed = Mix(Mix(seed));
            ref long cell = ref cells[(int)(seed >> 40) & (cells.Length - 1)];
            seed += (ulong)cell;
            if (writes)
            {
                cell++;
            }
        }

        return seed;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ulong Mix(ulong seed) => ((seed ^ (seed >> 29)) * 0x9E3779B97F4A7C15) + 1;

    private static double Calibrate()
    {
        const int Steps = 20_000;
        long[] cells = new long[512];
        return Enumerable.Range(0, 50).Min(seed => Clock.Time(() => Run(cells, (ulong)seed, Steps, writes: true))) / Steps;
    }
}
