using System.Runtime.InteropServices;

namespace NormalizedSync.Scenarios.Shapes;

/// <summary>Requests that arrive at random moments, however far behind the callers are. A free caller takes the next one.</summary>
internal sealed class Arrivals(double meanGap, int callers)
{
    private const int Cycle = 4096;

    private static readonly bool IsWindows = RuntimeInformation.IsOSPlatform(OSPlatform.Windows);

    // The moments of a Poisson process, given how many there are, are uniform. Both sides get the same ones.
    private static readonly double[] Moments = DrawMoments();

    private readonly double _origin = Clock.Now;
    private readonly Histogram[] _latencies = [.. Enumerable.Range(0, callers).Select(_ => new Histogram())];
    private PaddedLong _taken;
    private double _from = double.MaxValue;

    /// <summary>Takes a request and sleeps until it arrives. Returns that moment.</summary>
    public double Take(Caller caller)
    {
        double due = Due(Interlocked.Increment(ref _taken.Value) - 1);
        for (double left; (left = due - Clock.Now) > 0 && !caller.HasEnded;)
        {
            Sleep(Math.Min(left, 10 * Clock.Millisecond));
        }

        return due;
    }

    /// <summary>From now on the requests are timed.</summary>
    public void Begin() => Volatile.Write(ref _from, Clock.Now);

    public void Served(Caller caller, double due)
    {
        if (Volatile.Read(ref _from) < double.MaxValue)
        {
            _latencies[caller.Index].Add(Clock.Now - due);
        }
    }

    /// <summary>A request that nobody had taken by <paramref name="end"/> counts with its wait until then.</summary>
    public double Percentile(double percent, double end)
    {
        for (long request = _taken.Value; Due(request) < end; request++)
        {
            _latencies[0].Add(end - Due(request));
        }

        return Histogram.Percentile(_latencies, percent);
    }

    private double Due(long request) => _origin + (((request / Cycle) + Moments[request % Cycle]) * Cycle * meanGap);

    private static double[] DrawMoments()
    {
        var random = new Random(0);
        return [.. Enumerable.Range(0, Cycle).Select(_ => random.NextDouble()).OrderBy(moment => moment)];
    }

    // Spinning until the moment would take the processors from the callers that have work.
    private static void Sleep(double nanoseconds)
    {
        if (IsWindows)
        {
            Thread.Sleep(1);
        }
        else
        {
            _ = usleep((uint)Math.Ceiling(nanoseconds / Clock.Microsecond));
        }
    }

    [DllImport("libc")]
    private static extern int usleep(uint microseconds);
}
