namespace NormalizedSync.Tracing.Hangs;

/// <summary>What to do about each finding.</summary>
internal static class HangAdvice
{
    private const string NoLockCures = " No faster lock cures this.";
    private const string AwaitInstead = "Await the task instead of blocking on it, under a NormalizedAsyncLock if it needs the lock, or leave the lock first.";

    public static string For(HangFinding finding) => finding switch
    {
        Deadlock { Cycle: var cycle } => For(cycle) + NoLockCures,
        Stall { Resource: var resource } => For(resource),
        BlockedOnTasks { Threads: var threads } when threads.Any(thread => thread.Kind == PartyKind.Thread) =>
            "An await is over, but its method has not resumed: it may need the synchronization context of the thread that blocks on it. Await the task instead of blocking on it.",
        _ => "Await these tasks instead of blocking on them: a blocked thread of the pool cannot run the work that would finish them." + NoLockCures,
    };

    private static string For(IReadOnlyList<Party> cycle) => cycle.Where(party => party.Wait!.Resource.IsPrimitive).ToList() switch
    {
        [] => "These wait for each other to finish. Let one of them go on without the other.",
        _ when cycle.Any(party => party.Wait!.Resource.Kind == ResourceKind.Thread) => "Leave the lock before joining a thread that needs it.",
        _ when cycle.Any(party => party.Kind != PartyKind.Task && party.Wait!.Resource.Kind == ResourceKind.Task) =>
            "The task needs what the thread that blocks on it holds. Release that before waiting for the task, or do the task's work on the same thread.",
        [_] => "It is not re-entrant, and its holder waits for it again. Move the inner work to a method that expects it to be held.",
        _ => "Take these in the same order everywhere, or release one before taking the next.",
    };

    private static string For(Resource resource) => resource switch
    {
        _ when resource.Holders.Any(hold => hold.Party.Kind == PartyKind.EndedThread) =>
            "Its holder ended without leaving it, so it will never be free. Find the entry that has no exit in a finally block, or that has an await before its exit.",
        _ when resource.Holders.Any(hold => hold.Party is { Kind: not PartyKind.Task, Wait.Resource.Kind: ResourceKind.Task }) => AwaitInstead,
        _ when resource.Holders.Any(hold => hold.Party.Wait?.Resource.IsSignal == true) => "Its holder waits for a signal. Release it before that wait, or find why the signal does not come.",
        { Kind: ResourceKind.Semaphore, Holders: [] } =>
            "No method was found between its wait and its release, so a permit may have leaked: release in a finally block. If this semaphore is only a signal, its waiters are idle.",
        { Kind: ResourceKind.AsyncLock, Holders: [] } => "See what the code that took it is doing, and that its scope is disposed on every path: take it in a using statement.",
        { Kind: ResourceKind.Semaphore or ResourceKind.AsyncLock } => "Find why the holder's work does not finish, and give it a timeout, or release before it.",
        { Holders: [] } => "Its holder is not known, or had just left. Run this again, or use trace to see who holds it over time.",
        _ => "Move what the holder is doing out of the lock. If a second run shows another holder, the lock is busy and not stuck: use trace.",
    };
}
