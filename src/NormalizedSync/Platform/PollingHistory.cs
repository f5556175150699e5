namespace NormalizedSync.Platform;

/// <summary>
/// One thread's experience of fine sleeps. They make a polling wait punctual if it ends within <see cref="Tuning.FineSleepTime"/>,
/// and only cost it processor time if it lasts longer. So a thread takes them while one of its last two waits ended in time.
/// </summary>
internal struct PollingHistory
{
    private long _start;

    // A bit for each wait, the current one lowest: whether it has stayed within the time.
    private int _stayedWithin;

    /// <summary>Whether the wait that began at <paramref name="start"/> should sleep finely. A wait that is too short to ask does not count.</summary>
    public bool WantsFineSleep(long start, long waited)
    {
        if (start != _start)
        {
            _start = start;
            _stayedWithin = (_stayedWithin << 1) | 1;
        }

        if (waited >= Tuning.FineSleepTime)
        {
            _stayedWithin &= ~1;
            return false;
        }

        return (_stayedWithin & 0b110) != 0;
    }
}
