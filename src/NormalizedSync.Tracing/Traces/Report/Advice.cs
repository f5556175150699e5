namespace NormalizedSync.Tracing.Traces;

/// <summary>What decides the advice, beside the finding's own figures. The numbers are parts of its time.</summary>
/// <param name="HoldersShow">Whether somebody who held it for long would have been seen.</param>
/// <param name="ShortWaits">Spent in waits that were timed and short.</param>
/// <param name="HolderBlocked">In which the first holder was blocked or suspended itself.</param>
/// <param name="OnPool">Spent by pool threads.</param>
/// <param name="InTimer">Spent in a timer's callback.</param>
/// <param name="Upgradeable">Spent waiting for an upgradeable read lock.</param>
/// <param name="NeverEnds">Whether a wait with no end in sight took up much of the trace.</param>
/// <param name="IsCutShort">Whether most awaits outlasted their slices.</param>
internal readonly record struct Circumstances(
    bool HoldersShow = false, double ShortWaits = 0, double HolderBlocked = 0, double OnPool = 0, double InTimer = 0, double Upgradeable = 0, bool NeverEnds = false, bool IsCutShort = false);

/// <summary>
/// What to do about a finding, from the figures that the report prints. The library makes waiting and waking cheaper, and cannot shorten a hold.
/// Samples cannot tell one long hold from many short ones, so where the holder runs, the last word is left to a measurement.
/// </summary>
internal static class Advice
{
    public const string Try = "normalized-sync try PROJECT";

    private const double Most = 0.5;
    private const double NearlyAll = 0.8;
    private const int SuspectsNamed = 3;

    public static (bool LibraryHelps, string Text) For(WaitFinding finding, ThreadStack site, Circumstances seen)
    {
        (bool helps, string text) = !finding.Matters ? (false, "Too little to matter: leave it as it is.") : finding.Kind switch
        {
            WaitType.Task => (false, "Await the task instead of blocking on it, and make the callers async. "
                + (seen.OnPool >= Most ? "These are pool threads, so each one that blocks delays other work. " : "") + "NormalizedSync would not help: the time is the task's own."),
            WaitType.Sleep => (false, "Where a sleep polls for a state, wait on an event or a semaphore that is set when the state changes. "
                + "A sleep that only paces work is fine. NormalizedSync does not change Thread.Sleep."),
            WaitType.SpinUntil or WaitType.Spin when site.IsOurs => (false,
                "This is NormalizedSync's polling already. Where the waits are long, wait on an event or a semaphore that is set when the state changes."),
            WaitType.SpinUntil or WaitType.Spin when site.Inside is null => (true,
                "The runtime's spinning soon falls back on Sleep(1), so it notices a change up to a timer tick late. Where the waits are long, an event or a semaphore is better. "
                + $"NormalizedSpinWait and NormalizedSpinLock notice sooner. To measure that: {Try}"),
            WaitType.Queue => (false, ForQueue(finding)),
            WaitType.Pool => (false, ForLentObjects(finding, site, seen)),
            _ when site.Container is not null || site.Inside is not null => (false, ForOthersCode(finding, site, seen)),
            _ => ForHeld(finding, site, seen),
        };
        return (helps, (seen.IsCutShort ? "These waits outlast the slices, so they last longer than is shown. " : "") + ForInlined(site) + text);
    }

    /// <param name="blocked">Where most of the pool's threads are.</param>
    public static string ForPool(ThreadStack? blocked) => (blocked is null ? "" : ForInlined(blocked)) + blocked?.Type switch
    {
        WaitType.Task => "Await the task instead of blocking on it, and make the callers async.",
        WaitType.Sleep => "Await Task.Delay instead of sleeping.",
        _ when blocked is { CanHaveHolder: true } => "The threads queue for one thing, which has a finding of its own. Mend that first.",
        _ => "Call the async form of what they block in, or give that work threads of its own.",
    } + " The pool adds threads only slowly. ThreadPool.SetMinThreads buys time, and NormalizedSync would not help.";

    // This comes before the advice if the site is not the program's own line.
    private static string ForInlined(ThreadStack site) => site.Suspects.Count == 0 ? "" :
        $"The JIT has inlined the code that waits into {site.Site}. It may be {string.Join(" or ", site.Suspects.Take(SuspectsNamed))}"
        + (site.Suspects.Count > SuspectsNamed ? $", or one of {site.Suspects.Count - SuspectsNamed} more" : "")
        + (site.Site?.Method == InlinedWait.CompiledExpression.Readable ? ". " : ". To be sure, start the program with DOTNET_TieredPGO=0 and trace it again. ");

    private static string ForQueue(WaitFinding finding) =>
        "The queue is full, so its producers go at its consumer's pace. "
        + (finding.Holders is [var consumer, ..] ? $"That is {consumer.Location}{(consumer.Calls is [var path, ..] && path.WaitMs * 2 >= consumer.WaitMs ? $", which mostly {Doing(consumer)}" : "")}. " : "")
        + "Make the consumer faster, run more of them, or drop what is too much. A larger queue only takes up bursts, and NormalizedSync would not help.";

    private static string ForLentObjects(WaitFinding finding, ThreadStack site, Circumstances seen) =>
        (site.Container == AwaitReader.HttpClient ? "Requests wait for a free connection. Raise MaxConnectionsPerServer if the server can take more, and dispose each response as soon as it is read."
        : $"All that the pool has is in use. {BlockedHolder(finding, "one", seen)}Give each back sooner, or raise the pool's limit if what is behind it can take more.")
        + " NormalizedSync would not help.";

