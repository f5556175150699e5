using NormalizedSync.Waiting;

namespace NormalizedSync.Diagnostics;

/// <summary>The way from a lock to its owner, to the lock that the owner waits for, and so on.</summary>
/// <remarks>
/// The threads run meanwhile, so a cycle may be pieced together from different moments. It is real if each of its threads is
/// still in the same wait after all owners were read: a thread cannot exit a lock while it waits.
/// </remarks>
internal sealed class OwnerChain
{
    private readonly List<WaitSnapshot> _links = [];

    /// <param name="first">Null for a primitive that has no owner.</param>
    /// <param name="waits">The innermost wait of each thread.</param>
    /// <param name="now">The time of those.</param>
    public OwnerChain(IWaitable? first, Dictionary<nint, WaitSnapshot> waits, long now)
    {
        IWaitable? gate = first;
        while (gate is not null)
        {
            Locks.Add(gate);
            gate = Follow(gate, waits, now);
        }
    }

    public List<IWaitable> Locks { get; } = [];

    public List<ReportedThread> Threads { get; } = [];

    /// <summary>A deadlock or an ended owner, confirmed by a second reading, or null.</summary>
    public ContentionCause? DeadEnd { get; private set; }

    /// <summary>Adds the lock's owner. Returns the next lock, if there is one.</summary>
    private IWaitable? Follow(IWaitable gate, Dictionary<nint, WaitSnapshot> waits, long now)
    {
        nint owner = gate.Owner;
        if (owner == 0)
        {
            return null;
        }

        Thread? thread = ThreadRecord.Find(owner)?.Thread;

        // An owner seen waiting for its own lock has just got it, is giving it up to wait for a pulse, or is upgrading.
        if (!waits.TryGetValue(owner, out WaitSnapshot? wait) || wait.Target == gate)
        {
            Threads.Add(new ReportedThread(owner, thread?.Name, null, 0));
            if (thread is not { IsAlive: true } && gate.Owner == owner)
            {
                Confirm(ContentionCause.OwnerEnded);
            }

            return null;
        }

        Threads.Add(wait.Describe(now));
        if (wait is not { Subject.IsOwnable: true, Target: { } next })
        {
            return null;
        }

        _links.Add(wait);
        if (!Locks.Contains(next))
        {
            return next;
        }

        Confirm(ContentionCause.Deadlock);
        return null;
    }

    private static bool IsStillInLine(WaitSnapshot link) => link.IsStillInLine;

    private void Confirm(ContentionCause cause) => DeadEnd = _links.TrueForAll(IsStillInLine) ? cause : null;
}
