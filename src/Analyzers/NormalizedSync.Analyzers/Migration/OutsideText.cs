using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>
/// Text that may use a member, though the compiler does not bind it: a source file or a template among the project's additional files.
/// The migrate command adds those that its build left out, and a list of the strings in the solution.
/// </summary>
public sealed class OutsideText
{
    /// <summary>The name of that list. Each line has a string, a tab, and the string's file and line.</summary>
    public const string StringsFile = "NormalizedSync.strings";

    private static readonly string[] s_templates = [".tt", ".ttinclude", ".t4", ".template", ".in", ".pp", ".scriban", ".sbn", ".sbncs", ".sbntxt", ".liquid", ".mustache", ".hbs"];
    private static readonly Regex s_string = new(@"""(?:(?<name>\w+)|<(?<name>\w+)>k__BackingField)""");

    private readonly List<(string Path, SourceText Source, string Text)> _files = [];
    private readonly Dictionary<string, string> _strings = [];

    internal OutsideText(IEnumerable<AdditionalText> files)
    {
        foreach (var file in files)
        {
            if (IsSource(file.Path) && file.GetText() is { } source)
            {
                _files.Add((file.Path, source, source.ToString()));
            }
            else if (Path.GetFileName(file.Path) == StringsFile)
            {
                foreach (var pair in file.GetText()!.ToString().Split('\n').Select(line => line.Split('\t')).Where(pair => pair.Length == 2))
                {
                    _strings[pair[0]] = pair[1];
                }
            }
        }
    }

    /// <summary>Whether the file is C#, or a template that may yield some.</summary>
    public static bool IsSource(string path) => IsTemplate(path) || path.EndsWith(".cs", StringComparison.OrdinalIgnoreCase);

    /// <summary>The strings in a line of source by which reflection could find a field or a property. A line of comment has none.</summary>
    public static IEnumerable<string> NamesIn(string line) => !line.Contains('"') || line.TrimStart() is ['/', '/', ..] or ['\'', ..]
        ? []
        : s_string.Matches(line).Cast<Match>().Select(match => match.Groups["name"].Value);

    internal Obstacle? Check(CodeView code, ISymbol member)
    {
        if (member is IFieldSymbol or IPropertySymbol && _strings.TryGetValue(member.Name, out var place))
        {
            return new($"is named in a string ({place})", null, Reasons.ReflectionMayReach);
        }

        return Obstacle.First(_files, file => WordIndex.Find(file.Text, member.Name).Take(1).ToList() is [var at] && CanSee(code, member, file.Path, file.Text)
            ? new(
                "is named in a file that this build does not compile",
                Location.Create(file.Path, new(at, 0), file.Source.Lines.GetLinePositionSpan(new(at, 0))),
                "not every use can be checked")
            : null);
    }

    private static bool IsTemplate(string path) => s_templates.Any(ending => path.EndsWith(ending, StringComparison.OrdinalIgnoreCase));

    // Half of a library's classes may have a '_gate'. Only a part of its own type can see a private one, and a template may compute that type's name.
    private static bool CanSee(CodeView code, ISymbol member, string path, string text)
    {
        if (CodeView.PrivateScope(member) is not { } scope)
        {
            return true;
        }

        return scope.ReportName().Split('.').All(type => WordIndex.Find(text, type).Any())
            || (IsTemplate(path) && code.PartsOf(scope).Any(part => part.IsPartial() || part.SyntaxTree.FilePath.StartsWith(Path.ChangeExtension(path, null), StringComparison.OrdinalIgnoreCase)));
    }
}
