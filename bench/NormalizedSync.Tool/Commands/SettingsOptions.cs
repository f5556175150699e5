using System.CommandLine;
using System.Globalization;
using System.Text.RegularExpressions;

namespace NormalizedSync.Tool;

/// <summary>Which scenarios the command line asks for.</summary>
/// <param name="Named">Those of <c>--scenario</c>, or null without it.</param>
/// <param name="Implied">Those without which another given option would do nothing.</param>
internal sealed record Selection(IReadOnlyList<CatalogEntry>? Named, IReadOnlyList<string> Implied, bool IsQuick, bool IsBusy);

/// <summary>The options that say what <c>compare</c> measures, and for how long.</summary>
internal sealed class SettingsOptions(IReadOnlyList<CatalogEntry> catalog)
{
    private const double QuickLength = 0.3;

    private readonly Option<bool> _quick = new("--quick") { Description = "Shorter runs and fewer scenarios: about 30 s." };
    private readonly Option<bool> _busy = new("--busy") { Description = "Measure beside one busy process for each processor. Without --scenario, only the programs run." };
    private readonly Option<string[]> _scenarios = List(
        "--scenario", "NAME,...", "Run only these. * matches anything, as in program-*. tuned and held-out are the two sets of programs. The scenarios: " + string.Join(", ", catalog.Select(entry => entry.Id)));

    private readonly Option<string[]> _threads = List("--threads", "N,...", "Thread counts for the grids, reader-writer-table, sleep-loop and spin-once-queue. The grid's own: 2,4,16,64.");
    private readonly Option<string[]> _work = List(
        "--work", "IN/OUT,...", "Nanoseconds of work inside/outside the lock, for the grids and sleep-loop. The grid's own: 0/0,50/50,50/500,1000/1000.");

    private readonly Option<string> _rounds = new("--rounds") { HelpName = "N", Description = "Rounds for each case. Default: 9 for the programs, otherwise 5, the fewest that give a verdict." };
    private readonly Option<string> _length = new("--length") { HelpName = "FACTOR", Description = "Make every run this many times as long. Default: 1." };
    private readonly Option<string> _modelCores = new("--model-cores") { HelpName = "N", Description = "The cores that the model of the old spin schedule assumes. Default: 24." };

    public IEnumerable<Option> All => [_quick, _busy, _scenarios, _threads, _work, _rounds, _length, _modelCores];

    public Settings Read(ParseResult parsed)
    {
        bool quick = parsed.GetValue(_quick);
        var defaults = new Settings { Quick = quick, Length = quick ? QuickLength : 1 };
        return defaults with
        {
            Threads = Items(parsed, _threads)?.Select(text => Whole(_threads, text, 1, 1024)).Distinct().OrderBy(count => count).ToArray(),
            Work = Items(parsed, _work)?.Select(WorkSize).Distinct().ToArray(),
            Rounds = parsed.GetValue(_rounds) is { } rounds ? Whole(_rounds, rounds, 1, 200) : null,
            Length = parsed.GetValue(_length) is { } length ? Factor(length) : defaults.Length,
            ModelCores = parsed.GetValue(_modelCores) is { } cores ? Whole(_modelCores, cores, 1, 1024) : defaults.ModelCores,
        };
    }

    public Selection ReadSelection(ParseResult parsed, bool plotsGrid) => new(
        Items(parsed, _scenarios) is { } patterns ? Matching(patterns) : null,
        [
            .. plotsGrid || (Items(parsed, _threads) ?? Items(parsed, _work)) is not null ? Charts.GridScenarios : [],
            .. parsed.GetValue(_modelCores) is null ? Array.Empty<string>() : ["long-spin", "late-wake", "producer-consumer", "herd"],
        ],
        parsed.GetValue(_quick),
        parsed.GetValue(_busy));

    private CatalogEntry[] Matching(string[] patterns)
    {
        if (patterns.FirstOrDefault(pattern => !catalog.Any(entry => Matches(pattern, entry))) is { } unknown)
        {
            throw new ToolException($"No scenario matches '{unknown}'. There are: {string.Join(", ", catalog.Select(entry => entry.Id))}.");
        }

        return [.. catalog.Where(entry => patterns.Any(pattern => Matches(pattern, entry)))];
    }

    private static bool Matches(string pattern, CatalogEntry entry) =>
        (entry.Program is { } program && pattern.Equals(program.IsHeldOut ? "held-out" : "tuned", StringComparison.OrdinalIgnoreCase))
        || Regex.IsMatch(entry.Id, "^" + Regex.Escape(pattern).Replace(@"\*", ".*") + "$", RegexOptions.IgnoreCase | RegexOptions.CultureInvariant);

    // PowerShell hands "2,4" over as two arguments, so both forms are taken.
    public static Option<string[]> List(string name, string helpName, string description) =>
        new(name) { HelpName = helpName, Description = description, AllowMultipleArgumentsPerToken = true, Arity = ArgumentArity.OneOrMore };

    public static string[]? Items(ParseResult parsed, Option<string[]> option) =>
        parsed.GetValue(option) is { Length: > 0 } values ? [.. values.SelectMany(value => value.Split(',')).Select(item => item.Trim())] : null;

    public static int Whole(Option option, string text, int least, int most) =>
        int.TryParse(text, NumberStyles.Integer, CultureInfo.InvariantCulture, out int value) && value >= least && value <= most
            ? value
            : throw new ToolException(Invariant($"{option.Name} takes whole numbers from {least} to {most}, not '{text}'."));

    private WorkSize WorkSize(string text) => text.Split('/') is [string inside, string outside]
        ? new WorkSize(Whole(_work, inside, 0, 10_000_000), Whole(_work, outside, 0, 10_000_000))
        : throw new ToolException($"{_work.Name} takes nanoseconds inside/outside the lock, such as 50/500, not '{text}'.");

    private double Factor(string text) =>
        double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out double value) && value is >= 0.01 and <= 100
            ? value
            : throw new ToolException($"{_length.Name} takes a number from 0.01 to 100, with a decimal point, not '{text}'.");
}
