using System.Text;
using Microsoft.CodeAnalysis.Text;
using NormalizedSync.Analyzers.Migration;

namespace NormalizedSync.Migration;

/// <summary>Gathers what the rules read as <see cref="OutsideText"/>: the files that no target compiled, and the strings of all projects.</summary>
internal static class UnseenText
{
    /// <summary>The sources and templates of a project that the build left out.</summary>
    public static List<TextFile> FilesOf(Baseline baseline, string project)
    {
        var targets = baseline.Targets.Where(target => target.Project == project).ToList();
        var compiled = targets.SelectMany(target => target.Files).Distinct().ToList();
        var named = baseline.Unbuilt.Where(target => target.Project == project).SelectMany(target => target.Files).Concat(compiled.Select(file => Path.ChangeExtension(file, ".tt")));
        return Read(Paths.OfProject(project).Concat(named).Where(OutsideText.IsSource).Except(compiled).Where(File.Exists).Select(Paths.Real)
            .Except(compiled.Select(Paths.Real), Paths.Comparer).Where(file => !targets.Exists(target => target.IsSupplied(file))));
    }

    /// <summary>The sources of a project that the build did not compile, in any language.</summary>
    public static List<TextFile> FilesOf(OtherProject project) =>
        Read(Paths.OfProject(project.File).Where(file => OutsideText.IsSource(file) || Path.GetExtension(file) is ".vb" or ".fs").Select(Paths.Real));

    /// <summary>The text of <see cref="OutsideText.StringsFile"/>.</summary>
    public static string Strings(IEnumerable<TextFile> files)
    {
        var (known, list) = (new HashSet<string>(), new StringBuilder());
        foreach (var file in files)
        {
            foreach (var line in SourceText.From(file.Text).Lines)
            {
                foreach (var name in OutsideText.NamesIn(line.ToString()).Where(known.Add))
                {
                    list.Append(name).Append('\t').Append(Path.GetFileName(file.Path)).Append(':').Append(line.LineNumber + 1).Append('\n');
                }
            }
        }

        return list.ToString();
    }

    private static List<TextFile> Read(IEnumerable<string> files) => [.. files.Where(File.Exists).Select(file => TextFile.Read(file))];
}
