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

    /// <summary>
    /// Runs <paramref name="body"/> on each thread, which returns once it sees <see cref="HasEnded"/>. The slice is
    /// lengthened until <paramref name="hasProgressed"/>, since no figure per operation exists without one.
    /// </summary>
    public void Run(int threads, double duration, Action<int> body, Func<bool> hasProgressed)
    {
        using var started = new ManualResetEvent(false);
        ThreadGroup.Run(threads, body, Start, KeepTime);

        void Start()
        {
            _startCpu = CpuClock.Process;
            StartTime = Clock.Now;
            started.Set();
        }

        void KeepTime()
        {
            ThreadGroup.Await(started);
            Thread.Sleep((int)Math.Ceiling(duration / Clock.Millisecond));
            while (!hasProgressed() && Clock.Now - StartTime < ThreadGroup.Deadline.TotalSeconds * Clock.Second)
            {
                Thread.Sleep(1);
            }

            Cpu = CpuClock.Process - _startCpu;
            Elapsed = Clock.Now - StartTime;
            Volatile.Write(ref _hasEnded.Value, 1);
        }
    }
}
