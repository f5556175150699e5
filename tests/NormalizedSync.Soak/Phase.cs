using System.Diagnostics;

namespace NormalizedSync.Soak;

/// <summary>
/// New threads work on a few of the primitives for a moment, then stop. A lost wake-up can hide while others keep the primitive
/// busy, but leaves a thread blocked at the end, so the phases are many and short.
/// </summary>
internal sealed class Phase(World world, int threads, bool disturbed, Random random)
{
    private const int Milliseconds = 120;
    private const int OverdueMilliseconds = 2_000;
    private const int AsyncLoops = 2;

    private readonly IWorkload[] _workloads = [.. world.Workloads.OrderBy(_ => random.Next()).Take(random.Next(1, 4))];
    private readonly Relay _relay = new(world);
    private Actor[] _actors = [];
    private Task[] _tasks = [];
    private volatile CancellationTokenSource _shortLived = new();
    private volatile Stopwatch? _clock;
    private volatile bool _over;

    /// <summary>
    /// Mono throws an interrupt that meets the end of a sleep or wait later, between any two instructions, as it throws an abort.
    /// No caller can then keep count of its permits, whatever the semaphore. A loop of Thread.Sleep(0) alone shows it.
    /// </summary>
    public static bool UsesInterrupts { get; } = Type.GetType("Mono.Runtime") is null;

    public bool IsOver => _over;

    public CancellationToken ShortLivedToken => _shortLived.Token;

    public void Run()
    {
        world.Begin(this);
        using (var start = new ManualResetEvent(false))
        {
            _actors = [.. Enumerable.Range(0, threads).Select(_ => new Actor(world, this, _workloads, start, random.Next()))];
            Array.ForEach(_actors, actor => actor.Thread.Start());
            _tasks = [.. _workloads.OfType<IAsyncWorkload>().SelectMany(workload => Enumerable.Range(0, AsyncLoops).Select(_ => StartAsyncLoop(workload)))];
            _relay.Start(this);
            var clock = _clock = Stopwatch.StartNew();
            start.Set();

            PassTime(clock);
            _over = true;
            Array.ForEach(_actors, actor => actor.Thread.Join());
        }

        Task.WaitAll(_tasks);
        _relay.Join();
        Array.ForEach(_workloads, workload => workload.CheckAtRest());
    }

    /// <summary>
    /// For a thread that allocates nothing. The lock of Mono's allocator is unfair, and among hundreds of allocating threads it can keep
    /// the thread in <see cref="Run"/> waiting for minutes.
    /// </summary>
    public void EndIfOverdue()
    {
        if (_clock?.ElapsedMilliseconds > OverdueMilliseconds)
        {
            _over = true;
        }
    }

    public override string ToString() => string.Join(
        Environment.NewLine,
        [
            $"Phase of {threads} threads, {(disturbed ? "disturbed" : "calm")}, {(_over ? "ending" : "running")}; {_tasks.Count(task => !task.IsCompleted)} tasks pending",
            $"  {_relay}",
            .. _actors.Where(actor => actor.Thread.IsAlive).Select(actor => $"  {actor}"),
        ]);

    private Task StartAsyncLoop(IAsyncWorkload workload)
    {
        var choices = new Choices(world, this, random.Next());
        return Task.Run(async () =>
        {
            while (!_over)
            {
                try
                {
                    world.Tally.Add(await workload.StepAsync(choices) ? Outcome.Succeeded : Outcome.TimedOut);
                }
                catch (OperationCanceledException) when (choices.WasCancelled)
                {
                    world.Tally.Add(Outcome.Cancelled);
                }
                catch (Exception exception)
                {
                    world.Fail($"a task threw {exception}");
                }
            }
        });
    }

    private void PassTime(Stopwatch clock)
    {
        while (clock.ElapsedMilliseconds < Milliseconds)
        {
            Thread.Sleep(1);
            if (disturbed)
            {
                Disturb();
            }
        }
    }

    private void Disturb()
    {
        for (int i = 0; UsesInterrupts && i <= threads / 16; i++)
        {
            _actors[random.Next(threads)].Interrupt();
        }

        if (random.Next(2) == 0)
        {
            var source = _shortLived;
            _shortLived = new();
            source.Cancel();
        }

        if (random.Next(30) == 0)
        {
            GC.Collect(random.Next(3));
        }
    }
}
