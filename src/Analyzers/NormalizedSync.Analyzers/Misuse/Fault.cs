using Microsoft.CodeAnalysis;

namespace NormalizedSync.Analyzers.Misuse;

/// <summary>What is wrong with an <see cref="Acquisition"/>, and the other operation that takes part.</summary>
internal sealed record Fault(Fault.Cause Kind, IOperation Other)
{
    public enum Cause
    {
        /// <summary>The other operation drops the result.</summary>
        ResultIgnored,

        /// <summary>The other operation is the release.</summary>
        NotAwaited,

        /// <summary>The other operation is the release in the <c>finally</c>.</summary>
        ReleasedAfterFailure,

        /// <summary>The other operation is the call that gives up on the task.</summary>
        Abandoned,

        /// <summary>The other operation is the <c>await</c> or the <c>yield return</c>.</summary>
        HeldAcrossPause,

        /// <summary>The other operation is the release, outside the delegate that the pool runs.</summary>
        TakenOnThePool,

        /// <summary>The other operation is the jump that passes the release.</summary>
        Leaked,
    }
}
