using System.Runtime.InteropServices;

namespace NormalizedSync.Scenarios.Shapes;

/// <summary>One thread or task of a shape: its work, its dice and its counts.</summary>
public sealed class Caller
{
    private readonly long[] _own = new long[512];
    private readonly long[] _shared;
    private readonly Slice _slice;
    private State _state;

    internal Caller(int index, Slice slice, long[] shared) => (Index, _slice, _shared, _state.Seed) = (index, slice, shared, (ulong)index);

    public int Index { get; }

    public bool HasEnded => _slice.HasEnded;

    internal long Done => Volatile.Read(ref _state.Done);

    internal long Produced => _state.Produced;

    internal long TimedOut => _state.TimedOut;

    /// <summary>The same until an operation is done: if a writer that timed out went on to read, a lock would gain by starving it.</summary>
    public bool Chance(double percent) => (long)(MemoryWork.Mix(MemoryWork.Mix((ulong)(_state.Done + ((long)Index << 40)))) >> 11) * (100.0 / (1L << 53)) < percent;

    public void WorkAlone(Work work) => Do(work, _own, writes: true);

    internal void WorkOnShared(Work work, bool writes) => Do(work, _shared, writes);

    internal void Count(Outcome outcome)
    {
        switch (outcome)
        {
            case Outcome.Done:
                _state.Done++;
                break;
            case Outcome.Produced:
                _state.Produced++;
                break;
            case Outcome.TimedOut:
                _state.TimedOut++;
                break;
        }
    }

    private void Do(Work work, long[] cells, bool writes)
    {
        if (work.Steps > 0)
        {
            _state.Seed = MemoryWork.Run(cells, _state.Seed, work.Steps, writes);
        }
        else if (work.SleepMilliseconds > 0 && !HasEnded)
        {
            Thread.Sleep(work.SleepMilliseconds);
        }
    }

    [StructLayout(LayoutKind.Explicit, Size = (2 * PaddedLong.Distance) + 32)]
    private struct State
    {
        [FieldOffset(PaddedLong.Distance)]
        public ulong Seed;

        [FieldOffset(PaddedLong.Distance + 8)]
        public long Done;

        [FieldOffset(PaddedLong.Distance + 16)]
        public long Produced;

        [FieldOffset(PaddedLong.Distance + 24)]
        public long TimedOut;
    }
}
