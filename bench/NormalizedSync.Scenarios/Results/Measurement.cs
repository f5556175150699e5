namespace NormalizedSync.Scenarios;

/// <summary>What a contender's figures are used for.</summary>
public enum Role
{
    /// <summary>Our type with the default policy: the numerator of every ratio.</summary>
    Ours,

    /// <summary>A type that ours replaces. The best of these in each case is the denominator.</summary>
    Peer,

    /// <summary>Another way to do the job, with other guarantees or from another library.</summary>
    OtherPeer,

    /// <summary>The old runtimes' spin schedule, imitated on this CPU.</summary>
    Model,

    /// <summary>Shown for orientation and compared with nothing.</summary>
    Reference,
}

/// <summary>One metric of one case of a scenario, for every contender.</summary>
public sealed record Measurement(string Scenario, string Case, string Metric, string Unit, IReadOnlyList<Series> Series)
{
    /// <summary>Part of the case's name, so that no version of <c>diff</c> matches a busy run with an idle one.</summary>
    public const string BusySuffix = ", busy";

    public int? Threads { get; init; }

    /// <summary>The work inside and outside the lock, as "50/500 ns".</summary>
    public string? Work { get; init; }

    /// <summary>The value that a lock which cost nothing would reach.</summary>
    public double? Floor { get; init; }

    /// <summary>Whether it ran beside one busy process for each processor.</summary>
    public bool Busy => Case.EndsWith(BusySuffix, StringComparison.Ordinal);
}

/// <summary>One contender's value in each round. Equal indexes in two series of a measurement ran back to back.</summary>
public sealed record Series(string Contender, Role Role, IReadOnlyList<double> Samples)
{
    /// <summary>The distribution of single waits over all rounds, where the scenario records them.</summary>
    public IReadOnlyList<Quantile>? Waits { get; init; }
}

/// <summary><paramref name="Percent"/> of the waits took at most <paramref name="Nanoseconds"/>.</summary>
public sealed record Quantile(double Percent, double Nanoseconds);
