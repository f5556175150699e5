namespace NormalizedSync.Tool;

/// <summary>Ours against one peer, in one measurement.</summary>
internal sealed record Comparison(Measurement Measurement, Series Ours, Series Peer)
{
    public Ratio Ratio { get; } = Ratio.Of(Ours, Peer);

    /// <summary>Null unless the measurement is of one of the programs.</summary>
    public ProgramEntry? Program => Catalog.Find(Measurement.Scenario)?.Program;

    public static Ratio Mean(IEnumerable<Comparison> cases) => Ratio.GeometricMean([.. cases.Select(comparison => comparison.Ratio)]);

    /// <summary>Against the best of the peers, or null if ours or a peer is missing.</summary>
    public static Comparison? WithBestPeer(Measurement measurement, bool includeOtherPeers = false) => With(
        measurement,
        measurement.Series
            .Where(series => series.Role == Role.Peer || (includeOtherPeers && series.Role == Role.OtherPeer))
            .OrderBy(series => series.Samples.Median())
            .FirstOrDefault()?.Contender);

    public static Comparison? With(Measurement measurement, string? peerName) =>
        measurement.Series.FirstOrDefault(series => series.Role == Role.Ours) is { } ours
        && measurement.Series.FirstOrDefault(series => series.Contender == peerName) is { } peer
            ? new Comparison(measurement, ours, peer)
            : null;
}
