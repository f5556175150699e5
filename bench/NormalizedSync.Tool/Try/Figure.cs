using System.Globalization;
using System.Text.RegularExpressions;

namespace NormalizedSync.Tool;

/// <summary>The number that a program prints about itself.</summary>
internal sealed partial class Figure
{
    private readonly Regex _pattern;

    public Figure(string pattern)
    {
        try
        {
            _pattern = new Regex(pattern, RegexOptions.None, TimeSpan.FromSeconds(5));
        }
        catch (ArgumentException failure)
        {
            throw new ToolException($"--figure is not a regular expression. {failure.Message}");
        }

        if (_pattern.GetGroupNumbers().Length < 2)
        {
            throw new ToolException("--figure needs a group round the number, as in 'took ([0-9.]+) ms'.");
        }
    }

    /// <summary>Null unless the text is a number of zero or more. A comma is a decimal point unless it separates thousands.</summary>
    public static double? Parse(string text) =>
        double.TryParse(text.Replace(",", Thousands().IsMatch(text) ? "" : "."), NumberStyles.Float, CultureInfo.InvariantCulture, out double value) && double.IsFinite(value) && value >= 0
            ? value
            : null;

    public string? Find(string line)
    {
        try
        {
            return _pattern.Match(line).Groups[1] is { Success: true } group ? group.Value : null;
        }
        catch (RegexMatchTimeoutException)
        {
            throw new ToolException("--figure takes too long to match a line of the output. Simplify it.");
        }
    }

    public override string ToString() => _pattern.ToString();

    [GeneratedRegex(@"^\s*[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*$")]
    private static partial Regex Thousands();
}
