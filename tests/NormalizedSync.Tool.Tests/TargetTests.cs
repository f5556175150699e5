using NormalizedSync.Benchmarks;
using static NormalizedSync.Tool.Tests.Examples;

namespace NormalizedSync.Tool.Tests;

public class TargetTests : ToolFixture
{
    [Test]
    public void The_peer_is_the_better_one_in_each_cell_and_the_mean_is_geometric()
    {
        Section paths = TargetTable.Of(ReportOf(
            Time("lock-grid", "a", Ours(Steady(10)), Peer("Monitor", Steady(40)), Peer("Lock", Steady(400))),
            Time("lock-grid", "b", Ours(Steady(100)), Peer("Monitor", Steady(900)), Peer("Lock", Steady(100))))).Single();

        Assert.That(Lines(paths), Is.EqualTo(new[]
        {
            "Lock grid, mean|31.6 ns|63.2 ns|0.50|0.50-0.50|0.90|0.65|yes",
            "Grids, worst cell|100 ns|100 ns|1.00|1.00-1.00|1.25|1.00|yes",
        }));
        Assert.That(paths.Notes, Is.EqualTo(new[] { "Grids, worst cell: lock-grid, b.", "Lock grid, mean: not the standard cells." }));
    }

    [Test]
    public void The_worst_cell_meets_other_peers_in_that_same_cell_and_models_never_count()
    {
        Report report = ReportOf(
            Time("lock-grid", "slow", Ours(Steady(400)), Peer("Lock", Steady(400)), new("SpinLock", Role.OtherPeer, Steady(320)), new("Model", Role.Model, Steady(1))),
            Time("lock-grid", "fast", Ours(Steady(10)), Peer("Lock", Steady(20)), new("SpinLock", Role.OtherPeer, Steady(5))));

        Assert.That(Lines(TargetTable.Of(report).Last()), Does.Contain("Grids, worst cell|400 ns|320 ns|1.25|SpinLock"));
    }

    [Test]
    public void Tuned_and_held_out_programs_are_shown_apart_and_so_are_idle_and_busy_runs()
    {
        Section programs = TargetTable.Of(ReportOf(
            Time(TunedProgram, "idle", Ours(Steady(25)), Peer("Runtime", Steady(100))),
            Time(HeldOutProgram, "idle", Ours(Steady(144)), Peer("Runtime", Steady(100))),
            Time(TunedProgram, "case, busy", Ours(Steady(110)), Peer("Runtime", Steady(100))))).Single();

        Assert.That(Lines(programs), Is.EqualTo(new[]
        {
            "Time, mean|0.25|1.44|0.60|0.60-0.60|0.85|0.65|yes",
            "Time, worst|0.25|1.44|1.44|1.44-1.44|1.10|1.00|no",
            "Busy: time, mean|1.10||1.10|1.10-1.10|0.92|0.80|no",
            "Busy: time, worst|1.10||1.10|1.10-1.10|1.25|1.00|yes",
        }));
        Assert.That(programs.Notes, Does.Contain($"Time, worst: {HeldOutProgram}.").And.Some.StartWith("Only 2 of the"));
    }

    [TestCase(new[] { 70.0, 70, 75, 78, 97 }, "yes")]
    [TestCase(new[] { 70.0, 70, 75, 78, 99 }, "yes, close")]
    [TestCase(new[] { 70.0, 98, 98, 99, 99 }, "no, close")]
    [TestCase(new[] { 98.0, 98, 98, 99, 99 }, "no")]
    [TestCase(new[] { 10.0, 10, 10, 10 }, "too few rounds")]
    public void The_median_of_at_least_five_rounds_decides_a_Must(double[] ours, string outcome)
    {
        Report report = ReportOf(Time("lock", "1 thread", Ours(ours), Peer("Lock", [.. ours.Select(_ => 100.0)])));

        Assert.That(TargetTable.Of(report).Single().Table!.Rows.Single()[^1].Text, Is.EqualTo(outcome));
    }

    [Test]
    public void Each_share_of_writes_is_judged_by_its_worst_thread_count()
    {
        Section paths = TargetTable.Of(ReportOf(
            Time("reader-writer-table", "2 threads, no writes", Ours(Steady(10)), Peer("Runtime", Steady(100))),
            Time("reader-writer-table", "16 threads, no writes", Ours(Steady(65)), Peer("Runtime", Steady(100))),
            Time("reader-writer-table", "2 threads, only writes", Ours(Steady(90)), Peer("Runtime", Steady(100))))).Single();

        Assert.That(
            paths.Table!.Rows.Select(row => $"{row[0].Text}|{row[3].Text}|{row[^1].Text}"),
            Is.EqualTo(new[] { "Reader-writer lock, no writes|0.65|no", "Reader-writer lock, only writes|0.90|yes" }));
    }

    [TestCase(130, "yes")]
    [TestCase(140, "no")]
    public void The_async_lock_may_allocate_no_more_than_one_that_pools_its_ValueTasks(double bytes, string outcome)
    {
        Report report = ReportOf(new Measurement(
            "async-lock-calls", "8 tasks", Metric.Allocated.Name, Metric.Allocated.Unit, [Ours(Steady(bytes)), Peer("SemaphoreSlim", Steady(500)), new("DotNext", Role.OtherPeer, Steady(130))]));

        Assert.That(TargetTable.Of(report).First().Table!.Rows.Single()[^1].Text, Is.EqualTo(outcome));
    }

    [Test]
    public void Targets_prints_the_Musts_as_Markdown()
    {
        Outcome outcome = Run(["targets", "--quick", "--scenario", "semaphore", "--length", "0.01"], terminal => [new TargetsCommand(terminal, CancellationToken.None)]);

        Assert.That(outcome.Output, Does.Contain("| Must | Aim | Must met |").And.Contain("| Uncontended semaphore |"), outcome.Errors);
    }

    [Test]
    public void Noise_has_the_runtimes_build_on_both_sides()
    {
        Outcome outcome = RunNoise("--quick", "--scenario", TunedProgram, "--rounds", "1", "--length", "0.01", "--json", PathOf("r.json"));

        Assert.That(outcome.Output, Does.Contain("over itself"), outcome.Errors);
        Assert.That(ReportFile.Read(PathOf("r.json")).Measurements[0].Series.Select(series => series.Contender), Is.EqualTo(new[] { "Runtime again", "Runtime" }));
    }

    [Test]
    public void Noise_refuses_a_scenario_that_is_no_program() => AssertRefused(RunNoise("--scenario", "lock"), "lock is not a program");

    private static Outcome RunNoise(params string[] options) => Run(["noise", .. options], terminal => [new NoiseCommand(terminal, CancellationToken.None)]);
}
