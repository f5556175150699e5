namespace NormalizedSync.Waiting;

/// <summary>How long writers keep readers waiting, or tasks keep passable threads waiting. The queue's guard protects it.</summary>
/// <remarks>
/// The end of such a turn stalls the primitive until sleeping threads get a processor, which on a busy machine takes whole time
/// slices. So a turn lasts a <see cref="WaitPolicy.Turn"/>, or many times the recent stalls.
/// </remarks>
internal struct Turns
{
    /// <summary>With more work than this for each entry, a context switch for each costs little.</summary>
    public const long ShortWork = WaitPolicy.Turn / 8;

    private const int TurnPerStall = 16;

    /// <summary>It and the threads behind it may be passed by waiters that are served in order.</summary>
    public Waiter? FirstPassable;
    public long Start;
    private long _length, _lastJoin, _lastGap;

    public readonly bool IsOver(long now) => now - Start >= Math.Max(WaitPolicy.Turn, _length);

    public void Begin(long now)
    {
        Start = now;
        _length -= _length / 4;
    }

    public void RecordStall(long time) => _length = Math.Max(_length, Math.Min(time, WaitPolicy.ReservationStandsAfter / TurnPerStall) * TurnPerStall);

    /// <summary>Where a task joins. At the end of a turn it lets one thread ahead.</summary>
    public Waiter? FirstToPass()
    {
        if (FirstPassable is not { } thread)
        {
            return null;
        }

        // One long gap between tasks is a stall, unless the contention had ended. Two in a row show that the tasks are slow.
        long now = Clock.Now, gap = now - _lastJoin;
        RecordStall(_lastJoin != Waiter.Untimed && gap < WaitPolicy.ReservationStandsAfter ? gap : 0);
        bool isDue = Math.Min(gap, _lastGap) >= ShortWork || IsOver(now) || thread.HasReserved || now >= thread.PassableUntil;
        _lastJoin = now;
        _lastGap = gap;
        if (isDue)
        {
            Begin(now);
        }

        return FirstPassable = isDue ? thread.Next : thread;
    }
}
