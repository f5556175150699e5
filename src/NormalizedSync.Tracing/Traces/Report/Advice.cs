namespace NormalizedSync.Tracing.Traces;

/// <summary>What decides the advice. The numbers are parts of the finding's time.</summary>
/// <param name="IsOurs">Whether the primitive is this library's.</param>
/// <param name="IsPlatformLock">Whether it is a lock in the platform's code.</param>
/// <param name="IsInlined">Whether it is an <see cref="InlinedWait"/>.</param>
/// <param name="HoldersShow">Whether a thread that held it for long would have been seen.</param>
/// <param name="ShortWaits">Spent in waits that were timed and short.</param>
/// <param name="Held">In which a holder was seen.</param>
/// <param name="HolderBlocked">In which that holder was blocked itself.</param>
/// <param name="OnPool">Spent by pool threads.</param>
internal readonly record struct Circumstances(bool IsOurs, bool IsPlatformLock, bool IsInlined, bool HoldersShow, double ShortWaits, double Held, double HolderBlocked, double OnPool);

/// <summary>What to do about a finding. The library makes waiting and waking cheaper. It cannot shorten a hold.</summary>
internal static class Advice
{
    private const double Most = 0.5;
    private const int SuspectsNamed = 3;
    private const string Migrate = "normalized-sync migrate converts the code. Judge the gain by the program's throughput or latency.";

    public static (bool LibraryHelps, string Text) For(WaitFinding finding, Circumstances seen) => finding.Kind switch
    {
        WaitType.Task => (false, "Await the task instead of blocking on it, and make the callers async. "
            + (seen.OnPool >= Most ? "These are pool threads, so each one that blocks delays other work. " : "") + "NormalizedSync would not help: the time is the task's own."),
        WaitType.Sleep => (false, "Where a sleep polls for a state, wait on an event or a semaphore that is set when the state changes. "
            + "A sleep that only paces work is fine. NormalizedSync does not change Thread.Sleep."),
        WaitType.SpinUntil or WaitType.Spin when seen.IsOurs => (false,
            "This is NormalizedSync's polling already. Where the waits are long, wait on an event or a semaphore that is set when the state changes."),
        WaitType.SpinUntil or WaitType.Spin => (true,
            "The runtime's spinning soon falls back on Sleep(1), so it notices a change up to a timer tick late. NormalizedSpinWait and NormalizedSpinLock notice sooner: "
            + Migrate + " Where the waits are long, an event or a semaphore is better than either."),
        _ when seen.IsPlatformLock => (false,
            "This lock is inside the platform's code. Make the call less often, or from fewer threads. NormalizedSync would not help: it cannot replace that lock."),
        _ => ForHeld(finding, seen),
    };

    /// <summary>What comes before the advice if the site is not the program's own line.</summary>
    public static string ForInlined(ThreadStack site) => site.Suspects.Count == 0 ? "" :
        $"The JIT has inlined the code that waits into {site.Site}. It may be {string.Join(" or ", site.Suspects.Take(SuspectsNamed))}"
        + (site.Suspects.Count > SuspectsNamed ? $", or one of {site.Suspects.Count - SuspectsNamed} more" : "")
        + ". To be sure, start the program with DOTNET_TieredPGO=0 and trace it again. ";

    private static (bool, string) ForHeld(WaitFinding finding, Circumstances seen)
    {
        string held = finding.Kind == WaitType.Semaphore ? "a permit" : "the lock";
        string noHelp = seen.IsOurs ? "No primitive can shorten a hold." : "NormalizedSync would not help: no primitive can shorten a hold.";
        string more = finding.Kind switch
        {
            WaitType.Semaphore => ", or allow more permits",
            WaitType.ReaderWriterLock => ": build the new data first, and take the lock only to swap it in",
            _ => ", or split the lock",
        };
        Holder? top = finding.Holders.Count > 0 ? finding.Holders[0] : null;
        if (top is not null && seen.HolderBlocked >= Most * Math.Max(seen.Held, Most))
        {
            string call = top.Calls.Count > 0 ? $" in {top.Calls[0].Frames[^1].Method}" : "";
            return (false, $"{top.Location} holds {held} while it is blocked{call}. Move that call out from under it{more}. {noHelp}");
        }

        bool isShort = seen.ShortWaits >= Most;

        // Events alone name a lock's last known owner, and cannot tell its one long hold from many short ones.
        if (top is not null && seen.Held >= Most && !isShort && (top.Calls.Count > 0 || finding.Kind == WaitType.AsyncLock))
        {
            return (false, $"{top.Location} holds {held} for most of this time. Do less there{more}. {noHelp}");
        }

        if (!isShort && seen.IsInlined)
        {
            return (false, "That also shows how long the holds are. NormalizedSync helps only if they are short.");
        }

        if (!isShort && finding.Kind is WaitType.Semaphore or WaitType.AsyncLock)
        {
            return (false, $"For most of this time no thread was seen with {held}: it is held across an await, was never released, or is only a signal. "
                + $"Look at what runs between its wait and its release. {noHelp}");
        }

        if (!isShort && !seen.HoldersShow)
        {
            return (false, "This trace does not show how long the holds are. Trace with the sampler and with the program's assemblies in place, or run normalized-sync hang if the waits never end. "
                + "NormalizedSync helps only if the holds are short.");
        }

        string replacement = WaitKind.Of(finding.Kind).Replacement ?? "NormalizedLock";
        string cause = $"No long hold explains these waits: the time goes into passing {held} from thread to thread. Take it less often, or split it.";
        return seen.IsOurs ? (false, cause)
            : finding.Sites[0].Call is "Mutex.WaitOne" or "Semaphore.WaitOne" ? (false, $"{cause} NormalizedSync would not help unless one process is all that shares it.")
            : (true, $"{cause} {replacement} is made for this case: {Migrate}");
    }
}
