namespace NormalizedSync.Tracing.Traces;

/// <summary>The lengths of waits in milliseconds, as a histogram whose size does not depend on their number.</summary>
internal sealed class Durations
{
    /// <summary>A percentile is then at most 4.4% too high.</summary>
    private const int BucketsPerDoubling = 16;

    private const double ShortestMs = 0.001;

    private readonly Dictionary<int, double> _counts = [];

    public double Count { get; private set; }

    public double Time { get; private set; }

    /// <summary>The longest wait, and when it began.</summary>
    public (double Ms, double From) Longest { get; private set; }

    public static Durations Sum(IEnumerable<Durations> all)
    {
        var sum = new Durations();
        foreach (Durations each in all)
        {
            (sum.Count, sum.Time, sum.Longest) = (sum.Count + each.Count, sum.Time + each.Time, each.Longest.Ms > sum.Longest.Ms ? each.Longest : sum.Longest);
            foreach ((int bucket, double count) in each._counts)
            {
                sum._counts[bucket] = sum._counts.GetValueOrDefault(bucket) + count;
            }
        }

        return sum;
    }

    /// <summary>The wait stands for <paramref name="count"/> like it.</summary>
    public void Add(double from, double to, double count = 1)
    {
        int bucket = (int)Math.Ceiling(BucketsPerDoubling * Math.Log2(Math.Max(to - from, ShortestMs)));
        _counts[bucket] = _counts.GetValueOrDefault(bucket) + count;
        (Count, Time, Longest) = (Count + count, Time + ((to - from) * count), to - from > Longest.Ms ? (to - from, from) : Longest);
    }

    public double Percentile(double part)
    {
        double seen = 0;
        return Math.Min(Longest.Ms, _counts.OrderBy(entry => entry.Key).SkipWhile(entry => (seen += entry.Value) < part * Count)
            .Select(entry => Math.Pow(2, (double)entry.Key / BucketsPerDoubling)).FirstOrDefault(Longest.Ms));
    }
}
