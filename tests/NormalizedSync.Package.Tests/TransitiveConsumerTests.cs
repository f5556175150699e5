namespace NormalizedSync.Package.Tests;

public sealed class TransitiveConsumerTests
{
    private const string PrintMonitorsAssembly = """
        var ordinary = new object();
        lock (ordinary) System.Threading.Monitor.Pulse(ordinary);
        System.Console.WriteLine(typeof(System.Threading.Monitor).Assembly.GetName().Name);
        """;

    private static readonly Consumer Library = new("Library", "Shared.cs", """
        public static class Shared
        {
            public static NormalizedSync.NormalizedLock Gate { get; } = new();
            public static bool IsHeldInside(object gate) { lock (gate) return Gate.IsHeldByCurrentThread; }
            public static object PassOn(object gate) => new System.WeakReference(gate);
        }
        """)
    { Items = """<InternalsVisibleTo Include="Friend" /><InternalsVisibleTo Include="BasicFriend" />""" };

    private static readonly Consumer Bystander = new("Bystander", "Program.cs", PrintMonitorsAssembly) { Through = Library, Properties = Consumer.Program };
    private static readonly Consumer Friend = Bystander with { Name = "Friend" };
    private static readonly Consumer ForcedOn = Bystander.With("ForcedOn", "<NormalizedSyncRouteMonitor>True</NormalizedSyncRouteMonitor>");

    private static readonly Consumer Locking = Bystander with
    {
        Name = "Locking",
        Source = "lock (Shared.Gate) System.Console.WriteLine(Shared.Gate.IsHeldByCurrentThread);",
    };

    private static readonly Consumer ToRoutedReceiver = Bystander with { Name = "ToRoutedReceiver", Source = "System.Console.WriteLine(Shared.IsHeldInside(Shared.Gate));" };
    private static readonly Consumer ThroughRoutedReceiver = Bystander with { Name = "ThroughRoutedReceiver", Source = "Shared.PassOn(Shared.Gate);" };

    private static readonly Consumer Razor = new("Razor", "Page.razor", """
        <p>Hello</p>
        @code {
            public static void Main()
            {
                lock (Shared.Gate) System.Console.WriteLine(Shared.Gate.IsHeldByCurrentThread && System.Threading.Monitor.IsEntered(Shared.Gate));
            }
        }
        """)
    { Through = Library, Properties = Consumer.Program };

    private static readonly Consumer RazorUnrouted = Razor.With("RazorUnrouted", Consumer.RoutingOff);

    private static readonly Consumer BasicFriend = new("BasicFriend", "Program.vb", """
        Module Program
            Sub Main()
                Dim ordinary As New Object()
                SyncLock ordinary
                    System.Console.WriteLine(System.Threading.Monitor.IsEntered(ordinary))
                End SyncLock
            End Sub
        End Module
        """)
    { Through = Library, Properties = Consumer.Program };

    private static readonly Consumer FSharpBystander = new("FSharpBystander", "Code.fs", """"
        module Code
        // This is lock-free.
        (* No Monitor (* nested *) and no "*)" lock. *)
        let ``takes no lock`` () = not Shared.Gate.IsHeldByCurrentThread
        let texts = ['"'.ToString(); "a \" lock"; @"\"; "lock"; """a " lock"""; $"lock {1}"]
        """")
    { Through = Library };

    private static readonly Consumer FSharpLocking = FSharpBystander with
    {
        Name = "FSharpLocking",
        Source = """
            module Code
            let quote, product = '"', (*) 2 3
            let run' () = "http://a" + lock Shared.Gate (fun () -> "$(A);@(B) *)")
            """,
    };

    private static readonly Consumer OldCompiler = Bystander with { Name = "OldCompiler", Targets = UnroutedConsumerTests.PretendCompilerIsOld };

    private static readonly Consumer SlowSpin = DirectConsumerTests.SlowSpin with { Through = Library, Properties = "" };

    private Build _build;

    [OneTimeSetUp]
    public void BuildAll() =>
        _build = Build.Of(Library, Bystander, Friend, ForcedOn, Locking, ToRoutedReceiver, ThroughRoutedReceiver, Razor, RazorUnrouted, BasicFriend, FSharpBystander, FSharpLocking, OldCompiler, SlowSpin);

    [Test]
    public void A_project_that_does_not_touch_the_lock_keeps_the_runtimes_Monitor() =>
        Assert.That(_build.Run(Bystander), Is.EqualTo(new[] { "System.Private.CoreLib" }));

    [Test]
    public void A_friend_assembly_gets_a_Monitor_of_its_own_instead_of_an_ambiguity() => Assert.That(_build.Run(Friend), Is.EqualTo(new[] { Friend.Name }));

    [Test]
    public void A_slow_spin_does_not_break_a_build_that_never_asked_for_the_rules() => _build.Reports(SlowSpin);

    [Test]
    public void Routing_can_be_forced_on() => Assert.That(_build.Run(ForcedOn), Is.EqualTo(new[] { ForcedOn.Name }));

    [Test]
    public void Locking_a_librarys_lock_without_naming_its_type_is_routed() => Assert.That(_build.Run(Locking), Is.EqualTo(new[] { "True" }));

    [Test]
    public void A_routed_library_can_take_the_lock_as_an_object_unless_it_passes_it_on()
    {
        Assert.That(_build.Run(ToRoutedReceiver), Is.EqualTo(new[] { "True" }));
        _build.Reports(ThroughRoutedReceiver, "error NSYNC202");
    }

    [Test]
    public void A_lock_in_a_Razor_file_is_routed() => Assert.That(_build.Run(Razor), Is.EqualTo(new[] { "True" }));

    [Test]
    public void A_lock_in_a_Razor_file_is_an_error_there_when_routing_is_off()
    {
        _build.Reports(RazorUnrouted, "error NSYNC201", "error NSYNC201");
        Assert.That(_build.Messages(RazorUnrouted), Has.All.Contain("Page.razor(5,"));
    }

    [Test]
    public void A_Visual_Basic_friend_can_lock_an_ordinary_object() => Assert.That(_build.Run(BasicFriend), Is.EqualTo(new[] { "True" }));

    [Test]
    public void An_FSharp_project_is_warned_only_if_it_locks_something()
    {
        _build.Reports(FSharpBystander);
        _build.Reports(FSharpLocking, "warning NSYNC203");
    }

    [Test]
    public void A_compiler_that_cannot_load_the_generator_is_an_error_here_too() => _build.Reports(OldCompiler, "error NSYNC205");
}
