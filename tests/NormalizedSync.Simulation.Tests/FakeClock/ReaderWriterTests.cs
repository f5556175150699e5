using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.FakeClock;

/// <summary>Readers and writers are served in batches, and neither side keeps the other out.</summary>
[TestFixtureSource(nameof(Computers))]
public class ReaderWriterTests(Computer computer)
{
    private const long Short = 6 * Millisecond, Long = 80 * Millisecond;

    public static Computer[] Computers => [new(8, Timers.Linux), new(64, Timers.Linux), new(8, Timers.Windows)];

    /// <summary>A waiter's spin and yields, and its wake-up.</summary>
    private static long Overhead => 200 * Microsecond;

    [Test]
    public void Readers_that_always_overlap_keep_a_writer_out_for_one_read()
    {
        Result result = Run(computer.Processors, write: Microsecond, read: Millisecond, between: thread => thread == 0 ? 2 * Millisecond : 0, writes: (thread, _) => thread == 0);
        Assert.That(result.LongestWrite, Is.InRange(1, (5 * Millisecond / 4) + Overhead));
    }

    [Test]
    public void Writers_that_never_pause_keep_a_reader_out_for_one_turn_each()
    {
        const long Hold = 20 * Microsecond;
        Result result = Run(computer.Processors, write: Hold, read: Microsecond, between: _ => 0, writes: (thread, _) => thread != 0);
        Assert.That(result.Reads, Is.GreaterThan(1));
        Assert.That(result.LongestRead, Is.LessThan(computer.Processors * (WaitPolicy.Turn + (5 * Hold) + Overhead)));
    }

    [Test]
    public void A_reader_with_a_short_timeout_gets_in_again_after_one_that_was_slow_to_wake() => Assert.That(
        Scenario.Run(computer.Machine, scenario =>
        {
            var gate = new NormalizedReaderWriterLockSlim();
            scenario.Repeat(4, _ =>
            {
                using var scope = gate.EnterWriteScope();
                Work(200 * Microsecond);
            });
            Work(2 * Millisecond);
            Me.WakeLatency = 4 * Millisecond;
            gate.EnterReadScope().Dispose();
            Me.WakeLatency = Computer.WakeLatency;
            Work(2 * Millisecond);
            int timeouts = 0;
            while (timeouts < 10 && !gate.TryEnterReadLock(20))
            {
                timeouts++;
            }

            if (gate.IsReadLockHeld)
            {
                gate.ExitReadLock();
            }

            return timeouts;
        }),
        Is.InRange(1, 4));

    [Test]
    public void With_one_write_in_four_most_threads_still_read_together()
    {
        Result result = Run(computer.Processors, write: Microsecond, read: 4 * Millisecond, between: _ => 0, writes: (thread, round) => (thread + round) % 4 == 0);
        Assert.That(result.Reads * 4.0 * Millisecond / Long, Is.GreaterThan(computer.Processors / 2));
    }

    [Test]
    public void Rare_writes_leave_short_reads_parallel()
    {
        const long Read = 20 * Microsecond;
        Result result = Run(computer.Processors, write: Microsecond, read: Read, between: thread => thread == 0 ? Millisecond : 0, writes: (thread, _) => thread == 0, Short);
        Assert.That((double)result.Reads * Read / Short, Is.GreaterThan(0.85 * (computer.Processors - 1)));
    }

    private Result Run(int threads, long write, long read, Func<int, long> between, Func<int, int, bool> writes, long duration = Long) => Scenario.Run(computer.Machine, scenario =>
    {
        var gate = new NormalizedReaderWriterLockSlim();
        TimedWorld.Instance.Share(gate);
        var result = new Result();
        int[] rounds = new int[threads];
        scenario.Repeat(threads, thread =>
        {
            scenario.WorkAbout(between(thread));
            long start = Now;
            if (writes(thread, rounds[thread]++))
            {
                using var scope = gate.EnterWriteScope();
                result.LongestWrite = Math.Max(result.LongestWrite, Now - start);
                Work(write);
            }
            else
            {
                using var scope = gate.EnterReadScope();
                result.LongestRead = Math.Max(result.LongestRead, Now - start);
                scenario.WorkAbout(read);
                result.Reads += scenario.IsOver ? 0 : 1;
            }
        });
        Work(duration);
        return result;
    });

    private sealed class Result
    {
        public int Reads { get; set; }

        public long LongestRead { get; set; }

        public long LongestWrite { get; set; }
    }
}
