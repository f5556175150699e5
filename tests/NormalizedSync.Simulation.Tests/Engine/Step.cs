namespace NormalizedSync.Simulation;

/// <summary>How a thread comes to take the next step.</summary>
internal enum Cause
{
    Runnable,
    Timeout,
    SpuriousWake,

    /// <summary>It goes on, but the allocation that it is making fails.</summary>
    OutOfMemory,

    /// <summary>It goes on, but runs its handler for the exception that it has just thrown.</summary>
    Handler,
}

/// <summary>One option at a scheduling point. A set of them is a mask of their bits.</summary>
internal readonly record struct Choice(int Thread, Cause Cause)
{
    private const int Causes = 5;

    public UInt128 Bit => UInt128.One << ((Thread * Causes) + (int)Cause);

    public static Choice FirstOf(UInt128 options)
    {
        int bit = (int)UInt128.TrailingZeroCount(options);
        return new Choice(bit / Causes, (Cause)(bit % Causes));
    }
}

/// <summary>The locations that some steps used, one bit for each.</summary>
internal record struct Footprint(ulong Reads, ulong Writes)
{
    /// <summary>Every step reads this, so a step that writes it depends on all others.</summary>
    public const ulong Everything = 1;

    public const ulong Clock = 2;

    public static Footprint Least => new(Everything, 0);

    public static Footprint operator |(Footprint a, Footprint b) => new(a.Reads | b.Reads, a.Writes | b.Writes);

    public readonly bool ConflictsWith(Footprint other) => ((Writes & (other.Reads | other.Writes)) | (Reads & other.Writes)) != 0;
}

/// <summary>A scheduling point, and what the chosen thread did until the next.</summary>
internal struct Step
{
    /// <summary>The thread that could have gone on, or -1 if it had blocked or ended. To choose another is a preemption.</summary>
    public int Incumbent;

    /// <summary>Whether this is an allocation or a throw instead, where the options are what the same thread does next.</summary>
    public bool IsFaultPoint;

    public UInt128 Options;
    public Choice Choice;
    public Footprint Footprint;
    public string? Operation;
    public string? Caller;

    public readonly bool IsPreemptible => Incumbent >= 0 && !IsFaultPoint;
}
