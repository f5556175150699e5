namespace NormalizedSync.Migration;

/// <summary>A program built twice, as it is and converted.</summary>
/// <param name="Original">The command that starts the one build.</param>
/// <param name="Converted">The command that starts the other.</param>
/// <param name="Folder">The working directory that the project asks for, if any.</param>
/// <param name="Outcome">What was converted.</param>
/// <param name="Migrations">The runs of migrate that would make the conversion last.</param>
internal sealed record TrialBuilds(string[] Original, string[] Converted, string? Folder, Outcome Outcome, IReadOnlyList<(string Project, string[] Only)> Migrations);
