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

    public long Start;

    private long _length, _lastJoin, _lastGap;

    public readonly bool IsOver(long now) => now - Start >= Math.Max(WaitPolicy.Turn, _length);

    public void Begin(long now)
    {
        Start = now;
        _length -= _length / 4;
    }

    public void RecordStall(long time) => _length = Math.Max(_length, Math.Min(time, WaitPolicy.ReservationStandsAfter / TurnPerStall) * TurnPerStall);

    /// <summary>For a task that joins. One long gap between tasks is a stall, and two in a row show that the tasks are slow.</summary>
    public bool LetsThreadAhead(Waiter thread)
    {
        long now = Clock.Now, gap = now - _lastJoin;
        RecordStall(gap);
        bool isDue = Math.Min(gap, _lastGap) >= ShortWork || IsOver(now) || thread.HasReserved || now >= thread.PassableUntil;
        _lastJoin = now;
        _lastGap = gap;
        if (isDue)
        {
            Begin(now);
        }

        return isDue;
    }
}
