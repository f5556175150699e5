using NormalizedSync.Benchmarks;
using NormalizedSync.Scenarios.Routed;
using NormalizedSync.Scenarios.Shapes;
using NormalizedSync.Testing;
using static NormalizedSync.Tool.Tests.Examples;

namespace NormalizedSync.Tool.Tests;

public class SearchTests : ToolFixture
{
    private static readonly Lineup Lineup = RoutedLineup.Create(new Settings());

    private static IEnumerable<string> Uses => UseKind.All.Select(kind => kind.Name);

    [Test]
    public void Every_drawn_shape_is_found_again_by_its_name()
    {
        Shape[] shapes = [.. new ShapeDraw(seed: 5).Shapes().Take(2000)];

        Assert.That(shapes.Select(shape => ShapeName.Parse(ShapeName.Of(shape))), Is.EqualTo(shapes));
        Assert.That(shapes.Select(ShapeName.Of), Has.All.Match("^[a-z0-9,=.%-]+$"), "a shell leaves the names alone");
        Assert.That(ShapeName.Of(ShapeName.Parse(ShapeName.Example)), Is.EqualTo(ShapeName.Example));
    }

    [Test]
    public void A_seed_fixes_the_shapes_and_they_cover_every_use_and_load()
    {
        string[] names = List("--seed", "3");

        Assert.That(List("--seed", "3"), Is.EqualTo(names).And.Not.EqualTo(List("--seed", "4")));
        Assert.That(names.Select(name => ShapeName.Parse(name).Use).Distinct(), Is.EquivalentTo(Uses));
        Assert.That(List("--seed", "3", "--use", "arrivals"), Is.SubsetOf(names));
        Assert.That(List("--use", "arrivals").Select(ShapeName.Parse).Select(shape => (shape.Use, shape.LoadPercent)).Distinct().Count(), Is.EqualTo(9));
    }

    [TestCase("lokc,threads=2", "not a use")]
    [TestCase("lock,threads=2,permits=3", "lock has no 'permits'")]
    [TestCase("lock,threads=2,in=5", "'in=5' is malformed")]
    [TestCase("lock,threads=99999", "out of range")]
    [TestCase("readers-writers,threads=2,writes=101%", "from 0% to 100%")]
    [TestCase("lock", "at least one thread")]
    [TestCase("events,threads=3", "an even number")]
    [TestCase("polling,threads=2,producers=2", "more threads than producers")]
    public void A_bad_name_gets_one_line_that_says_what_is_wrong(string name, string message) => AssertRefused(Search(name), message);

    [TestCaseSource(nameof(Uses))]
    public void Drawn_shapes_pass_their_checks_on_both_builds(string use)
    {
        // Polling without a break makes little progress on a loaded machine.
        Shape[] shapes = [.. new ShapeDraw(seed: 2).Shapes().Where(shape => shape.Use == use && shape.Threads <= 4).Take(4)];

        Assert.That(shapes.SelectMany(shape => ShapeTrials.Of(use, shape, Lineup, Clock.Millisecond).Contenders).Select(side => side.Run().Values[0].Value), Has.All.Positive);
    }

    [TestCaseSource(nameof(Uses))]
    public void Only_our_build_of_a_use_is_routed(string use) => Assert.That(
        Lineup.Builds.Select(build => build.Create().Start(new Shape(use) { Threads = 2 }).GetType().Assembly.GetType("System.Threading.Monitor") is not null),
        Is.EqualTo(new[] { true, false }));

    [Test]
    public void A_primitive_that_excludes_nobody_fails_the_run()
    {
        var build = new Build(IsRouted: false, _ => null, [new UseKind("open", Dimensions.None, shape => new OpenDoor(shape))]);
        var shape = new Shape("open") { Threads = 4, Inside = new Work(0, SleepMilliseconds: 1) };

        Assert.That(
            () => Patience.Until(() => ShapeRun.Measure(shape, build, 20 * Clock.Millisecond) is null),
            Throws.TypeOf<MeasurementException>().With.Message.Contain("Writes during a write"));
    }

    [Test]
    public void A_request_that_was_never_served_counts_with_its_wait_until_the_end() =>
        Assert.That(new Arrivals(meanGap: Clock.Second, callers: 1).Percentile(99, end: Clock.Now + (1000 * Clock.Second)), Is.EqualTo(990 * Clock.Second).Within(5).Percent);

    [TestCase(120, null, "yes")]
    [TestCase(200, null, "unknown: 1 over it were not measured again")]
    [TestCase(200, new[] { 100.0, 100, 100, 100, 100 }, "yes")]
    [TestCase(200, new[] { 125.0, 140, 140, 140, 150 }, "yes, within the spread")]
    [TestCase(200, new[] { 135.0, 140, 140, 140, 150 }, "no: 1 confirmed, 0 more not measured again")]
    public void A_shape_misses_only_if_the_low_end_of_its_second_pass_does(double first, double[] second, string verdict)
    {
        ShapeResult[] results = [Result(Steady(first)) with { Confirmation = second is null ? null : Result(second) }];

        Assert.That(Lines(SearchDocument.Of(results, shown: 1, "", steal: 0)[^1]), Has.One.StartWith("Time, worst").And.EndWith("|" + verdict));
        Assert.That(SearchDocument.HasMiss(results), Is.EqualTo(!verdict.StartsWith("yes", StringComparison.Ordinal)));
    }

    [TestCase(10, false)]
    [TestCase(50, true)]
    public void The_CPU_time_of_a_nearly_idle_shape_is_not_judged(double cpu, bool misses)
    {
        ShapeResult result = Result(Steady(100), new Measurement("s", "c", Metric.Cpu.Name, "ns", [Ours(Steady(cpu)), Peer("Runtime", Steady(1))]));

        Assert.That(SearchDocument.HasMiss([result]), Is.EqualTo(misses));
    }

    [Test]
    public void The_command_measures_a_named_shape_and_prints_its_name() =>
        Assert.That(Search("lock,threads=2,in=50ns", "--pairs", "1", "--slice", "1").Output, Does.Contain(" lock,threads=2,in=50ns").And.Contain("Time, worst shape").And.Contain("Steal"));

    private static ShapeResult Result(double[] ours, params Measurement[] more) =>
        new(ShapeName.Parse("lock,threads=2"), [Time("s", "c", Ours(ours), Peer("Runtime", Steady(100))), .. more]);

    private static string[] List(params string[] options) => Search(["--list", .. options]).Output.Split(['\r', '\n'], StringSplitOptions.RemoveEmptyEntries);

    private static Outcome Search(params string[] arguments) => Run(["search", .. arguments], terminal => [new SearchCommand(terminal, CancellationToken.None)]);

    private sealed class OpenDoor(Shape shape) : Use(shape)
    {
        public override Scenarios.Shapes.Outcome Attempt(Caller caller)
        {
            Write(caller, Shape.Inside);
            return Scenarios.Shapes.Outcome.Done;
        }
    }
}
