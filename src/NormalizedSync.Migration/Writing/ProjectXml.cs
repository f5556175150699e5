using System.Xml;
using System.Xml.Linq;
using Microsoft.CodeAnalysis.Text;

namespace NormalizedSync.Migration;

/// <summary>Adds to an MSBuild file or a .nuspec. It inserts text, since an XML writer would respell the rest of the file.</summary>
internal static class ProjectXml
{
    public static bool Includes(TextFile file, string kind, string name) =>
        XDocument.Parse(file.Text).Descendants().Any(item => item.Name.LocalName == kind && Package.IsSame((string?)item.Attribute("Include"), name));

    /// <summary>Puts the item at the end of the first unconditional group that has others of its kind, or in a new group.</summary>
    public static TextFile Add(TextFile file, string kind, string attributes)
    {
        var text = LinesOf(file);
        var root = XDocument.Parse(file.Text, LoadOptions.SetLineInfo).Root!;
        if (root.IsEmpty)
        {
            return Add(WithEndTag(file, text, root), kind, attributes);
        }

        var step = root.HasElements ? IndentAt(text, Position(text, root.Elements().First())) : "  ";
        var item = $"<{kind} {attributes} />";
        var group = root.Elements().FirstOrDefault(group => group.Name.LocalName == "ItemGroup" && group.Attribute("Condition") is null
            && group.Elements().Any(other => other.Name.LocalName == kind));
        string[] lines = group is null
            ? [$"{step}<ItemGroup>", step + step + item, $"{step}</ItemGroup>"]
            : [IndentAt(text, Position(text, group.Elements().Last())) + item];
        return Append(file, text, group ?? root, lines);
    }

    /// <summary>Makes each group of a .nuspec's dependencies list the package.</summary>
    public static TextFile AddDependency(TextFile file)
    {
        static IEnumerable<XElement> Children(XElement parent, string name) => parent.Elements().Where(child => child.Name.LocalName == name);

        var text = LinesOf(file);
        var metadata = Children(XDocument.Parse(file.Text, LoadOptions.SetLineInfo).Root!, "metadata").FirstOrDefault() ?? throw new XmlException($"{file.Path} has no metadata.");
        var parent = Children(metadata, "dependencies").FirstOrDefault() is not { } list
            ? metadata
            : Children(list, "group").DefaultIfEmpty(list).FirstOrDefault(group => !group.Elements().Any(other => Package.IsSame((string?)other.Attribute("id"), Package.Id)));
        if (parent is null)
        {
            return file;
        }

        var indent = parent.HasElements ? IndentAt(text, Position(text, parent.Elements().Last())) : IndentAt(text, Position(text, parent)) + "  ";
        var item = parent == metadata ? "<dependencies />" : $"<dependency id=\"{Package.Id}\" version=\"{Package.Version}\" />";
        return AddDependency(parent.IsEmpty ? WithEndTag(file, text, parent) : Append(file, text, parent, [indent + item]));
    }

    // These three end a line of C#, and not one of XML.
    private static SourceText LinesOf(TextFile file) => SourceText.From(file.Text.Replace('\u0085', ' ').Replace('\u2028', ' ').Replace('\u2029', ' '));

    private static TextFile WithEndTag(TextFile file, SourceText text, XElement empty)
    {
        var start = Position(text, empty);
        var slash = file.Text.IndexOf("/>", start, StringComparison.Ordinal);
        return file with { Text = $"{file.Text[..slash].TrimEnd()}>{file.NewLine}{IndentAt(text, start)}</{empty.Name.LocalName}>{file.Text[(slash + "/>".Length)..]}" };
    }

    private static TextFile Append(TextFile file, SourceText text, XElement parent, string[] lines)
    {
        var end = EndTag(text, parent);
        var line = text.Lines.GetLineFromPosition(end);
        var isAlone = line.Start + IndentAt(text, end).Length == end;
        var isSpaced = parent.Parent is null && isAlone && string.IsNullOrWhiteSpace(text.Lines[line.LineNumber - 1].ToString());
        var inserted = string.Concat(lines.Select(added => added + file.NewLine)) + (isSpaced ? file.NewLine : "");
        return file with { Text = isAlone ? file.Text.Insert(line.Start, inserted) : file.Text.Insert(end, file.NewLine + inserted) };
    }

    private static int EndTag(SourceText text, XElement element)
    {
        using var reader = XmlReader.Create(new StringReader(text.ToString()));
        var (place, depth) = ((IXmlLineInfo)reader, element.Ancestors().Count());
        while (reader.Read() && !(reader.NodeType == XmlNodeType.EndElement && reader.Depth == depth && Position(text, place) > Position(text, element)))
        {
        }

        return Position(text, place) - "</".Length;
    }

    private static int Position(SourceText text, IXmlLineInfo place) => text.Lines[place.LineNumber - 1].Start + place.LinePosition - 1;

    private static string IndentAt(SourceText text, int position) => string.Concat(text.Lines.GetLineFromPosition(position).ToString().TakeWhile(char.IsWhiteSpace));
}
