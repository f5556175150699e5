namespace NormalizedSync.Tracing.Hangs;

/// <summary>What a hang's threads, tasks and waits are called.</summary>
internal static class HangWording
{
    private const int MostIds = 8;

    public static string Count(int count, string noun) => Invariant($"{count:N0} {noun}{(count == 1 ? "" : "s")}");

    /// <summary>For example "2 threads and 1 task".</summary>
    public static string Count(IReadOnlyCollection<Party> parties) => parties.Count(party => party.IsTask) switch
    {
        0 => Count(parties.Count, "thread"),
        int tasks when tasks == parties.Count => Count(tasks, "task"),
        int tasks => $"{Count(parties.Count - tasks, "thread")} and {Count(tasks, "task")}",
    };

    public static string Name(IReadOnlyList<Party> parties) => parties is [var only] ? Name(only)
        : parties.Count > MostIds || parties.Any(party => party.ThreadId == 0) ? Count(parties)
        : $"threads {string.Join(", ", parties.Select(party => party.ThreadId))}";

    public static string Name(Party party) => party switch
    {
        { Kind: PartyKind.Task } => "a task",
        { Kind: PartyKind.EndedThread, ThreadId: 0 } => "a thread that has ended",
        { Kind: PartyKind.EndedThread } => Invariant($"thread {party.ThreadId}, which has ended,"),
        { IsMain: true } => Invariant($"the main thread (OS id {party.OSThreadId})"),
        { ThreadId: 0 } => Invariant($"a thread (OS id {party.OSThreadId})"),
        _ => Invariant($"thread {party.ThreadId}{(party.Name is null ? "" : $" \"{party.Name}\"")} (OS id {party.OSThreadId})"),
    };

    /// <summary>The predicate of a sentence about these parties, which all wait in the same way.</summary>
    public static string Doing(IReadOnlyList<Party> parties)
    {
        string s = parties.Count == 1 ? "s" : "";
        return parties[0].Wait switch
        {
            null => $"run{s} here",
            { Resource.Kind.Type: WaitType.Spin or WaitType.SpinUntil } => $"spin{s}",
            { Resource: var sleep } when sleep.Kind == WaitKind.Sleep => $"sleep{s}{(sleep.IsDeliberate ? " for ever" : "")}",
            { Resource: var resource, Mode: var mode } => $"wait{s} for {Name(resource)}{Purpose(mode)}",
        };
    }

    public static string Name(Resource resource) => resource.Name is { } name ? resource.Kind.Named.Replace("{0}", name, StringComparison.Ordinal) : resource.Kind.Unnamed;

    public static string Holding(Hold hold, Resource resource)
    {
        string verb = resource.IsWork ? resource.Kind == WaitKind.Join ? "is that thread" : "must finish that task"
            : resource.Kind == WaitKind.Context ? "must run what is posted to that context"
            : resource.Kind == WaitKind.Callback ? "runs that callback"
            : resource.Kind == WaitKind.Initializer ? "runs " + Name(resource)
            : resource.Kind == WaitKind.FullQueue ? $"has to take from {resource.Name}"
            : resource.IsSignal ? $"has to {(resource.Kind == WaitKind.Task ? "complete" : "signal")} {resource.Name ?? "it"}"
            : $"holds {Name(resource)}{Purpose(hold.Mode)}";
        return hold.InferredFrom is { } method ? $"probably {verb} (inferred from the code of {method})" : verb;
    }

    private static string Purpose(LockMode mode) => mode switch
    {
        LockMode.Read => " to read",
        LockMode.Upgradeable => " in upgradeable mode",
        LockMode.Write => " to write",
        _ => "",
    };
}
