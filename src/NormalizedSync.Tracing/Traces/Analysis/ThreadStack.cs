namespace NormalizedSync.Tracing.Traces;

/// <summary>What a stack says of its thread: what it waits for, where, and what it holds. Equal stacks share one.</summary>
internal sealed class ThreadStack
{
    public WaitType Type { get; init; }

    /// <summary>The user's innermost frame, or else a package's, or else the platform's.</summary>
    public CodeLocation? Site { get; init; }

    /// <summary>The return address in the program's innermost frame. It stays the same for as long as a wait lasts.</summary>
    public ulong SiteAddress { get; init; }

    /// <summary>The method in which the site waits.</summary>
    public string Call { get; init; } = "";

    /// <summary>The instruction that made that call, if it was found.</summary>
    public Call? Instruction { get; init; }

    /// <summary>The field that holds what it waits for, or the platform's object that it waits inside.</summary>
    public Field? Receiver { get; init; }

    public string? Field => Receiver?.Name;

    /// <summary>Where it waits, if that is in a package.</summary>
    public CodeLocation? Inside { get; init; }

    /// <summary>The platform's type, if it waits for a lock or a queue that is inside one.</summary>
    public string? Container { get; init; }

    public bool IsChannelFull => Type == WaitType.Queue && Container is null;

    /// <summary>The class in which it waits.</summary>
    public string Owner { get; init; } = "";

    public FramePath Callers { get; init; } = new([]);

    /// <summary>The innermost first.</summary>
    public IReadOnlyList<Hold> Holds { get; init; } = [];

    /// <summary>What to blame if the thread is known to own a lock that its IL does not show.</summary>
    public Hold? UnseenHold { get; init; }

    /// <summary>Whether the site's method also releases what it waits for, so that other holders probably show in the IL too.</summary>
    public bool IsBracketed { get; init; }

    /// <summary>Whether only the IL says that it waits for a lock. An uncontended enter looks the same.</summary>
    public bool IsGuess { get; init; }

    public bool IsOurs { get; init; }

    /// <summary>Whether it is a task that waits, and no thread.</summary>
    public bool IsAwait { get; init; }

    public bool IsInTimer { get; init; }

    /// <summary>For an <see cref="InlinedWait"/>, the program's waits that it may be.</summary>
    public IReadOnlyList<CodeLocation> Suspects { get; init; } = [];

    public bool IsOnPool { get; init; }

    public bool IsInLoop { get; init; }

    public bool CanHaveHolder => WaitKind.Of(Type).HasOwner || Type == WaitType.Queue;
}

/// <summary>A frame that is between an acquire and its release.</summary>
/// <param name="Acquire">Null if the IL shows none.</param>
/// <param name="Owner">The frame's class.</param>
/// <param name="Taken">Where it acquired.</param>
/// <param name="Calls">From the frame to what the thread is doing.</param>
/// <param name="IsBlocked">Whether that is a wait, a sleep, or input or output.</param>
/// <param name="IsGuess">Whether the acquire is in an inlined method, where the thread may as well be before or after it.</param>
internal sealed record Hold(Call? Acquire, string Owner, CodeLocation Taken, FramePath Calls, bool IsBlocked, bool IsGuess = false);

/// <summary>Frames, the outermost first, as a dictionary's key.</summary>
internal sealed class FramePath(CodeLocation[] frames) : IEquatable<FramePath>
{
    private readonly int _hash = frames.Aggregate(0, HashCode.Combine);

    public CodeLocation[] Frames => frames;

    public bool Equals(FramePath? other) => ReferenceEquals(this, other) || (other is not null && frames.SequenceEqual(other.Frames));

    public override bool Equals(object? obj) => Equals(obj as FramePath);

    public override int GetHashCode() => _hash;
}

/// <summary>How a stack came to be recorded.</summary>
internal enum StackSource
{
    RunningSample,

    /// <summary>The thread was outside managed code: blocked, or in a native call.</summary>
    ExternalSample,
    WaitEvent,
    ContentionEvent,
}

internal static class Samples
{
    /// <summary>Whether a sample in this method shows a wait.</summary>
    public static bool ShowsWait(this Member member, StackSource source) => source == StackSource.ExternalSample

        // A slow path that is often taken gets inlined. What is left to show the wait is that the thread has left managed code.
        ? member.IsSlowPath || member.Waits is WaitType.Semaphore or WaitType.ReaderWriterLock or WaitType.Task

        // While the sampler is stopping the threads, the monitor sends even an uncontended entry down its slow path.
        : member.IsSlowPath && !(member.Type == "System.Threading.Monitor" && member.Waits == WaitType.Lock);
}
