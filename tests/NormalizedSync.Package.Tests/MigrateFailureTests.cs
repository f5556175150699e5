namespace NormalizedSync.Package.Tests;

/// <summary>Whatever stops a migration, it says why and leaves every file as it was.</summary>
[Parallelizable(ParallelScope.Children)]
public sealed class MigrateFailureTests
{
    [SetUp]
    public void RunOnlyAtFullDepth() => Depth.RequireFull();

    [Test]
    public void A_build_that_fails_after_the_conversion_is_undone_with_its_lock_file()
    {
        // The package brings a warning for this spinner, and warnings are errors.
        var checkout = Shop(member: "private readonly System.Threading.SpinWait _spinner; public void Spin() => _spinner.SpinOnce();", project: """
            <PropertyGroup><RestoreLockedMode>true</RestoreLockedMode><NoWarn>CS0649</NoWarn></PropertyGroup>
            """).Write("packages.lock.json", """{ "version": 1, "dependencies": { "net10.0": {} } }""");

        Stops(checkout, () => checkout.Migrate("Shop.csproj"), 2, "error NSYNC002", "every file was restored", "NoWarn");
    }

    [Test]
    [Platform(Exclude = "Win")]
    public void A_signal_during_the_last_build_undoes_the_conversion()
    {
        var pid = Path.Combine(Feed.Root, Path.GetRandomFileName());
        var checkout = Shop(project: $"""
            <Target Name="Signal" BeforeTargets="CoreCompile" Condition="'@(PackageReference->WithMetadataValue('Identity', 'NormalizedSync'))' != ''">
              <Exec Command="kill -TERM `cat '{pid}'`; sleep 3600" />
            </Target>
            """);

        Stops(checkout, () => Command.Run("sh", checkout.Folder, "-c", "echo $$ > \"$1\"; exec \"$0\" migrate .", InstalledTool.Program, pid), 130, "Interrupted");
    }

    [Test]
    [Platform(Exclude = "Win")]
    public void The_run_after_a_kill_undoes_it_and_may_convert_only_one_group()
    {
        var pid = Path.Combine(Feed.Root, Path.GetRandomFileName());
        var checkout = Shop(
            member: "private readonly object _other = new object(); private object _alias; public void Alias() { _alias = _gate; lock (_alias) lock (_other) { } }",
            project: $"""
                <Target Name="Kill" BeforeTargets="CoreCompile" Condition="Exists('{pid}') and '@(PackageReference->WithMetadataValue('Identity', 'NormalizedSync'))' != ''">
                  <Exec Command="kill -KILL `cat '{pid}'`; rm '{pid}'; exit 1" />
                </Target>
                """);
        var files = checkout.Snapshot().Keys.Append("packages.lock.json");
        Command.Run("sh", checkout.Folder, "-c", "echo $$ > \"$1\"; exec \"$0\" migrate .", InstalledTool.Program, pid);
        Assert.That(File.ReadAllText(checkout.PathOf("Shop.cs")), Does.Contain("NormalizedLock _other"));
        Patience.Until(() => !File.Exists(pid));

        var run = checkout.Migrate(".", "--only", "Shop._alias").Succeeded();

        Assert.That(run.Output, Does.Contain("undone"));
        Assert.That(File.ReadAllText(checkout.PathOf("Shop.cs")), Does.Contain("NormalizedLock _gate").And.Contain("NormalizedLock _alias").And.Contain("object _other"));
        Assert.That(checkout.Snapshot().Keys, Is.EquivalentTo(files));
    }

    [Test]
    public void A_build_that_rejects_a_conversion_names_it()
    {
        var checkout = Shop(project: """
            <Target Name="Reject" BeforeTargets="CoreCompile" Condition="'@(PackageReference->WithMetadataValue('Identity', 'NormalizedSync'))' != ''">
              <Error File="$(MSBuildProjectDirectory)/Shop.cs(8,1)" Code="MA0001" Text="Not in our style" />
            </Target>
            """);

        Stops(checkout, () => checkout.Migrate("."), 2, "error MA0001", "_gate at Shop.cs:5", "#pragma warning disable NSYNC101");
    }

