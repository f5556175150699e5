namespace NormalizedSync.Diagnostics;

/// <summary>The counters of one kind of wait.</summary>
internal struct WaitCounts
{
    /// <summary>The number of kinds. A wait for a pulse is never counted.</summary>
    public const int Kinds = (int)WaitKind.AsyncLock + 1;

    public long Contentions, SpinsWon, SpinsLost, Parks, HandOffs;

    public void Add(in FinishedWait wait)
    {
        Contentions++;
        SpinsWon += wait.Outcome.WonSpin ? 1 : 0;
        SpinsLost += wait.Outcome.HasSpun && !wait.Outcome.WonSpin ? 1 : 0;
        Parks += wait.Outcome.Parks;
        HandOffs += wait.Outcome.WasHandedOff ? 1 : 0;
    }
}
