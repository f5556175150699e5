using System.Runtime.CompilerServices;

namespace NormalizedSync.Scenarios;

/// <summary>Threads compete for one lock for a fixed time, with some work inside it and some outside.</summary>
public static class Contended
{
    public static IReadOnlyList<int> GridThreads { get; } = [2, 4, 16, 64];

    public static IReadOnlyList<WorkSize> GridWork { get; } = [new(0, 0), new(50, 50), new(50, 500), new(1000, 1000)];

    internal static Scenario Grid(string id, IReadOnlyList<Entrant<Gate>> gates, Settings settings) =>
        Sweep(id, gates, settings, GridThreads, GridWork, milliseconds: 40) with { IsRehearsed = true };

    internal static Scenario SleepLoop(string id, IReadOnlyList<Entrant<Gate>> gates, Settings settings) =>
        Sweep(id, gates, settings, settings.Quick ? [8] : [1, 2, 8, 32], [new(100, 100), new(1000, 1000), new(10_000, 10_000)], milliseconds: 20);

    internal static Sample Run(Gate gate, int threads, WorkSize work, double duration)
    {
        var shared = new Shared(duration);
        var workload = new Workload(shared, Arithmetic.StepsFor(work.Inside), Arithmetic.StepsFor(work.Outside), ClockMask(work));
        long[] entries = new long[threads];
        ThreadGroup group = ThreadGroup.Run(threads, index => entries[index] = gate.Run(workload).Entries, starting: shared.Start);

        MeasurementException.ThrowIfDifferent(entries.Sum(), shared.Entries.Value, "Two threads were inside at once. Protected count");
        return new Sample(
            (Metric.Time, shared.TimePerEntry),
            (Metric.Cpu, group.Cpu / entries.Sum()),
            (Metric.SmallestShare, entries.Min() / entries.Average()));
    }

    private static Scenario Sweep(
        string id, IReadOnlyList<Entrant<Gate>> gates, Settings settings, IReadOnlyList<int> threadCounts, IReadOnlyList<WorkSize> sizes, int milliseconds)
    {
        IEnumerable<Trial> cases =
            from work in settings.Work ?? sizes
            from threads in settings.Threads ?? threadCounts
            let name = FormattableString.Invariant($"{threads} {(threads == 1 ? "thread" : "threads")}, {work}")
            select Trial.Of(name, gates, gate => Run(gate, threads, work, milliseconds * settings.Length * Clock.Millisecond)) with
            {
                Threads = threads,
                Work = work,
                Floor = Math.Max(work.Inside, (double)(work.Inside + work.Outside) / Math.Min(threads, Environment.ProcessorCount)),
            };

        // The profile that guides the JIT should have seen every size, or it takes the work for a cold path.
        int turn = 0;
        return new Scenario(id, [.. cases])
        {
            WarmUp = Trial.Of("warm-up", gates, gate => Run(gate, 4, sizes[turn++ / gates.Count % sizes.Count], Clock.Millisecond / 2)),
        };
    }

    // The workers end the run themselves, since a timing thread among 64 busy ones is scheduled tens of milliseconds late.
    // They read the clock once in 256 entries, or every time if the work is long enough to hide it.
    private static int ClockMask(WorkSize work) => work.Inside + work.Outside < 10 * Clock.Microsecond ? 255 : 0;

    private sealed class Shared(double duration)
    {
        public PaddedLong Entries;
        public PaddedLong Stop;
        private double _start;

        /// <summary>Up to the stop only: while the threads drain away, fewer and fewer of them compete.</summary>
        public double TimePerEntry { get; private set; }

        public void Start() => _start = Clock.Now;

        [MethodImpl(MethodImplOptions.NoInlining)]
        public void StopIfDue()
        {
            double elapsed = Clock.Now - _start;
            if (elapsed >= duration)
            {
                long entries = Volatile.Read(ref Entries.Value);
                if (Interlocked.Exchange(ref Stop.Value, 1) == 0)
                {
                    TimePerEntry = elapsed / entries;
                }
            }
        }
    }

    private struct Workload(Shared shared, int insideSteps, int outsideSteps, int clockMask) : IWorkload
    {
        private long _seed;
        private long _ticket = -1;

        public long Entries { get; private set; }

        public bool Outside()
        {
            if (outsideSteps > 0)
            {
                _seed = Arithmetic.Run(_seed, outsideSteps);
            }

            if ((_ticket & clockMask) == 0 && _ticket >= 0)
            {
                shared.StopIfDue();
            }

            return Volatile.Read(ref shared.Stop.Value) == 0;
        }

        // The count is read before the work and written after it, so any overlap of two holders loses an entry.
        public void Inside()
        {
            _ticket = shared.Entries.Value;
            if (insideSteps > 0)
            {
                _seed = Arithmetic.Run(_seed, insideSteps);
            }

            shared.Entries.Value = _ticket + 1;
            Entries++;
        }
    }
}
