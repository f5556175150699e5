using System.IO.Compression;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Text;
using System.Xml.Linq;

namespace NormalizedSync.Package.Tests;

public sealed class ContentsTests
{
    private static readonly string[] Frameworks = ["net462", "netstandard2.0", "net8.0", "net10.0"];
    private static readonly Guid SourceLinkKind = new("CC110556-A091-4D38-9FEC-25AB9A351A6A");

    private static string RepositoryUrl => XDocument.Load(Path.Combine(Feed.Repository, "Directory.Build.props")).Descendants("RepositoryUrl").Single().Value;

    [Test]
    public void Packing_the_solution_gives_the_library_and_the_tool() =>
        Assert.That(
            Directory.GetFiles(Feed.Folder, "*.nupkg").Select(Path.GetFileName),
            Is.EquivalentTo(new[] { $"NormalizedSync.{Feed.Version}.nupkg", $"NormalizedSync.Tool.{Feed.Version}.nupkg" }));

    [Test]
    public void The_package_holds_the_library_its_docs_the_analyzers_and_the_build_files_and_nothing_else()
    {
        string[] expected =
        [
            "README.md",
            .. Product(Frameworks.Select(framework => $"lib/{framework}/"), "NormalizedSync.dll", "NormalizedSync.xml"),
            .. Product(["analyzers/dotnet/cs/", "analyzers/dotnet/vb/"], "NormalizedSync.Analyzers.dll", "NormalizedSync.CodeFixes.dll"),
            .. Product(["build/netstandard2.0/", "buildTransitive/netstandard2.0/"], "NormalizedSync.props", "NormalizedSync.targets"),
            "buildTransitive/netstandard2.0/AnalyzersSkipped.globalconfig",
        ];

        Assert.That(Files("nupkg"), Is.EquivalentTo(expected));
    }

    [Test]
    public void The_symbols_package_has_a_pdb_for_each_target() =>
        Assert.That(Files("snupkg"), Is.EquivalentTo(Frameworks.Select(framework => $"lib/{framework}/NormalizedSync.pdb")));

    [Test]
    public void The_package_has_a_licence_and_a_readme_and_depends_on_nothing()
    {
        var elements = Manifest();

        Assert.That(elements["license"].Single().Value, Is.EqualTo("MIT"));
        Assert.That(elements["readme"].Single().Value, Is.EqualTo("README.md"));
        Assert.That(elements["group"].Count(), Is.EqualTo(Frameworks.Length));
        Assert.That(elements["dependency"], Is.Empty);
    }

    [Test]
    public void The_metadata_and_the_links_of_the_readme_lead_to_the_repository()
    {
        var elements = Manifest();
        string readme = File.ReadAllText(Path.Combine(Feed.Repository, "nuget/README.md"));

        Assert.That(elements["repository"].Single().Attribute("url")?.Value, Is.EqualTo(RepositoryUrl));
        Assert.That(elements["projectUrl"].Single().Value, Is.EqualTo(RepositoryUrl));
        Assert.That(elements["releaseNotes"].Single().Value.Replace(RepositoryUrl + "/blob/main/", Feed.Repository), Does.Exist);
        Assert.That(new StreamReader(Entry("nupkg", "README.md")).ReadToEnd().TrimEnd(), Is.EqualTo(readme.Replace("](../", $"]({RepositoryUrl}/blob/main/").TrimEnd()));
    }

    [TestCaseSource(nameof(Frameworks))]
    public void The_symbols_link_to_the_sources_at_the_packed_commit_if_there_is_one(string framework)
    {
        using var symbols = MetadataReaderProvider.FromPortablePdbStream(Entry("snupkg", $"lib/{framework}/NormalizedSync.pdb"));
        var reader = symbols.GetMetadataReader();
        var links = reader.CustomDebugInformation.Select(reader.GetCustomDebugInformation)
            .Where(record => reader.GetGuid(record.Kind) == SourceLinkKind)
            .Select(record => Encoding.UTF8.GetString(reader.GetBlobBytes(record.Value)));

        string commit = Manifest()["repository"].Single().Attribute("commit")?.Value;
        Assert.That(links, commit is null ? Is.Empty : Has.One.Contain($"{new Uri(RepositoryUrl).AbsolutePath}/{commit}/*"));
    }

    [Test]
    public void A_Framework_program_compiled_against_the_last_release_needs_no_binding_redirect()
    {
        const string Library = "lib/net462/NormalizedSync.dll";
        using var released = ZipFile.OpenRead(Directory.GetFiles(Path.Combine(Feed.Repository, "nuget/baseline"), "*.nupkg").Single());

        Assert.That(Identity(Entry("nupkg", Library)), Is.EqualTo(Identity(Entry(released, Library))));

        static string Identity(Stream assembly)
        {
            using var image = new PEReader(assembly);
            return image.GetMetadataReader().GetAssemblyDefinition().GetAssemblyName().FullName;
        }
    }

    private static ILookup<string, XElement> Manifest() => XDocument.Load(Entry("nupkg", "NormalizedSync.nuspec")).Descendants().ToLookup(element => element.Name.LocalName);

    private static MemoryStream Entry(string extension, string name)
    {
        using var package = Open(extension);
        return Entry(package, name);
    }

    private static MemoryStream Entry(ZipArchive package, string name)
    {
        var entry = package.GetEntry(name)!;
        using var reader = new BinaryReader(entry.Open());
        return new MemoryStream(reader.ReadBytes((int)entry.Length));
    }

    private static ZipArchive Open(string extension) => ZipFile.OpenRead(Path.Combine(Feed.Folder, $"NormalizedSync.{Feed.Version}.{extension}"));

    private static List<string> Files(string extension)
    {
        using var package = Open(extension);
        return [.. package.Entries.Select(entry => entry.FullName).Where(name => name != "[Content_Types].xml" && Path.GetExtension(name) is not (".nuspec" or ".rels" or ".psmdcp"))];
    }

    private static IEnumerable<string> Product(IEnumerable<string> folders, params string[] files) => folders.SelectMany(folder => files.Select(file => folder + file));
}
