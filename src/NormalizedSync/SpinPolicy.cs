namespace NormalizedSync;

/// <summary>How long a waiting thread stays on its processor. No policy spins where there is only one.</summary>
public sealed class SpinPolicy
{
    // Made on first use: an initializer that once failed for lack of memory would fail for ever.
    private static SpinPolicy? s_balanced;
    private static SpinPolicy? s_lowLatency;
    private static SpinPolicy? s_noSpin;
    private static SpinPolicy? s_default;

    private readonly string? _name;

    /// <summary>Creates a policy with budgets of your own.</summary>
    /// <param name="spinTime">The value of <see cref="SpinTime"/>.</param>
    /// <param name="sleepAfter">The value of <see cref="SleepAfter"/>.</param>
    /// <exception cref="ArgumentOutOfRangeException">A time is negative, except for <see cref="Timeout.InfiniteTimeSpan"/> as <paramref name="sleepAfter"/>.</exception>
    public SpinPolicy(TimeSpan spinTime, TimeSpan sleepAfter)
    {
        Throw.IfOutOfRange(spinTime < TimeSpan.Zero, spinTime, "The spin time must be zero or more.");
        Throw.IfOutOfRange(sleepAfter < TimeSpan.Zero && sleepAfter != Timeout.InfiniteTimeSpan, sleepAfter, "The time must be zero or more, or Timeout.InfiniteTimeSpan never to sleep.");
        SpinTime = spinTime;
        SleepAfter = sleepAfter;
        SpinNanoseconds = Nanoseconds.From(spinTime);
        SleepAfterNanoseconds = Nanoseconds.From(sleepAfter);
    }

    private SpinPolicy(string name, long spinTime, long sleepAfter)
        : this(Nanoseconds.ToTimeSpan(spinTime), Nanoseconds.ToTimeSpan(sleepAfter)) => _name = name;

    /// <summary>Spins for about the cost of parking and waking a thread, and up to four times as long for a lock or a pulse where that wins, or in <c>SpinUntil</c> beside busy processes.</summary>
    public static SpinPolicy Balanced => s_balanced ?? Atomic.Publish(ref s_balanced, new(nameof(Balanced), Tuning.SpinTime, Tuning.SleepAfter));

    /// <summary>Spins longer, and a <see cref="NormalizedSpinWait"/> never sleeps. Each such waiter keeps a processor busy.</summary>
    public static SpinPolicy LowLatency => s_lowLatency ?? Atomic.Publish(ref s_lowLatency, new(nameof(LowLatency), Tuning.LowLatencySpinTime, Nanoseconds.Infinite));

    /// <summary>Leaves the processor at once.</summary>
    public static SpinPolicy NoSpin => s_noSpin ?? Atomic.Publish(ref s_noSpin, new(nameof(NoSpin), 0, 0));

    /// <summary>
    /// The policy used where none is given: <see cref="Balanced"/>, unless the environment variable
    /// <c>NORMALIZEDSYNC_POLICY</c> or the runtime option <c>NormalizedSync.Policy</c> names another.
    /// </summary>
    public static SpinPolicy Default => s_default ??= Settings.Current.Policy switch
    {
        nameof(LowLatency) => LowLatency,
        nameof(NoSpin) => NoSpin,
        _ => Balanced,
    };

    /// <summary>How long one call spins. A thread whose spins keep failing uses less, and only <see cref="Balanced"/> ever uses more.</summary>
    public TimeSpan SpinTime { get; }

    /// <summary>
    /// How far into its wait a <see cref="NormalizedSpinWait"/> goes from yielding to sleeping, or
    /// <see cref="Timeout.InfiniteTimeSpan"/> for never. Primitives with a queue do not use it: their waiters park.
    /// </summary>
    public TimeSpan SleepAfter { get; }

    internal long SpinNanoseconds { get; }

    internal long SleepAfterNanoseconds { get; }

    internal int Doublings => this == s_balanced ? Tuning.Doublings : 0;

    /// <summary>Returns the name of a built-in policy, or the budgets of any other.</summary>
    public override string ToString() => _name ?? $"SpinTime = {SpinTime}, SleepAfter = {SleepAfter}";

    /// <summary>A caller whose fast path has just met another does not try again first: callers in step would never wait, and so never back off.</summary>
    internal static void Take(SpinPolicy? policy, IWaitable target, WaitMode mode, nint thread, long timeout, ref bool taken, bool hasMetAnother, CancellationToken token)
    {
        if (!hasMetAnother || timeout == 0)
        {
            WaitQueue.TryTake(target, mode, thread, ref taken);
        }

        if (!taken && timeout != 0)
        {
            new BlockingWait(target, mode, (policy ?? Default).SpinNanoseconds, timeout, token).Take(ref taken, (policy ?? Default).Doublings);
        }
    }
}
