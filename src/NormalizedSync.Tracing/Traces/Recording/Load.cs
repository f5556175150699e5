namespace NormalizedSync.Tracing.Traces;

/// <summary>How hard a target works, and so whether it can afford to have its awaits recorded and its threads sampled all the time.</summary>
/// <param name="Cores">The processors that it keeps busy.</param>
/// <param name="AwaitBytes">Of task events in a second, at about 300 to an await.</param>
internal readonly record struct Load(double Cores, double AwaitBytes)
{
    /// <summary>Below this, a program is bound by something else than the processor time that events take.</summary>
    private const double BusyCores = 0.5;

    private const double IdleCores = 0.1;

    /// <summary>A hundred awaits a second tell a service from a program that only has a timer.</summary>
    private const double SomeAwaits = 30e3;

    /// <summary>These take a few percent of a processor.</summary>
    private const double ManyAwaits = 300e3;

    /// <summary>These are too many also for a target that a crowded machine keeps from being busy.</summary>
    private const double Flood = 5e6;

    public bool IsIdle => Cores < IdleCores;

    /// <summary>
    /// Either can take most of a busy service's throughput while it is on, so each gets under 2% of the time.
    /// Awaits get the longer slices, because one is timed only if it ends in the slice in which it began.
    /// </summary>
    public static (TimeSpan On, TimeSpan Off) Slices(Role role) => role == Role.Awaits
        ? (TimeSpan.FromMilliseconds(60), TimeSpan.FromMilliseconds(4500))
        : (TimeSpan.FromMilliseconds(20), TimeSpan.FromMilliseconds(1000));

    public bool IsTooHighFor(Role role) => AwaitBytes >= Flood || (Cores >= BusyCores && AwaitBytes >= (role == Role.Awaits ? ManyAwaits : SomeAwaits));
}
