namespace NormalizedSync.Migration;

/// <summary>A conversion that exists only in memory.</summary>
/// <param name="Outcome">What to tell the user.</param>
/// <param name="Files">The new text of each source and project file that changes.</param>
/// <param name="Steps">The fixes that made it.</param>
/// <param name="Projects">The projects that get a reference to the package.</param>
internal sealed record Plan(Outcome Outcome, IReadOnlyList<TextFile> Files, IReadOnlyList<Step> Steps, IReadOnlyList<string> Projects);

/// <summary>One fix.</summary>
/// <param name="Rule">The id of its rule.</param>
/// <param name="Names">The full names of the variables that it changes.</param>
/// <param name="Before">Its place in the unconverted source, and what stands there.</param>
/// <param name="After">Its place in the converted source.</param>
internal sealed record Step(string Rule, IReadOnlyList<string> Names, Remark Before, Remark After);
