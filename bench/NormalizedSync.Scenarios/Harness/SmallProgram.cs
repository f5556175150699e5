namespace NormalizedSync.Scenarios;

/// <summary>The shared state and the threads' code of one run of a program.</summary>
public abstract class SmallProgram
{
    /// <summary>Whether this thread's operations count toward the figures.</summary>
    public virtual bool IsMeasured(int thread) => true;

    /// <summary>
    /// One thread's part: an operation for each <see cref="Worker.Next"/>. Returns a tally of what it did.
    /// The loop is the program's own, so that the two builds share no call site for the JIT to specialize for one of them.
    /// </summary>
    public abstract long Run(Worker worker);

    /// <summary>Throws unless the shared state agrees with the sum of the threads' tallies.</summary>
    public abstract void Check(long total);

    protected static void Expect(long expected, long actual, string what) => MeasurementException.ThrowIfDifferent(expected, actual, what);
}

public sealed record ProgramEntry(string Id, string Title, int Threads, bool IsHeldOut, Func<SmallProgram> Create);
