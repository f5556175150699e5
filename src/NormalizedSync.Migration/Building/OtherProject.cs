using System.Text.RegularExpressions;
using System.Xml;
using System.Xml.Linq;

namespace NormalizedSync.Migration;

/// <summary>
/// A project nearby that the build did not compile. It may not build here, and it is not ours to run, so its XML is only read: every
/// condition counts as true, and a property with no plain definition stands for any folder.
/// </summary>
internal sealed partial class OtherProject
{
    private const string Unknown = "\uFDD0";

    private readonly Dictionary<string, string> _properties = new(StringComparer.OrdinalIgnoreCase);
    private readonly HashSet<string> _read = new(Paths.Comparer);
    private readonly List<(Regex Pattern, bool IsIncluded)> _items = [];
    private readonly string _folder;

    public OtherProject(string file)
    {
        (File, _folder) = (file, Path.GetDirectoryName(file)!);
        _properties["MSBuildProjectDirectory"] = _folder;
        ReadNearest("Directory.Build.props");
        var isSdkStyle = Read(file)?.DescendantsAndSelf().Any(element => element.Attribute("Sdk") is not null || element.Name.LocalName == "Sdk") == true;
        ReadNearest("Directory.Build.targets");
        if (isSdkStyle && file.EndsWith(".csproj", StringComparison.OrdinalIgnoreCase) && !Is("EnableDefaultItems", "false") && !Is("EnableDefaultCompileItems", "false"))
        {
            _items.InsertRange(0, [.. Patterns("**/*.cs", true), .. Patterns("$(DefaultItemExcludes)", false)]);
        }
    }

    public string File { get; }

    public List<Link> Links { get; } = [];

    public bool IsProgram => Is("OutputType", "Exe") || Is("OutputType", "WinExe");

    public bool Compiles(string file) => _items.FindLast(item => item.Pattern.IsMatch(file.Replace('\\', '/'))).IsIncluded;

    private bool Is(string property, string value) => Package.IsSame(_properties.GetValueOrDefault(property), value);

    private void ReadNearest(string name) => Read(Paths.Upward(_folder).Select(folder => Path.Combine(folder, name)).FirstOrDefault(System.IO.File.Exists));

    private XElement? Read(string? file)
    {
        XElement root;
        try
        {
            if (!System.IO.File.Exists(file) || !_read.Add(file))
            {
                return null;
            }

            root = XElement.Parse(TextFile.Read(file).Text);
        }
        catch (Exception failure) when (failure is XmlException or IOException or UnauthorizedAccessException)
        {
            // Nobody can build it either.
            return null;
        }

        foreach (var element in root.Descendants())
        {
            var here = Path.GetDirectoryName(file)!;
            string Value(string name) => (string?)element.Attribute(name) ?? element.Elements().FirstOrDefault(child => child.Name.LocalName == name)?.Value ?? "";

            _properties["MSBuildThisFileDirectory"] = here + "/";
            switch (element.Name.LocalName)
            {
                case var name when element.Parent!.Name.LocalName == "PropertyGroup":
                    _properties[name] = Expand(element.Value.Trim());
                    break;
                case "Import":
                    Read(Path.GetFullPath(Expand(Value("Project")), here));
                    break;
                case "Compile":
                    var isSure = element.AncestorsAndSelf().All(level => level.Attribute("Condition") is null);
                    _items.AddRange([.. Patterns(Value("Include"), true), .. Patterns(isSure ? Value("Remove") : "", false)]);
                    break;
                case "PackageReference" when Package.IsSame(Value("Include"), "Microsoft.NET.Test.Sdk"):
                    _properties["OutputType"] = "Exe";
                    break;
                case "ProjectReference" when Value("Include") is [_, ..] include:
                    Links.Add(Link.Parse(File, string.Join('|', Link.Metadata.Select(Value).Append(Path.GetFullPath(Expand(include), _folder)))));
                    break;
            }
        }

        return root;
    }

    private string Expand(string text) => Property().Replace(text, use => _properties.GetValueOrDefault(use.Groups[1].Value, Unknown)).Replace('\\', '/');

    private IEnumerable<(Regex, bool)> Patterns(string globs, bool isIncluded)
    {
        foreach (var glob in Expand(globs).Split(';', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries))
        {
            var isOpen = glob.Contains(Unknown, StringComparison.Ordinal);
            var path = isOpen ? glob.Split(Unknown)[^1].Split("../")[^1] : Path.GetFullPath(glob, _folder).Replace('\\', '/');

            // After an unknown folder, wildcards alone would match every file.
            if (!isOpen || (isIncluded && path.Split('/').Any(part => part.Length > 0 && !part.Contains('*'))))
            {
                var pattern = Regex.Escape(path).Replace(@"\*\*/", "(.+/)?").Replace(@"\*\*", ".+").Replace(@"\*", "[^/]*").Replace(@"\?", "[^/]");
                yield return (new Regex($"{(isOpen ? "" : "^")}{pattern}$", RegexOptions.IgnoreCase), isIncluded);
            }
        }
    }

    [GeneratedRegex(@"\$\(((?>[^()]+|\((?<open>)|\)(?<-open>))*)\)")]
    private static partial Regex Property();
}
