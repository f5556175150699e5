using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;

namespace NormalizedSync.Migration;

/// <summary>Accounts for what a conversion left. It counts the lock statements itself, so that one about which the rules say nothing is still listed.</summary>
internal sealed partial class Surveyor(Sources sources, Converter converter, Solution shown, CancellationToken cancellationToken)
{
    private const string NotAgreed = "The change is not right for every target and project that compiles this code";

    public async Task<Survey> SurveyAsync(Selection selection)
    {
        var sites = await converter.FindAsync();
        var ofLocks = sites.Where(IsOfLock).ToLookup(site => site.Key.File);
        var locks = await LockStatement.FindAsync(sources, converter.Solution, cancellationToken);
        var (left, bugs, offers) = (new List<(string? Name, Remark Remark)>(), new List<Remark>(), new List<Remark>());

        foreach (var (place, statement, name, _) in locks.Where(found => !found.IsNormalized && selection.Includes(found.Name)))
        {
            var reason = ofLocks[place.Key.File].FirstOrDefault(site => site.Position >= statement.SpanStart && site.Position < statement.CloseParenToken.Span.End)?.Message;
            left.Add((name, await DescribeAsync(place, reason ?? await converter.ObstacleAsync(place, Rules.LockObject) ?? Unexplained(name, sites))));
        }

        foreach (var site in sites.Where(site => !IsOfLock(site) && !sources.TargetOf(site.Document).IsSupplied(site.Key.File)))
        {
            var rule = site.Diagnostic.Id;
            if (rule != Rules.Explanation && !Rules.Fixed.Contains(rule))
            {
                (Rules.IsBug(site) ? bugs : offers).Add(await DescribeAsync(site, $"{rule}: {site.Message}"));
            }
            else if (selection.Includes(site.Names) && !(rule == Rules.LockObject && left.Exists(known => site.Names.Contains(known.Name))))
            {
                var reason = rule == Rules.Explanation ? site.Message : $"{site.Message}, but is left. {await converter.ObstacleAsync(site, rule) ?? NotAgreed}";
                left.Add((site.Names.FirstOrDefault(), await DescribeAsync(site, reason)));
            }
        }

        var reasons = left.GroupBy(item => item.Name is null ? (item.Remark.File, item.Remark.Text) : (item.Name, Subject().Replace(item.Remark.Text, "")), item => item.Remark);
        return new Survey(locks.Count, locks.Count(found => found.IsNormalized), [.. reasons.Select(Merge)], bugs, offers);
    }

    private static Remark Merge(IEnumerable<Remark> alike)
    {
        var all = alike.OrderBy(remark => remark.File, StringComparer.Ordinal).ThenBy(remark => remark.Line).ToList();
        var others = all.Skip(1).GroupBy(remark => remark.File).Select(file => $"{Path.GetFileName(file.Key)}:{string.Join(", ", file.Select(remark => remark.Line))}");
        return all.Count == 1 ? all[0] : all[0] with { Text = $"{all[0].Text}. Also at {string.Join("; ", others)}" };
    }

    private static bool IsOfLock(Site site) => site.Diagnostic.Id == Rules.Explanation && site.Diagnostic.Properties.GetValueOrDefault("Kind") == "Lock";

    private static string Unexplained(string? name, List<Site> sites) => sites.Exists(site => site.Diagnostic.Id == Rules.LockObject && site.Names.Contains(name))
        ? NotAgreed
        : $"{Rules.LockObject} is suppressed or does not run here, or another target cannot take the change";

    private Task<Remark> DescribeAsync(Place place, string text) => place.DescribeAsync(text, shown, cancellationToken);

    // One field may be locked as '_gate' and as 'other._gate'.
    [GeneratedRegex("^'.*?' ")]
    private static partial Regex Subject();
}
