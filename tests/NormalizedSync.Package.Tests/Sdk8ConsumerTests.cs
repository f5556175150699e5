namespace NormalizedSync.Package.Tests;

/// <summary>The .NET 8 SDK has the oldest compiler that the package supports.</summary>
public sealed class Sdk8ConsumerTests
{
    private static readonly Consumer Queue = Consumer.BoundedQueue.With("Queue", "<UseSharedCompilation>false</UseSharedCompilation>") with { Framework = "net8.0" };

    private static readonly Consumer Off = Queue.With("Off", Consumer.RoutingOff + Consumer.SkipAnalyzers) with
    {
        Source = "class Program { static void Main() { lock (new NormalizedSync.NormalizedLock()) { } } }",
    };

    private static readonly Consumer Warnings = Queue.With("Warnings", Consumer.WarningsAllowed) with
    {
        Source = """
            class Program
            {
                static readonly object Gate = new NormalizedSync.NormalizedLock();
                static void Main() => System.Threading.SpinWait.SpinUntil(() => System.IO.File.Exists(Gate.ToString()));
            }
            """,
    };

    private static readonly Consumer LosesType = Queue.With("LosesType", Consumer.SkipAnalyzers) with
    {
        Source = """
            class Program
            {
                public static object Exposed = new NormalizedSync.NormalizedLock();
                [System.Diagnostics.CodeAnalysis.SuppressMessage("Reliability", "NSYNC202")]
                public static object Excused() => new NormalizedSync.NormalizedLock();
                static void Main() { }
            }
            """,
    };

    private Build _build;

    [OneTimeSetUp]
    public void BuildAll() => _build = Build.With(Prerequisite.Dotnet8, Queue, Off, Warnings, LosesType);

    [Test]
    public void The_bounded_queue_is_routed() => Assert.That(_build.Run(Queue), Is.EqualTo(Consumer.BoundedQueueOutput));

    [Test]
    public void Locking_with_routing_off_is_an_error() => _build.Reports(Off, "error NSYNC201");

    [Test]
    public void The_rules_load_and_report() => _build.Reports(Warnings, "warning NSYNC001");

    [Test]
    public void With_analyzers_skipped_a_lost_type_is_an_error_unless_it_is_suppressed() => _build.Reports(LosesType, "error NSYNC202");
}
