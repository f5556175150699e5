using System.Collections.Immutable;
using System.Runtime.CompilerServices;
using Microsoft.CodeAnalysis;
using NormalizedSync.CodeFixes.Editing;

namespace NormalizedSync.Migration;

/// <summary>Applies the fixes in memory until none is left, so that a second run finds nothing.</summary>
internal sealed class Converter(Sources sources, CancellationToken cancellationToken)
{
    private readonly ConditionalWeakTable<Compilation, Task<ImmutableArray<Diagnostic>>> _analyses = [];

    public Solution Solution { get; private set; } = sources.Original;

    public List<(Site Site, string Fix)> Converted { get; } = [];

    public static IEnumerable<Document> Changes(Solution before, Solution after) =>
        after.GetChanges(before).GetProjectChanges().SelectMany(project => project.GetChangedDocuments()).Select(id => after.GetDocument(id)!);

    public async Task RunAsync(Selection selection)
    {
        for (var next = 0; next < Rules.Fixed.Length;)
        {
            next = await FixAsync(Rules.Fixed[next], selection) ? 0 : next + 1;
        }
    }

    /// <summary>What the rules report now, once for all targets.</summary>
    public async Task<List<Site>> FindAsync()
    {
        var sites = new List<Site>();
        foreach (var project in sources.Selected.Select(target => sources.ProjectOf(target, Solution)))
        {
            var found = await _analyses.GetValue((await project.GetCompilationAsync(cancellationToken))!, _ => Rules.AnalyzeAsync(project, cancellationToken));
            sites.AddRange(found.Where(diagnostic => diagnostic.Location.IsInSource).Select(diagnostic => new Site(project.GetDocument(diagnostic.Location.SourceTree)!, diagnostic)));
        }

        return [.. sites.DistinctBy(site => (site.Key, site.Diagnostic.Id)).OrderBy(site => site.Key.File, StringComparer.Ordinal).ThenBy(site => site.Position)];
    }

    /// <summary>Why the code here must stay as it is whatever the rule says, or null.</summary>
    public async Task<string?> ObstacleAsync(Place place, string rule)
    {
        var targets = (await place.Document.CompiledCopiesAsync(place.Position, cancellationToken)).ConvertAll(sources.TargetOf);
        return sources.ObstacleOf(place.Document)
            ?? targets.Select(sources.ObstacleOf).OfType<string>().FirstOrDefault()
            ?? (rule != Rules.LockObject && targets.FindAll(sources.UsesStandIn) is [_, ..] old
                ? $"It is compiled for {string.Join(", ", old.Select(target => target.Framework).Distinct())}, which the package does not support"
                : null);
    }

    private async Task<bool> FixAsync(string rule, Selection selection)
    {
        var fixes = new List<(Site Site, string Fix)>();
        foreach (var site in (await FindAsync()).Where(site => site.Diagnostic.Id == rule && selection.Includes(site.Names)))
        {
            if (await ObstacleAsync(site, rule) is null && await Rules.BestFixAsync(site, cancellationToken) is { } best)
            {
                fixes.Add((site, best.Title));
            }
        }

        var result = await ApplyAsync(fixes);
        if (!IsAllowed(result))
        {
            // A fix can reach beyond the file of its site. That is rare, and finding the one is slow.
            foreach (var fix in fixes.ToList())
            {
                if (!IsAllowed(await ApplyAsync([fix])))
                {
                    fixes.Remove(fix);
                }
            }

            result = await ApplyAsync(fixes);
        }

        var isChanged = Changes(Solution, result).Any();
        Converted.AddRange(isChanged ? fixes : []);
        Solution = result;
        return isChanged;
    }

    private async Task<Solution> ApplyAsync(List<(Site Site, string Fix)> fixes) =>
        fixes.Count == 0 ? Solution : await Rules.FixAsync(fixes.ConvertAll(fix => fix.Site), cancellationToken);

    private bool IsAllowed(Solution result) => Changes(Solution, result).All(document => sources.ObstacleOf(document) is null);
}
