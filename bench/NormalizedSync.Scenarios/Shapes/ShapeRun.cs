using System.Runtime.CompilerServices;

namespace NormalizedSync.Scenarios.Shapes;

/// <summary>One slice of a shape on one build. The builds share its loop, which is compiled once and without a profile, so that it favours neither.</summary>
internal sealed class ShapeRun
{
    // What one work item of the pool does before it queues the next.
    private const int AttemptsPerWorkItem = 64;

    // The threads begin one after another, so the first part of a run is left out.
    private const double LeadIn = 0.15;

    private static readonly TimeSpan Deadline = TimeSpan.FromSeconds(20);

    private readonly Shape _shape;
    private readonly Slice _slice = new();
    private readonly Caller[] _callers;
    private readonly Arrivals? _arrivals;
    private volatile Use _use;

    private ShapeRun(Shape shape, Use use, double? meanGap)
    {
        long[] shared = new long[2048];
        (_shape, _use) = (shape, use);
        _callers = [.. Enumerable.Range(0, shape.Threads + shape.Tasks).Select(index => new Caller(index, _slice, shared))];
        _arrivals = meanGap is { } gap ? new Arrivals(gap, _callers.Length) : null;
    }

    private long Done => _callers.Sum(caller => caller.Done);

    /// <summary>With <paramref name="meanGap"/>, the nanoseconds between two arrivals, the figure is their latency.</summary>
    public static Sample Measure(Shape shape, Build build, double duration, double? meanGap = null)
    {
        // Neither side pays for the other's garbage.
        GC.Collect();
        GC.WaitForPendingFinalizers();
        using var use = new Isolated<Use>(() => build.Start(shape));
        int poolThreads = (shape.OnPool ? shape.Threads : 0) + (shape.Tasks > 0 ? Environment.ProcessorCount : 0);
        return PoolSize.With(poolThreads, () => new ShapeRun(shape, use.Value, meanGap).Measure(duration));
    }

    private Sample Measure(double duration)
    {
        Use first = _use;
        long operations = 0;
        Task[] pooled = [];
        _slice.Run(_shape.OnPool ? 0 : _shape.Threads, index => RunAlone(_callers[index]), Deadline, () =>
        {
            pooled = [.. _callers.Skip(_shape.OnPool ? 0 : _shape.Threads).Select(caller => Task.Run(() => RunOnPoolAsync(caller)))];
            Thread.Sleep((int)(LeadIn * duration / Clock.Millisecond));
            _arrivals?.Begin();
            _slice.Start();
            long before = Done;
            _slice.End(duration, Deadline, () => (operations = Done - before) > 0);
        });

        ThreadGroup.Await(Task.WhenAll(pooled), Deadline);
        if (operations == 0)
        {
            throw new MeasurementException("No operation was completed.");
        }

        if (_use == first)
        {
            first.Check(Done, _callers.Sum(caller => caller.Produced));
        }

        return _arrivals is not null
            ? new Sample((Metric.Percentile99, _arrivals.Percentile(99, end: _slice.StartTime + _slice.Elapsed)))
            : new Sample((Metric.Time, _slice.Elapsed / operations), (Metric.Cpu, _slice.Cpu / operations), (Metric.Timeouts, _callers.Sum(caller => caller.TimedOut)));
    }

    private void RunAlone(Caller caller)
    {
        Run(caller, long.MaxValue);
        _use.Leave(caller);
    }

    private async Task RunOnPoolAsync(Caller caller)
    {
        while (!caller.HasEnded)
        {
            if (caller.Index < _shape.Threads)
            {
                Run(caller, AttemptsPerWorkItem);
            }
            else
            {
                await RunAsync(caller);
            }

            await Task.Yield();
        }

        _use.Leave(caller);
    }

    [MethodImpl(MethodImplOptions.NoInlining | Arithmetic.CompiledOnce)]
    private void Run(Caller caller, long attempts)
    {
        for (; attempts > 0 && !caller.HasEnded; attempts--)
        {
            double due = _arrivals?.Take(caller) ?? 0;
            while (!Count(caller, _use.Attempt(caller)))
            {
                if (caller.HasEnded)
                {
                    break;
                }
            }

            caller.WorkAlone(_shape.Outside);
            _arrivals?.Served(caller, due);
        }
    }

    private async Task RunAsync(Caller caller)
    {
        for (int i = 0; i < AttemptsPerWorkItem && !caller.HasEnded; i++)
        {
            if (!Count(caller, await AttemptAsync(caller)))
            {
                continue;
            }

            if (_shape.Outside.SleepMilliseconds > 0)
            {
                await Task.Delay(_shape.Outside.SleepMilliseconds);
            }
            else
            {
                caller.WorkAlone(_shape.Outside);
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining | Arithmetic.CompiledOnce)]
    private Task<Outcome> AttemptAsync(Caller caller) => _use.AttemptAsync(caller);

    /// <summary>Says whether the attempt succeeded.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool Count(Caller caller, Outcome outcome)
    {
        caller.Count(outcome);
        if (_shape.Life > 0 && outcome == Outcome.Done && caller.Done % _shape.Life == 0)
        {
            _use = _use.Successor();
        }

        return outcome is Outcome.Done or Outcome.Produced;
    }
}
