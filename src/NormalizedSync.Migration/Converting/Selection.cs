using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using NormalizedSync.Analyzers.Migration;

namespace NormalizedSync.Migration;

/// <summary>The variables that the user wants converted: those that <c>--only</c> names, or all.</summary>
internal sealed partial class Selection(IReadOnlyCollection<string> names)
{
    private const string Global = "global::";

    public static Selection All { get; } = new([]);

    public static async Task<Selection> ResolveAsync(IReadOnlyList<string> asked, Sources sources, List<Site> sites, CancellationToken cancellationToken)
    {
        if (asked.Count == 0)
        {
            return All;
        }

        var known = sites.SelectMany(site => site.Names).Concat((await LockStatement.FindAsync(sources, sources.Original, cancellationToken)).Select(found => found.Name).OfType<string>()).ToList();
        foreach (var target in sources.Selected)
        {
            var compilation = (await sources.ProjectOf(target, sources.Original).GetCompilationAsync(cancellationToken))!;
            known.AddRange(compilation.GetSymbolsWithName(member => asked.Any(name => name.EndsWith(member, StringComparison.Ordinal)), SymbolFilter.Member, cancellationToken)
                .Where(member => ((member as IFieldSymbol)?.Type ?? (member as IPropertySymbol)?.Type)?.ContainingNamespace?.Name == Package.Id).Select(ConversionNames.Of));
        }

        var resolved = asked.Select(name => Resolve(name, known)).ToList();
        foreach (var name in resolved)
        {
            var places = sites.FindAll(site => Rules.Fixed.Contains(site.Diagnostic.Id) && site.Names.Contains(name));
            if (places.Select(site => sources.TargetOf(site.Document)).DistinctBy(target => target.Project).Select(target => target.Name).ToList() is [_, _, ..] projects)
            {
                throw new MigrationException($"--only {name} is ambiguous: {string.Join(" and ", projects)} each have one. Migrate one of those projects. Nothing was changed.");
            }
        }

        return new Selection(resolved);
    }

    /// <summary>The one full name that ends as the user's does. Reports show a nested type after a + and a generic one with its parameters.</summary>
    public static string Resolve(string asked, IEnumerable<string> known)
    {
        var wanted = Plain(asked);
        var all = known.Distinct().Order(StringComparer.Ordinal).ToList();
        var matches = all.FindAll(name => Fits(asked, name));
        var similar = all.FindAll(name => name.Split('.').TakeLast(2).Intersect(wanted.Split('.').TakeLast(2), StringComparer.OrdinalIgnoreCase).Any());
        return matches switch
        {
            [var only] => only,
            [] => throw new MigrationException(
                $"--only {asked} names no lock or primitive of the code to convert. {(similar.Count > 0 ? "Similar names are above" : "Write it as Type.field")}. Nothing was changed.", similar),
            _ => throw new MigrationException($"--only {asked} is ambiguous. Give one of the names above. Nothing was changed.", matches.Select(name => name == wanted ? Global + name : name)),
        };
    }

    public static bool Fits(string asked, string name) => Global + name == Plain(asked) || ("." + name).EndsWith("." + Plain(asked), StringComparison.Ordinal);

    /// <summary>Whether any of the variables, which change together, is wanted.</summary>
    public bool Includes(params IEnumerable<string?> variables) => names.Count == 0 || variables.Any(names.Contains);

    private static string Plain(string asked) => Decoration().Replace(asked.Trim(), "").Replace('+', '.');

    [GeneratedRegex(@"<.*?>+|`\d+|\.this$")]
    private static partial Regex Decoration();
}
