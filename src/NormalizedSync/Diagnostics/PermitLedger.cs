namespace NormalizedSync.Diagnostics;

/// <summary>A semaphore, as the diagnostics see it.</summary>
internal interface IPermitSource : IWaitable
{
    bool IsSignal { get; }

    PermitLedger? Ledger { get; }
}

/// <summary>The outstanding permits of one semaphore that were taken while a watch tracked them. It never throws.</summary>
/// <remarks>
/// A release does not say which permit it returns. It is taken for the last one of its own flow of execution, then for one
/// of its activity, then for one that has no record, and then for the newest. So a permit that has leaked stays in the ledger.
/// </remarks>
internal sealed class PermitLedger(int unrecorded)
{
    // The ids of the flow's permits, the newest first. A host's thread may keep them for ever, so they refer to nothing.
    private static AsyncLocal<long[]?>? s_flow;
    private static long s_lastId;

    // Oldest first. The array is replaced, never changed.
    private Permit[]? _permits;
    private int _unrecorded = unrecorded;

    /// <summary>A semaphore's fast path compares its word with this instead of with 0, so tracking closes that path without a test of its own.</summary>
    public static nuint FastTakeAbove { get; private set; }

    public static bool IsOn
    {
        get => FastTakeAbove != 0;
        set => FastTakeAbove = value ? ~(nuint)0 : 0;
    }

    public Permit[] Permits => Atomic.Read(ref _permits) ?? [];

    private static AsyncLocal<long[]?> Flow => s_flow ?? Atomic.Publish(ref s_flow, new AsyncLocal<long[]?>());

    /// <summary>Runs in the caller's flow before it takes or waits. Returns what to call once it has the permit.</summary>
    public static Action<IWaitable> Prepare(ref PermitLedger? ledger, int outstanding)
    {
        try
        {
            var permit = new Permit(ledger ?? Atomic.Publish(ref ledger, new PermitLedger(outstanding)));
            Flow.Value = [permit.Id, .. (Flow.Value ?? []).Take(Limits.PermitsPerFlow - 1)];
            return permit.Take;
        }
        catch (Exception e)
        {
            SelfReport.Ignore(e);
            return CountUnrecorded;
        }
    }

    /// <summary>Tracking may begin during a wait. The ledger must hear of that permit, or its release would erase another's record.</summary>
    public static void CountUnrecorded(IWaitable semaphore)
    {
        if (((IPermitSource)semaphore).Ledger is { } ledger)
        {
            Atomic.Add(ref ledger._unrecorded, 1);
        }
    }

    public void Release(int count)
    {
        try
        {
            string? activity = CallStack.CurrentActivity;
            for (int left = count; left > 0 && (Permits.Length != 0 || Atomic.Read(ref _unrecorded) > 0);)
            {
                left -= TryReleaseOne(activity) ? 1 : 0;
            }
        }
        catch (Exception e)
        {
            SelfReport.Ignore(e);
        }
    }

    /// <summary>False if another thread has changed the ledger meanwhile.</summary>
    private bool TryReleaseOne(string? activity)
    {
        Permit[] permits = Permits;
        long[] own = Flow.Value ?? [];
        Permit? permit = Array.FindLast(permits, other => Array.IndexOf(own, other.Id) >= 0)
            ?? Array.FindLast(permits, other => activity is not null && other.Activity == activity);
        if (permit is null && Atomic.Read(ref _unrecorded) is > 0 and int unrecorded)
        {
            return Atomic.CompareExchange(ref _unrecorded, unrecorded - 1, unrecorded) == unrecorded;
        }

        permit ??= permits.LastOrDefault();
        if (permit is null || Atomic.CompareExchange(ref _permits, Array.FindAll(permits, other => other != permit), permits) != permits)
        {
            return false;
        }

        Flow.Value = Array.FindAll(own, id => id != permit.Id);
        return true;
    }

    public sealed class Permit(PermitLedger ledger)
    {
        public long Id { get; } = Atomic.Add(ref s_lastId, 1);

        public CallStack Stack { get; } = new();

        public string? Activity { get; } = CallStack.CurrentActivity;

        public long Since { get; private set; }

        public void Take(IWaitable semaphore)
        {
            Since = Clock.Now;
            try
            {
                while (Atomic.Read(ref ledger._permits) is var before && (before?.Length ?? 0) < Limits.TrackedPermits)
                {
                    if (Atomic.CompareExchange(ref ledger._permits, [.. before ?? [], this], before) == before)
                    {
                        return;
                    }
                }
            }
            catch (OutOfMemoryException)
            {
                // Better to lose the record than the permit.
            }

            CountUnrecorded(semaphore);
        }
    }
}
