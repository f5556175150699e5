using System.Reflection;
using System.Text.Json.Serialization;

namespace NormalizedSync.Tool;

internal sealed record SkippedScenario(string Scenario, string Reason);

/// <summary>Everything that a run measured. Ratios and verdicts are worked out from it again when it is shown.</summary>
internal sealed record Report(string Format, int Version, Machine Machine, [property: JsonPropertyOrder(1)] IReadOnlyList<Measurement> Measurements)
{
    public const string FormatName = "normalized-sync";
    public const int CurrentVersion = 1;

    public string? ToolVersion { get; init; }

    public string? Created { get; init; }

    /// <summary>False if the run was interrupted or failed.</summary>
    public bool Complete { get; init; } = true;

    /// <summary>The share of the processors that other programs were using, from 0 to 1.</summary>
    public double Load { get; init; }

    /// <summary>The share of the processors that a hypervisor gave to other guests during the run. Null where the OS does not say.</summary>
    public double? Steal { get; init; }

    /// <summary>The factor on the duration of every run.</summary>
    public double Length { get; init; } = 1;

    /// <summary>The scenarios that could not run here. Null if there are none.</summary>
    public IReadOnlyList<SkippedScenario>? Skipped { get; init; }

    public static Report Create(Machine machine, IReadOnlyList<Measurement> measurements) => new(FormatName, CurrentVersion, machine, measurements)
    {
        ToolVersion = typeof(Report).Assembly.GetCustomAttribute<AssemblyInformationalVersionAttribute>()?.InformationalVersion,
        Created = Invariant($"{DateTime.UtcNow:s}Z"),
    };

    public IEnumerable<Measurement> Find(string scenario, Metric metric) =>
        Measurements.Where(measurement => measurement.Scenario == scenario && measurement.Metric == metric.Name);
}
