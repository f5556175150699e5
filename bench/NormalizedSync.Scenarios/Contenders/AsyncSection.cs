namespace NormalizedSync.Scenarios;

/// <summary>The data behind an asynchronous lock. Two tasks inside at once lose a visit.</summary>
/// <param name="meterFrom">The visit from which allocations are counted, if any.</param>
/// <param name="meterTo">The visit up to which they are.</param>
public sealed class AsyncSection(long meterFrom = -1, long meterTo = -1)
{
    private PaddedLong _visits;
    private long? _bytes;

    public long Visits => _visits.Value;

    /// <summary>What the whole process allocated for each metered visit. Null where the runtime cannot say.</summary>
    public double? BytesPerVisit => (double?)_bytes / (meterTo - meterFrom);

    public long Enter()
    {
        long visits = _visits.Value;
        if (visits == meterFrom || visits == meterTo)
        {
            _bytes = AllocatedBytes() - (_bytes ?? 0);
        }

        return visits;
    }

    public void Leave(long entered) => _visits.Value = entered + 1;

    private static long? AllocatedBytes() =>
#if NET
        GC.GetTotalAllocatedBytes(precise: true);
#else
        null;
#endif
}
