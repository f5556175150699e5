using Microsoft.CodeAnalysis.CSharp;

namespace NormalizedSync.Migration.Tests;

/// <summary>The parts of a migration that need no build.</summary>
public sealed class PlanningTests
{
    private static readonly string[] s_names = ["Shop.Catalog._gate", "Shop.Cache.Entry._gate", "Shop.Cache.Entry", "Shop.Prices._table", "Prices._table"];

    [TestCase("Catalog._gate", "Shop.Catalog._gate")]
    [TestCase("Shop.Catalog._gate", "Shop.Catalog._gate")]
    [TestCase("Cache<TKey, List<int>>+Entry._gate", "Shop.Cache.Entry._gate")]
    [TestCase("Cache`2+Entry.this", "Shop.Cache.Entry")]
    [TestCase("global::Prices._table", "Prices._table")]
    public void A_name_may_be_spelt_as_any_report_does(string asked, string expected) => Assert.That(Selection.Resolve(asked, s_names), Is.EqualTo(expected));

    [TestCase("Prices._table", "ambiguous", "global::Prices._table")]
    [TestCase("_gate", "ambiguous", "Shop.Cache.Entry._gate")]
    [TestCase("Catalog._gat", "names no lock", "Shop.Catalog._gate")]
    [TestCase("log._gate", "names no lock", "Shop.Catalog._gate")]
    public void An_unknown_or_ambiguous_name_is_refused_with_the_choices(string asked, string message, string choice)
    {
        var failure = Assert.Throws<MigrationException>(() => Selection.Resolve(asked, s_names));

        Assert.That(failure.Message, Does.Contain(message));
        Assert.That(failure.Details, Does.Contain(choice));
    }

    [TestCase("A.cs(1,5) : error MA0004: x", "conversion of _gate at A.cs:1. ")]
    [TestCase("A.cs(3,5): error CA2000: x", "conversion of _slots at A.cs:2. To leave one out, put `#pragma warning disable NSYNC102`")]
    [TestCase("A.cs(4,5): error SA1210: x", "conversion of _gate at A.cs:1, _slots at A.cs:2. ")]
    [TestCase("A.cs(4,5): error NSYNC002: x", "add NSYNC002 to NoWarn")]
    [TestCase("A.csproj : error NU1605: x", "the reference to the package")]
    public void A_failed_build_is_traced_to_its_conversion(string error, string expected)
    {
        using var scratch = new Scratch();
        var file = scratch.Write("A.cs", "_gate;\n_slots;\n_slots.Wait();\nother");
        Step Step(string rule, string name, int line) => new(rule, ["A." + name], new(file, line, name), new(file, line, name));

        Assert.That(Blame.Explain([Path.Combine(scratch.Folder, error)], [Step("NSYNC101", "_gate", 1), Step("NSYNC102", "_slots", 2)]), Does.Contain(expected));
    }

    [TestCase("15.0", LanguageVersion.Preview)]
    [TestCase("7.3", LanguageVersion.CSharp7_3)]
    public void A_language_version_that_the_tool_does_not_know_is_read_as_its_latest(string version, LanguageVersion expected)
    {
        using var scratch = new Scratch();
        scratch.Write("target.arguments", $"/langversion:{version}\n/target:library\nA.cs");

        var target = new Target(scratch.Write("target.facts", $"Project={scratch.PathOf("A.csproj")}"));

        Assert.That(target.Arguments.ParseOptions.LanguageVersion, Is.EqualTo(expected));
    }

    [Test]
    public void A_trial_is_refused_if_the_program_would_run_another_version()
    {
        using var scratch = new Scratch();
        Target[] Using(string version)
        {
            scratch.Write("target.arguments", $"/reference:cache/normalizedsync/{version}/lib/net8.0/NormalizedSync.dll\nA.cs");
            return [new Target(scratch.Write("target.facts", $"Project={scratch.PathOf("A.csproj")}\nPackageFolder={scratch.PathOf("cache")}"))];
        }

        Assert.That(() => TrialBuilder.RequireOwnVersion(Using(Package.Version)), Throws.Nothing);
        Assert.That(() => TrialBuilder.RequireOwnVersion(Using("0.2.0")), Throws.TypeOf<MigrationException>().With.Message.StartsWith("A.csproj uses NormalizedSync 0.2.0"));
    }

    [TestCase("utf-8", "材/A.cs", true)]
    [TestCase("latin1", "Shop/A.cs", true)]
    [TestCase("latin1", "材/A.cs", false)]
    [TestCase("utf-8", "\"Shop\"/A.cs", false)]
    public void A_converted_copy_names_its_original_only_if_the_compiler_can_read_that_name(string encoding, string path, bool expected)
    {
        using var scratch = new Scratch();
        File.WriteAllBytes(scratch.PathOf("A.cs"), System.Text.Encoding.GetEncoding(encoding).GetBytes("// Café"));

        Assert.That(TrialBuilder.NamedAs(TextFile.Read(scratch.PathOf("A.cs")), path).Text, Is.EqualTo((expected ? $"#line 1 \"{path}\"\n" : "") + "// Café"));
    }

    [Test]
    public void A_reference_is_placed_by_the_lines_of_XML([Values(0x20, 0x85, 0x2028, 0x2029)] int pasted)
    {
        string Project(string added) => $"<Project>\n  <!-- a{(char)pasted}b{(char)pasted}c -->\n  <ItemGroup>\n    <Item Include=\"A\" />\n{added}  </ItemGroup>\n</Project>\n";

        var result = ProjectXml.Add(TextFile.New("A.csproj") with { Text = Project("") }, "Item", "Include=\"B\"");

        Assert.That(result.Text, Is.EqualTo(Project("    <Item Include=\"B\" />\n")));
    }

    [Test]
    public void A_string_below_a_comment_is_found_whatever_ends_the_lines([Values("\n", "\r\n", "\r")] string end) =>
        Assert.That(UnseenText.Strings([TextFile.New("A.cs") with { Text = $"// \"_old\"{end}GetField(\"_gate\");{end}" }]), Is.EqualTo("_gate\tA.cs:2\n"));

    [TestCase("", 1)]
    [TestCase("<dependencies />", 1)]
    [TestCase("""<dependencies><dependency id="Other" version="1" /></dependencies>""", 1)]
    [TestCase("""<dependencies><group targetFramework="net8.0" /><group><dependency id="Other" version="1" /></group></dependencies>""", 2)]
    public void A_nuspec_gets_the_dependency_in_each_group_and_once(string dependencies, int expected)
    {
        var file = TextFile.New("A.nuspec") with { Text = $"<package xmlns=\"urn:x\">\n  <metadata>\n    <id>A</id>{dependencies}\n  </metadata>\n</package>" };

        var result = ProjectXml.AddDependency(file);

        Assert.That(result.Text.Split("<dependency id=\"NormalizedSync\""), Has.Length.EqualTo(expected + 1), result.Text);
        Assert.That(ProjectXml.AddDependency(result).Text, Is.EqualTo(result.Text));
    }
}
