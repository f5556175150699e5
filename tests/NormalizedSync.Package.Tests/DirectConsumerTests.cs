namespace NormalizedSync.Package.Tests;

public sealed class DirectConsumerTests
{
    private static readonly Consumer Framework = Consumer.BoundedQueue with { Name = "Framework", Framework = "net462" };
    private static readonly Consumer Standard = Consumer.BoundedQueue.With("Standard", "<OutputType>Library</OutputType>") with { Framework = "netstandard2.0" };
    private static readonly Consumer AnalyzersSkipped = Consumer.BoundedQueue.With("AnalyzersSkipped", Consumer.SkipAnalyzers);

    private static readonly Consumer AnalyzersRemoved = Consumer.BoundedQueue with
    {
        Name = "AnalyzersRemoved",
        PackageMetadata = """ExcludeAssets="analyzers" """,
        Targets = """<Target Name="DropAnalyzers" AfterTargets="ResolveLockFileAnalyzers"><ItemGroup><Analyzer Remove="@(Analyzer)" /></ItemGroup></Target>""",
    };

    private static readonly Consumer NeverNamesTheLock = new("NeverNamesTheLock", "Program.cs", "System.Console.WriteLine(typeof(System.Threading.Monitor).Assembly.GetName().Name);")
    {
        Properties = Consumer.Program,
    };

    internal static readonly Consumer SlowSpin = new("SlowSpin", "Waits.cs", """
        public static class Waits
        {
            public static void ForFile(string path) => System.Threading.SpinWait.SpinUntil(() => System.IO.File.Exists(path));
        }
        """)
    { Properties = Consumer.WarningsAllowed };

    private static readonly Consumer SlowSpinInTests = SlowSpin.With("SlowSpinInTests", "<IsTestProject>true</IsTestProject>");

    private static readonly Consumer LosesType = new("LosesType", "Cache.cs", "public class Cache { public object SyncRoot { get; } = new NormalizedSync.NormalizedLock(); }")
    {
        Properties = Consumer.WarningsAllowed,
    };

    private static readonly Consumer LosesTypeUnanalyzed = LosesType.With("LosesTypeUnanalyzed", Consumer.SkipAnalyzers);
    private static readonly Consumer LosesTypeInAQuickBuild = LosesType.With("LosesTypeInAQuickBuild", "<IsImplicitlyTriggeredBuild>true</IsImplicitlyTriggeredBuild>");
    private static readonly Consumer LosesTypeOnPurpose = LosesTypeUnanalyzed.With("LosesTypeOnPurpose", "<NoWarn>NSYNC202</NoWarn>");

    // The library knows Unity by the name of an assembly.
    private static readonly Consumer Unity = new("UnityEngine.CoreModule", "Program.cs", """
        class Program
        {
            static void Main(string[] setting)
            {
                foreach (var value in setting) System.Environment.SetEnvironmentVariable("NORMALIZEDSYNC_USE_RUNTIME_MONITOR", value);
                System.Console.WriteLine(NormalizedSync.SpinCalibration.LockExit);
            }
        }
        """)
    { Framework = "net462", Properties = Consumer.Program };

    private static readonly Consumer Unmigrated = new("Unmigrated", "Pool.cs", """
        using System.Threading;

        public class Pool
        {
            private readonly object _gate = new();
            private readonly SemaphoreSlim _slots = new(4);

            public void Return()
            {
                lock (_gate) Monitor.Pulse(_gate);
                _slots.Release();
            }
        }
        """);

    private Build _build;

    [OneTimeSetUp]
    public void BuildAll() => _build = Build.Of(
        Consumer.BoundedQueue, Framework, Standard, AnalyzersSkipped, AnalyzersRemoved, NeverNamesTheLock, SlowSpin, SlowSpinInTests,
        LosesType, LosesTypeUnanalyzed, LosesTypeInAQuickBuild, LosesTypeOnPurpose, Unity, Unmigrated);

    [Test]
    public void A_bounded_queue_runs_on_our_lock_while_an_ordinary_object_stays_on_the_runtimes_monitor() =>
        Assert.That(_build.Run(Consumer.BoundedQueue), Is.EqualTo(Consumer.BoundedQueueOutput));

    [Test]
    public void It_builds_for_NET_Framework_and_NET_Standard_without_warnings()
    {
        _build.Reports(Framework);
        _build.Reports(Standard);
    }

    [Test]
    public void The_NET_Framework_build_is_routed_on_Mono() =>
        Assert.That(Command.Run(Prerequisite.Program("mono"), _build.Folder, _build.PathOf(Framework, ".exe")).Succeeded().Lines, Is.EqualTo(Consumer.BoundedQueueOutput));

    [Test]
    public void Skipping_analyzers_keeps_routing_and_the_suppression_of_CS0436() =>
        Assert.That(_build.Run(AnalyzersSkipped), Is.EqualTo(Consumer.BoundedQueueOutput));

    [Test]
    public void Excluding_the_packages_analyzers_keeps_routing() =>
        Assert.That(_build.Run(AnalyzersRemoved), Is.EqualTo(Consumer.BoundedQueueOutput));

    [Test]
    public void A_direct_reference_is_routed_even_if_it_never_names_the_lock() =>
        Assert.That(_build.Run(NeverNamesTheLock), Is.EqualTo(new[] { NeverNamesTheLock.Name }));

    [Test]
    public void Spinning_on_a_file_is_a_warning_in_the_builds_output()
    {
        _build.Reports(SlowSpin, "warning NSYNC001");
        Assert.That(_build.Messages(SlowSpin)[0], Does.Contain("File.Exists"));
    }

    [Test]
    public void Spinning_on_a_file_is_no_warning_in_a_test_project() => _build.Reports(SlowSpinInTests);

    [Test]
    public void Exposing_the_lock_as_an_object_is_an_error_with_or_without_analyzers_until_it_is_suppressed()
    {
        _build.Reports(LosesType, "error NSYNC202");
        _build.Reports(LosesTypeUnanalyzed, "error NSYNC202");
        _build.Reports(LosesTypeInAQuickBuild, "error NSYNC202");
        _build.Reports(LosesTypeOnPurpose);
    }

    [TestCase("", ExpectedResult = "runtime monitor")]
    [TestCase("false", ExpectedResult = "atomic")]
    public string In_Unity_the_lock_is_the_runtimes_monitor_unless_the_setting_says_otherwise(string setting) =>
        Command.Run(Prerequisite.Program("mono"), _build.Folder, _build.PathOf(Unity, ".exe"), setting).Succeeded().Lines.Single();

    [Test]
    public void A_framework_that_is_too_old_is_refused_by_the_restore()
    {
        var old = SlowSpin with { Framework = "net45" };

        Assert.That(Build.Of(old).Messages(old), Is.Not.Empty.And.All.Contain("error NU1202"));
    }

    [Test]
    public void One_command_migrates_a_project_which_then_builds()
    {
        Command.Run(
            Child.Dotnet, _build.Folder, "format", "analyzers", Unmigrated.ProjectFile, "--no-restore", "--severity", "info", "--diagnostics", "NSYNC101", "NSYNC102").Succeeded();

        var migrated = Unmigrated with { Source = File.ReadAllText(Path.Combine(_build.Folder, Unmigrated.Name, Unmigrated.FileName)) };
        Assert.That(migrated.Source, Does.Contain("NormalizedLock _gate").And.Contain("NormalizedSemaphoreSlim _slots"));
        Build.Of(migrated).Reports(migrated);
    }
}
