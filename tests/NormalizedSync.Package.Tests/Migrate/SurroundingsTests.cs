namespace NormalizedSync.Migration.Tests;

/// <summary>Whether a project that is not built compiles A/Shared/Gate.cs.</summary>
public sealed class SurroundingsTests
{
    [TestCase("B/B.csproj", """<ItemGroup><Compile Include="..\A\Shared\**\*.cs" /></ItemGroup>""", true)]
    [TestCase("B/B.csproj", """<ItemGroup Condition="'$(X)' == 'y'"><Compile Include="Own.cs;../A/Shared/Gate.cs" /></ItemGroup>""", true)]
    [TestCase("B/B.csproj", """<PropertyGroup><A>$(MSBuildThisFileDirectory)../A</A></PropertyGroup><ItemGroup><Compile Include="$(A)/**" /></ItemGroup>""", true)]
    [TestCase("B/B.csproj", """<ItemGroup><Compile Include="$(SolutionDir)A/Shared/*.cs" /></ItemGroup>""", true)]
    [TestCase("B/B.csproj", """<Import Project="../A/Shared/Shared.projitems" />""", true)]
    [TestCase("A/A.Old.csproj", "", true)]
    [TestCase("B/B.csproj", "", false)]
    [TestCase("B/B.csproj", "<Broken", false)]
    [TestCase("B/B.csproj", """<ItemGroup><Compile Include="../A/*.cs;$(Generated)/**/*.cs" /><ProjectReference Include="../A/A.csproj" /></ItemGroup>""", false)]
    [TestCase("Root.csproj", """<ItemGroup><Compile Remove="A/**" /></ItemGroup>""", false)]
    public void Its_items_say_so(string project, string content, bool shares)
    {
        using var scratch = new Scratch();
        scratch.Write("A/Shared/Shared.projitems", """<Project><ItemGroup><Compile Include="$(MSBuildThisFileDirectory)Gate.cs" /></ItemGroup></Project>""");
        var other = scratch.Write(project, $"""<Project Sdk="Microsoft.NET.Sdk">{content}</Project>""");

        Assert.That(Sharer(scratch), Is.EqualTo(shares ? other : null));
    }

    [Test]
    [Platform(Exclude = "Win")]
    public void So_does_a_symbolic_link_to_the_folder()
    {
        using var scratch = new Scratch();
        var other = scratch.Write("B/B.csproj", """<Project Sdk="Microsoft.NET.Sdk" />""");
        Directory.CreateSymbolicLink(scratch.PathOf("B/Linked"), "../A/Shared");
        Directory.CreateSymbolicLink(scratch.PathOf("B/Circle"), "Circle");

        Assert.That(Sharer(scratch), Is.EqualTo(other));
        Assert.That(Paths.Real(scratch.PathOf("B/Linked/Gate.cs")), Is.EqualTo(scratch.PathOf("A/Shared/Gate.cs")));
    }

    private static string Sharer(Scratch scratch)
    {
        var (project, file) = (scratch.Write("A/A.csproj", """<Project Sdk="Microsoft.NET.Sdk" />"""), scratch.Write("A/Shared/Gate.cs", ""));
        return new Surroundings(scratch.PathOf("A"), [project], []).SharerOf(file)?.File;
    }
}
