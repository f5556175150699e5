using Microsoft.Diagnostics.Tracing;

namespace NormalizedSync.Tracing.Traces;

/// <summary>The thread pool's counters at the end of an interval.</summary>
/// <param name="Threads">How many it has.</param>
/// <param name="Queued">The work that waits for one.</param>
/// <param name="Completed">In the interval.</param>
/// <param name="IntervalMs">Its length.</param>
internal sealed record PoolReading(int Threads, double Queued, double Completed, double IntervalMs)
{
    public const string Provider = "System.Runtime";

    public static readonly PoolReading None = new(0, 0, 0, 0);

    /// <summary>Each counter is an event of its own. The completed work comes last, and brings the interval.</summary>
    public PoolReading With(TraceEvent counter)
    {
        var fields = (counter.PayloadValue(0) as IDictionary<string, object>)?["Payload"] as IDictionary<string, object>;
        return fields?["Name"] switch
        {
            "threadpool-thread-count" => this with { Threads = (int)Number("Mean") },
            "threadpool-queue-length" => this with { Queued = Number("Mean") },
            "threadpool-completed-items-count" => this with { Completed = Number("Increment"), IntervalMs = Number("IntervalSec") * 1000 },
            _ => this,
        };

        double Number(string name) => Convert.ToDouble(fields[name], System.Globalization.CultureInfo.InvariantCulture);
    }
}
