using NormalizedSync.Platform;

namespace NormalizedSync.Waiting;

/// <summary>How long a thread spins on one primitive, and when one in line stops letting others pass. Times are in nanoseconds.</summary>
/// <remarks>Its fields are hints. Threads update them without a guard, and a lost update only costs time.</remarks>
internal struct WaitPolicy
{
    /// <summary>Only one spinner can win, and more only fight over the cache line.</summary>
    public const int MaxSpinners = 8;

    /// <summary>A waiter that has been passed over for this long reserves the next release, and spins for it.</summary>
    public const long ReserveAfter = 500 * Nanoseconds.PerMicrosecond;

    /// <summary>How long that spin lasts. After it the reservation is withdrawn, because a parked thread may not get a processor soon.</summary>
    public const long ReservationSpin = 200 * Nanoseconds.PerMicrosecond;

    /// <summary>From then on the reservation stands while the waiter is parked, so that holds which outlast the spin starve nobody.</summary>
    public const long StandingReservationAfter = 10 * Nanoseconds.PerMillisecond;

    /// <summary>Where spinning keeps failing, the budget is halved this often. What is left is small beside a park.</summary>
    private const int MostHalvings = 4;

    /// <summary>At the smallest budget, one wait in this many spins in full, to notice that spinning pays again.</summary>
    private const int FullSpinInterval = 16;

    private int _spinners;
    private int _failedSpins;

    /// <summary>How long the calling thread may spin. Unless that is 0, <see cref="EndSpin"/> must follow.</summary>
    public long BeginSpin(long budget)
    {
        if (Atomic.Add(ref _spinners, 1) > MaxSpinners)
        {
            Atomic.Add(ref _spinners, -1);
            return 0;
        }

        // One failure is no pattern, so halving starts with the second.
        int failures = _failedSpins;
        return failures % FullSpinInterval == 0 ? budget : Math.Max(1, budget >> Math.Min(failures - 1, MostHalvings));
    }

    public void EndSpin(bool won)
    {
        _failedSpins = won ? 0 : (_failedSpins + 1) & int.MaxValue;
        Atomic.Add(ref _spinners, -1);
    }
}
