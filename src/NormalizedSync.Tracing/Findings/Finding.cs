using System.Text.Json.Serialization;

namespace NormalizedSync.Tracing;

// These records are parts of both JSON formats. Their names are public.

/// <summary>One cause of waiting. A trace adds its totals, and a hang its chain.</summary>
/// <param name="Kind">Of what is waited for.</param>
/// <param name="Name">Its field, or the name that the program gave it.</param>
/// <param name="Threads">How many wait.</param>
internal abstract record Finding([property: JsonPropertyOrder(-1)] WaitType Kind, [property: JsonPropertyOrder(-1)] string? Name, [property: JsonPropertyOrder(-1)] int Threads)
{
    public string Advice { get; init; } = "";
}

internal sealed record CodeLocation(string Method, string? File = null, int? Line = null)
{
    /// <summary>The package and its version, if the method is a package's.</summary>
    public string? Package { get; init; }

    [JsonIgnore]
    public string Place => File is null || Line is not { } line ? "" : new SourceLine(File, line).ToString();

    public override string ToString() => Place.Length == 0 ? Method : $"{Method} ({Place})";
}
