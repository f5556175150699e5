namespace NormalizedSync.Scenarios;

/// <summary>One experiment, in one or more sizes.</summary>
public sealed record Scenario(string Id, IReadOnlyList<Trial> Cases)
{
    /// <summary>A run of about a millisecond through the same code, repeated until the JIT has finished with it.</summary>
    public Trial? WarmUp { get; init; }

    /// <summary>
    /// How often the contenders take turns within one round, whose value is the median of its turns. A shared machine changes
    /// speed every few tens of milliseconds, and short turns let that hit all contenders alike.
    /// </summary>
    public int Slices { get; init; } = 1;

    /// <summary>Unless the settings give another count.</summary>
    public int Rounds { get; init; } = 5;

    /// <summary>Whether the rounds run beside one busy process for each processor.</summary>
    public bool IsBusy { get; init; }

    /// <summary>Says why this machine cannot run the scenario, or gives null if it can.</summary>
    public Func<string?>? Obstacle { get; init; }

    /// <summary>Whether one whole round runs unrecorded, for the paths that only many threads or a long run reach.</summary>
    public bool IsRehearsed { get; init; }

    /// <summary>An environment variable that the library reads. Both sides run in a child process in which it is 1.</summary>
    public string? Switch { get; init; }
}

/// <summary>One case of a scenario: the same job for every contender.</summary>
public sealed record Trial(string Name, IReadOnlyList<Contender> Contenders)
{
    public int? Threads { get; init; }

    public WorkSize? Work { get; init; }

    /// <summary>The least <see cref="Metric.Time"/> that the work itself allows.</summary>
    public double? Floor { get; init; }

    public static Trial Of<T>(string name, IEnumerable<Entrant<T>> entrants, Func<T, Sample> run) =>
        new(name, [.. entrants.Select(entrant => new Contender(entrant.Name, entrant.Role, () =>
        {
            using var subject = new Isolated<T>(entrant.Create);
            return run(subject.Value);
        }))]);
}

public sealed record Contender(string Name, Role Role, Func<Sample> Run);

/// <summary>What one contender gave in one round.</summary>
public sealed class Sample(params (Metric Metric, double Value)[] values)
{
    public IReadOnlyList<(Metric Metric, double Value)> Values { get; } = values;

    /// <summary>The single waits behind the first metric, in nanoseconds.</summary>
    public IReadOnlyList<double> Waits { get; init; } = [];
}
