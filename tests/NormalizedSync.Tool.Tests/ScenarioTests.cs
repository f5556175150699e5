using NormalizedSync.Benchmarks;
using NormalizedSync.Scenarios.Routed;
using NormalizedSync.Testing;

namespace NormalizedSync.Tool.Tests;

public class ScenarioTests
{
    private static readonly Settings Brief = new() { Rounds = 1, Length = 0.02, Quick = true, ModelCores = 1, Threads = [3] };

    /// <summary>Child processes need the built program, so <see cref="RuntimeTests"/> covers the cold start and busy runs.</summary>
    [Test]
    public void Every_scenario_runs_and_together_they_answer_every_target()
    {
        Lineup lineup = RoutedLineup.Create(Brief);
        lineup.AsyncLocks.Add(AllPeers.Create(Brief).AsyncLocks.Single(gate => gate.Name == "DotNext"));
        string[] ids = [.. FullCatalog.All.Where(entry => entry.Id is not ("cold-start" or "cliff-recompiled-loop") && entry.Create(lineup, Brief).Obstacle?.Invoke() is null).Select(entry => entry.Id)];
        Report report = Examples.ReportOf([.. ids.SelectMany(id => Measure(id, lineup, Brief))]);

        Assert.That(report.Measurements.Select(measurement => measurement.Scenario).Distinct(), Is.EqualTo(ids));
        Assert.That(report.Measurements.SelectMany(measurement => measurement.Series).SelectMany(series => series.Samples), Has.All.InRange(0, 1e12));
        Assert.That(
            Target.OfPrograms.Concat(Target.OfSinglePaths).Where(target => target.Scenarios.All(ids.Contains) && target.Cases(report).Length == 0).Select(target => target.Title),
            Has.All.StartWith("Busy"));
        Assert.That(Target.OfSinglePaths.SelectMany(target => target.Scenarios).Except(FullCatalog.All.Select(entry => entry.Id)), Is.Empty);
        Assert.That(ReportDocument.AllCharts(report).Select(section => section.Title.Split(' ')[0]), Is.EqualTo(new[] { "Throughput", "CPU", "The", "SpinUntil's" }));
    }

    [Test]
    public void The_grid_has_sixteen_cells_unless_others_are_asked_for() =>
        Assert.That(Catalog.Find("lock-grid")!.Create(RoutedLineup.Create(Brief), new Settings()).Cases, Has.Count.EqualTo(16));

    [Test]
    public void Only_our_side_is_compiled_with_routing()
    {
        Assert.That(typeof(NormalizedLockGate).Assembly.GetType("System.Threading.Monitor"), Is.Not.Null);
        Assert.That(typeof(MonitorGate).Assembly.GetType("System.Threading.Monitor"), Is.Null);
    }

    [Test]
    public void Both_of_the_runtimes_locks_are_peers() =>
        Assert.That(RoutedLineup.Create(Brief).Locks.Where(entrant => entrant.Role == Role.Peer).Select(entrant => entrant.Name), Is.EqualTo(new[] { "Monitor", "Lock" }));

    [Test]
    public void The_contenders_alternate_and_take_turns_to_go_first()
    {
        var order = new List<string>();
        var trial = new Trial("case", [.. "ABC".Select(name => new Contender($"{name}", Role.Peer, () =>
        {
            order.Add($"{name}");
            return new Sample((Metric.Time, order.Count));
        }))]);

        Measurement measurement = Runner.Measure(new Scenario("id", [trial]), new Settings { Rounds = 3 }, () => { }, CancellationToken.None).Single();

        Assert.That(string.Concat(order), Is.EqualTo("ABCBCACAB"));
        Assert.That(measurement.Series[0].Samples, Is.EqualTo(new[] { 1, 6, 8 }));
    }

    [TestCase("lock-grid", "Two threads were inside at once")]
    [TestCase("lock-fairness", "Two threads were inside at once")]
    [TestCase("late-wake", "got the lock while it was held")]
    public void A_lock_that_excludes_nobody_fails_the_run(string id, string message)
    {
        // The threads are inside nearly all the time, so they overlap on one processor too.
        var settings = new Settings { Rounds = 5, Threads = [4], Work = [new WorkSize(5_000_000, 0)] };
        Lineup lineup = RoutedLineup.Create(settings);
        lineup.Locks.Clear();
        lineup.Locks.Add(new("Open door", Role.Ours, () => new OpenGate()));

        Assert.That(() => Measure(id, lineup, settings), Throws.TypeOf<MeasurementException>().With.Message.StartWith("Open door failed " + id).And.Message.Contain(message));
    }

