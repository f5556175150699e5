namespace NormalizedSync;

/// <summary>A hold that belongs to no thread: of an async lock, or of one permit of a semaphore.</summary>
public sealed class ReportedHold
{
    internal ReportedHold(string takenAt, TimeSpan? age = null, string? activity = null)
    {
        TakenAt = takenAt;
        Age = age;
        Activity = activity;
    }

    /// <summary>For an async lock, the member, file and line that entered it. For a permit, the stack that took it, one frame to a line.</summary>
    public string TakenAt { get; }

    /// <summary>How long ago the permit was taken. Null for an async lock, which reads no clock.</summary>
    public TimeSpan? Age { get; }

    /// <summary>The name and id of the <c>Activity</c> in which the permit was taken. Null without one, and before .NET 8.</summary>
    public string? Activity { get; }

    /// <summary>Returns the hold as it stands in a report.</summary>
    public override string ToString() => Wording.Hold(this);
}
