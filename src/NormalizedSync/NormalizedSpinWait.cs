using System.Diagnostics;

namespace NormalizedSync;

/// <summary>
/// Backs off in a retry loop or polls a condition, in place of <see cref="SpinWait"/>. It spins for a time, then yields,
/// then sleeps for at most an eighth of the time already waited instead of a whole <c>Thread.Sleep(1)</c>.
/// Without a precise timer it yields for at least 1 ms, and then does sleep a whole one.
/// </summary>
/// <remarks>A mutable struct, valid as <c>default</c>: keep it in a local, and do not copy it.</remarks>
[DebuggerDisplay("Count = {Count}, NextSpinWillYield = {NextSpinWillYield}")]
public partial struct NormalizedSpinWait
{
    // The runtime's shape, on which callers' loops depend: the calls that only spin, and the default for sleep1Threshold.
    private const int SpinningCalls = 10;
    private const int CallsBeforeSleep = 20;

    private readonly SpinPolicy? _policy;
    private long _start;

    /// <summary>Creates a spinner with a policy of its own.</summary>
    /// <param name="policy">How long it spins, and when it starts to sleep.</param>
    public NormalizedSpinWait(SpinPolicy policy)
    {
        Throw.IfNull(policy);
        _policy = policy;
    }

    /// <summary>The calls of <see cref="SpinOnce()"/> since the last <see cref="Reset"/>, up to <see cref="int.MaxValue"/>.</summary>
    public int Count { readonly get; private set; }

    /// <summary>Whether the next call leaves the processor: after ten calls, and always on one processor or with no spin time.</summary>
    public readonly bool NextSpinWillYield => Count >= SpinningCalls || Spinner.Budget(Policy.SpinNanoseconds) == 0;

    private readonly SpinPolicy Policy => _policy ?? SpinPolicy.Default;

    /// <summary>Keeps the processor busy for a time, in place of <c>Thread.SpinWait(n)</c>. On one processor it yields meanwhile.</summary>
    /// <param name="duration">How long.</param>
    /// <exception cref="ArgumentOutOfRangeException">The duration is negative.</exception>
    public static void SpinFor(TimeSpan duration)
    {
        Throw.IfOutOfRange(duration < TimeSpan.Zero, duration, "The duration must be zero or more.");
        long budget = Spinner.Budget(Nanoseconds.From(duration));
        long start = Spinner.Start(budget);
        long end = Nanoseconds.Add(start, Nanoseconds.From(duration));
        var spinner = new Spinner(start, Nanoseconds.Add(start, budget));
        while (spinner.TryPause())
        {
        }

        while (budget == 0 && Clock.Now < end)
        {
            Scheduler.Yield();
        }
    }

    /// <summary>Starts again from the shortest spin.</summary>
    public void Reset() => Count = 0;

    /// <summary>Waits a little: longer with each call.</summary>
    public void SpinOnce() => SpinOnce(CallsBeforeSleep);

    /// <summary>Waits a little: longer with each call.</summary>
    /// <param name="sleep1Threshold">The <see cref="Count"/> from which the call may sleep, or -1 for never.</param>
    /// <exception cref="ArgumentOutOfRangeException">The threshold is below -1.</exception>
    public void SpinOnce(int sleep1Threshold)
    {
        Throw.IfOutOfRange(sleep1Threshold < -1, sleep1Threshold, "The threshold must be zero or more, or -1 never to sleep.");
        SpinPolicy policy = Policy;
        long budget = Spinner.Budget(policy.SpinNanoseconds);
        long now = Spinner.Start(budget);
        if (Count == 0)
        {
            _start = now;
        }

        if (NextSpinWillYield)
        {
            bool maySleep = sleep1Threshold >= 0 && Count >= sleep1Threshold;
            Backoff.LeaveProcessor(now, now - _start, maySleep ? policy.SleepAfterNanoseconds : Nanoseconds.Infinite, Nanoseconds.Infinite);
        }
        else
        {
            // The ten gaps add up to a quarter of the default spin time, and shrink with a shorter one. No call learns whether its spin won.
            long gap = Math.Min(Tuning.ShortestGap << Count, Tuning.LongestGap / 4) * Math.Min(budget, Tuning.SpinTime) / Tuning.SpinTime;
            new Spinner(now, Nanoseconds.Infinite).Pause(gap);
        }

        if (Count < int.MaxValue)
        {
            Count++;
        }
    }
}
