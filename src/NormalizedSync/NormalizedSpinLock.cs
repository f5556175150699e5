using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;

namespace NormalizedSync;

/// <summary>
/// A lock without a wait queue, in place of <see cref="SpinLock"/>. A waiter polls between pauses, then yields, then
/// sleeps. Having no queue, it promises no fairness: prefer <see cref="NormalizedLock"/>.
/// </summary>
/// <remarks>A mutable struct: never copy it or keep it in a <c>readonly</c> field. <c>default</c> tracks its owner.</remarks>
[DebuggerDisplay("{DebuggerDisplay,nq}")]
public struct NormalizedSpinLock
{
    private const nint AnyThread = -1;

    private readonly bool _untracked;

    // 0, the holder's thread id, or AnyThread if the owner is not tracked.
    private nint _owner;

    /// <summary>Creates a spin lock.</summary>
    /// <param name="enableThreadOwnerTracking">Whether re-entry and an exit by another thread throw.</param>
    public NormalizedSpinLock(bool enableThreadOwnerTracking) => _untracked = !enableThreadOwnerTracking;

    /// <summary>Whether any thread holds the lock.</summary>
    public bool IsHeld => Atomic.Read(ref _owner) != 0;

    /// <summary>Whether the calling thread holds the lock.</summary>
    /// <exception cref="InvalidOperationException">The owner is not tracked.</exception>
    public bool IsHeldByCurrentThread => _untracked
        ? throw new InvalidOperationException("This spin lock does not know its owner. Create it with enableThreadOwnerTracking: true.")
        : Atomic.Read(ref _owner) == ThreadRecord.CurrentId;

    /// <summary>Whether the lock knows its owner.</summary>
    public readonly bool IsThreadOwnerTrackingEnabled => !_untracked;

    private readonly string DebuggerDisplay => _owner == 0 ? "free" : _untracked ? "held" : DebuggerText.Holder(_owner);

    /// <summary>Enters the lock, waiting as long as it takes.</summary>
    /// <param name="lockTaken">False on the way in. True afterwards exactly if the lock was entered, also after an exception.</param>
    /// <exception cref="LockRecursionException">The owner is tracked, and is the calling thread.</exception>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Enter(ref bool lockTaken) => TryEnter(Timeout.Infinite, ref lockTaken);

    /// <summary>Enters the lock if that needs no wait.</summary>
    /// <inheritdoc cref="Enter(ref bool)"/>
    public void TryEnter(ref bool lockTaken) => TryEnter(0, ref lockTaken);

    /// <inheritdoc cref="Enter(ref bool)"/>
    /// <summary>Enters the lock, waiting for a limited time.</summary>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void TryEnter(int millisecondsTimeout, ref bool lockTaken)
    {
        RejectSetFlag(ref lockTaken);
        Acquire(Timeouts.Check(millisecondsTimeout), ref lockTaken);
    }

    /// <inheritdoc cref="Enter(ref bool)"/>
    /// <summary>Enters the lock, waiting for a limited time.</summary>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    public void TryEnter(TimeSpan timeout, ref bool lockTaken)
    {
        long nanoseconds = Timeouts.Check(timeout);
        RejectSetFlag(ref lockTaken);
        Acquire(nanoseconds, ref lockTaken);
    }

    /// <summary>Exits the lock, with a full fence.</summary>
    /// <exception cref="SynchronizationLockException">The owner is tracked, and is not the calling thread.</exception>
    public void Exit() => Exit(useMemoryBarrier: true);

    /// <summary>Exits the lock.</summary>
    /// <param name="useMemoryBarrier">Whether a full fence follows. The next owner sees this one's writes either way.</param>
    /// <exception cref="SynchronizationLockException">The owner is tracked, and is not the calling thread.</exception>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Exit(bool useMemoryBarrier)
    {
        if (!_untracked && Atomic.Read(ref _owner) != ThreadRecord.CurrentId)
        {
            Throw.NotOwner();
        }

        // Either releases this owner's writes to the compare-exchange of the next entry.
        if (useMemoryBarrier)
        {
            Atomic.Exchange(ref _owner, 0);
        }
        else
        {
            Atomic.Write(ref _owner, 0);
        }
    }

    /// <summary>Unlike <see cref="Monitor"/>, the runtime's spin lock names no parameter, and clears the flag so that a <c>finally</c> block does not exit.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void RejectSetFlag(ref bool lockTaken)
    {
        if (lockTaken)
        {
            lockTaken = false;
            ThrowAlreadyTaken();
        }
    }

    [DoesNotReturn]
    private static void ThrowAlreadyTaken() => throw new ArgumentException("Set lockTaken to false before the call.");

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void Acquire(long timeout, ref bool taken)
    {
        nint me = _untracked ? AnyThread : ThreadRecord.CurrentId;
        if (!Atomic.ReplaceZero(ref _owner, me, ref taken))
        {
            AcquireContended(me, timeout, ref taken);
        }
    }

    private void AcquireContended(nint me, long timeout, ref bool taken)
    {
        if (!_untracked && Atomic.Read(ref _owner) == me)
        {
            throw new LockRecursionException("The calling thread already holds this spin lock, which is not re-entrant.");
        }

        if (timeout == 0)
        {
            return;
        }

        // It sleeps in the end under every policy: a yield never runs a holder of lower priority.
        SpinPolicy policy = SpinPolicy.Default;
        var backoff = new Backoff(policy.SpinNanoseconds, Math.Min(policy.SleepAfterNanoseconds, Tuning.LongestYielding), timeout);
        using PollingWait? observed = backoff.Observe(Recorder.Instance, condition: null);
        observed?.Show();
        while (!taken && backoff.TryWait(observed))
        {
            _ = Atomic.Read(ref _owner) == 0 && Atomic.ReplaceZero(ref _owner, me, ref taken);
        }

        observed?.Succeeded = taken;
    }
}
