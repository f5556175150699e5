namespace NormalizedSync.Tracing.Traces;

/// <summary>One call of an async method, from its first suspension to its end.</summary>
internal sealed class AsyncCall
{
    private const int CallersKept = 3;

    public Frame? Body { get; set; }

    /// <summary>Its state machine's type.</summary>
    public string Method => Body?.Member.Type ?? "";

    /// <summary>Where it is suspended, or last was. Null if no event has said.</summary>
    public AwaitPoint? At { get; set; }

    /// <summary>Null while it runs.</summary>
    public double? SuspendedAt { get; set; }

    /// <summary>Whether what it awaits is another async method, a delay or a delegate's task.</summary>
    public bool AwaitsWork { get; set; }

    /// <summary>How long it had been suspended, as far as the slice shows, when it was first seen. It is scaled up.</summary>
    public double Earlier { get; set; }

    /// <summary>Whether it waits for a connection that is being opened for it.</summary>
    public bool IsConnecting { get; set; }

    public int Steps { get; set; }

    public AsyncCall? Awaiter { get; set; }

    /// <summary>For when nobody is known to await it.</summary>
    public Frame[] Callers { get; set; } = [];

    public List<HoldLog.Entry> Holds { get; } = [];

    public WaitType Waits => At is { } point && !IsConnecting && (point.IsPrimitive || !AwaitsWork) ? point.Type : WaitType.None;

    /// <summary>Its await, and then those of its callers.</summary>
    public IEnumerable<(Frame Frame, AwaitPoint? Point)> Chain()
    {
        AsyncCall call = this;
        for (int links = 0; links < HeapLook.MostLinks; links++, call = call.Awaiter)
        {
            if (call.At is { } point)
            {
                yield return (point.Frame, point);
            }

            if (call.Awaiter is null)
            {
                break;
            }
        }

        foreach (Frame caller in call.Callers)
        {
            yield return (caller, null);
        }
    }

    /// <summary>Its wait, as the user sees it, and the key of those who hold it up.</summary>
    public (ThreadStack Stack, string? Key) Describe()
    {
        (Frame Frame, AwaitPoint? Point)[] chain = [.. Chain()];
        AwaitPoint leaf = At!;

        // A wrapper takes, and its caller gives back. That caller's field tells one wrapped lock from another.
        int firstOwn = Math.Max(0, Array.FindIndex(chain, link => link.Frame.Origin == Origin.User));
        int taker = leaf is { Writes: true } or { Container: not null } or { Takes: not null } ? 0
            : Math.Max(0, Array.FindIndex(chain, firstOwn, Math.Min(2, chain.Length - firstOwn), link => link.Point?.Takes is not null));
        int site = Array.FindIndex(chain, taker, link => link.Frame.Origin == Origin.User) is >= 0 and int own ? own : Math.Max(0, Array.FindIndex(chain, link => link.Frame.IsUser));
        AwaitPoint take = chain[taker].Point!;
        bool isCallersField = take != leaf && leaf.Type != WaitType.Pool && take.Frame.Origin == Origin.User && (take.Receiver is not null || leaf.Receiver?.IsVariable != false);
        AwaitPoint named = isCallersField ? take : leaf;
        Call? call = chain[site].Point?.Awaited;
        return (new()
        {
            Type = leaf.Type,
            Site = chain[site].Frame.Location,
            Call = "await " + (call?.Callee.Readable ?? (site > 0 ? chain[site - 1].Frame.Member.Readable : "a task")),
            Instruction = named.Awaited,
            Receiver = named.Receiver,
            Container = leaf.Container,
            Owner = Lending.ClassOf(named.Frame.Member.Type),
            Inside = named.Frame.Origin.Package is null ? null : named.Frame.Location,
            Callers = new([.. chain.Skip(site + 1).Where(link => link.Frame.IsUser).DistinctBy(link => link.Frame.Member.Readable).Take(CallersKept).Reverse().Select(link => link.Frame.Location)]),
            IsOurs = leaf.Awaited?.Callee.IsOurPrimitive == true,
            IsBracketed = take.Takes is not null,
            IsAwait = true,
        }, leaf.Writes ? Loan.QueueKey(leaf.Receiver) : take.Takes?.Key);
    }
}
