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

    /// <summary>Stalls cost some 6%. The queue ahead of a thread grows by only a few, since the holds of a burst of tasks may be long.</summary>
    private const int TurnPerStall = 16, MostGrowth = 16;

    /// <summary>From this thread to the end of the queue, all may be passed.</summary>
    public Waiter? FirstPassable;
    public long Start;

    private long _length, _lastJoin, _lastGap, _passableUntil;
    private int _growth;

    public readonly bool IsOver(long now) => now - Start >= Math.Max(WaitPolicy.Turn, _length);

    public void Begin(long now)
    {
        Start = now;
        _length -= _length / 4;
    }

    public void RecordStall(long time) => _length = Math.Max(_length, Math.Min(time, WaitPolicy.ReservationStandsAfter / TurnPerStall) * TurnPerStall);

    /// <summary>Returns the waiter before which this one joins, or null for the end. After each turn, one thread is no longer passed.</summary>
    public Waiter? Join(Waiter waiter)
    {
        _growth = FirstPassable is null ? 0 : _growth + (waiter.IsPassable ? 0 : 1);
        if (waiter.IsPassable || FirstPassable is not { } first)
        {
            _passableUntil = FirstPassable is null ? waiter.PassableUntil : Math.Min(_passableUntil, waiter.PassableUntil);
            FirstPassable ??= waiter.IsPassable ? waiter : null;
            return null;
        }

        // One long gap between joins is a stall, unless the contention had ended. Two in a row show that the tasks are slow.
        long now = Clock.Now, gap = now - _lastJoin;
        RecordStall(_lastJoin != Waiter.Untimed && gap < WaitPolicy.ReservationStandsAfter ? gap : 0);
        bool isDue = Math.Min(gap, _lastGap) >= ShortWork || IsOver(now) || first.HasReserved;
        _lastJoin = now;
        _lastGap = gap;
        if (isDue)
        {
            Begin(now);
        }

        return FirstPassable = (isDue && now >= _passableUntil) || _growth > MostGrowth ? null : isDue ? first.Next : first;
    }

    /// <summary>A reader that gives up shortens the turn too, or those with a short timeout might never see its end.</summary>
    public void Leave(Waiter waiter, WaiterStatus status)
    {
        _length -= waiter.Mode == WaitMode.Shared && status == WaiterStatus.Idle ? _length / 4 : 0;
        _growth -= waiter.IsPassable || _growth == 0 ? 0 : 1;
        FirstPassable = waiter == FirstPassable ? waiter.Next : FirstPassable;
    }
}
