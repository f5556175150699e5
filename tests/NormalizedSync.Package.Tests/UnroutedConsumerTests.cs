namespace NormalizedSync.Package.Tests;

/// <summary>Projects that reference the package and cannot be routed.</summary>
public sealed class UnroutedConsumerTests
{
    internal const string PretendCompilerIsOld = """
        <Target Name="Pretend" BeforeTargets="BeforeBuild"><PropertyGroup><CompilerApiVersion>roslyn4.4</CompilerApiVersion></PropertyGroup></Target>
        """;

    private static readonly Consumer Locking = new("Locking", "Code.cs", "public class Code { public void Run(NormalizedSync.NormalizedLock gate) { lock (gate) { } } }");
    private static readonly Consumer Off = Locking.With("Off", Consumer.RoutingOff);
    private static readonly Consumer OffAndSkipped = Off.With("OffAndSkipped", Consumer.SkipAnalyzers);
    private static readonly Consumer BadValue = Locking.With("BadValue", "<NormalizedSyncRouteMonitor>off</NormalizedSyncRouteMonitor>");
    private static readonly Consumer OldCompiler = Locking with { Name = "OldCompiler", Targets = PretendCompilerIsOld };
    private static readonly Consumer OldCompilerAndOff = OldCompiler.With("OldCompilerAndOff", Consumer.RoutingOff) with { Source = "public class Code { }" };

    // Unlike the compiler server, vbc has no C# assemblies to offer an analyzer.
    private static readonly Consumer Basic = new("Basic", "Code.vb", """
        Public Module Code
            Sub Run(gate As NormalizedSync.NormalizedLock)
                SyncLock gate
                End SyncLock
            End Sub
        End Module
        """)
    { Properties = "<UseSharedCompilation>false</UseSharedCompilation>" };

    private static readonly Consumer BasicSkipped = Basic.With("BasicSkipped", Consumer.SkipAnalyzers);

    private static readonly Consumer BasicWarnings = Basic.With("BasicWarnings", Consumer.WarningsAllowed) with
    {
        Source = """
            Public Module Code
                Function Run(gate As NormalizedSync.NormalizedLock) As Object
                    gate.Enter()
                    System.Threading.SpinWait.SpinUntil(Function() System.IO.File.Exists("ready"))
                    gate.Exit()
                    Return gate
                End Function
            End Module
            """,
    };

    private static readonly Consumer FSharp = new("FSharp", "Code.fs", """
        module Code
        let run (gate: NormalizedSync.NormalizedLock) =
            let mutable scope = gate.EnterScope()
            try gate.IsHeldByCurrentThread finally scope.Dispose()
        """);

    private static readonly Consumer FSharpSilenced = FSharp.With("FSharpSilenced", "<NoWarn>$(NoWarn);NSYNC203</NoWarn>");

    private Build _build;

    [OneTimeSetUp]
    public void BuildAll() => _build = Build.Of(Off, OffAndSkipped, BadValue, OldCompiler, OldCompilerAndOff, Basic, BasicSkipped, BasicWarnings, FSharp, FSharpSilenced);

    [Test]
    public void Locking_with_routing_off_is_one_error() => _build.Reports(Off, "error NSYNC201");

    [Test]
    public void Skipping_analyzers_does_not_skip_that_error() => _build.Reports(OffAndSkipped, "error NSYNC201");

    [Test]
    public void A_bad_value_of_the_property_is_an_error_that_quotes_it()
    {
        _build.Reports(BadValue, "error NSYNC204");
        Assert.That(_build.Messages(BadValue)[0], Does.Contain("'off'"));
    }

    [Test]
    public void A_compiler_that_cannot_load_the_generator_is_an_error_until_routing_is_turned_off()
    {
        _build.Reports(OldCompiler, "error NSYNC205");
        _build.Reports(OldCompilerAndOff);
    }

    [Test]
    public void SyncLock_is_an_error_even_with_analyzers_skipped()
    {
        _build.Reports(Basic, "error NSYNC201");
        _build.Reports(BasicSkipped, "error NSYNC201");
    }

    [Test]
    public void The_rules_run_in_the_Visual_Basic_compiler() => _build.Reports(BasicWarnings, "warning NSYNC001", "error NSYNC202");

    [Test]
    public void An_FSharp_project_is_told_to_use_EnterScope_until_it_silences_the_warning()
    {
        _build.Reports(FSharp, "warning NSYNC203");
        Assert.That(_build.Messages(FSharp)[0], Does.Contain("EnterScope"));
        _build.Reports(FSharpSilenced);
    }

    [Test]
    public void Dotnet_format_mends_the_error_with_the_packages_code_fix()
    {
        Command.Run(Child.Dotnet, _build.Folder, "format", "analyzers", Off.ProjectFile, "--no-restore", "--diagnostics", "NSYNC201").Succeeded();

        Assert.That(File.ReadAllText(Path.Combine(_build.Folder, Off.Name, Off.FileName)), Does.Contain("using (gate.EnterScope())"));
    }
}
