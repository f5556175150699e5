using System.Text;

namespace NormalizedSync.Simulation;

/// <summary>Runs a scenario under many schedules, until one fails.</summary>
internal sealed class Search(Machine machine, Action scenario)
{
    private const int StepLimit = 10_000;
    private const int StepsShown = 400;

    private static readonly Bounds s_unbounded = new(int.MaxValue, int.MaxValue, int.MaxValue, int.MaxValue, int.MaxValue);

    private readonly Step[] _steps = new Step[StepLimit];
    private Execution? _last;

    public long Executions { get; private set; }

    public Schedule Schedule { get; private set; } = [];

    /// <summary>What failed to be allocated in some execution.</summary>
    public HashSet<string> FailedAllocations { get; } = [];

    /// <summary>The types of the exceptions for which a handler ran in some execution.</summary>
    public HashSet<string> HandledExceptions { get; } = [];

    public string? Failure => _last?.Failure;

    /// <summary>Tries every schedule within the bounds, depth first.</summary>
    /// <remarks>
    /// The reduction: a preemption before a step is skipped if that step conflicts with nothing that other threads did, in
    /// any execution, between a preemption just after it and the thread's return. The step then commutes with all of
    /// that, so each skipped execution is equivalent to one that was run and that has no more preemptions.
    /// </remarks>
    public Search Exhaust(Bounds bounds, bool reduce = true) => Carriers.Lead(() =>
    {
        var untried = new UInt128[StepLimit];
        var meanwhile = new Footprint[StepLimit];
        int known = 0;
        while (Execute(bounds, seed: null))
        {
            int count = _last!.StepCount;
            for (int i = known; i < count; i++)
            {
                untried[i] = _steps[i].Options & ~_steps[i].Choice.Bit;
                meanwhile[i] = Footprint.Least;
            }

            foreach ((int departure, _) in Schedule)
            {
                int preempted = _steps[departure].Incumbent;
                for (int i = departure; preempted >= 0 && i < count && _steps[i].Choice.Thread != preempted; i++)
                {
                    meanwhile[departure] |= _steps[i].Footprint;
                }
            }

            int at = count;
            while (--at >= 0)
            {
                if (Schedule.Count > 0 && Schedule[^1].Step == at)
                {
                    Schedule.RemoveAt(Schedule.Count - 1);
                }
                else if (reduce && at + 1 < count && _steps[at].IsPreemptible && _steps[at + 1].IsPreemptible
                    && !_steps[at].Footprint.ConflictsWith(meanwhile[at + 1]))
                {
                    untried[at] = 0;
                    meanwhile[at] = meanwhile[at + 1];
                }

                if (untried[at] != 0)
                {
                    break;
                }
            }

            if (at < 0)
            {
                break;
            }

            Choice next = Choice.FirstOf(untried[at]);
            untried[at] &= ~next.Bit;
            Schedule.Add((at, next));
            known = at + 1;
        }

        return this;
    });

    /// <summary>Tries random schedules with any number of preemptions, each from a seed of its own.</summary>
    public Search Sample(int firstSeed, int count) => Carriers.Lead(() =>
    {
        var bounds = new Bounds(Preemptions: int.MaxValue, Timeouts: 4, SpuriousWakes: 2, FailedAllocations: 4, Handlers: 4);
        for (int i = 0; i < count && Execute(bounds, firstSeed + i); i++)
        {
        }

        return this;
    });

    public Search Replay(string schedule) => Carriers.Lead(() =>
    {
        Schedule = Schedule.Parse(schedule);
        Execute(s_unbounded, seed: null);
        return this;
    });

    /// <summary>The last execution, with a line for each turn of a thread.</summary>
    public string Trace()
    {
        var text = new StringBuilder();
        for (int i = 0; i < Math.Min(_last!.StepCount, StepsShown); i++)
        {
            Step step = _steps[i];
            if (step.Choice.Thread != step.Incumbent)
            {
                text.Append(step.Incumbent >= 0 ? " PREEMPTED" : "").AppendLine().Append($"{i,5} {_last.Threads[step.Choice.Thread].Name}:");
            }

            text.Append(step.Choice.Cause == Cause.Runnable ? "" : $" ({step.Choice.Cause})");
            text.Append(step.Operation is null ? "" : $" {step.Caller}{(step.Caller is "" ? "" : "/")}{step.Operation}");
        }

        return text.ToString();
    }

    private bool Execute(Bounds bounds, int? seed)
    {
        // Locations are told apart by address, so an execution counts only if no object moved during it.
        int collections;
        do
        {
            collections = GC.CollectionCount(0);
            Schedule = seed is null ? Schedule : [];
            _last = new Execution(machine, bounds, _steps, Schedule, seed is null ? null : new Random(seed.Value));
            _last.Execute(scenario);
        }
        while (collections != GC.CollectionCount(0));

        foreach ((int step, Choice choice) in Schedule)
        {
            if (step < _last.StepCount && choice.Cause is Cause.OutOfMemory or Cause.Handler)
            {
                (choice.Cause == Cause.Handler ? HandledExceptions : FailedAllocations).Add(_steps[step].Operation!);
            }
        }

        Executions++;
        return Failure is null;
    }
}
