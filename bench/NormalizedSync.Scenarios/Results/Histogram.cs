namespace NormalizedSync.Scenarios;

/// <summary>Durations in nanoseconds, in buckets at most 3% wide. Adding one allocates nothing.</summary>
internal sealed class Histogram
{
    // A bucket's number is a double's exponent and the top five bits of its fraction, counted from 1.0.
    private const int DroppedBits = 52 - 5;
    private const int Buckets = 44 << 5;
    private static readonly long First = BitConverter.DoubleToInt64Bits(1) >> DroppedBits;

    private readonly long[] _counts = new long[Buckets];

    public double Longest { get; private set; }

    public void Add(double nanoseconds)
    {
        _counts[(BitConverter.DoubleToInt64Bits(Math.Max(1, nanoseconds)) >> DroppedBits) - First]++;
        if (nanoseconds > Longest)
        {
            Longest = nanoseconds;
        }
    }

    /// <summary>The duration that <paramref name="percent"/> of all those in <paramref name="parts"/> did not exceed.</summary>
    public static double Percentile(IReadOnlyList<Histogram> parts, double percent)
    {
        long above = (long)(parts.Sum(part => part._counts.Sum()) * (100 - (decimal)percent) / 100);
        int bucket = Buckets;
        while (above >= 0 && bucket > 0)
        {
            bucket--;
            above -= parts.Sum(part => part._counts[bucket]);
        }

        return Math.Min(BitConverter.Int64BitsToDouble((First + bucket + 1) << DroppedBits), parts.Max(part => part.Longest));
    }
}
