namespace NormalizedSync.Tracing.Hangs;

internal enum PartyKind
{
    Thread,

    /// <summary>A thread of the pool that is running a work item.</summary>
    PoolThread,
    EndedThread,

    /// <summary>A suspended async method, with the methods that only await it.</summary>
    Task,
}

/// <summary>What the whole process needs a thread for.</summary>
internal enum Duty
{
    None,
    Finalizer,

    /// <summary>It runs the handlers of <c>ProcessExit</c>.</summary>
    Exit,
    Console,
}

/// <summary>A thread or a task: whatever can wait and hold.</summary>
internal sealed class Party(PartyKind kind)
{
    public PartyKind Kind => kind;

    public bool IsTask => kind == PartyKind.Task;

    /// <summary>The managed id, or 0 if there is none or it is no longer known.</summary>
    public int ThreadId { get; init; }

    public uint OSThreadId { get; init; }

    public string? Name { get; set; }

    public bool IsMain { get; init; }

    public bool IsForeground { get; init; }

    public Duty Duty { get; init; }

    /// <summary>Innermost first.</summary>
    public IReadOnlyList<CodeLocation> Stack { get; init; } = [];

    /// <summary>Whether the user's own code is on its stack, and not only a package's or the platform's.</summary>
    public bool IsUsers { get; init; }

    /// <summary>Whether it runs the continuation of a task that a method further down its stack has completed.</summary>
    public bool IsInContinuation { get; init; }

    public Wait? Wait { get; private set; }

    public List<Resource> Holds { get; } = [];

    /// <summary>Finds it again in a later look.</summary>
    public ulong Key { get; init; }

    /// <summary>A hash of where it is.</summary>
    public int Place { get; init; }

    /// <summary>How often the thread has been woken, where the system says.</summary>
    public long Wakeups { get; set; }

    /// <summary>Whether the look before found it in the same place. With one look, this and <see cref="IsStill"/> are assumed.</summary>
    public bool IsInPlace { get; set; } = true;

    /// <summary>Whether it has not left that place meanwhile.</summary>
    public bool IsStill { get; set; } = true;

    public void Await(Wait wait)
    {
        Wait = wait;
        wait.Resource.Waiters.Add(this);
    }

    /// <summary>This party, and then whoever must finish the task or the thread that it waits for, and so on, nearest first.</summary>
    public IEnumerable<Party> Through()
    {
        HashSet<Party> seen = [this];
        for (var queue = new Queue<Party>(seen); queue.TryDequeue(out Party? next);)
        {
            yield return next;
            foreach (Hold hold in next.Wait?.Resource is { IsWork: true } work ? work.Holders.Where(hold => seen.Add(hold.Party)) : [])
            {
                queue.Enqueue(hold.Party);
            }
        }
    }
}
