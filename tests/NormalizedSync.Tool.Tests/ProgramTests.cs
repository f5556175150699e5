using NormalizedSync.Scenarios.Routed;
using NormalizedSync.Testing;

namespace NormalizedSync.Tool.Tests;

public class ProgramTests
{
    private static readonly Lineup Lineup = RoutedLineup.Create(new Settings());

    private static IEnumerable<string> Programs => Catalog.Programs.Select(entry => entry.Id);

    [TestCaseSource(nameof(Programs))]
    public void A_program_notices_a_lost_update(string id)
    {
        SmallProgram program = Lineup.Builds[0].Create().Program(id);

        Assert.That(
            () => ProgramRuns.Throughput(new Miscounting(program), Catalog.Find(id)!.Program!.Threads, Clock.Millisecond),
            Throws.TypeOf<MeasurementException>().With.Message.Contain("expected"));
    }

    [TestCase(Role.Ours, typeof(NormalizedLock), typeof(NormalizedSemaphoreSlim), true)]
    [TestCase(Role.Peer, typeof(object), typeof(SemaphoreSlim), false)]
    public void Each_build_has_its_own_types_and_only_ours_is_routed(Role role, Type lockType, Type semaphoreType, bool isRouted)
    {
        Type program = Lineup.Builds.Single(build => build.Role == role).Create().Program("program-connections").GetType();

        Assert.That(
            program.GetFields(System.Reflection.BindingFlags.Instance | System.Reflection.BindingFlags.NonPublic).Select(field => field.FieldType),
            Does.Contain(lockType).And.Contain(semaphoreType));
        Assert.That(program.Assembly.GetType("System.Threading.Monitor") is not null, Is.EqualTo(isRouted));
    }

    [Test]
    public void A_thread_that_is_stuck_for_a_whole_slice_reports_the_whole_slice()
    {
        var slice = new Slice();
        var worker = new Worker(0, slice, new Histogram());

        slice.Run(1, Clock.Millisecond, _ => Patience.Until(() => slice.HasEnded), hasProgressed: () => true);
        worker.Finish();

        Assert.That(worker.Durations!.Longest, Is.Positive.And.EqualTo(slice.Elapsed));
    }

    [TestCase(1, 100)]
    [TestCase(2, 5000)]
    public void The_percentile_leaves_out_one_operation_in_a_thousand_over_all_threads(int slow, double expected)
    {
        Histogram[] threads = [new(), new()];
        for (int i = 0; i < 1000; i++)
        {
            threads[i % 2].Add(i < slow ? 5000 : 100);
        }

        Assert.That(Histogram.Percentile(threads, 99.9), Is.EqualTo(expected).Within(3.2).Percent);
    }

    private sealed class Miscounting(SmallProgram program) : SmallProgram
    {
        public override long Run(Worker worker) => program.Run(worker);

        public override void Check(long total) => program.Check(total + 1);
    }
}
