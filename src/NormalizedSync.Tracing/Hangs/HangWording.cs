namespace NormalizedSync.Tracing.Hangs;

/// <summary>What a hang's threads, tasks and primitives are called.</summary>
internal static class HangWording
{
    private const int MostIds = 8;

    public static string Count(int count, string noun) => Invariant($"{count:N0} {noun}{(count == 1 ? "" : "s")}");

    /// <summary>For example "2 threads and 1 task".</summary>
    public static string Count(IReadOnlyCollection<Party> parties) => parties.Count(party => party.Kind == PartyKind.Task) switch
    {
        0 => Count(parties.Count, "thread"),
        int tasks when tasks == parties.Count => Count(tasks, "task"),
        int tasks => $"{Count(parties.Count - tasks, "thread")} and {Count(tasks, "task")}",
    };

    /// <summary>The subject with its verb, which is given in the plural.</summary>
    public static string Do(IReadOnlyCollection<Party> parties, string verb) => parties.Count == 1 ? $"{Name(parties.First())} {verb}s"
        : parties.Count > MostIds || parties.Any(party => party.Kind == PartyKind.Task) ? $"{Count(parties)} {verb}"
        : $"threads {string.Join(", ", parties.Select(party => party.ThreadId))} {verb}";

    public static string Name(Party party) => party switch
    {
        { Kind: PartyKind.Task } => "a task",
        { Kind: PartyKind.EndedThread, ThreadId: 0 } => "a thread that has ended",
        { Kind: PartyKind.EndedThread } => Invariant($"thread {party.ThreadId}, which has ended,"),
        _ => Invariant($"thread {party.ThreadId}{(party.Name is null ? "" : $" \"{party.Name}\"")} (OS id {party.OSThreadId})"),
    };

    public static string Name(Resource resource) => resource switch
    {
        { Kind: ResourceKind.Thread } => "the end of a thread",
        { Kind: ResourceKind.Task } => resource.IsDelay ? "Task.Delay" : "a task",
        { GivenName: { } name, Field: { } field } => $"{field} \"{name}\"",
        { GivenName: { } name } => $"\"{name}\"",
        { Field: { } field } => field,
        _ => Invariant($"the {Names.Short(resource.Objects is [var only] ? only : resource.Target)} at 0x{resource.Target.Address:x}"),
    };

    public static string Kind(Resource resource) => resource.Kind switch
    {
        ResourceKind.ReaderWriterLock => "reader-writer lock",
        ResourceKind.AsyncLock => "async lock",
        ResourceKind.Semaphore => "semaphore",
        ResourceKind.Event => "event",
        _ => "lock",
    };

    public static string Purpose(LockMode mode) => mode switch
    {
        LockMode.Read => " to read",
        LockMode.Upgradeable => " in upgradeable mode",
        LockMode.Write => " to write",
        _ => "",
    };

    public static string Place(CodeLocation frame) => $"{frame.Method}  {frame.Place}".TrimEnd();
}
