namespace NormalizedSync.Scenarios.Programs;

/// <summary>Workers run the most urgent job, which schedules its successor. There are fewer jobs than workers, so some wait for a pulse.</summary>
internal sealed class Scheduler : SmallProgram
{
    private const int Chains = 4;

    private readonly LockObject _gate = new();
    private readonly SortedSet<Job> _ready = new(Enumerable.Range(0, Chains).Select(chain => new Job(chain, Priority: 0, Step: 0)), Job.ByUrgency);
    private bool _isShutDown;

    public override long Run(Worker worker)
    {
        var random = new Random(worker.Index);
        long finished = 0;
        for (; worker.Next() && Take() is { } job; finished++)
        {
            int priority = Text.Sentence(random, random.Next(5, 40)).Split(' ').Distinct().Count();
            Schedule(job with { Priority = priority, Step = job.Step + 1 });
        }

        lock (_gate)
        {
            _isShutDown = true;
            Monitor.PulseAll(_gate);
        }

        return finished;
    }

    public override void Check(long total)
    {
        Expect(Chains, _ready.Count, "Jobs left");
        Expect(total, _ready.Sum(job => job.Step), "Jobs finished");
    }

    private Job? Take()
    {
        lock (_gate)
        {
            while (_ready.Count == 0)
            {
                if (_isShutDown)
                {
                    return null;
                }

                Monitor.Wait(_gate);
            }

            Job job = _ready.Min!;
            _ready.Remove(job);
            return job;
        }
    }

    private void Schedule(Job job)
    {
        lock (_gate)
        {
            _ready.Add(job);
            Monitor.Pulse(_gate);
        }
    }
}
