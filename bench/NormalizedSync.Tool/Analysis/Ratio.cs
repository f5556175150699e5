namespace NormalizedSync.Tool;

/// <summary>What a ratio's spread allows us to say of ours.</summary>
internal enum Finding
{
    TooFewRounds,
    TooNoisy,
    Same,
    Better,
    Worse,
}

/// <summary>Ours over a peer's: the median of the rounds' own ratios, and the spread round it. Lower is better.</summary>
internal sealed record Ratio(double Value, double Low, double High, IReadOnlyList<double> Rounds)
{
    /// <summary>With fewer rounds, chance alone would often put all of them on one side.</summary>
    public const int RoundsForVerdict = 5;

    // Where the JIT happens to place a loop moves it by this much, in every round alike.
    private const double Resolution = 0.02;

    // A spread that stays this close to 1 rules out any difference that a user would notice.
    private const double Negligible = 0.05;

    public Finding Finding =>
        Rounds.Count < RoundsForVerdict ? Finding.TooFewRounds
        : High < 1 && Value < 1 - Resolution ? Finding.Better
        : Low > 1 && Value > 1 + Resolution ? Finding.Worse
        : Low >= 1 - Negligible && High <= 1 + Negligible ? Finding.Same
        : Finding.TooNoisy;

    public static Ratio Of(Series ours, Series peer)
    {
        double[] rounds = [.. ours.Samples.Zip(peer.Samples, Divide)];
        (double low, double high) = rounds.Spread();
        return new Ratio(rounds.Median(), low, high, rounds);
    }

    /// <summary>The geometric mean of the medians. Its spread is that of the same mean taken round by round.</summary>
    public static Ratio GeometricMean(IReadOnlyList<Ratio> ratios)
    {
        double value = ratios.Select(ratio => ratio.Value).GeometricMean();
        double[] rounds = [.. Enumerable.Range(0, ratios.Min(ratio => ratio.Rounds.Count)).Select(i => ratios.Select(ratio => ratio.Rounds[i]).GeometricMean())];
        (double low, double high) = rounds.Spread();
        return new Ratio(value, Math.Min(low, value), Math.Max(high, value), rounds);
    }

    public static double Divide(double dividend, double divisor) => dividend == divisor ? 1 : dividend / divisor;
}