    [Test]
    public void A_package_that_is_only_in_the_cache_is_said_to_be()
    {
        var checkout = Shop();
        Stops(checkout, () => checkout.Migrate(".", "--only", "Shop._gait"), 2, "names no lock", "Shop._gate");
        checkout.Write("nuget.config", """<configuration><packageSources><clear /><add key="empty" value="Empty" /></packageSources></configuration>""").Write("Empty/readme.txt", "");

        Stops(checkout, () => checkout.Migrate(".", "--dry-run"), 0, "A clean restore will fail", "NuGet.config");
    }

    [Test]
    [Platform(Exclude = "Win")]
    public void A_temporary_folder_that_is_missing_is_named()
    {
        var checkout = Shop();

        Stops(checkout, () => Command.Run("env", checkout.Folder, "TMPDIR=" + checkout.PathOf("absent"), InstalledTool.Program, "migrate", "."), 2, "error: Cannot create a temporary folder", "TMPDIR");
    }

    [Test]
    public void A_project_that_does_not_build_is_refused_with_its_errors()
    {
        var checkout = Shop(member: "Missing _missing;");

        Stops(checkout, () => checkout.Migrate("."), 2, "error CS0246", "does not build as it is");
    }

    [Test]
    public void A_package_that_no_source_has_is_named_with_the_remedy()
    {
        var checkout = Shop().Write("nuget.config", """
            <configuration>
              <config><add key="globalPackagesFolder" value="obj/packages" /></config>
              <packageSources><clear /><add key="empty" value="." /></packageSources>
            </configuration>
            """);

        Stops(checkout, () => checkout.Migrate("."), 2, $"has NormalizedSync {Feed.Version}", "dotnet nuget add source");
    }

    [Test]
    public void A_read_only_file_is_named()
    {
        var checkout = Shop();
        var project = new FileInfo(checkout.PathOf("Shop.csproj")) { IsReadOnly = true };
        try
        {
            Stops(checkout, () => checkout.Migrate("."), 2, project.FullName, "read-only");
        }
        finally
        {
            project.IsReadOnly = false;
        }
    }

    [Test]
    public void Converting_nothing_is_not_a_success()
    {
        var checkout = new Checkout()
            .Write("Shop/Shop.csproj", Checkout.Project("net10.0", """<ItemGroup><Compile Include="../Linked.cs" /></ItemGroup>"""))
            .Write("Linked.cs", Checkout.Locking("Linked"));

        Stops(checkout, () => checkout.Migrate("Shop"), 1, "Linked.cs:7: The file is outside the project's folder", "Nothing could be converted");
    }

    [TestCase("Absent.csproj", "does not exist")]
    [TestCase("Shop.cs", "is not a solution")]
    [TestCase(".", "Other.csproj and Shop.csproj. Name one")]
    public void A_path_that_is_not_one_project_or_solution_is_refused(string path, string message)
    {
        var checkout = Shop().Write("Other.csproj", Checkout.Project("net10.0"));

        Stops(checkout, () => checkout.Migrate(path), 2, message);
    }

    private static Checkout Shop(string member = "", string project = "") =>
        new Checkout().Write("Shop.csproj", Checkout.Project("net10.0", project)).Write("Shop.cs", Checkout.Locking("Shop", member));

    private static void Stops(Checkout checkout, Func<Command> migrate, int exitCode, params string[] said)
    {
        var before = checkout.Snapshot();

        var run = migrate();

        Assert.That(run.ExitCode, Is.EqualTo(exitCode), run.Output);
        Array.ForEach(said, text => Assert.That(run.Output, Does.Contain(text)));
        Assert.That(checkout.Snapshot(), Is.EqualTo(before));
    }
}
