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

    // By Ville's inequality, chance alone ever reaches these odds in at most one series of 40, however long it goes on.
    private const double SequentialOdds = 40;

    public int FewestRounds { get; private init; } = RoundsForVerdict;

    public Finding Finding =>
        Rounds.Count < FewestRounds ? Finding.TooFewRounds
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

    /// <summary>
    /// For rounds that go on until the finding is clear. Looking after each would give a fixed spread many chances to miss. This one is a
    /// confidence sequence: it leaves out only the medians that a sign test rejects at odds which hold for all looks together.
    /// </summary>
    public static Ratio Sequential(double[] rounds)
    {
        double[] sorted = [.. rounds.OrderBy(round => round)];
        int dropped = Math.Max(0, MostDissenters(sorted.Length));
        int fewest = Enumerable.Range(1, int.MaxValue).First(count => MostDissenters(count) >= 0);
        return new Ratio(rounds.Median(), sorted[dropped], sorted[sorted.Length - 1 - dropped], rounds) { FewestRounds = fewest };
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

    /// <summary>How many rounds may fall on the other side of a value that is rejected, or -1 if there are too few to reject any.</summary>
    private static int MostDissenters(int count)
    {
        // The odds of a coin whose bias has Jeffreys' prior against a fair one: 2^n B(k + 1/2, n - k + 1/2) / pi, for k of n.
        double logOdds = Enumerable.Range(0, count).Sum(i => Math.Log(((2.0 * i) + 1) / (i + 1)));
        int dissenters = 0;
        for (; logOdds >= Math.Log(SequentialOdds); dissenters++)
        {
            logOdds += Math.Log((dissenters + 0.5) / (count - dissenters - 0.5));
        }

        return dissenters - 1;
    }
}