    [TestCase("reader-writer", 4)]
    [TestCase("reader-writer-table", 4)]
    [TestCase("async-lock", 6)]
    [TestCase("async-lock-queue", 6)]
    public void Every_peer_of_the_benchmark_project_passes_the_scenarios_checks(string id, int contenders) =>
        Assert.That(Measure(id, AllPeers.Create(Brief), Brief).Select(measurement => measurement.Series.Count), Is.Not.Empty.And.All.EqualTo(contenders));

    [TestCase(true, "A reader was inside with a writer")]
    [TestCase(false, "Two writers were inside at once")]
    public void A_reader_writer_lock_that_lets_anyone_in_beside_a_writer_fails_the_run(bool excludesWriters, string message)
    {
        ReaderWriterGate gate = ReaderWriterGate.Of(new LeakyReaderWriter(excludesWriters ? new Lock() : null));

        // On one processor it takes a thread that is preempted inside, which one run may not have.
        Assert.That(() => Patience.Until(RunOnce), Throws.TypeOf<MeasurementException>().With.Message.Contain(message));

        bool RunOnce()
        {
            SharedTable.Run(gate, threads: 4, writeShare: excludesWriters ? 0.05 : 1, 20 * Clock.Millisecond);
            return false;
        }
    }

    [Test]
    public void An_async_lock_that_is_never_released_fails_the_run() =>
        Assert.That(
            () => Uncontended.Repeat(new StuckAsyncGate(), 1, CancellationToken.None),
            Throws.TypeOf<MeasurementException>().With.Message.Contain("had to wait"));

    [Test]
    public void A_wait_that_returns_early_fails_the_run()
    {
        Lineup lineup = RoutedLineup.Create(Brief);
        lineup.ConditionWaits.Clear();
        lineup.ConditionWaits.Add(new("Impatient", Role.Ours, () => _ => { }));

        Assert.That(() => Measure("spin-until-calls", lineup, Brief), Throws.TypeOf<MeasurementException>().With.Message.Contain("before its condition was true"));
    }

    [Test]
    public void The_floor_is_the_serial_work_or_all_work_over_the_usable_cores()
    {
        var settings = new Settings { Threads = [1, 1024], Work = [new WorkSize(50, 500)] };

        Assert.That(
            Catalog.Find("lock-grid")!.Create(RoutedLineup.Create(settings), settings).Cases.Select(trial => trial.Floor),
            Is.EqualTo(new[] { 550, Math.Max(50, 550.0 / Environment.ProcessorCount) }));
    }

    [Test]
    public void The_model_follows_the_published_schedule()
    {
        int[] rounds = [.. OldScheduleGate.Rounds(cores: 24)];

        Assert.That(rounds.Take(10), Is.EqualTo(new[] { 50, 150, 450, 1350, 4050, 12_150, 36_450, 109_350, 328_050, 50 }));
        Assert.That(rounds.Sum() * 4 / Clock.Millisecond, Is.EqualTo(19).Within(1), "the 19 ms published for a pause of 4 ns");
    }

    private static IReadOnlyList<Measurement> Measure(string id, Lineup lineup, Settings settings) =>
        Runner.Measure(FullCatalog.All.Single(entry => entry.Id == id).Create(lineup, settings) with { WarmUp = null, IsRehearsed = false, Switch = null, Slices = 1 }, settings, () => { }, CancellationToken.None);

    private readonly struct LeakyReaderWriter(Lock? writers) : IReaderWriterLock
    {
        public void EnterRead()
        {
        }

        public void ExitRead()
        {
        }

        public void EnterWrite() => writers?.Enter();

        public void ExitWrite() => writers?.Exit();

        public void Dispose()
        {
        }
    }

    private sealed class StuckAsyncGate : AsyncGate
    {
        public override Task RunAsync(int count, AsyncSection section, CancellationToken token) => RunFreeAsync(count, token);

        public override Task RunFreeAsync(int count, CancellationToken token) => new TaskCompletionSource().Task;
    }

    private sealed class OpenGate : Gate
    {
        public override T Run<T>(T workload)
        {
            while (workload.Outside())
            {
                workload.Inside();
            }

            return workload;
        }
    }
}
