using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.FakeClock;

/// <summary>Threads around one lock and its data, measured after a warm-up. Times are in nanoseconds.</summary>
internal sealed class Scenario
{
    /// <summary>The cache lines that a holder writes.</summary>
    public const int Lines = 6;

    private const int ShortTimeout = 900;

    private readonly ProtectedData _data = new(Lines);
    private readonly List<SimulatedThread> _threads = [];
    private readonly Dictionary<SimulatedThread, long> _waitingSince = [];
    private readonly bool _timed;
    private long _entries;
    private long _longestWait;

    // A generator of our own, whose numbers no runtime can change.
    private ulong _random = 1;

    private Scenario(bool timed, SpinPolicy policy)
    {
        _timed = timed;
        Lock = new NormalizedLock(policy);
        TimedWorld.Instance.Share(Lock);
        TimedWorld.Instance.Share(((IWaitable)Lock).Queue);
    }

    public NormalizedLock Lock { get; }

    public int Timeout => _timed ? ShortTimeout : -1;

    public bool IsOver { get; private set; }

    public IEnumerable<Meter> Meters => _threads.Select(thread => thread.Meter);

    /// <summary>With <paramref name="timed"/>, every wait has a timeout that is too short for restriction.</summary>
    public static T Run<T>(Machine machine, Func<Scenario, T> main, bool timed = false, SpinPolicy? policy = null) => TimedWorld.Simulate(machine, () =>
    {
        _ = SpinCalibration.PauseNanoseconds;
        var scenario = new Scenario(timed, policy ?? SpinPolicy.Default);
        T result = main(scenario);
        scenario.End();
        return result;
    });

    public void End() => IsOver = true;

    /// <summary>Starts threads, a microsecond apart, that each repeat a round until the scenario is over.</summary>
    public void Repeat(int threads, Action<int> round)
    {
        foreach (SimulatedThread thread in StartMany(threads, "worker", Loop))
        {
            thread.WakeLatency = Computer.WakeLatency;
            thread.Time += _threads.Count * Microsecond;
            _threads.Add(thread);
        }

        void Loop(int index)
        {
            while (!IsOver)
            {
                round(index);
            }
        }
    }

    /// <summary>Works for this long on average, and up to a quarter more or less, so that threads do not fall into step.</summary>
    public void WorkAbout(long duration)
    {
        _random = (_random * 6364136223846793005) + 1442695040888963407;
        Work((duration * 3 / 4) + (long)((_random >> 33) % (ulong)((duration / 2) + 1)));
    }

    /// <summary>Holds the lock once, and returns how long that had to wait.</summary>
    public long Pass(long inside)
    {
        long start = _waitingSince[Me] = Now;
        Check(Lock.TryEnter(Timeout));
        long wait = Now - start;
        _waitingSince.Remove(Me);
        Use(inside, wait);
        Lock.Exit();
        return wait;
    }

    /// <summary>Counts an entry that has waited this long, and works on the data.</summary>
    public void Use(long inside, long wait)
    {
        _entries++;
        _longestWait = Math.Max(_longestWait, wait);
        _data.Use(inside);
    }

    public Figures Measure(long warmUp, long duration)
    {
        Work(warmUp);
        _threads.ForEach(thread => thread.Meter = new Meter());
        (long start, long busy) = (Now, TimedWorld.Instance.BusyTime);
        _entries = _longestWait = 0;
        Work(duration);
        double elapsed = Now - start;
        return new Figures(
            elapsed / _entries,
            (TimedWorld.Instance.BusyTime - busy) / elapsed,
            Meters.Sum(meter => meter.TimeSpun) / elapsed,
            Math.Max(_longestWait, Now - _waitingSince.Values.DefaultIfEmpty(Now).Min()),
            Meters.Sum(meter => meter.Sleeps.Count));
    }
}

/// <summary><c>Busy</c> and <c>Spinning</c> are mean numbers of processors. Only the first in the queue naps, under restriction.</summary>
internal sealed record Figures(double TimePerEntry, double Busy, double Spinning, long LongestWait, int Naps);
