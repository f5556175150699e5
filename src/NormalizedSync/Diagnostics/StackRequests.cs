namespace NormalizedSync.Diagnostics;

/// <summary>A watch's questions to waiting threads. It wakes them, and waits a limited time for their answers.</summary>
internal static class StackRequests
{
    /// <summary>Where a stall ends at an ordinary object with no known holder, asks every waiting thread, once, whether it is that holder.</summary>
    /// <returns>Whether any thread was asked.</returns>
    public static bool AskForHolders(WaitGraph graph, IEnumerable<WaitLine> stalled)
    {
        long newest = stalled.Select(NumberToAskAbout).DefaultIfEmpty().Max();
        return newest != 0 && Ask(graph.Waits.Where(wait => wait.StackRequest?.HasChecked(newest) != true), forStack: false);
    }

    /// <summary>Asks the threads whose stacks the reports will show: the longest waiter, and the owners that are waiting too.</summary>
    public static void AskForStacks(List<WaitLine> news) => Ask(news.SelectMany(ShownWaits).Where(HasNoStack), forStack: true);

    /// <summary>The <see cref="MonitorLine.Number"/> of the object with no known holder at which the chain ends, or 0.</summary>
    private static long NumberToAskAbout(WaitLine line) => line.Root is { Target: MonitorLine ordinary, Owner: 0 } ? ordinary.Number : 0;

    private static IEnumerable<WaitSnapshot> ShownWaits(WaitLine line) => line.Threads.Take(1).Concat(line.OwnerWaits().Take(Limits.ShownLinks));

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
