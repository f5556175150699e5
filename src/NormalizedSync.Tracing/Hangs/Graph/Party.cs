namespace NormalizedSync.Tracing.Hangs;

internal enum PartyKind
{
    Thread,
    PoolThread,
    EndedThread,

    /// <summary>A suspended async method, with the methods that await it.</summary>
    Task,
}

/// <summary>A thread or a task: whatever can wait and hold.</summary>
internal sealed class Party(PartyKind kind, Func<IReadOnlyList<CodeLocation>>? stack = null)
{
    public PartyKind Kind => kind;

    /// <summary>The managed id, or 0 if there is none or it is no longer known.</summary>
    public int ThreadId { get; init; }

    public uint OSThreadId { get; init; }

    public string? Name { get; set; }

    public Wait? Wait { get; private set; }

    public List<Resource> Holds { get; } = [];

    /// <summary>Innermost first. It is read on first use, while the dump must still be open.</summary>
    public IReadOnlyList<CodeLocation> Stack => field ??= stack?.Invoke() ?? [];

    public void Await(Wait wait)
    {
        Wait = wait;
        wait.Resource.Waiters.Add(this);
    }
}
