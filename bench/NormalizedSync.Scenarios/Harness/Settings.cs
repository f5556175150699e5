namespace NormalizedSync.Scenarios;

/// <summary>How much to measure. Every contender of a case gets the same.</summary>
public sealed record Settings
{
    /// <summary>Rounds in place of each scenario's own.</summary>
    public int? Rounds { get; init; }

    /// <summary>Multiplies the duration or the repetitions of every run.</summary>
    public double Length { get; init; } = 1;

    /// <summary>Fewer cases in the scenarios that sweep a range.</summary>
    public bool Quick { get; init; }

    /// <summary>Thread counts in place of each scenario's own.</summary>
    public IReadOnlyList<int>? Threads { get; init; }

    /// <summary>Work sizes in place of each scenario's own.</summary>
    public IReadOnlyList<WorkSize>? Work { get; init; }

    /// <summary>The core count that the model of the old spin schedule believes in.</summary>
    public int ModelCores { get; init; } = 24;

    internal int Scale(int count) => Math.Max(1, (int)Math.Ceiling(count * Length));
}

/// <summary>Nanoseconds of work while holding the lock, and between two holds.</summary>
public sealed record WorkSize(int Inside, int Outside)
{
    public override string ToString() => FormattableString.Invariant($"{Inside}/{Outside} ns");
}
