namespace NormalizedSync.Package.Tests;

/// <summary>One solution of projects that a conversion would break without failing the build, and of look-alikes that it would not.</summary>
public sealed class MigrateSafetyTests
{
    private const string Exe = "<PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>";

    private readonly List<string> _projects = [];
    private Checkout _checkout;
    private Command _run;

    [OneTimeSetUp]
    public void Migrate()
    {
        Depth.RequireFull();
        _checkout = new Checkout();
        Add("Host", Exe + """
            <ItemGroup>
              <ProjectReference Include="../Plugin/Plugin.csproj" ReferenceOutputAssembly="false" />
              <ProjectReference Include="../Facade/Facade.csproj;../Core/Core.csproj;../Varying/Varying.csproj;../Generator/Generator.csproj;../Global/Global.csproj" />
              <ProjectReference Include="../Twin/Twin.csproj;../Unlisted/Unlisted.csproj" />
              <ProjectReference Include="../Own/Own.csproj" PrivateAssets="all" />
            </ItemGroup>
            """, "static void Main(string[] paths) { System.Console.Write(new Core().Run().Name + new Own().Run().Name); Array.ForEach(paths, path => System.Reflection.Assembly.LoadFrom(path)); }");
        Add("Plugin", """<ItemGroup><ProjectReference Include="../Helper/Helper.csproj;../Core/Core.csproj" /></ItemGroup>""");
        Add("Helper");
        Add("Loose");
        Add("Facade", """<ItemGroup><ProjectReference Include="../Hidden/Hidden.csproj" PrivateAssets="compile;runtime" /></ItemGroup>""");
        Add("Hidden");
        Add("Own");
        Add("Twin", """<ItemGroup><ProjectReference Include="../Outline/Outline.csproj" PrivateAssets="all" Aliases="Outline" /></ItemGroup>""");
        _projects.Add("Outline");
        _checkout.Write("Outline/Outline.csproj", Checkout.Project("net10.0", """<ItemGroup><Compile Include="../Twin/Twin.cs" /></ItemGroup>"""));
        Add("Generator", "<PropertyGroup><IsRoslynComponent>true</IsRoslynComponent></PropertyGroup>");
        Add("Varying", """<PropertyGroup Condition="'$(Configuration)' == 'Release'"><TargetFrameworks>net45;net10.0</TargetFrameworks></PropertyGroup>""");
        Add("Global");
        Add("Checks", Exe + "<PropertyGroup><IsTestingPlatformApplication>true</IsTestingPlatformApplication></PropertyGroup>", """static void Main() => Console.Write("_reflected");""");
        Add("Core", """
            <PropertyGroup>
              <CustomAfterMicrosoftCSharpTargets>$(MSBuildThisFileDirectory)Mine.targets</CustomAfterMicrosoftCSharpTargets>
              <NuspecFile>Core.nuspec</NuspecFile>
            </PropertyGroup>
            <ItemGroup><Compile Include="../Elsewhere/Release.cs" Condition="'$(Configuration)' == 'Release'" /></ItemGroup>
            """, "#if !MINE\n#error The project's own targets were dropped.\n#endif");
        _checkout
            .Write("Core/Mine.targets", "<Project><PropertyGroup><DefineConstants>$(DefineConstants);MINE</DefineConstants></PropertyGroup></Project>")
            .Write("Core/Core.nuspec", "<package><metadata><id>Core</id></metadata></package>")
            .Write("Core/Reflected.cs", Checkout.Locking("Reflected").Replace("_gate", "_reflected"))
            .Write("Core/Released.cs", Checkout.Locking("Released"))
            .Write("Elsewhere/Release.cs", "public partial class Released { public object Gate => _gate; }")
            .Write("Core/Templated.cs", Checkout.Locking("Templated").Replace("_gate", "_templated"))
            .Write("Core/Queries.tt", "partial class <#= Name #> { public object Gate => _templated; }")
            .Write("Core/Linked.cs", Checkout.Locking("Linked"))
            .Write("Stranger/Stranger.csproj", Checkout.Project("net10.0", """<ItemGroup><Compile Include="../Core/Linked.cs" /></ItemGroup>"""))
            .Write("Core/Filtered.cs", Checkout.Locking("Filtered"))
            .Write("Core/Buggy.cs", """
                public class Buggy
                {
                    public readonly object Open = new object();
                    private readonly System.Threading.ReaderWriterLockSlim _table = new();

                    public async System.Threading.Tasks.Task RunAsync() { _table.EnterWriteLock(); await System.Threading.Tasks.Task.Delay(9); _table.ExitWriteLock(); }
                    public void One() { lock (Open) { } }
                    public void Two() { lock (this.Open) { } }
                }
                """)
            .Write("Global/Directory.Packages.props", $"""
                <Project>
                  <PropertyGroup><ManagePackageVersionsCentrally>true</ManagePackageVersionsCentrally></PropertyGroup>
                  <ItemGroup><GlobalPackageReference Include="NormalizedSync" Version="{Feed.Version}" /></ItemGroup>
                </Project>
                """)
            .Write("All.slnf", $$"""{ "solution": { "path": "All.slnx", "projects": [{{string.Join(", ", _projects.Select(name => $"\"{name}\\\\{name}.csproj\""))}}] } }""");
        Add("Unlisted", """<ItemGroup><Compile Include="../Core/Filtered.cs" /></ItemGroup>""");
        _checkout.Write("All.slnx", $"<Solution>{string.Concat(_projects.Select(name => $"""<Project Path="{name}/{name}.csproj" />"""))}</Solution>");

        _run = _checkout.Migrate("All.slnf").Succeeded();
    }

    [TestCase("Plugin/Plugin.cs", "built as a plugin")]
    [TestCase("Helper/Helper.cs", "built as a plugin")]
    [TestCase("Loose/Loose.cs", "loads assemblies by their path")]
    [TestCase("Hidden/Hidden.cs", "PrivateAssets")]
    [TestCase("Generator/Generator.cs", "the compiler or MSBuild loads")]
    [TestCase("Varying/Varying.cs", "net45 in Release")]
    [TestCase("Global/Global.cs", "GlobalPackageReference")]
    [TestCase("Core/Reflected.cs", "in a string (Checks.cs:8)")]
    [TestCase("Core/Released.cs", "does not compile (Release.cs:1)")]
    [TestCase("Core/Templated.cs", "does not compile (Queries.tt:1)")]
    [TestCase("Core/Linked.cs", "Stranger.csproj compiles this file too")]
    public void What_would_break_is_left_with_the_reason(string file, string reason)
    {
        Assert.That(Text(file), Does.Not.Contain("NormalizedLock"));
        Assert.That(Said($"{file}:7:"), Has.One.Contains(reason), _run.Output);
    }

    [Test]
    public void Look_alikes_are_converted([Values("Host/Host.cs", "Own/Own.cs", "Facade/Facade.cs", "Twin/Twin.cs", "Core/Core.cs", "Core/Filtered.cs")] string file) =>
        Assert.That(Text(file), Does.Contain("NormalizedLock"), _run.Output);

    [Test]
    public void Tests_and_projects_outside_the_filter_keep_their_own_locks([Values("Checks/Checks.cs", "Unlisted/Unlisted.cs")] string file) =>
        Assert.That(Text(file), Does.Not.Contain("NormalizedLock"));

    [Test]
    public void Whatever_ships_converted_code_gets_the_package([Values("Unlisted/Unlisted.csproj", "Core/Core.nuspec")] string file) => Assert.That(Text(file), Does.Contain("NormalizedSync"));

    [Test]
    public void The_program_runs() => Assert.That(Command.Run(Child.Dotnet, _checkout.Folder, "Host/bin/Debug/net10.0/Host.dll").Succeeded().Output, Is.EqualTo("CoreOwn"));

    [Test]
    public void Bugs_come_first() => Assert.That(_run.Lines.First(line => line.StartsWith('-')), Does.Contain("Buggy.cs:").And.Contain("NSYNC005"));

    [Test]
    public void A_reason_is_given_once_for_a_field() => Assert.That(Said("Core/Buggy.cs:").Where(line => line.Contains("is public")), Has.One.Items.And.All.Contains("Also at Buggy.cs:"));

    [Test]
    public void Lock_files_are_among_the_files_changed() => Assert.That(Said("Core/packages.lock.json"), Has.One.Items);

    [Test]
    public void A_source_that_has_the_package_raises_no_alarm() => Assert.That(_run.Output, Does.Not.Contain("clean restore"));

    private void Add(string name, string project = "", string member = "")
    {
        _projects.Add(name);
        _checkout.Write($"{name}/{name}.csproj", Checkout.Project("net10.0", project)).Write($"{name}/{name}.cs", Checkout.Locking(name, member));
    }

    private string[] Said(string place) => [.. _run.Lines.Select(line => line.Replace('\\', '/')).Where(line => line.StartsWith("- " + place, StringComparison.Ordinal))];

    private string Text(string file) => File.ReadAllText(_checkout.PathOf(file));
}
