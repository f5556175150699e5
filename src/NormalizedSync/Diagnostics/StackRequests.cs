namespace NormalizedSync.Diagnostics;

/// <summary>A watch's questions to waiting threads. It wakes them, and waits a limited time for their answers.</summary>
internal static class StackRequests
{
    /// <summary>Where a stall ends at an ordinary object with no known holder, asks every waiting thread, once, whether it is that holder.</summary>
    /// <returns>Whether any thread was asked.</returns>
    public static bool AskForHolders(WaitGraph graph, IEnumerable<WaitLine> stalled)
    {
        MonitorLine? newest = null;
        foreach (WaitLine line in stalled)
        {
            if (line.Root is { Target: MonitorLine ordinary, Owner: 0 } && !(newest?.Number > ordinary.Number))
            {
                newest = ordinary;
            }
        }

        return newest is not null && Ask(graph.Waits.Where(wait => wait.StackRequest?.HasChecked(newest) != true), forStack: false);
    }

    /// <summary>Asks the threads whose stacks the reports will show: the longest waiter, and the owners that are waiting too.</summary>
    public static void AskForStacks(List<WaitLine> news)
    {
        var shown = new List<WaitSnapshot>();
        foreach (WaitLine first in news)
        {
            shown.AddRange(first.Threads.Take(1));
            WaitLine? line = first;
            for (int link = 0; link < Math.Min(first.ChainLength, Limits.ShownLinks) && line?.OwnerWait is { } wait; link++, line = line.Next)
            {
                shown.Add(wait);
            }
        }

        _ = Ask(shown.Where(HasNoStack), forStack: true);
    }

    private static bool HasNoStack(WaitSnapshot wait) => wait.StackRequest?.Stack is null;

    private static bool HasYetToAnswer(WaitSnapshot wait) => wait is { StackRequest.IsOpen: true, IsStillWaiting: true };

    private static bool Ask(IEnumerable<WaitSnapshot> waits, bool forStack)
    {
        List<WaitSnapshot> asked = [.. waits.Where(wait => wait.TryAsk(forStack))];
        for (long end = Clock.Now + Limits.AnswerTime; asked.Exists(HasYetToAnswer) && Clock.Now < end;)
        {
            Scheduler.Sleep(1);
        }

        return asked.Count != 0;
    }
}
