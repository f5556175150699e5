using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.FakeClock;

/// <summary>Threads in a tight loop share one permit with tasks. Neither side stalls the other, or keeps it out.</summary>
[TestFixtureSource(nameof(Computers))]
public class TasksAndThreadsTests(Computer computer)
{
    private const long WarmUp = 5 * Millisecond, Duration = 40 * Millisecond;

    public static Computer[] Computers => [new(8, Timers.Linux), new(64, Timers.Linux), new(8, Timers.Windows)];

    [Test]
    public void One_task_does_not_make_each_entry_wait_for_a_wake_up()
    {
        const long Hold = 5 * Microsecond;
        Result result = Run(threads: 24, tasks: 1, Hold, taskHold: Hold);
        Assert.That(Duration / result.Entries, Is.LessThan(Hold + (Computer.WakeLatency / 4)));
    }

    [TestCase(5 * Microsecond)]
    [TestCase(Millisecond)]
    public void Tasks_that_never_pause_let_a_thread_in_with_each_turn(long taskHold)
    {
        const int Threads = 2, Tasks = 3;
        Result result = Run(Threads, Tasks, hold: Microsecond, taskHold);
        Assert.That(result.LongestWait, Is.InRange(1, Threads * ((3 * WaitPolicy.Turn) + (2 * Tasks * taskHold))));
    }

    private Result Run(int threads, int tasks, long hold, long taskHold) => Scenario.Run(computer.Machine, scenario =>
    {
        var semaphore = new NormalizedSemaphoreSlim(1, 1);
        var result = new Result();
        long from = Now + WarmUp;
        scenario.Repeat(threads + tasks, caller =>
        {
            long start = Now;
            if (caller < threads)
            {
                semaphore.Wait();
                result.LongestWait = Math.Max(result.LongestWait, start < from ? 0 : Now - start);
            }
            else
            {
                for (Task wait = semaphore.WaitAsync(); !wait.IsCompleted;)
                {
                    Work(Microsecond);
                }
            }

            scenario.WorkAbout(caller < threads ? hold : taskHold);
            result.Entries += Now < from || scenario.IsOver ? 0 : 1;
            semaphore.Release();
        });
        Work(WarmUp + Duration);
        return result;
    });

    private sealed class Result
    {
        public int Entries { get; set; }

        public long LongestWait { get; set; }
    }
}
