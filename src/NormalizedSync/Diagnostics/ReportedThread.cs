using NormalizedSync.Diagnostics;
using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync;

/// <summary>A thread, as a <see cref="ContentionReport"/> found it.</summary>
public sealed class ReportedThread
{
    internal ReportedThread(nint id, string? name, WaitSubject? awaited, long waited)
    {
        ManagedThreadId = ThreadRecord.ManagedThreadIdOf(id);
        Name = name;
        Awaited = awaited;
        WaitTime = Nanoseconds.ToTimeSpan(waited);
    }

    /// <summary>The thread's <see cref="Thread.ManagedThreadId"/>. Once a thread has ended, another may get its id.</summary>
    public int ManagedThreadId { get; }

    /// <summary>The thread's name. Null if it has none, or has ended and been collected.</summary>
    public string? Name { get; }

    /// <summary>The <see cref="ContentionReport.Name"/> of what the thread waits for. Null if it is in no wait of this library.</summary>
    public string? WaitingFor => Awaited?.Label;

    /// <summary>How long the thread has been in that wait, or zero.</summary>
    public TimeSpan WaitTime { get; }

    internal WaitSubject? Awaited { get; }

    /// <summary>Returns the name and the id, as in <c>"importer" (thread 12)</c>.</summary>
    public override string ToString() => Wording.Thread(Name, ManagedThreadId);
}
