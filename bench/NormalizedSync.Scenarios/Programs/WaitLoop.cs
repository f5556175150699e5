namespace NormalizedSync.Scenarios.Programs;

/// <summary>Two threads take turns in a loop that lies inside their <c>lock</c> statement. The JIT replaces a long loop while it runs, so here it does so under the lock.</summary>
internal sealed class WaitLoop
{
    // The runtime recompiles a loop after about ten thousand iterations.
    private const int Turns = 60_000;

    private readonly LockObject _gate = new();
    private int _turn;
    private double _lastTurn;
    private double _longest;

    /// <summary>In nanoseconds, without the first turns, in which the waits themselves are compiled.</summary>
    public static double LongestTurn()
    {
        var loop = new WaitLoop();
        var other = new Thread(() => loop.TakeTurns(1));
        other.Start();
        loop.TakeTurns(0);
        other.Join();
        return loop._longest;
    }

    private void TakeTurns(int first)
    {
        lock (_gate)
        {
            for (int turn = first; turn < Turns; turn += 2)
            {
                while (_turn != turn)
                {
                    Monitor.Wait(_gate);
                }

                double now = Clock.Now;
                _longest = turn < 100 ? 0 : Math.Max(_longest, now - _lastTurn);
                _lastTurn = now;
                _turn++;
                Monitor.PulseAll(_gate);
            }
        }
    }
}
