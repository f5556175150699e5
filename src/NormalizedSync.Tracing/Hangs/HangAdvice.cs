namespace NormalizedSync.Tracing.Hangs;

/// <summary>What to do about each fault. What follows from the kind of wait alone is in <see cref="WaitKind"/>.</summary>
internal static class HangAdvice
{
    private const string Inline = "Completing a task ran its continuation on this thread, and that blocks the very code that completes such tasks. "
        + "Create the source with TaskCreationOptions.RunContinuationsAsynchronously, and await instead of blocking.";

    public static string For(Fault fault) => fault.Cause switch
    {
        Cause.Exit or Cause.Deadlock when fault.Parties.Any(party => party.Duty == Duty.Exit) =>
            "The process cannot end until its ProcessExit handlers return. Give the wait a timeout, and do not wait there for the code that called Exit.",
        Cause.Deadlock => For(fault.Parties) + " No faster lock cures this.",
        Cause.Exit => "A process lives until its last foreground thread ends. Tell these to stop before Main returns, or set IsBackground.",
        Cause.Console => "Nothing reads this output, or a terminal holds it. A parent that redirects a child's streams must read both of them while it waits.",
        Cause.Finalizer => "One thread runs all finalizers, so no other object is finalized and memory grows. Do not wait in a finalizer: do that work in Dispose.",
        Cause.Starvation => WaitKind.Pool.Advice + " More threads only put it off.",
        Cause.Stall => For(fault.Resource!),
        _ => fault.Resource!.Kind == WaitKind.Semaphore ? WaitKind.Event.Advice : fault.Resource.Kind.Advice,
    };

    private static string For(IReadOnlyList<Party> cycle)
    {
        List<Resource> resources = [.. cycle.Select(party => party.Wait!.Resource)];
        return resources.FindAll(resource => !resource.IsWork) switch
        {
            [] => "These wait for each other to finish. Let one of them go on without the other: code that a loop calls must not wait for that loop to end.",
            _ when resources.Find(resource => resource.Kind == WaitKind.Initializer || resource.Kind == WaitKind.Callback || resource.Kind == WaitKind.Context) is { } special => special.Kind.Advice,
            [{ IsSignal: true }] when cycle.Any(party => party.IsInContinuation) => Inline,
            var held when held.Exists(resource => resource.IsSignal) => "The code that would end one wait is itself held up by the waiter. Release what you hold before you wait, or signal first.",
            _ when resources.Exists(resource => resource.Kind == WaitKind.Join) => "Leave the lock before joining a thread that needs it.",
            _ when cycle.Any(party => !party.IsTask && party.Wait!.Resource.IsWork) =>
                "The task needs what the thread that blocks on it holds. Release that before waiting for the task, or do the task's work on the same thread.",
            var held when held.Distinct().Count() == 1 => "It is not re-entrant, and its holder waits for it again. Move the inner work to a method that expects it to be held.",
            _ => "Take these in the same order everywhere, or release one before taking the next.",
        };
    }

    private static string For(Resource resource) => resource switch
    {
        _ when resource.Holders.Exists(hold => hold.Party.Kind == PartyKind.EndedThread) =>
            "Its holder ended without leaving it, so it will never be free. Find the entry that has no exit in a finally block, or that has an await before its exit.",
        { IsAbandoned: true } => "The thread that holds it has moved on. Only the thread that entered can exit, so there must be no await in between: "
            + "exit before the await and in a finally block, or use a SemaphoreSlim.",
        { IsSignal: true } => resource.Kind.Advice,
        _ when resource.Holders.Exists(hold => hold.Party is { IsTask: false, Wait.Resource.Kind.Type: WaitType.Task }) =>
            "Await the task instead of blocking on it, under a NormalizedAsyncLock if it needs the lock, or leave the lock first.",
        _ when resource.Holders.Exists(hold => hold.Party.Wait?.Resource.Kind.Type == WaitType.Idle) => "Its holder waits for a signal. Release it before that wait, or find why the signal does not come.",
        _ when resource.Holders.Exists(hold => hold.Party.Wait?.Resource.Kind.Type is WaitType.Spin or WaitType.SpinUntil) =>
            "Its holder spins, perhaps for something that a waiter must do. Leave the lock before the spin, and wait on an event instead.",
        { Kind.Type: WaitType.Semaphore, Holders: [] } => "No method was found between its wait and its release, so a permit may have leaked: release in a finally block.",
        { Kind.Type: WaitType.AsyncLock, Holders: [] } => "See what the code that took it is doing, and that its scope is disposed on every path: take it in a using statement.",
        { Holders: [] } when resource.Kind != WaitKind.Mutex => "Its holder is not known. Look for it among the other stacks, or use trace to see who holds it over time.",
        _ => resource.Kind.Advice,
    };
}