    private static string ForOthersCode(WaitFinding finding, ThreadStack site, Circumstances seen) => site.Container switch
    {
        "Lazy" => "Threads wait while one of them runs the Lazy's factory. Read its Value before the load begins, or pass LazyThreadSafetyMode.PublicationOnly if the factory may run twice.",
        "ConcurrentDictionary" => "These are the dictionary's own locks. Count, IsEmpty, Keys, Values, ToArray and Clear take all of them, and each write takes one. "
            + "Keep those calls off the hot path, and try TryGetValue before a write.",
        AwaitReader.RateLimiter => $"Requests queue at the rate limiter. {BlockedHolder(finding, "a permit", seen)}Raise its limit if the service can take more, or shorten its queue so that they fail sooner.",
        _ => $"This is inside {site.Inside?.Package ?? $"the platform's {site.Container}"}. {BlockedHolder(finding, "it", seen)}"
            + "As its caller, call it less often or in batches, spread the calls over several instances, or look for an option or a later version that avoids it.",
    } + " NormalizedSync cannot change that code.";

    private static (bool, string) ForHeld(WaitFinding finding, ThreadStack site, Circumstances seen)
    {
        string held = finding.Kind == WaitType.Semaphore ? "a permit" : $"the {finding.Noun}";
        string noHelp = site.IsOurs ? "No primitive can shorten a hold." : "NormalizedSync would not help: no primitive can shorten a hold.";
        string more = finding.Kind switch
        {
            WaitType.Semaphore => ", or allow more permits",
            WaitType.ReaderWriterLock => ": build the new data first, and take the lock only to swap it in",
            _ => ", or split the lock",
        };
        Holder? top = finding.Holders.Count > 0 ? finding.Holders[0] : null;
        double share = (top?.WaitMs ?? 0) / finding.WaitMs, seenHeld = finding.Holders.Sum(holder => holder.WaitMs) / finding.WaitMs;
        bool isHeldByWaiters = top is not null && finding.Sites.Any(each => each.Location?.Method == top.Location.Method);
        if (seen.InTimer >= Most && finding.Threads > 1 && isHeldByWaiters)
        {
            return (false, $"A timer's callbacks overlap: {top!.Location} takes longer than the period, so the next ones queue behind it, each on a thread of the pool. "
                + $"Start the next tick when this one ends, as a loop over a PeriodicTimer does, or skip a tick while one runs. {noHelp}");
        }

        if (seen.Upgradeable >= Most && finding.Holders.Where(holder => finding.Sites.Any(each => each.Location == holder.Location)).Sum(holder => holder.WaitMs) * 2 >= seenHeld * finding.WaitMs)
        {
            return (false, "Only one thread at a time can hold an upgradeable read lock, so these readers run one by one. "
                + "Look under EnterReadLock first, and take the upgradeable lock only when there is something to write. NormalizedSync has the same rule.");
        }

        if (seen.HolderBlocked >= Most)
        {
            return (false, $"{BlockedHolder(finding, held, seen)}Move that call out from under it{more}. {noHelp}");
        }

        // On a saturated monitor, barging makes waits long though the waiters' own code keeps taking and releasing it.
        bool isShort = seen.ShortWaits >= Most, changesHands = finding.Kind == WaitType.Lock && isHeldByWaiters;
        if (!isShort && seenHeld < Most && (seen.NeverEnds || (seen.HoldersShow && !changesHands && finding.AverageWaitMs >= Findings.StallMs)))
        {
            return (false, $"These waits are long, and for most of their time nobody was seen with {held}. It may never have been released, or have been taken before the trace. "
                + (site.Instruction?.Callee.BlocksOn == WaitKind.Mutex ? WaitKind.Mutex.Advice + " " : "") + "normalized-sync hang looks for its holder.");
        }

        string cause = share >= Most ? $"{top!.Location} holds {held} for {Percent(share)} of this time. Do less there{more}."
            : isShort || seen.HoldersShow ? $"No one holder explains these waits{(top is null ? "" : $": the first has {Percent(share)}")}. Take {held} less often, or split it."
            : $"This trace does not show who holds {held}.";
        bool isLong = !isShort && share >= NearlyAll;
        return site.IsOurs ? (false, cause)
            : site.Instruction?.Callee is { Primitive: "Mutex" or "Semaphore" } ? (false, $"{cause} If no other process shares it, a lock or a SemaphoreSlim is far cheaper.")
            : site.Instruction is { Callee.Acquires: WaitType.None } || WaitKind.Of(finding.Kind).Replacement is not { } replacement ? (false, cause)
            : (!isLong, $"{cause} {replacement} gains {(isLong ? "only " : "")}if the holds last microseconds. To measure that: {Try}{(site.Receiver is { IsVariable: false } field ? $" --only {field.Name}" : "")}");
    }

    private static string BlockedHolder(WaitFinding finding, string held, Circumstances seen) => seen.HolderBlocked < Most ? "" :
        $"{finding.Holders[0].Location} holds {held} while it {Doing(finding.Holders[0])}. ";

    private static string Doing(Holder holder) => holder.Calls is not [{ Frames: [.., var call] }, ..] ? "waits"
        : call.Method.StartsWith("await ", StringComparison.Ordinal) ? call.Method.Insert("await".Length, "s")
        : $"is blocked in {call.Method}";

    private static string Percent(double part) => Invariant($"{part * 100:0}%");
}
