namespace NormalizedSync.Platform;

/// <summary>
/// One thread's experience of fine sleeps. They make a polling wait punctual if it succeeds within <see cref="Tuning.FineSleepTime"/>,
/// and only cost processor time if it lasts longer or times out. So a thread takes them while they paid in one of its last two waits.
/// </summary>
internal struct PollingHistory
{
    private long _start;

    // A bit for each wait, the current one lowest: whether fine sleeps paid, or still may.
    private int _paid;

    /// <summary>Whether the wait that began at <paramref name="start"/> should sleep finely. A wait that is too short to ask does not count.</summary>
    public bool WantsFineSleep(long start, long waited)
    {
        if (start != _start)
        {
            _start = start;
            _paid = (_paid << 1) | 1;
        }

        if (waited >= Tuning.FineSleepTime)
        {
            _paid &= ~1;
            return false;
        }

        return (_paid & 0b110) != 0;
    }

    public void TimedOut(long start)
    {
        if (start == _start)
        {
            _paid &= ~1;
        }
    }
}
