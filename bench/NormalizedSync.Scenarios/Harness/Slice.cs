namespace NormalizedSync.Scenarios;

/// <summary>A stretch of time in which threads run. Its figures stop at its end: while the threads drain away, fewer and fewer compete.</summary>
internal sealed class Slice
{
    private PaddedLong _hasEnded;
    private double _startCpu;

    public double StartTime { get; private set; }

    public double Elapsed { get; private set; }

    /// <summary>The process's CPU time over <see cref="Elapsed"/>.</summary>
    public double Cpu { get; private set; }

    public bool HasEnded => Volatile.Read(ref _hasEnded.Value) != 0;

    /// <summary>Runs <paramref name="body"/> on each thread, which returns once it sees <see cref="HasEnded"/>.</summary>
    public void Run(int threads, double duration, Action<int> body, Func<bool> hasProgressed) =>
        Run(threads, body, ThreadGroup.Deadline, () => End(duration, ThreadGroup.Deadline, hasProgressed));

    /// <summary>The caller runs <paramref name="keepTime"/> once the threads have started, which must call <see cref="End"/>.</summary>
    public void Run(int threads, Action<int> body, TimeSpan deadline, Action keepTime)
    {
        if (threads == 0)
        {
            keepTime();
            return;
        }

        using var started = new ManualResetEvent(false);
        ThreadGroup.Run(threads, body, Starting, Meanwhile, deadline);

        void Starting()
        {
            Start();
            started.Set();
        }

        void Meanwhile()
        {
            ThreadGroup.Await(started);
            keepTime();
        }
    }

    /// <summary>The figures count from here.</summary>
    public void Start()
    {
        _startCpu = CpuClock.Process;
        StartTime = Clock.Now;
    }

    /// <summary>Sleeps through the slice, and on until <paramref name="hasProgressed"/>, since no figure per operation exists without one.</summary>
    public void End(double duration, TimeSpan deadline, Func<bool> hasProgressed)
    {
        Thread.Sleep((int)Math.Ceiling(duration / Clock.Millisecond));
        while (!hasProgressed() && Clock.Now - StartTime < deadline.TotalSeconds * Clock.Second)
        {
            Thread.Sleep(1);
        }

        Elapsed = Clock.Now - StartTime;
        Cpu = CpuClock.Process - _startCpu;
        Interlocked.Exchange(ref _hasEnded.Value, 1);
    }
}
