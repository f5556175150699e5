using System.Diagnostics.Metrics;
using System.Runtime.Loader;

namespace NormalizedSync.Diagnostics;

// Compiled for .NET 8 and later only: elsewhere, meters would need a package.
internal static partial class Dispatcher
{
    private static AssemblyLoadContext? s_context;

    static partial void AddMeter(List<IWaitSink> sinks) => Shielded(() => sinks.Add(new MeterSink(new Meter("NormalizedSync"))));

    // A listener would keep the dispatcher's thread running, and so the context loaded. No Unloading handler: one that is added
    // after unloading has begun is never called, and keeps the context loaded itself.
    static partial void DisposeIfUnloading(IWaitSink[] sinks)
    {
        s_context ??= AssemblyLoadContext.GetLoadContext(typeof(Dispatcher).Assembly);
        if (s_context is { IsCollectible: true } && !AssemblyLoadContext.All.Contains(s_context))
        {
            foreach (IWaitSink sink in sinks)
            {
                Shielded(sink.Dispose);
            }
        }
    }

    /// <summary>The instruments. A primitive's name is no attribute, because a program may have any number of them.</summary>
    private sealed class MeterSink(Meter meter) : IWaitSink
    {
        private const string SpinOutcome = "normalizedsync.spin.outcome";

        private readonly KeyValuePair<string, object?> _won = new(SpinOutcome, "won");
        private readonly KeyValuePair<string, object?> _lost = new(SpinOutcome, "lost");

        // In the order of WaitKind.
        private readonly KeyValuePair<string, object?>[] _kinds =
            Array.ConvertAll(["lock", "semaphore", "event", "spin_until", "spin_lock", "pulse", "reader_writer_lock", "async_lock"], Tag);

        private readonly Counter<long> _contentions = meter.CreateCounter<long>("normalizedsync.contentions", "{contention}", "Calls that had to wait.");
        private readonly Counter<long> _spins = meter.CreateCounter<long>("normalizedsync.spins", "{spin}", "Waits that spun, by whether that was enough.");
        private readonly Counter<long> _parks = meter.CreateCounter<long>("normalizedsync.parks", "{park}", "Times that a waiting thread went to sleep.");
        private readonly Counter<long> _handOffs = meter.CreateCounter<long>("normalizedsync.handoffs", "{handoff}", "Waits that ended with a grant to a task, or with the entry of a thread that had asked to reserve.");
        private readonly Histogram<double> _duration = Histograms.CreateForSeconds(meter, "normalizedsync.wait.duration", "The length of a wait.");

        private volatile bool _isDisposed;

        // For a context that unloads while nobody listens, and for a sink that ran out of memory before it was published.
        // The runtime keeps a meter until it is disposed.
        ~MeterSink()
        {
            try
            {
                meter.Dispose();
            }
            catch (Exception)
            {
                // A listener threw, or the heap is full. Either would end the process from here.
            }
        }

        public bool HasListeners => !_isDisposed && (_duration.Enabled || _contentions.Enabled || _spins.Enabled || _parks.Enabled || _handOffs.Enabled);

        public void Deliver(WaitBatch batch)
        {
            for (int kind = 0; kind < WaitCounts.Kinds; kind++)
            {
                if (batch.Counts[kind] is { Contentions: > 0 } counts)
                {
                    _contentions.Add(counts.Contentions, _kinds[kind]);
                    _spins.Add(counts.SpinsWon, _kinds[kind], _won);
                    _spins.Add(counts.SpinsLost, _kinds[kind], _lost);
                    _parks.Add(counts.Parks, _kinds[kind]);
                    _handOffs.Add(counts.HandOffs, _kinds[kind]);
                }
            }

            foreach (FinishedWait wait in batch.Waits)
            {
                _duration.Record((double)wait.Outcome.Duration / Nanoseconds.PerSecond, _kinds[(int)wait.Subject.Kind]);
            }
        }

        public void Dispose()
        {
            _isDisposed = true;
            meter.Dispose();
            GC.SuppressFinalize(this);
        }

        private static KeyValuePair<string, object?> Tag(string kind) => new("normalizedsync.wait.kind", kind);
    }
}
