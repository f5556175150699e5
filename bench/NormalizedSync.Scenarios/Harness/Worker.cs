using System.Runtime.CompilerServices;

namespace NormalizedSync.Scenarios;

/// <summary>One thread of a program. It counts the thread's operations, times them if asked to, and tells it when to stop.</summary>
public sealed class Worker
{
    private readonly Slice _slice;
    private PaddedLong _operations;
    private PaddedLong _began;

    internal Worker(int index, Slice slice, Histogram? durations) => (Index, _slice, Durations) = (index, slice, durations);

    public int Index { get; }

    /// <summary>Those that began within the slice.</summary>
    internal long Operations => _operations.Value;

    internal Histogram? Durations { get; }

    /// <summary>Ends the last operation, and says whether to begin another.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool Next()
    {
        if (_slice.HasEnded)
        {
            return false;
        }

        if (Durations is not null)
        {
            TimeOperation(Durations);
        }

        _operations.Value++;
        return true;
    }

    /// <summary>Counts the operation that the slice's end cut off. A thread that was stuck all along thus reports the whole slice.</summary>
    internal void Finish() => Durations?.Add(Math.Max(0, _slice.Elapsed - _began.Value));

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void TimeOperation(Histogram durations)
    {
        long now = (long)(Clock.Now - _slice.StartTime);
        if (_operations.Value > 0)
        {
            durations.Add(now - _began.Value);
        }

        _began.Value = now;
    }
}
