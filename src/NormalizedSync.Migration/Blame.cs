using System.Globalization;
using System.Text.RegularExpressions;

namespace NormalizedSync.Migration;

/// <summary>Traces the errors of a converted build back to the fixes behind them. It reads the converted files, so it runs before they are restored.</summary>
internal static partial class Blame
{
    private const int MostNamed = 5;

    /// <summary>Names the conversions, and says how to leave them out.</summary>
    public static string Explain(IEnumerable<string> errors, IReadOnlyList<Step> steps)
    {
        var ours = errors.Select(error => OwnRule().Match(error)).Where(match => match.Success).Select(match => match.Groups[1].Value).Distinct().ToList();
        var others = errors.Where(error => !OwnRule().IsMatch(error)).ToList();
        var blamed = others.SelectMany(error => Behind(error, steps)).Distinct().ToList();
        var places = blamed.Take(MostNamed).Select(step => $"{step.Before.Text} at {Path.GetFileName(step.Before.File)}:{step.Before.Line}");
        var rules = string.Join(", ", blamed.Select(step => step.Rule).Distinct());
        string?[] sentences =
        [
            ours.Count == 0 ? null : $"The package's rules report the code above. Mend it, or add {string.Join(";", ours)} to NoWarn.",
            blamed.Count > 0
                ? $"The errors point to the conversion of {string.Join(", ", places)}{(blamed.Count > MostNamed ? $" and {blamed.Count - MostNamed} more" : "")}. "
                    + $"To leave one out, put `#pragma warning disable {rules}` on the line before it, or name the others with --only."
                : others.Count == 0 ? null
                : "No error is in converted code, so the cause may be the reference to the package. To leave a project out, add "
                    + $"{string.Join(";", Rules.Fixed)} to its NoWarn, or name what to convert with --only.",
        ];
        return string.Join(' ', sentences.OfType<string>());
    }

    // The closest evidence that there is: the line itself, a variable that it uses, or the file.
    private static List<Step> Behind(string error, IReadOnlyList<Step> steps)
    {
        if (Position().Match(error) is not { Success: true } match || !File.Exists(match.Groups[1].Value))
        {
            return [];
        }

        var (file, line) = (Paths.Real(match.Groups[1].Value), int.Parse(match.Groups[2].Value, CultureInfo.InvariantCulture));
        var text = File.ReadLines(file).ElementAtOrDefault(line - 1) ?? "";
        bool IsInFile(Step step) => Paths.Comparer.Equals(step.After.File, file);
        bool IsUsed(Step step) => step.Names.Any(name => Regex.IsMatch(text, $@"\b{Regex.Escape(name.Split('.')[^1])}(Lock\d*)?\b"));

        Func<Step, bool>[] tests = [step => IsInFile(step) && step.After.Line == line, step => IsInFile(step) && IsUsed(step), IsUsed, IsInFile];
        return tests.Select(test => steps.Where(test).ToList()).FirstOrDefault(found => found.Count > 0) ?? [];
    }

    [GeneratedRegex(@"\berror (NSYNC0\d+):")]
    private static partial Regex OwnRule();

    [GeneratedRegex(@"^(.+?)\((\d+)[\d,]*\) ?: error")]
    private static partial Regex Position();
}
