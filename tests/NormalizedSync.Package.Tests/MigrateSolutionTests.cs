using System.Text;
using System.Text.RegularExpressions;

namespace NormalizedSync.Package.Tests;

/// <summary>One solution goes through a dry run, a migration and a second one.</summary>
public sealed class MigrateSolutionTests
{
    private const string Reference = """<PackageReference Include="NormalizedSync" """;

    private static readonly Dictionary<string, (Encoding Encoding, string NewLine)> s_savedAs = new()
    {
        ["Plain"] = (new UTF8Encoding(false), "\n"),
        ["Marked"] = (new UTF8Encoding(true), "\r\n"),
        ["Wide"] = (Encoding.Unicode, "\r\n"),
        ["BigEndian"] = (Encoding.BigEndianUnicode, "\n"),
        ["Western"] = (CodePagesEncodingProvider.Instance.GetEncoding(1252), "\r\n"),
        ["Japanese"] = (CodePagesEncodingProvider.Instance.GetEncoding(932), "\r\n"),
    };

    private Checkout _checkout;
    private Command _dryRun, _run, _secondRun;
    private SortedDictionary<string, byte[]> _original, _afterDryRun, _migrated;

    [OneTimeSetUp]
    public void Migrate()
    {
        const string Shared = """<Compile Include="../Shared/*.cs" />""";
        string[] projects = ["Core", "Partly", "Ancient", "Bare", "Friend", "Checks"];
        _checkout = new Checkout()
            .Write("All.slnx", $"<Solution>{string.Concat(projects.Select(name => $"""<Project Path="{name}/{name}.csproj" />"""))}</Solution>")
            .Write("Directory.Packages.props", """
                <Project>
                  <PropertyGroup><ManagePackageVersionsCentrally>true</ManagePackageVersionsCentrally></PropertyGroup>
                </Project>
                """)
            .Write("Core/Core.csproj", CoreProject("").ReplaceLineEndings("\r\n"), Encoding.UTF8)
            .Write("Core/Catalog.cs", """
                using System.Threading;

                public class Catalog
                {
                    private readonly SemaphoreSlim _slots = new SemaphoreSlim(4);
                    public readonly object Open = new object();
                    private volatile bool _ready;

                    public void Add() { lock (Open) { _slots.Wait(); _ready = true; } }
                    public void Spin() { while (!_ready) { Thread.Sleep(0); } }
                #if NET
                    public bool Await(string path) => SpinWait.SpinUntil(() => System.IO.File.Exists(path), 30000);
                #endif
                }
                """)
            .Write("Core/Suppressed.cs", "#pragma warning disable NSYNC101\n" + Checkout.Locking("Suppressed"))
            .Write("Shared/Agreed.cs", Checkout.Locking("Agreed"))
            .Write("Shared/Disputed.cs", Checkout.Locking("Disputed"))
            .Write("Partly/Partly.csproj", Checkout.Project("netstandard2.0;net10.0", $"""
                <ItemGroup>{Shared}</ItemGroup>
                <ItemGroup Condition="'$(TargetFramework)' == 'net10.0'">{Reference}VersionOverride="{Feed.Version}" /></ItemGroup>
                """))
            .Write("Partly/Leak.cs", "public partial class Disputed { public object Gate => _gate; }")
            .Write("Ancient/Ancient.csproj", Checkout.Project("net45"))
            .Write("Ancient/Ancient.cs", Checkout.Locking("Ancient"))
            .Write("Bare/Directory.Build.props", "<Project><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>")
            .Write("Bare/Bare.csproj", """<Project Sdk="Microsoft.NET.Sdk" />""")
            .Write("Bare/Session.cs", """
                using System.Threading;
                using System.Threading.Tasks;

                public class Session
                {
                    private readonly SemaphoreSlim _gate = new SemaphoreSlim(1, 1);
                    private readonly SemaphoreSlim _slots = new SemaphoreSlim(4);

                    public async Task RunAsync() { await _gate.WaitAsync(); try { await _slots.WaitAsync(); } finally { _gate.Release(); } }
                }
                """)
            .Write("Friend/Friend.csproj", Checkout.Project("net10.0", """
                <PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>
                <ItemGroup><ProjectReference Include="../Core/Core.csproj" /></ItemGroup>
                """))
            .Write("Friend/Program.cs", "lock (typeof(Plain)) { System.Console.WriteLine(new Plain().Run()); }")
            .Write("Checks/Checks.csproj", Checkout.Project("net10.0", "<PropertyGroup><IsTestProject>true</IsTestProject></PropertyGroup>"))
            .Write("Checks/Check.cs", Checkout.Locking("Check"));
        foreach (var (name, (encoding, newLine)) in s_savedAs)
        {
            _checkout.Write($"Core/{name}.cs", Source(name).ReplaceLineEndings(newLine), encoding);
        }

        _original = _checkout.Snapshot();
        _dryRun = _checkout.Migrate("All.slnx", "--dry-run").Succeeded();
        _afterDryRun = _checkout.Snapshot();
        _run = _checkout.Migrate(".").Succeeded();
        _migrated = _checkout.Snapshot();
        _secondRun = _checkout.Migrate("All.slnx").Succeeded();
    }

    [Test]
    public void A_dry_run_changes_no_file() => Assert.That(_afterDryRun, Is.EqualTo(_original));

    [Test]
    public void A_dry_run_lists_what_the_real_run_does()
    {
        static IEnumerable<string> Items(Command run) => run.Lines.Where(line => line.StartsWith('-')).Select(line => Regex.Replace(line, @":\d+:", ":"));

        Assert.That(Items(_dryRun), Is.Not.Empty.And.EqualTo(Items(_run)));
    }

    [Test]
    public void Lines_are_those_of_the_files_on_disk()
    {
        Assert.That(Said(_dryRun, "Core/Catalog.cs:9:"), Is.Not.Empty, _dryRun.Output);
        Assert.That(Said(_run, "Core/Catalog.cs:10:"), Is.EqualTo(Said(_dryRun, "Core/Catalog.cs:9:")), _run.Output);
        Assert.That(Text("Core/Catalog.cs").Split('\n')[9], Does.Contain("lock (Open)"));
    }

    [Test]
    public void A_second_run_changes_nothing_and_says_so()
    {
        Assert.That(_checkout.Snapshot(), Is.EqualTo(_migrated));
        Assert.That(_secondRun.Output, Does.Contain("no file was changed"));
    }

    [Test]
    public void Encodings_line_endings_and_comments_survive([ValueSource(nameof(Encodings))] string name)
    {
        var (encoding, newLine) = s_savedAs[name];
        var expected = Source(name)
            .Replace("using System;", "using System;\nusing NormalizedSync;")
            .Replace("object _gate = new object()", $"NormalizedLock _gate = new NormalizedLock(\"{name}._gate\")");

        Assert.That(_migrated[$"Core/{name}.cs"], Is.EqualTo(encoding.GetPreamble().Concat(encoding.GetBytes(expected.ReplaceLineEndings(newLine)))), Text($"Core/{name}.cs"));
    }

    [Test]
    public void The_reference_is_added_in_the_style_of_the_project_file()
    {
        var added = $"""
            {'\t'}<ItemGroup>
            {"\t\t"}{Reference}Condition="$([MSBuild]::IsTargetFrameworkCompatible('$(TargetFramework)', 'netstandard2.0'))" />
            {'\t'}</ItemGroup>

            """;

        Assert.That(Text("Core/Core.csproj"), Is.EqualTo("\uFEFF" + CoreProject(added).ReplaceLineEndings("\r\n")));
    }

    [Test]
    public void The_version_is_added_centrally_and_once() =>
        Assert.That(Regex.Count(Text("Directory.Packages.props"), $"""<PackageVersion Include="NormalizedSync" Version="{Feed.Version}" />"""), Is.EqualTo(1));

    [Test]
    public void A_target_that_a_conditional_reference_misses_is_named_and_gets_the_package()
    {
        Assert.That(Text("Partly/Partly.csproj"), Does.Contain($"""{Reference}Condition="'$(TargetFramework)' == 'netstandard2.0'" />"""));
        Assert.That(Said(_run, "Partly.csproj"), Does.Contain("netstandard2.0"));
    }

    [Test]
    public void An_unsupported_target_is_named_and_gets_locks_but_no_other_type()
    {
        Assert.That(Said(_run, "Core.csproj:"), Does.Contain("does not support net45"));
        Assert.That(_migrated, Does.ContainKey("Core/NormalizedLock.StandIn.cs"));
        Assert.That(Text("Core/Catalog.cs"), Does.Contain("readonly SemaphoreSlim _slots"));
        Assert.That(Said(_run, "Core/Catalog.cs:6:"), Does.Contain("net45"));
    }

    [Test]
    public void A_shared_file_is_converted_only_if_that_is_right_for_every_project()
    {
        Assert.That(Text("Shared/Agreed.cs"), Does.Contain("NormalizedLock"));
        Assert.That(_migrated["Shared/Disputed.cs"], Is.EqualTo(_original["Shared/Disputed.cs"]));
    }

    [TestCase("Shared/Disputed.cs:7:", "")]
    [TestCase("Ancient/Ancient.cs:7:", "net45")]
    [TestCase("Core/Suppressed.cs:8:", "suppressed")]
    [TestCase("Friend/Program.cs:1:", "")]
    public void A_lock_that_is_left_has_its_file_line_and_reason(string place, string reason) =>
        Assert.That(Said(_run, place), Is.Not.Empty.And.Contain(reason), _run.Output);

    [Test]
    public void A_long_wait_keeps_its_way_of_waiting_and_the_better_one_is_offered()
    {
        Assert.That(Text("Core/Catalog.cs"), Does.Contain("NormalizedSpinWait.SpinUntil("));
        Assert.That(Said(_run, "Core/Catalog.cs:13:"), Does.Contain("use Poll.Until"));
    }

    [Test]
    public void A_semaphore_stays_one_and_the_async_lock_is_offered()
    {
        Assert.That(Text("Bare/Session.cs"), Does.Contain("NormalizedSemaphoreSlim _gate").And.Contain("NormalizedSemaphoreSlim _slots"));
        Assert.That(_run.Lines.Where(line => line.Contains("NSYNC104")), Has.One.Items.And.All.Contains("'_gate'"));
    }

    [Test]
    public void An_empty_project_element_gets_the_reference() => Assert.That(Text("Bare/Bare.csproj"), Is.EqualTo(
        $"<Project Sdk=\"Microsoft.NET.Sdk\">\n  <ItemGroup>\n    {Reference}/>\n  </ItemGroup>\n</Project>"));

    [Test]
    public void A_fix_that_changes_behaviour_is_listed_and_not_applied()
    {
        Assert.That(Said(_run, "Core/Catalog.cs:11:"), Does.Contain("NSYNC003"));
        Assert.That(Text("Core/Catalog.cs"), Does.Contain("Thread.Sleep(0)"));
    }

    [TestCase("Ancient/Ancient.csproj")]
    [TestCase("Friend/Friend.csproj")]
    [TestCase("Checks/Checks.csproj")]
    [TestCase("Checks/Check.cs")]
    public void Tests_and_projects_with_nothing_to_convert_stay_as_they_are(string file) => Assert.That(_migrated[file], Is.EqualTo(_original[file]));

    [Test]
    public void A_friend_of_a_converted_project_runs() =>
        Assert.That(Command.Run(Child.Dotnet, _checkout.Folder, "Friend/bin/Debug/net10.0/Friend.dll").Succeeded().Lines, Is.EqualTo(new[] { "Plain" }));

    private static string[] Encodings() => [.. s_savedAs.Keys];

    private static string Source(string name) => Checkout.Locking(name, name == "Japanese" ? "// 表示する" : "// Größe… in €");

    private static string CoreProject(string added) => $"""
        <Project Sdk='Microsoft.NET.Sdk'>
            <!-- Größe &amp; </Project> -->
            <PropertyGroup><TargetFrameworks>net45;net10.0</TargetFrameworks></PropertyGroup>
            <ItemGroup><InternalsVisibleTo Include = "Friend"/><Compile Include="../Shared/*.cs"></Compile></ItemGroup>
        {added}</Project>
        """.Replace("    ", "\t");

    private static string Said(Command run, string place) =>
        string.Concat(run.Lines.Select(line => line.Replace('\\', '/')).Where(line => line.StartsWith("- " + place, StringComparison.Ordinal)).Select(line => line[(place.Length + 2)..]));

    private string Text(string file) => Encoding.UTF8.GetString(_migrated[file]);
}
