namespace NormalizedSync.Tracing.Traces;

/// <summary>One await in an async method.</summary>
/// <param name="frame">The method, at the awaited call.</param>
internal sealed class AwaitPoint(Frame frame)
{
    public Frame Frame => frame;

    /// <summary>Of the call that suspends the method.</summary>
    public int Offset { get; init; }

    /// <summary>What made the awaited object. Null if the IL does not show it.</summary>
    public Call? Awaited { get; init; }

    /// <summary>What it waits for, if that is contention and it does not merely await another async method.</summary>
    public WaitType Type { get; init; }

    /// <summary>Whether <see cref="Type"/> holds also if it does await one, which is then part of the primitive.</summary>
    public bool IsPrimitive { get; init; }

    public Field? Receiver { get; init; }

    /// <summary>What a report calls a queue in the platform's code.</summary>
    public string? Container { get; init; }

    /// <summary>The hold that begins here, if the method also ends it.</summary>
    public Loan? Takes { get; init; }

    /// <summary>What the method holds while it is suspended here.</summary>
    public IReadOnlyList<Loan> Holds { get; init; } = [];

    /// <summary>Whether it is known to await tasks. An event then says when it does.</summary>
    public bool IsOnTask { get; set; }

    /// <summary>What a holder that is suspended here is doing.</summary>
    public FramePath Path => field ??= new([frame.Location, new("await " + (Awaited?.Callee.Readable ?? "a task"))]);

    /// <summary>If a consumer waits here for an item, the key under which that time is logged.</summary>
    public string? Empties { get; init; }

    public bool Reads => Awaited is { Callee: var callee } && Lending.IsChannelRead(callee);

    /// <summary>Whether it waits for room in a channel.</summary>
    public bool Writes => Type == WaitType.Queue && Container is null;

    public bool Iterates => Awaited?.Callee.Name == "MoveNextAsync";

    public Blame BlameFor(Loan loan) => new(loan.Taken, Path, IsBlocked: Awaited?.Callee.Name != "Yield", IsInferred: true);
}

/// <summary>Something that a method keeps others waiting for, and where it took it. The consumer of a queue keeps its producers waiting.</summary>
internal sealed record Loan(string Key, CodeLocation Taken)
{
    /// <summary>For a producer and a consumer that know their channel by different names.</summary>
    public const string AnyQueue = "queue";

    public static string QueueKey(Field? channel) => $"queue {channel?.Name}";

    public static string EmptyKey(string queueKey) => "empty " + queueKey;

    // Where the IL names no field, the class has to do.
    public static string KeyOf(Call take, string owner) =>
        take.Callee.Acquires != WaitType.None ? $"{take.Callee.Acquires} {take.Field ?? owner}" : $"{take.Callee.Readable} {Lending.FieldOf(take)?.Name}";
}

/// <summary>Where an async method is suspended, and the program's frames that called it, the innermost first.</summary>
internal sealed record Suspension(AwaitPoint? Point, Frame[] Callers);

/// <summary>What the stack says when a task begins to run.</summary>
/// <param name="IsMethod">Whether it is an async method's.</param>
/// <param name="Body">That method, unless a debug build hides it.</param>
/// <param name="Waker">What has resumed it.</param>
internal sealed record Resumption(bool IsMethod, Frame? Body, Waker Waker);

internal enum Waker
{
    /// <summary>The pool, for somebody who left no frame.</summary>
    Unknown,
    Channel,

    /// <summary>A channel, for a write.</summary>
    Room,
    Iterator,
    Other,
}
